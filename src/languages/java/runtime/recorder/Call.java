package breakwater;

/** A call under way, of which nothing is recorded. Its subclasses are the two passes. */
class Call {
  final RecordedFunction function;
  final Call parent;
  final boolean importing;

  /** The first line of the running statement, or 0. */
  int line;

  /** The running statement is an assertion, and no exception has reached it. */
  boolean checks;

  Call(RecordedFunction function, Call parent) {
    this.function = function;
    this.parent = parent;
    this.importing = function.isImport || parent != null && parent.importing;
  }

  /** `line` is still the statement before. */
  void step(int next) {}

  /** A statement that has begun goes on after other lines. */
  void resume(int begun) {}

  /** It returned, with a value or none, or threw. */
  void end(Object value, boolean hasValue, Throwable error) {}

  /** The cheap pass: which line followed which. */
  static final class Branches extends Call {
    /** The statement that began last. */
    private int from;

    Branches(RecordedFunction function, Call parent) {
      super(function, parent);
    }

    @Override
    void step(int next) {
      if (!importing) Recorder.take(function, from, next);
      from = next;
    }

    @Override
    void end(Object value, boolean hasValue, Throwable error) {
      step(0);
    }
  }
}
