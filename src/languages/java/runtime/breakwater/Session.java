package breakwater;

import com.sun.jdi.*;
import com.sun.jdi.event.*;
import java.util.*;
import java.util.concurrent.*;

/** Serves one JVM: its requests and its events take turns on one thread. */
final class Session {
  private final Target target;
  private final boolean launched;
  private final ScheduledExecutorService turns = Executors.newSingleThreadScheduledExecutor();
  private final Probes probes;
  private final Sites sites;
  private final Exceptions exceptions;
  private final Execution execution;
  private final Threads threads;
  private final Reloader reloader;

  Session(Target target, boolean launched) {
    this.target = target;
    this.launched = launched;
    CallWatch calls = new CallWatch(target);
    this.threads = new Threads(target);
    this.probes = new Probes(target, calls, turns);
    this.sites = new Sites(target, probes);
    this.exceptions = new Exceptions(target);
    this.execution = new Execution(target, threads, calls, probes, turns);
    this.reloader = new Reloader(target, sites);
  }

  void submit(Json request) {
    String command = request.string("command");
    Runnable answer =
        () -> target.wire.answer(request, () -> handle(command, request.object("arguments")));
    // Letting go must not wait for an evaluation.
    if (command.equals("detach")) answer.run();
    else turns.execute(answer);
  }

  /**
   * The worker is gone. A paused program of ours must not run on unwatched; an attached one must.
   */
  void abandon() {
    detach(launched && execution.isPaused());
  }

  private Object handle(String command, Json args) throws Exception {
    switch (command) {
      case "setSites":
        return sites.replace(
            args.string("group"), args.list("sites", Json.class), frameIfAny(args));
      case "setExceptions":
        exceptions.setMode(args.string("mode"));
        return null;
      case "start":
        if (args.flag("stopOnEntry")) sites.stopOnEntry();
        new Thread(this::pump, "events").start();
        return null;
      case "detach":
        detach(args.flag("terminate"));
        return null;
      case "resume":
        execution.resume(args.string("motion"), args.integer("thread", 0));
        return null;
      case "pause":
        execution.pause(args.integer("thread", 0));
        return null;
      case "threads":
        return threads.list();
      case "stack":
        return threads.stack(
            args.integer("thread", 0), args.integer("start", 0), args.integer("count", 0));
      case "sample":
        return threads.sample();
      case "pending":
        return threads.lockWaits();
      case "variables":
        return new Inspector(frame(args)).variables(args.string("scope"));
      case "arguments":
        return new Inspector(frame(args)).argumentList();
      case "evaluate":
        return new Inspector(frame(args)).evaluate(args.string("expression"), args);
      case "test":
        return new Interpreter(frame(args)).test(args.string("expression"));
      case "exception":
        return exceptions.describe(frame(args));
      case "returned":
        return execution.returned();
      case "reload":
        return reloader.reload();
      default:
        throw new Failure("internal", "The Java debugger has no request " + command + ".");
    }
  }

  private Frame frame(Json args) {
    ThreadReference thread = threads.byId(args.integer("thread", 0));
    int timeoutMs = args.integer("timeoutMs", Frame.DEFAULT_TIMEOUT_MS);
    return new Frame(target, thread, args.integer("frame", 0), timeoutMs, execution.declared);
  }

  private Frame frameIfAny(Json args) {
    return args.has("frame") ? frame(args) : null;
  }

  private void detach(boolean terminate) {
    try {
      if (terminate) target.vm.exit(143);
      else target.vm.dispose();
    } catch (VMDisconnectedException alreadyGone) {
      // That is what was wanted.
    }
  }

  /**
   * Runs apart from the turns, because code that an evaluation calls raises events too, and waits
   * for us.
   */
  private void pump() {
    boolean exited = false;
    try {
      while (true) {
        EventSet events = target.vm.eventQueue().remove();
        Event first = events.eventIterator().nextEvent();
        exited = first instanceof VMDeathEvent;
        if (exited || first instanceof VMDisconnectEvent) break;
        if (first instanceof LocatableEvent
            && !target.invoker.isBusy(((LocatableEvent) first).thread())) {
          turns.execute(() -> execution.handle(events));
          continue;
        }
        if (first instanceof ClassPrepareEvent)
          prepared(((ClassPrepareEvent) first).referenceType());
        events.resume();
      }
    } catch (VMDisconnectedException | InterruptedException over) {
      // The same ending, without its event.
    }
    Json ending = Json.of("exited", exited);
    turns.execute(
        () -> {
          probes.flush();
          target.send("closed", ending);
        });
    // An exiting JVM waits a third of a second for its agent's thread, unless the connection is
    // closed.
    detach(false);
  }

  private void prepared(ReferenceType type) {
    try {
      reloader.prepared(type);
      sites.prepared(type);
    } catch (VMDisconnectedException gone) {
      throw gone;
    } catch (RuntimeException error) {
      target.note(
          "Breakpoints in " + type.name() + " may not be set. " + Failure.from(error).getMessage());
    }
  }
}
