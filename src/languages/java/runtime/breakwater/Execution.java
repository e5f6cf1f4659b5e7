package breakwater;

import com.sun.jdi.*;
import com.sun.jdi.event.*;
import com.sun.jdi.request.StepRequest;
import java.util.*;
import java.util.concurrent.*;

/** Stops and resumes the JVM. An event holds its own thread only; the rest are suspended once it is a stop. */
final class Execution {
  /** How long a pause waits for a thread to reach its next instruction. */
  private static final int PAUSE_MS = 100;

  /** The variables that evaluations have declared at this stop. */
  final Map<String, Variable> declared = new HashMap<>();
  private final Target target;
  private final Threads threads;
  private final Stepper stepper;
  private final ScheduledExecutorService turns;
  /** Events that other threads raised before they were suspended. They wait for the next resume. */
  private final Deque<EventSet> held = new ArrayDeque<>();
  private volatile boolean paused;
  private StepRequest pausing;

  Execution(Target target, Threads threads, CallWatch calls, ScheduledExecutorService turns) {
    this.target = target;
    this.threads = threads;
    this.turns = turns;
    this.stepper = new Stepper(target, calls);
  }

  boolean isPaused() {
    return paused;
  }

  String returned() {
    return stepper.returned;
  }

  void handle(EventSet events) {
    if (paused) {
      held.add(events);
      return;
    }
    try {
      Verdict verdict = new Verdict();
      List<Event> ordered = new ArrayList<>(events);
      // A step is settled first: it must be over before a condition runs code on its thread.
      ordered.sort(Comparator.comparing(event -> !(event instanceof StepEvent)));
      for (Event event : ordered) dispatch((LocatableEvent) event, verdict);
      if (verdict.stops()) suspend();
      else target.invoker.release();
      events.resume();
      if (verdict.stops()) announce(((LocatableEvent) ordered.get(0)).thread(), verdict);
    } catch (VMDisconnectedException gone) {
      // The pump reports it.
    }
  }

  private void dispatch(LocatableEvent event, Verdict verdict) {
    try {
      Object owner = Target.ownerOf(event.request());
      if (owner != null) ((Verdict.Listener) owner).on(event, verdict);
    } catch (VMDisconnectedException gone) {
      throw gone;
    } catch (Exception error) {
      target.note("An event at " + event.location() + " was lost. " + Failure.from(error).getMessage());
    }
  }

  void resume(String motion, int threadId) throws IncompatibleThreadStateException {
    if (!paused) return;
    if (!motion.equals("continue")) stepper.begin(motion, threads.byId(threadId));
    paused = false;
    declared.clear();
    target.invoker.release();
    target.vm.resume();
    while (!paused && !held.isEmpty()) handle(held.poll());
  }

  /** Only a thread that an event has stopped can run method calls, so one that is moving takes a tiny step. */
  void pause(int threadId) throws IncompatibleThreadStateException {
    if (paused || pausing != null) return;
    ThreadReference thread = threadId == 0 ? threads.mostTelling() : threads.byId(threadId);
    int status = thread.status();
    if (status != ThreadReference.THREAD_STATUS_RUNNING && status != ThreadReference.THREAD_STATUS_SLEEPING) {
      pauseNow(thread);
      return;
    }
    stepper.cancel();
    StepRequest step = target.requests.createStepRequest(thread, StepRequest.STEP_MIN, StepRequest.STEP_INTO);
    pausing = target.enable(step, (Verdict.Listener) (event, verdict) -> verdict.stop("pause"));
    Runnable giveUp =
        () -> {
          if (pausing == step) pauseNow(thread);
        };
    turns.schedule(giveUp, PAUSE_MS, TimeUnit.MILLISECONDS);
  }

  private void pauseNow(ThreadReference thread) {
    Verdict verdict = new Verdict();
    verdict.stop("pause");
    suspend();
    announce(thread, verdict);
  }

  private void suspend() {
    target.vm.suspend();
    paused = true;
    stepper.cancel();
    if (pausing != null) target.requests.deleteEventRequest(pausing);
    pausing = null;
  }

  private void announce(ThreadReference thread, Verdict verdict) {
    target.send("stopped", Json.of("stop", verdict.toJson().with("thread", threads.idOf(thread))));
  }
}
