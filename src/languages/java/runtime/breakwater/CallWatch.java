package breakwater;

import com.sun.jdi.*;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;
import java.util.*;
import java.util.function.BiConsumer;

/**
 * Tells how a call under way ends. Only a method-exit event has the value, and the JVM would raise
 * one for every call; so it is asked for at the last moment, from a breakpoint on the return
 * instruction.
 */
final class CallWatch implements StopDecision.Listener {
  static final class Call {
    final ThreadReference thread;
    final Method method;

    /** The thread's frame count while this call is on top. */
    final int depth;

    private final BiConsumer<String, String> onEnd;
    private boolean open = true;

    private Call(
        ThreadReference thread, Method method, int depth, BiConsumer<String, String> onEnd) {
      this.thread = thread;
      this.method = method;
      this.depth = depth;
      this.onEnd = onEnd;
    }

    boolean isOpen() {
      return open;
    }
  }

  private final Target target;
  private final List<Call> calls = new ArrayList<>();
  private final Map<Method, List<EventRequest>> returns = new HashMap<>();
  private final Map<ThreadReference, String> lastThrown = new HashMap<>();
  private ExceptionRequest throwing;

  CallWatch(Target target) {
    this.target = target;
  }

  /** `onEnd` gets the returned value or the exception; neither for a void method. */
  Call watch(ThreadReference thread, int frame, BiConsumer<String, String> onEnd)
      throws IncompatibleThreadStateException {
    Method method = thread.frame(frame).location().method();
    Call call = new Call(thread, method, thread.frameCount() - frame, onEnd);
    calls.add(call);
    if (!returns.containsKey(method)) {
      List<EventRequest> requests = new ArrayList<>();
      for (Location at : method.isObsolete() ? List.<Location>of() : Bytecode.returns(method)) {
        requests.add(target.enable(target.requests.createBreakpointRequest(at), this));
      }
      returns.put(method, requests);
    }
    if (throwing == null) throwing = target.enable(Exceptions.request(target, true, true), this);
    return call;
  }

  void cancel(Call call) {
    call.open = false;
    if (!calls.remove(call)) return;
    if (calls.stream().noneMatch(other -> other.method.equals(call.method))) {
      target.requests.deleteEventRequests(returns.remove(call.method));
    }
    if (!calls.isEmpty()) return;
    target.requests.deleteEventRequest(throwing);
    throwing = null;
    lastThrown.clear();
  }

  /** Ends the calls deeper than `depth`, which only an exception can have left. */
  void unwind(ThreadReference thread, int depth) {
    for (int i = calls.size() - 1; i >= 0; i--) {
      Call call = calls.get(i);
      if (call.thread.equals(thread) && call.depth > depth)
        end(call, null, lastThrown.getOrDefault(thread, "an exception"));
    }
  }

  @Override
  public void on(LocatableEvent event, StopDecision decision)
      throws IncompatibleThreadStateException {
    ThreadReference thread = event.thread();
    int depth = thread.frameCount();
    if (event instanceof ExceptionEvent) {
      Value exception = ((ExceptionEvent) event).exception();
      lastThrown.put(thread, new Preview(target.limits).line(exception));
      unwind(thread, depth - CatchPredictor.catchingFrame((ExceptionEvent) event, thread.frames()));
      return;
    }
    unwind(thread, depth);
    List<Call> ending = new ArrayList<>(calls);
    ending.removeIf(call -> !call.thread.equals(thread) || call.depth != depth);
    if (ending.isEmpty()) return;
    if (event.location().method().returnTypeName().equals("void")) {
      for (Call call : ending) end(call, null, null);
      return;
    }
    MethodExitRequest exit = target.requests.createMethodExitRequest();
    exit.addThreadFilter(thread);
    target.enable(
        exit, (StopDecision.Listener) (exited, unused) -> exited((MethodExitEvent) exited, ending));
  }

  private void exited(MethodExitEvent event, List<Call> ending) {
    target.requests.deleteEventRequest(event.request());
    String value = new Preview(new Frame(target, event.thread())).line(event.returnValue());
    for (Call call : ending) end(call, value, null);
  }

  private void end(Call call, String value, String threw) {
    if (!call.open) return;
    cancel(call);
    call.onEnd.accept(value, threw);
  }
}
