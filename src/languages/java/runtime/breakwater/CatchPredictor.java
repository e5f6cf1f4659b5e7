package breakwater;

import com.sun.jdi.*;
import com.sun.jdi.event.ExceptionEvent;
import java.util.*;
import java.util.regex.Pattern;

/** Predicts, where an exception is thrown, whether it will end its thread or fail a test. */
final class CatchPredictor {
  /** They skip a test rather than fail it. */
  private static final Set<String> SKIPS =
      Set.of(
          "org.opentest4j.TestAbortedException",
          "org.junit.internal.AssumptionViolatedException",
          "org.testng.SkipException");

  /** JUnit 4 calls a test through these when it may be meant to throw. */
  private static final List<String> EXPECTING =
      List.of(
          "org.junit.internal.runners.statements.ExpectException",
          "org.junit.rules.ExpectedException");

  /** Their handlers only pass a task's exception on, to end the thread. */
  private static final Set<String> RETHROWING =
      Set.of("java.util.concurrent.ThreadPoolExecutor.runWorker", "java.lang.VirtualThread.run");

  /** Classes that call the user's code and let its exceptions through. */
  private static final Pattern TRANSPARENT =
      Pattern.compile(
          "java\\.lang\\.(Thread$|VirtualThread|Iterable|invoke)|jdk\\.internal\\.vm\\."
              + "|java\\.util\\.(?!concurrent)|ThreadPoolExecutor\\$Worker|\\$\\$Lambda");

  private final Target target;

  CatchPredictor(Target target) {
    this.target = target;
  }

  /**
   * The index of the first frame with a handler or a `finally` block; past the last if there is
   * none.
   */
  static int catchingFrame(ExceptionEvent event, List<StackFrame> frames) {
    Location handler = event.catchLocation();
    int index = handler == null ? frames.size() : 0;
    while (index < frames.size() && !frames.get(index).location().method().equals(handler.method()))
      index++;
    return index;
  }

  /**
   * Whether it is thrown in the user's code or gets there, unlike those that a library keeps to
   * itself.
   */
  boolean reachesUser(ExceptionEvent event) throws IncompatibleThreadStateException {
    int own = Threads.firstUserFrame(target, event.thread());
    return event.catchLocation() == null
        || own >= 0 && own <= catchingFrame(event, event.thread().frames());
  }

  boolean isUnhandled(ExceptionEvent event) throws IncompatibleThreadStateException {
    List<StackFrame> frames = event.thread().frames();
    List<String> types = Types.ancestry(event.exception().referenceType());
    int handler = catchingFrame(event, frames);
    for (int i = 0; i < frames.size(); i++) {
      Location at = frames.get(i).location();
      if (target.isUsers(at)) {
        if (i >= handler && catches(at, types)) return false;
        if (isTest(frames, i)) return failsTest(frames, types);
      } else if (isReflectiveCall(at) || i >= handler && !isTransparent(at, i == handler)) {
        return false;
      }
    }
    return true;
  }

  private boolean catches(Location at, List<String> types) {
    SourceFile file = target.sources.read(target.fileOf(at.declaringType()));
    if (!file.text.contains("catch")) return false;
    boolean lambda = at.method().name().startsWith("lambda$");
    return at.lineNumber() < 0 || file.outline().catches(at.lineNumber(), lambda, types);
  }

  /** Reflection wraps the exception, which the JVM does not count as catching it. */
  private static boolean isReflectiveCall(Location at) {
    return at.method().isNative() && at.method().name().matches("invoke0|newInstance0");
  }

  private static boolean isTransparent(Location at, boolean hasHandler) {
    String name = at.declaringType().name();
    if (RETHROWING.contains(name + "." + at.method().name())) return true;
    return !hasHandler && TRANSPARENT.matcher(name).find();
  }

  /**
   * Whether a test framework called this frame as a test or a fixture. `assertThrows` uses no
   * reflection.
   */
  static boolean isTest(List<StackFrame> frames, int index) {
    boolean reflected = false;
    for (StackFrame frame : frames.subList(index + 1, frames.size())) {
      String name = frame.location().declaringType().name();
      if (Libraries.isReflection(name)) reflected = true;
      else if (!name.contains("$$Lambda")) {
        return Libraries.isTestFramework(name)
            && (reflected || name.contains("DynamicTestTestDescriptor"));
      }
    }
    return false;
  }

  private static boolean failsTest(List<StackFrame> frames, List<String> types) {
    if (!Collections.disjoint(SKIPS, types)) return false;
    if (types.contains("java.lang.AssertionError")) return true;
    for (StackFrame frame : frames) {
      if (EXPECTING.stream().anyMatch(frame.location().declaringType().name()::startsWith))
        return false;
    }
    return true;
  }
}
