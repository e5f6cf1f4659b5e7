package breakwater;

import java.util.*;

/** Counts steps, and past their limit says which calls and lines are left out. */
final class Sampling {
  /** Each event costs a system call, so sampling starts earlier than in Python. */
  private static final int STEP_COST = 10;

  private final int steps;
  private final Map<List<Integer>, Integer> calls = new HashMap<>();
  private int sampledCalls;
  private int sampledLines;
  private int left;
  private volatile boolean isOn;

  Sampling(Json limits) {
    steps = left = limits.integer("steps", 0) / STEP_COST;
    sampledCalls = limits.integer("sampledCalls", 0);
    sampledLines = limits.integer("sampledLines", 0);
  }

  boolean skipsLine(int stepsOfCall) {
    return isOn && stepsOfCall > sampledLines;
  }

  /** Calls are counted for each line of a test, or near the top of a program: the `site`. */
  synchronized boolean skipsCall(RecordedFunction function, Call site) {
    if (!isOn) return false;
    return calls.merge(List.of(function.id, site.function.id, site.line), 1, Integer::sum)
        > sampledCalls;
  }

  /**
   * Each time that a further quarter of the limit is used, the samples thin out, to last until the
   * failure.
   */
  synchronized void countStep() {
    if (--left > 0) return;
    left = steps / 4;
    if (isOn) {
      sampledCalls = Math.max(sampledCalls / 5, 1);
      sampledLines = Math.max(sampledLines / 3, 1);
    } else {
      isOn = true;
      Recorder.file.always("limit", "steps");
    }
  }
}
