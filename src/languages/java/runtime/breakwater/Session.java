package breakwater;

import com.sun.jdi.*;
import com.sun.jdi.event.*;
import java.util.*;
import java.util.concurrent.*;

/** Serves one JVM: its requests and its events run in order on one thread. */
final class Session {
  private static final List<String> CAPABILITIES =
      List.of("loads", "sample", "pending", "traceResults", "dataBreakpoints", "reload");

  /** The newest release whose collections and strings are known to have the fields read here. */
  private static final int NEWEST_TESTED = 25;

  private final Target target;
  private final boolean launched;
  private final boolean followsChildren;
  private final ScheduledExecutorService executor = Executors.newSingleThreadScheduledExecutor();
  private final Probes probes;
  private final Sites sites;
  private final Exceptions exceptions;
  private final Execution execution;
  private final Threads threads;
  private final Reloader reloader;

  Session(Target target, boolean launched, boolean followsChildren) {
    this.target = target;
    this.launched = launched;
    this.followsChildren = followsChildren;
    CallWatch calls = new CallWatch(target);
    this.threads = new Threads(target);
    this.probes = new Probes(target, calls, executor);
    this.sites = new Sites(target, probes);
    this.exceptions = new Exceptions(target);
    this.execution = new Execution(target, threads, calls, probes, exceptions, executor);
    this.reloader = new Reloader(target, sites);
  }

  void submit(Json request) {
    String command = DapStream.methodOf(request);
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
      case "handshake":
        target.limits = new Limits(args.object("limits"));
        checkVersion();
        return Json.of("capabilities", CAPABILITIES);
      case "setLineSites":
        return sites.replace(args.string("file"), args.list("sites", Json.class), null);
      case "setFunctionSites":
        return sites.replace("function", args.list("sites", Json.class), null);
      case "setDataSites":
        return sites.replace("data", args.list("sites", Json.class), frameIfAny(args));
      case "setExceptions":
        exceptions.setMode(args.string("mode"));
        return null;
      case "start":
        if (args.flag("stopOnEntry")) sites.stopOnEntry();
        if (!followsChildren) sites.reportChildren();
        if (launched) sites.watchPrints(execution.prints);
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
        return sample();
      case "pending":
        return threads.lockWaits();
      case "variables":
        List<String> names = args.has("names") ? args.list("names", String.class) : null;
        return new Inspector(frame(args)).variables(args.string("scope"), names);
      case "arguments":
        return new Inspector(frame(args)).argumentList();
      case "evaluate":
        return evaluate(frame(args), args);
      case "isTrue":
        return new Interpreter(frame(args)).test(args.string("expression"));
      case "reload":
        return reloader.reload();
      default:
        throw new RequestError("internal", "The Java debugger has no request " + command + ".");
    }
  }

  /** HotSpot only interprets a method that holds a breakpoint, even one that is never hit. */
  private List<Json> sample() throws IncompatibleThreadStateException {
    Set<Method> busy = new LinkedHashSet<>();
    List<Json> sampled = threads.sample(busy::add);
    for (Method method : busy) {
      int line = sites.unreachedLineIn(method);
      if (line == 0) continue;
      target.note(
          String.format(
              "The program is busy in %s, which has a breakpoint on line %d. The JVM does not"
                  + " compile such a method, even if the breakpoint is never hit, so it can run"
                  + " tens of times slower. A breakpoint in a method that the line calls, or after"
                  + " the work in its caller, avoids that.",
              method.name(), line));
    }
    return sampled;
  }

  private void checkVersion() {
    String version = target.vm.version();
    if (Integer.parseInt(version.split("\\D")[0]) <= NEWEST_TESTED) return;
    target.note(
        "Breakwater was not tested with Java "
            + version
            + ". If stops or values look wrong, use Java "
            + NEWEST_TESTED
            + ".");
  }

  /** Its calls may have passed breakpoints, whose counts belong to the same answer. */
  private Json evaluate(Frame frame, Json args) {
    try {
      return new Inspector(frame).evaluate(args.string("expression"), args);
    } finally {
      probes.flush();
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
        if (first instanceof LocatableEvent) {
          ThreadReference thread = ((LocatableEvent) first).thread();
          if (!target.invoker.isBusy(thread)) executor.execute(() -> execution.handle(events));
          else if (!target.invoker.offer(thread, () -> execution.handleInCall(events)))
            events.resume();
          continue;
        }
        if (first instanceof ClassPrepareEvent)
          prepared(((ClassPrepareEvent) first).referenceType());
        events.resume();
      }
    } catch (VMDisconnectedException | InterruptedException over) {
      // The same ending, without its event.
    }
    boolean hasExited = exited;
    executor.execute(
        () -> {
          probes.flush();
          // JDWP tells that a JVM exits, but not with which code. That of a launched one is seen
          // anyway.
          if (hasExited) target.send("finished", Json.of("exit", launched ? null : new Json()));
          target.send("disconnected", new Json());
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
      String cause = RequestError.from(error).getMessage();
      target.tracingLost("breakpoints could not be set in " + type.name() + " (" + cause + ")");
    }
  }
}
