package breakwater;

import com.sun.jdi.*;
import com.sun.jdi.event.LocatableEvent;
import com.sun.jdi.request.StepRequest;
import java.util.*;

/** Steps by line, through library code and the compiler's own methods, to the user's next line. */
final class Stepper implements StopDecision.Listener {
  /** What the call that the last `step_out` left has returned. */
  String returned;

  private final Target target;
  private final CallWatch calls;

  /** Grows by each library that a step runs into. */
  private final Set<String> skipped = new LinkedHashSet<>(Libraries.patterns());

  private StepRequest request;
  private CallWatch.Call leaving;
  private boolean into;

  /** False in a program none of whose sources are known, where any line will do. */
  private boolean seeksUsers;

  Stepper(Target target, CallWatch calls) {
    this.target = target;
    this.calls = calls;
  }

  void begin(String motion, ThreadReference thread) throws IncompatibleThreadStateException {
    into = motion.equals("step_in");
    returned = null;
    int own = Threads.firstUserFrame(target, thread);
    seeksUsers = own >= 0;
    if (motion.equals("step_out")) {
      leaving = calls.watch(thread, Math.max(own, 0), (value, threw) -> returned = value);
    }
    // Paused inside a library call, "next" means the next line of the code that made the call.
    int depth = leaving != null || own > 0 ? StepRequest.STEP_OUT : StepRequest.STEP_OVER;
    step(thread, into ? StepRequest.STEP_INTO : depth);
  }

  void cancel() {
    dropRequest();
    if (leaving != null) calls.cancel(leaving);
    leaving = null;
  }

  @Override
  public void on(LocatableEvent event, StopDecision decision)
      throws IncompatibleThreadStateException {
    dropRequest();
    ThreadReference thread = event.thread();
    Method method = event.location().method();
    boolean generated = method.isBridge() || method.name().startsWith("access$");
    if (leaving != null && leaving.isOpen() && thread.frameCount() >= leaving.depth) {
      step(thread, StepRequest.STEP_OUT);
    } else if (!generated && (!seeksUsers || target.isUsers(event.location()))) {
      decision.stop("step");
    } else if (Threads.firstUserFrame(target, thread) < 0) {
      cancel();
    } else {
      if (!generated && into) skipped.add(method.declaringType().name());
      step(thread, into ? StepRequest.STEP_INTO : StepRequest.STEP_OUT);
    }
  }

  private void step(ThreadReference thread, int depth) {
    request = target.requests.createStepRequest(thread, StepRequest.STEP_LINE, depth);
    // With filters, the JVM would single-step through all of a library that is returned to.
    if (depth == StepRequest.STEP_INTO) skipped.forEach(request::addClassExclusionFilter);
    target.enable(request, this);
  }

  private void dropRequest() {
    if (request != null) target.requests.deleteEventRequest(request);
    request = null;
  }
}
