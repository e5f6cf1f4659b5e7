package breakwater;

import com.sun.jdi.*;
import com.sun.jdi.event.*;
import java.util.*;
import java.util.concurrent.*;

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

    /** Its traced calls that have not ended, by thread. */
    final Map<ThreadReference, Integer> depths = new HashMap<>();

    Json event(int id) {
      return Json.of("id", id)
          .with("passes", passes)
          .with("hits", hits)
          .with("errors", errors)
          .with("error", error);
    }
  }

  private final Target target;
  private final CallWatch calls;
  private final ScheduledExecutorService executor;
  private final Map<Integer, ProbeCounts> countsById = new HashMap<>();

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
    for (Json probe : site.list("probes", Json.class)) {
      int id = probe.integer("id", 0);
      ProbeCounts counts = countsById.computeIfAbsent(id, unused -> new ProbeCounts());
      counts.passes++;
      boolean hit =
          holds(probe.string("condition"), frame, counts)
              && matches(probe.object("hit"), ++counts.hits);
      if (!hit) {
        if (unsent.isEmpty()) executor.schedule(this::flush, FLUSH_MS, TimeUnit.MILLISECONDS);
        unsent.add(id);
        continue;
      }
      Json report = counts.event(id);
      takeNotes(probe, frame, counts, report);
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

  private Json trace(int id, Frame frame, ProbeCounts counts) throws IncompatibleThreadStateException {
    Json args = new Json();
    Preview preview = new Preview(frame);
    frame.arguments().forEach((name, value) -> args.with(name, preview.line(value)));
    ThreadReference thread = frame.thread;
    calls.unwind(thread, thread.frameCount() - 1);
    int hit = counts.hits;
    calls.watch(
        thread,
        0,
        (returned, threw) -> {
          counts.depths.computeIfPresent(thread, (unused, open) -> open == 1 ? null : open - 1);
          String value = returned == null && threw == null ? "void" : returned;
          send(
              counts
                  .event(id)
                  .with(
                      "result", Json.of("hit", hit).with("returned", value).with("threw", threw)));
        });
    return Json.of("args", args).with("depth", counts.depths.merge(thread, 1, Integer::sum) - 1);
  }

  private static String show(String expression, Frame frame, boolean quoted) {
    try {
      Value value = new Interpreter(frame).run(expression);
      if (quoted || !(value instanceof StringReference)) return new Preview(frame).line(value);
      return Text.of(value).slice(0, Inspector.TEXT_PAGE);
    } catch (RequestError failure) {
      return "<error: " + failure.getMessage() + ">";
    }
  }

  private void send(Json event) {
    target.send("probe", Json.of("probe", event));
  }
}
