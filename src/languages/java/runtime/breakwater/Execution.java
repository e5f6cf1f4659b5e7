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
   * How long a step has the floor before other threads are heard. It may be waiting for one of
   * them.
   */
  private static final int STEP_MS = 1000;

  /** The variables that evaluations have declared at this stop. */
  final Map<String, Variable> declared = new HashMap<>();

  private final Target target;
  private final Threads threads;
  private final Probes probes;
  private final Stepper stepper;
  private final ScheduledExecutorService turns;

  /** Events that other threads raised at the same time as a stop, or during a step. */
  private final Deque<EventSet> held = new ArrayDeque<>();

  private volatile boolean paused;
  private StepRequest pausing;
  private ThreadReference hasFloor;
  private Future<?> floorTimer;

  Execution(
      Target target,
      Threads threads,
      CallWatch calls,
      Probes probes,
      ScheduledExecutorService turns) {
    this.target = target;
    this.threads = threads;
    this.probes = probes;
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
    ThreadReference thread = ((LocatableEvent) events.eventIterator().nextEvent()).thread();
    if (paused || hasFloor != null && !hasFloor.equals(thread)) {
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
      if (verdict.stops()) announce(thread, verdict);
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
      target.note(
          "An event at " + event.location() + " was lost. " + Failure.from(error).getMessage());
    }
  }

  void resume(String motion, int threadId) throws IncompatibleThreadStateException {
    if (!paused) return;
    if (!motion.equals("continue")) {
      stepper.begin(motion, threads.byId(threadId));
      hasFloor = threads.byId(threadId);
      floorTimer = turns.schedule(this::openFloor, STEP_MS, TimeUnit.MILLISECONDS);
    }
    paused = false;
    declared.clear();
    target.invoker.release();
    target.vm.resume();
    handleHeld();
  }

  private void openFloor() {
    if (floorTimer != null) floorTimer.cancel(false);
    hasFloor = null;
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
    ThreadReference thread = threadId == 0 ? threads.mostTelling() : threads.byId(threadId);
    int status = thread.status();
    if (status != ThreadReference.THREAD_STATUS_RUNNING
        && status != ThreadReference.THREAD_STATUS_SLEEPING) {
      pauseNow(thread);
      return;
    }
    stepper.cancel();
    StepRequest step =
        target.requests.createStepRequest(thread, StepRequest.STEP_MIN, StepRequest.STEP_INTO);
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
    openFloor();
    stepper.cancel();
    if (pausing != null) target.requests.deleteEventRequest(pausing);
    pausing = null;
  }

  private void announce(ThreadReference thread, Verdict verdict) {
    probes.flush();
    Snippet.warmUp();
    target.send("stopped", Json.of("stop", verdict.toJson().with("thread", threads.idOf(thread))));
  }
}
