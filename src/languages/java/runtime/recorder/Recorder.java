package breakwater;

import java.io.IOException;
import java.nio.file.Path;
import java.util.*;

/** One JVM's recording: what is watched when, and the events that are not steps. */
final class Recorder {
  enum Mode {
    OFF,
    BRANCHES,
    STEPS
  }

  private static final int MAX_CAUSES = 20;
  private static final int MESSAGE_CHARS = 100_000;

  static EventFile file;
  static Sampling sampling;
  static Values values;
  static volatile Mode mode = Mode.OFF;

  /** Changes with `mode`, which makes each thread forget the calls that are under way. */
  static volatile int period;

  private static Json detail;
  private static Project project;
  private static boolean hasRunner;
  private static boolean hasFailed;
  private static boolean testFailed;
  private static String test;
  private static Object runnersTest;
  private static Prints prints;
  private static int lastBranch;

  /** By branch id. Threads may race on it, and at worst lose a branch as it grows. */
  private static volatile boolean[] taken = new boolean[1024];

  private Recorder() {}

  static void start(Json request, Project own) throws IOException {
    Json limits = request.object("limits");
    file = new EventFile(request.string("folder"), limits.integer("bytes", 0));
    sampling = new Sampling(limits);
    values = new Values(limits.integer("valueChars", 0), own);
    detail = request.object("detail");
    project = own;
    switchTo(Mode.STEPS);
    Runtime.getRuntime().addShutdownHook(new Thread(Recorder::finish, "breakwater"));
  }

  static synchronized void runnerStarted() {
    if (hasRunner) return;
    hasRunner = true;
    file.always("runner", Json.of("name", "junit"));
    rest();
  }

  static synchronized void started(String name, Object handle) {
    if (test != null) {
      file.note(
          "Tests ran side by side, so some were not counted, and what they ran counts for others.");
      return;
    }
    test = name;
    runnersTest = handle;
    testFailed = false;
    tell(Json.of("kind", "started"));
    switchTo(modeFor(name));
    if (mode == Mode.STEPS) prints = new Prints();
  }

  static synchronized void checked(boolean passed) {
    if (test == null || !(writeBranches() || mode == Mode.STEPS)) return;
    if (passed) {
      file.event("test", Json.of("kind", "checked").with("test", test), System.currentTimeMillis());
    } else {
      file.event("checkThrew");
    }
  }

  static synchronized void failed(Throwable error) {
    if (test == null) {
      file.always("failure", describe(error));
    } else if (!testFailed) {
      testFailed = true;
      hasFailed |= mode == Mode.STEPS;
      Json failure = describe(error).with("printed", prints == null ? "" : prints.text());
      tell(Json.of("kind", "checked").with("failure", failure));
    }
  }

  /** An exception has left the outermost of the project's calls on its thread. */
  static void escaped(Throwable error) {
    if (hasRunner) return;
    StackTraceElement[] stack = new Throwable().getStackTrace();
    int below = 0;
    while (below < stack.length
        && project.fileOf(stack[stack.length - 1 - below].getClassName()) == null) {
      // Anything else below may yet catch it.
      if (!stack[stack.length - 1 - below++].getClassName().equals("java.lang.Thread")) return;
    }
    failed(error);
  }

  static synchronized void ended(Object handle, String outcome) {
    if (test == null || !handle.equals(runnersTest)) return;
    tell(Json.of("kind", "ended").with("outcome", outcome));
    test = null;
    if (prints != null) prints.stop();
    prints = null;
    rest();
  }

  static void take(RecordedFunction function, int from, int to) {
    Integer known = function.branches.get((long) from << 20 | to);
    taken[known == null ? declareBranch(function, from, to) : known] = true;
  }

  private static synchronized int declareBranch(RecordedFunction function, int from, int to) {
    if (++lastBranch == taken.length) taken = Arrays.copyOf(taken, lastBranch * 2);
    file.event("branch", lastBranch, function.declare(), from, to);
    function.branches.put((long) from << 20 | to, lastBranch);
    return lastBranch;
  }

  private static Mode modeFor(String name) {
    switch (detail.string("kind")) {
      case "all":
        return Mode.STEPS;
      case "test":
        return name.equals(detail.string("test")) ? Mode.STEPS : Mode.OFF;
      case "tests":
        return name.contains(detail.string("part")) && !hasFailed ? Mode.STEPS : Mode.BRANCHES;
      default:
        return Mode.BRANCHES;
    }
  }

  private static void rest() {
    if (!detail.string("kind").equals("all")) switchTo(Mode.OFF);
  }

  private static void switchTo(Mode next) {
    mode = next;
    period++;
  }

  private static void tell(Json event) {
    writeBranches();
    file.always("test", event.with("test", test), System.currentTimeMillis());
  }

  /** Returns whether any branch was taken since the last time. */
  private static boolean writeBranches() {
    List<Integer> ids = new ArrayList<>();
    boolean[] all = taken;
    for (int id = 1; id <= lastBranch; id++) {
      if (all[id]) ids.add(id);
      all[id] = false;
    }
    if (!ids.isEmpty()) file.event("ran", ids);
    return !ids.isEmpty();
  }

  private static Json describe(Throwable error) {
    StringJoiner causes = new StringJoiner("\n");
    Throwable cause = error.getCause();
    for (int count = 0; cause != null && count < MAX_CAUSES; count++, cause = cause.getCause()) {
      causes.add(
          "caused by " + cause.getClass().getName() + ": " + messageOf(cause) + placeOf(cause));
    }
    List<Json> stack = new ArrayList<>();
    for (StackTraceElement frame : error.getStackTrace()) {
      Path source = project.fileOf(frame.getClassName());
      if (source == null || frame.getLineNumber() <= 0) continue;
      stack.add(Json.of("file", source.toString()).with("line", frame.getLineNumber()));
    }
    return Json.of("type", error.getClass().getName())
        .with("message", messageOf(error))
        .with("details", causes.length() > 0 ? causes.toString() : null)
        .with("stack", stack);
  }

  private static String messageOf(Throwable error) {
    String message = Objects.toString(error.getMessage(), "");
    return message.substring(0, Math.min(message.length(), MESSAGE_CHARS));
  }

  /** Its innermost frame in the project. */
  private static String placeOf(Throwable error) {
    for (StackTraceElement frame : error.getStackTrace()) {
      if (project.fileOf(frame.getClassName()) != null && frame.getLineNumber() > 0)
        return " (" + frame.getFileName() + ":" + frame.getLineNumber() + ")";
    }
    return "";
  }

  private static synchronized void finish() {
    writeBranches();
    file.always("end");
  }
}
