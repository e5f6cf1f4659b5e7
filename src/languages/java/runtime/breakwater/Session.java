package breakwater;

import com.sun.jdi.*;
import com.sun.jdi.event.*;
import java.util.*;
import java.util.concurrent.*;

/** Serves one JVM: its requests and its events run in order on one thread. */
final class Session {
  private final Target target;
  private final boolean launched;
  private final ScheduledExecutorService executor = Executors.newSingleThreadScheduledExecutor();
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
    this.probes = new Probes(target, calls, executor);
    this.sites = new Sites(target, probes);
    this.exceptions = new Exceptions(target);
    this.execution = new Execution(target, threads, calls, probes, executor);
    this.reloader = new Reloader(target, sites);
  }

  void submit(Json request) {
    String command = request.string("command");
    Runnable answer =
        () -> target.dap.answer(request, () -> handle(command, request.object("arguments")));
    // A detach must not wait for an evaluation.
    if (command.equals("detach")) answer.run();
    else executor.execute(answer);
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
        new Thread(this::readEvents, "events").start();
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
        throw new RequestError("internal", "The Java debugger has no request " + command + ".");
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
   * Runs on a thread of its own, because code that an evaluation calls raises events too, and waits
   * for us.
   */
  private void readEvents() {
    boolean exited = false;
    try {
      while (true) {
        EventSet events = target.vm.eventQueue().remove();
        Event first = events.eventIterator().nextEvent();
        exited = first instanceof VMDeathEvent;
        if (exited || first instanceof VMDisconnectEvent) break;
        if (first instanceof LocatableEvent
            && !target.invoker.isBusy(((LocatableEvent) first).thread())) {
          executor.execute(() -> execution.handle(events));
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
    executor.execute(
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
          "Breakpoints in " + type.name() + " may not be set. " + RequestError.from(error).getMessage());
    }
  }
}
