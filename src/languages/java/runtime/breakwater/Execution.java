package breakwater;

import com.sun.jdi.*;
import com.sun.jdi.event.*;
import com.sun.jdi.request.StepRequest;
import java.util.*;
import java.util.concurrent.*;

/**
 * Stops and resumes the JVM. An event holds its own thread only; the rest are suspended once it is
 * a stop.
 */
final class Execution {
  /** How long a pause waits for a thread to reach its next instruction. */
  private static final int PAUSE_MS = 100;

  /**
   * Other threads' stops wait this long during a step. No longer, since it may be waiting for one
   * of them.
   */
  private static final int STEP_MS = 1000;

  /** The variables that evaluations have declared at this stop. */
  final Map<String, Variable> declared = new HashMap<>();

  final PrintSite prints;

  private final Target target;
  private final Threads threads;
  private final Probes probes;
  private final Exceptions exceptions;
  private final Stepper stepper;
  private final ScheduledExecutorService executor;

  /** Events that other threads raised at the same time as a stop, or during a step. */
  private final Deque<EventSet> held = new ArrayDeque<>();

  private volatile boolean paused;
  private StepRequest pausing;
  private ThreadReference steppingThread;
  private Future<?> stepTimer;

  Execution(
      Target target,
      Threads threads,
      CallWatch calls,
      Probes probes,
      Exceptions exceptions,
      ScheduledExecutorService executor) {
    this.target = target;
    this.threads = threads;
    this.probes = probes;
    this.exceptions = exceptions;
    this.executor = executor;
    this.prints = new PrintSite(target);
    this.stepper = new Stepper(target, calls);
  }

  boolean isPaused() {
    return paused;
  }

  void handle(EventSet events) {
    ThreadReference thread = ((LocatableEvent) events.eventIterator().nextEvent()).thread();
    if (paused || steppingThread != null && !steppingThread.equals(thread)) {
      held.add(events);
      return;
    }
    try {
      StopDecision decision = new StopDecision();
      List<Event> ordered = new ArrayList<>(events);
      // A step is settled first: it must be over before a condition runs code on its thread.
      ordered.sort(Comparator.comparing(event -> !(event instanceof StepEvent)));
      for (Event event : ordered) dispatch((LocatableEvent) event, decision);
      if (decision.stops()) suspend();
      else target.invoker.release();
      events.resume();
      if (decision.stops()) announce(thread, decision);
    } catch (VMDisconnectedException gone) {
      // The event thread reports it.
    }
  }

  /** An event inside a call that `evaluate` made. Probes run, but nothing stops. */
  void handleInCall(EventSet events) {
    StopDecision decision = new StopDecision();
    for (Event event : events) {
      // An exception in such a call fails the evaluation, not the program.
      if (!(event instanceof ExceptionEvent)) dispatch((LocatableEvent) event, decision);
    }
    for (int id : decision.probes) {
      // The worker's own probes have ids below 1.
      if (id > 0)
        target.noteAgain("The evaluated call passed breakpoint " + id + " without stopping.");
    }
    events.resume();
  }

  private void dispatch(LocatableEvent event, StopDecision decision) {
    try {
      Object owner = Target.ownerOf(event.request());
      if (owner != null) ((StopDecision.Listener) owner).on(event, decision);
    } catch (VMDisconnectedException gone) {
      throw gone;
    } catch (Exception error) {
      String cause = RequestError.from(error).getMessage();
      target.tracingLost("an event at " + event.location() + " was lost (" + cause + ")");
    }
  }

  void resume(String motion, int threadId) throws IncompatibleThreadStateException {
    if (!paused) return;
    if (!motion.equals("continue")) {
      stepper.begin(motion, threads.byId(threadId));
      steppingThread = threads.byId(threadId);
      stepTimer = executor.schedule(this::releaseOtherThreads, STEP_MS, TimeUnit.MILLISECONDS);
    }
    paused = false;
    declared.clear();
    target.invoker.release();
    target.vm.resume();
    handleHeld();
  }

  private void releaseOtherThreads() {
    if (stepTimer != null) stepTimer.cancel(false);
    steppingThread = null;
    handleHeld();
  }

  private void handleHeld() {
    for (int waiting = held.size(); waiting > 0 && !paused; waiting--) handle(held.poll());
  }

  /**
   * Only a thread that an event has stopped can run method calls, so one that is moving takes a
   * tiny step.
   */
  void pause(int threadId) throws IncompatibleThreadStateException {
    if (paused || pausing != null) return;
    ThreadReference thread = threadId == 0 ? threads.mostRelevant() : threads.byId(threadId);
    int status = thread.status();
    if (status != ThreadReference.THREAD_STATUS_RUNNING
        && status != ThreadReference.THREAD_STATUS_SLEEPING) {
      pauseNow(thread);
      return;
    }
    stepper.cancel();
    StepRequest step =
        target.requests.createStepRequest(thread, StepRequest.STEP_MIN, StepRequest.STEP_INTO);
    pausing =
        target.enable(step, (StopDecision.Listener) (event, decision) -> decision.stop("pause"));
    Runnable giveUp =
        () -> {
          if (pausing == step) pauseNow(thread);
        };
    executor.schedule(giveUp, PAUSE_MS, TimeUnit.MILLISECONDS);
  }

  private void pauseNow(ThreadReference thread) {
    StopDecision decision = new StopDecision();
    decision.stop("pause");
    suspend();
    announce(thread, decision);
  }

  private void suspend() {
    target.vm.suspend();
    paused = true;
    releaseOtherThreads();
    stepper.cancel();
    if (pausing != null) target.requests.deleteEventRequest(pausing);
    pausing = null;
  }

  private void announce(ThreadReference thread, StopDecision decision) {
    probes.flush();
    prints.send();
    Snippet.warmUp();
    Json stop = decision.toJson().with("thread", threads.idOf(thread));
    String reason = stop.string("reason");
    if (reason.equals("exception")) {
      stop.with("test", TestNames.of(thread));
      stop.with("exception", exceptions.describe(new Frame(target, thread)));
    }
    target.send("stopped", stop.with("returned", stepper.returned));
    stepper.returned = null;
  }
}
