package breakwater;

/**
 * What rewritten code calls. The last argument is always the id of the `RecordedFunction`, and a
 * `path` is a place in its `names`.
 */
public final class Hooks {
  /** One thread's calls. */
  static final class Stack {
    Call top;
    int period;

    /** A value's text is being made, for which none of the project's code may run. */
    boolean isShowing;
  }

  /** Ends a call that the JDK makes into the project while a value is shown. */
  static final class Refused extends Error {
    Refused() {
      super(null, null, false, false);
    }
  }

  static final ThreadLocal<Stack> STACK = ThreadLocal.withInitial(Stack::new);

  private Hooks() {}

  public static void enter(Object[] arguments, int id) {
    if (Recorder.mode == Recorder.Mode.OFF) return;
    Stack stack = stack();
    if (stack.isShowing) throw new Refused();
    RecordedFunction function = RecordedFunction.of(id);
    Call parent = stack.top;
    if (Recorder.mode == Recorder.Mode.BRANCHES) {
      stack.top = new Call.Branches(function, parent);
    } else if (parent == null
        || parent instanceof RecordedCall && !((RecordedCall) parent).skipsCall(function)) {
      stack.top = new RecordedCall(function, (RecordedCall) parent, arguments);
    } else {
      stack.top = new Call(function, parent);
    }
  }

  public static void line(int line, int id) {
    Call call = callOf(id);
    if (call == null) return;
    // The compiler marks a statement again at each call in it.
    if (line == call.line) return;
    if (call.checks) Recorder.checked(true);
    call.step(line);
    call.line = line;
    call.checks = call.function.isTest && call.function.lines.get(line).checks;
  }

  public static void resume(int line, int id) {
    Call call = callOf(id);
    if (call == null || line == call.line) return;
    call.resume(line);
    call.line = line;
  }

  public static void set(Object value, int path, int id) {
    RecordedCall call = recorded(id);
    if (call != null) call.set(call.function.names.get(path), value);
  }

  public static void loaded(Object value, int path, int id) {
    RecordedCall call = recorded(id);
    if (call != null) call.read(call.function.names.get(path), null, "", value);
  }

  public static void read(Object holder, Object value, int path, int id) {
    RecordedCall call = recorded(id);
    if (call == null) return;
    String name = call.function.names.get(path);
    call.read(name, holder, keyOf(name), value);
  }

  public static void wrote(Object holder, Object value, int path, int id) {
    RecordedCall call = recorded(id);
    if (call == null) return;
    String name = call.function.names.get(path);
    call.wrote(name, holder, keyOf(name), value);
  }

  public static void readElement(Object array, int index, int path, int id) {
    RecordedCall call = recorded(id);
    if (call != null) call.element(call.function.names.get(path), array, index, false);
  }

  public static void wroteElement(Object array, int index, int path, int id) {
    RecordedCall call = recorded(id);
    if (call != null) call.element(call.function.names.get(path), array, index, true);
  }

  public static void mayHaveChanged(int path, int id) {
    RecordedCall call = recorded(id);
    if (call != null) call.mayHaveChanged(call.function.names.get(path));
  }

  public static void caught(Throwable error, int id) {
    Call call = callOf(id);
    if (call != null && call.checks) {
      call.checks = false;
      Recorder.checked(false);
    }
    if (call instanceof RecordedCall) ((RecordedCall) call).raised(error);
  }

  public static void returned(Object value, int id) {
    leave(id, value, true, null);
  }

  public static void ended(int id) {
    leave(id, null, false, null);
  }

  public static void threw(Throwable error, int id) {
    caught(error, id);
    leave(id, null, false, error);
  }

  private static void leave(int id, Object value, boolean hasValue, Throwable error) {
    Call call = callOf(id);
    if (call == null) return;
    STACK.get().top = call.parent;
    if (call.checks) Recorder.checked(true);
    call.end(value, hasValue, error);
    if (error != null && call.parent == null) Recorder.escaped(error);
  }

  private static String keyOf(String path) {
    return "." + path.substring(path.lastIndexOf('.') + 1);
  }

  private static Stack stack() {
    Stack stack = STACK.get();
    if (stack.period != Recorder.period) {
      stack.period = Recorder.period;
      stack.top = null;
    }
    return stack;
  }

  /** Calls above it are constructors whose `super(…)` threw, which no handler may cover. */
  private static Call callOf(int id) {
    if (Recorder.mode == Recorder.Mode.OFF) return null;
    Stack stack = stack();
    Call call = stack.top;
    while (call != null && call.function.id != id) call = call.parent;
    if (call != null) stack.top = call;
    return call;
  }

  private static RecordedCall recorded(int id) {
    Call call = Recorder.mode == Recorder.Mode.STEPS ? callOf(id) : null;
    return call instanceof RecordedCall ? (RecordedCall) call : null;
  }
}
