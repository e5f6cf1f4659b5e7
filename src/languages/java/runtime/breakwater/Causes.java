package breakwater;

import com.sun.jdi.*;
import java.nio.file.Path;
import java.util.*;

/** An exception's causes, each with its frames and the locals where it was thrown. */
final class Causes {
  private static final int MAX_CAUSES = 8;
  private static final int MAX_FRAMES = 60;

  /** A cause is usually wrapped at once, so the latest few are enough. */
  private static final int MAX_KEPT = 32;

  private final Target target;

  /** By exception, oldest first: the locals of the innermost user frame at its first throw. */
  private final Map<ObjectReference, Thrown> kept = new LinkedHashMap<>();

  private static final class Thrown {
    Location at;
    Map<String, Value> locals;
  }

  Causes(Target target) {
    this.target = target;
  }

  /** Nearest first. The failures of an `assertAll` count as its causes. */
  static List<ObjectReference> of(ObjectReference exception) {
    List<ObjectReference> chain = new ArrayList<>(List.of(exception));
    if (Types.isA(exception, "org.opentest4j.MultipleFailuresError")) {
      ObjectReference list = (ObjectReference) Types.field(exception, "failures");
      Contents failures = Contents.of(list, 0, MAX_CAUSES, null);
      for (Value each : failures == null ? List.<Value>of() : failures.values)
        chain.add((ObjectReference) each);
    }
    while (chain.size() <= MAX_CAUSES) {
      ObjectReference last = chain.get(chain.size() - 1);
      boolean reflective =
          last.referenceType().name().equals("java.lang.reflect.InvocationTargetException");
      Value cause =
          reflective ? Types.field(last, "target") : Exceptions.throwableField(last, "cause");
      if (cause == null || chain.contains(cause)) break;
      chain.add((ObjectReference) cause);
    }
    return chain.subList(1, chain.size());
  }

  /** At the throw of one that will be caught. The program may still collect the objects. */
  void keepLocals(ObjectReference exception, ThreadReference thread, int userFrame) {
    if (kept.containsKey(exception)) return;
    Frame frame = new Frame(target, thread, userFrame, Frame.DEFAULT_TIMEOUT_MS, Map.of());
    Thrown thrown = new Thrown();
    thrown.at = frame.current().location();
    thrown.locals = frame.values();
    kept.put(exception, thrown);
    if (kept.size() > MAX_KEPT) kept.remove(kept.keySet().iterator().next());
  }

  /** From the exception's stack trace, innermost first. Null if no code can run in `frame`. */
  List<Json> frames(ObjectReference exception, Frame frame) {
    ArrayReference trace;
    try {
      trace = (ArrayReference) new Calls(frame).call(exception, "getStackTrace");
    } catch (RequestError cannotRun) {
      return null;
    }
    List<Json> frames = new ArrayList<>();
    if (trace == null || trace.length() == 0) return frames;
    for (Value element : trace.getValues(0, Math.min(trace.length(), MAX_FRAMES)))
      frames.add(describe(element, exception));
    frames.stream()
        .filter(each -> !each.flag("library"))
        .findFirst()
        .ifPresent(own -> own.with("locals", localsAt(own, kept.get(exception))));
    return frames;
  }

  private Json describe(Value element, ObjectReference exception) {
    String className = Text.whole(Types.field(element, "declaringClass"));
    String method = Text.whole(Types.field(element, "methodName"));
    ReferenceType type =
        Libraries.isKnown(className) ? null : Types.loaded(exception.referenceType(), className);
    Path file = type == null ? null : target.fileOf(type);
    int line = Types.intField(element, "lineNumber");
    return Json.of("function", Types.simpleName(className) + "." + method)
        .with("file", file == null ? Text.whole(Types.field(element, "fileName")) : file.toString())
        .with("line", line > 0 ? line : null)
        .with("library", file == null);
  }

  /** A stack trace tells where an exception was made, which need not be where it was thrown. */
  private List<Json> localsAt(Json frame, Thrown thrown) {
    if (thrown == null) return null;
    if (!Threads.describe(target, thrown.at).string("function").equals(frame.string("function")))
      return null;
    Preview preview = new Preview(target.limits);
    List<Json> locals = new ArrayList<>();
    thrown.locals.forEach(
        (name, value) -> locals.add(Json.of("name", name).with("value", preview.line(value))));
    return locals;
  }
}
