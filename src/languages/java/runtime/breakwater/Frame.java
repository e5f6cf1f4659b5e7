package breakwater;

import com.sun.jdi.*;
import java.util.*;

/**
 * A stack frame for the length of one request. JDI's own go stale at every method call, so it is
 * found anew.
 */
final class Frame {
  static final int DEFAULT_TIMEOUT_MS = 10_000;

  final Target target;
  final ThreadReference thread;
  final Map<String, Variable> declared;

  /**
   * Whether the breakpoints that its calls reach run their probes. A probe's own calls set off
   * none.
   */
  boolean countsPasses;

  private final int index;
  private final long deadline;

  Frame(
      Target target,
      ThreadReference thread,
      int index,
      int timeoutMs,
      Map<String, Variable> declared) {
    this.target = target;
    this.thread = thread;
    this.index = index;
    this.declared = declared;
    this.deadline = System.nanoTime() + timeoutMs * 1_000_000L;
  }

  /** The top frame, at an event. */
  Frame(Target target, ThreadReference thread) {
    this(target, thread, 0, DEFAULT_TIMEOUT_MS, new HashMap<>());
  }

  long remainingMs() {
    return (deadline - System.nanoTime()) / 1_000_000;
  }

  void checkDeadline() {
    if (remainingMs() <= 0) throw overdue();
  }

  static RequestError overdue() {
    return new RequestError(
        "timeout",
        "It did not finish in time and was aborted. The program is still paused; raise timeout_ms if needed.");
  }

  StackFrame current() {
    try {
      return thread.frame(index);
    } catch (IncompatibleThreadStateException | IndexOutOfBoundsException running) {
      throw new RequestError(
          "state", "This thread is running, perhaps an earlier evaluation. Continue, or restart.");
    }
  }

  ReferenceType type() {
    return current().location().declaringType();
  }

  ObjectReference self() {
    return current().thisObject();
  }

  /** In the order of their declaration. Null if the class was compiled without their names. */
  List<LocalVariable> locals() {
    try {
      List<LocalVariable> locals = new ArrayList<>(current().visibleVariables());
      locals.sort(Comparator.comparingInt(current().location().method().variables()::indexOf));
      locals.sort(Comparator.comparing(local -> !local.isArgument()));
      return locals;
    } catch (AbsentInformationException | NativeMethodException absent) {
      return null;
    }
  }

  /** The locals by name; without debug information, the arguments. */
  Map<String, Value> values() {
    List<LocalVariable> locals = locals();
    if (locals == null) return arguments();
    Map<LocalVariable, Value> all = current().getValues(locals);
    Map<String, Value> values = new LinkedHashMap<>();
    for (LocalVariable local : locals) values.put(local.name(), all.get(local));
    return values;
  }

  /** Without debug information they are `arg0`, `arg1` and so on. */
  Map<String, Value> arguments() {
    Map<String, Value> arguments = new LinkedHashMap<>();
    List<LocalVariable> locals = locals();
    Method method = current().location().method();
    if (locals != null) {
      for (LocalVariable local : locals) {
        if (local.isArgument()) arguments.put(local.name(), current().getValue(local));
      }
    } else if (!method.isNative() && !method.isObsolete()) {
      try {
        for (Value value : current().getArgumentValues())
          arguments.put("arg" + arguments.size(), value);
      } catch (InternalException slotsReused) {
        // Generated code may have put something else in their place.
      }
    }
    return arguments;
  }

  /** Why locals are missing here, or null if none are. */
  String missingNames() {
    Method method = current().location().method();
    if (locals() != null || method.isNative() || method.isObsolete()) return null;
    // Even with -g, a method that has no variables gets no table of them.
    for (Method other : type().methods()) {
      try {
        if (!other.isNative() && !other.isAbstract() && other.variables() != null) return null;
      } catch (AbsentInformationException absent) {
        // The next may have one.
      }
    }
    return "Class "
        + type().name()
        + " was compiled without the names of its local variables, so only fields and "
        + "arguments (arg0, arg1, ...) can be read. "
        + Site.ADD_G;
  }

  StringReference string(String text) {
    // The collector may run between making an object and holding it.
    while (true) {
      try {
        return target.invoker.keep(target.vm.mirrorOf(text));
      } catch (ObjectCollectedException tooLate) {
        checkDeadline();
      }
    }
  }
}
