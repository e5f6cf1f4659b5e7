package breakwater;

import java.util.*;
import java.util.concurrent.ConcurrentHashMap;

/**
 * One rewritten method or lambda. Its code names it by `id`, and its variables by their place in
 * `names`.
 */
final class RecordedFunction {
  private static volatile RecordedFunction[] all = new RecordedFunction[1024];
  private static int count;

  /** One statement, with the variables and fields that its code loads. */
  static final class Line {
    Statements.Span span;
    final Set<String> reads = new LinkedHashSet<>();

    /** It calls an assertion. */
    boolean checks;
  }

  int id;
  Json described;
  boolean isTest;
  boolean isImport;

  /** Of its arguments, with `this` first if it has one. */
  final List<String> parameters = new ArrayList<>();

  /** The paths that its code reads or stores, as `total`, `this.items` or `counts[i]`. */
  final List<String> names = new ArrayList<>();

  final Map<Integer, Line> lines = new TreeMap<>();

  /** The id of each branch that has been declared, by its two lines. */
  final Map<Long, Integer> branches = new ConcurrentHashMap<>();

  private boolean declared;

  static RecordedFunction of(int id) {
    return all[id];
  }

  static synchronized RecordedFunction create() {
    RecordedFunction function = new RecordedFunction();
    function.id = ++count;
    RecordedFunction[] grown = count < all.length ? all : Arrays.copyOf(all, count * 2);
    grown[count] = function;
    all = grown;
    return function;
  }

  int indexOf(String name) {
    if (!names.contains(name)) names.add(name);
    return names.indexOf(name);
  }

  /** Writes its events, once. Returns its id. */
  synchronized int declare() {
    if (declared) return id;
    declared = true;
    List<Json> statements = new ArrayList<>();
    for (Line line : lines.values()) {
      if (line.span.isPunctuation) continue;
      statements.add(
          Json.of("line", line.span.first)
              .with("end", line.span.last > line.span.first ? line.span.last : null)
              .with("reads", line.reads)
              .with("body", line.span.body));
    }
    Recorder.file.event("function", id, described);
    Recorder.file.event("statements", id, statements);
    return id;
  }
}
