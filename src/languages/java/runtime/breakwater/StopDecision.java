package breakwater;

import com.sun.jdi.event.LocatableEvent;
import java.util.*;

/** Whether the events at one place stop the program, and why. */
final class StopDecision {
  /** The owner of an event request. */
  interface Listener {
    void on(LocatableEvent event, StopDecision decision) throws Exception;
  }

  private static final List<String> RANK =
      List.of("pause", "step", "entry", "breakpoint", "data", "exception");

  final List<String> sites = new ArrayList<>();
  final List<Integer> probes = new ArrayList<>();
  Json data;
  private String reason;

  void stop(String why) {
    if (reason == null || RANK.indexOf(why) > RANK.indexOf(reason)) reason = why;
  }

  boolean stops() {
    return reason != null;
  }

  Json toJson() {
    Json stop = Json.of("reason", reason).with("data", data);
    return probes.isEmpty() ? stop : stop.with("sites", sites).with("probes", probes);
  }
}
