package breakwater;

import com.sun.jdi.*;
import com.sun.jdi.event.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.function.BiConsumer;

/**
 * Runs conditions, hit rules, records, logs and traces here, as protocol/breakpoints.ts defines
 * them.
 */
final class Probes {
  private static final int FLUSH_MS = 100;

  private static final class ProbeCounts {
    int passes;
    int hits;
    int errors;
    String error;
    long timedNanos;

    Json event(int id) {
      return Json.of("id", id)
          .with("passes", passes)
          .with("hits", hits)
          .with("timedMs", timedNanos / 1_000_000)
          .with("errors", errors)
          .with("error", error);
    }
  }

  private final Target target;
  private final CallWatch calls;
  private final ScheduledExecutorService executor;
  private final Map<Integer, ProbeCounts> countsById = new HashMap<>();

  /** The traced calls that have not ended, of all probes. */
  private final List<CallWatch.Call> traced = new ArrayList<>();

  /** The probes whose counts alone have changed since they were last sent. */
  private final Set<Integer> unsent = new HashSet<>();

  Probes(Target target, CallWatch calls, ScheduledExecutorService executor) {
    this.executor = executor;
    this.target = target;
    this.calls = calls;
  }

  void run(Json site, LocatableEvent event, StopDecision decision)
      throws IncompatibleThreadStateException {
    Frame frame = new Frame(target, event.thread());
    List<Json> probes = site.list("probes", Json.class);
    if (probes.stream().anyMatch(probe -> probe.flag("trace"))) {
      calls.unwind(frame.thread, frame.thread.frameCount() - 1);
    }
    for (Json probe : probes) {
      int id = probe.integer("id", 0);
      ProbeCounts counts = countsById.computeIfAbsent(id, unused -> new ProbeCounts());
      long began = System.nanoTime();
      counts.passes++;
      boolean hit =
          holds(probe.string("condition"), frame, counts)
              && matches(probe.object("hit"), ++counts.hits);
      if (!hit) {
        counts.timedNanos += System.nanoTime() - began;
        if (unsent.isEmpty()) executor.schedule(this::flush, FLUSH_MS, TimeUnit.MILLISECONDS);
        unsent.add(id);
        continue;
      }
      Json report = counts.event(id);
      takeNotes(probe, frame, counts, report);
      counts.timedNanos += System.nanoTime() - began;
      send(report);
      if (!probe.flag("stops")) continue;
      decision.sites.add(site.string("key"));
      decision.probes.add(id);
      decision.stop(event instanceof ModificationWatchpointEvent ? "data" : "breakpoint");
      if (event instanceof ModificationWatchpointEvent) {
        ModificationWatchpointEvent write = (ModificationWatchpointEvent) event;
        Preview preview = new Preview(frame);
        decision.data =
            Json.of("name", site.object("place").string("name"))
                .with("old", preview.line(write.valueCurrent()))
                .with("new", preview.line(write.valueToBe()));
      }
    }
  }

  boolean wasReached(int id) {
    return countsById.containsKey(id);
  }

  void flush() {
    for (int id : unsent) send(countsById.get(id).event(id));
    unsent.clear();
  }

  private static boolean holds(String condition, Frame frame, ProbeCounts counts) {
    try {
      return condition == null || new Interpreter(frame).test(condition);
    } catch (RequestError failure) {
      if (counts.errors++ == 0) counts.error = failure.getMessage();
      return false;
    }
  }

  private static boolean matches(Json rule, int hits) {
    if (rule == null) return true;
    int n = rule.integer("n", 1);
    switch (rule.string("op")) {
      case "==":
        return hits == n;
      case ">=":
        return hits >= n;
      case "<=":
        return hits <= n;
      default:
        return hits % n == 0;
    }
  }

  private void takeNotes(Json probe, Frame frame, ProbeCounts counts, Json report)
      throws IncompatibleThreadStateException {
    if (probe.has("record")) {
      List<String> values = new ArrayList<>();
      for (String expression : probe.list("record", String.class))
        values.add(show(expression, frame, true));
      report.with("values", values);
    }
    if (probe.has("log")) {
      StringBuilder message = new StringBuilder();
      for (Json part : probe.list("log", Json.class)) {
        message.append(
            part.has("text") ? part.string("text") : show(part.string("expression"), frame, false));
      }
      report.with("log", message.toString());
    }
    if (probe.flag("trace")) report.with("call", trace(probe.integer("id", 0), frame, counts));
  }

  private Json trace(int id, Frame frame, ProbeCounts counts)
      throws IncompatibleThreadStateException {
    Json args = new Json();
    Preview preview = new Preview(frame);
    frame.arguments().forEach((name, value) -> args.with(name, preview.line(value)));
    ThreadReference thread = frame.thread;
    int hit = counts.hits;
    int frames = thread.frameCount();
    traced.removeIf(call -> !call.isOpen());
    Set<Integer> around = new HashSet<>();
    for (CallWatch.Call call : traced) {
      if (call.thread.equals(thread) && call.depth < frames) around.add(call.depth);
    }
    BiConsumer<String, String> onEnd =
        (returned, threw) -> {
          String value = returned == null && threw == null ? "void" : returned;
          Json result = Json.of("hit", hit).with("returned", value).with("threw", threw);
          send(counts.event(id).with("result", result));
        };
    traced.add(calls.watch(thread, 0, onEnd));
    Json caller = frames > 1 ? Threads.describe(target, thread.frame(1).location()) : null;
    return Json.of("args", args).with("depth", around.size()).with("caller", caller);
  }

  private static String show(String expression, Frame frame, boolean quoted) {
    try {
      Value value = new Interpreter(frame).run(expression);
      if (quoted || !(value instanceof StringReference)) return new Preview(frame).line(value);
      return Text.of(value).slice(0, frame.target.limits.textPage);
    } catch (RequestError failure) {
      return "<error: " + failure.getMessage() + ">";
    }
  }

  private void send(Json event) {
    target.send("probes", Json.of("events", List.of(event)));
  }
}
