package breakwater;

import java.lang.reflect.Array;
import java.util.*;
import java.util.concurrent.atomic.AtomicInteger;

/** The deep pass: one call, step by step. */
final class RecordedCall extends Call {
  private static final AtomicInteger LAST = new AtomicInteger();

  /** Recording loads classes, at which the JVM prints an error if the stack is nearly full. */
  private static final int MAX_DEPTH = 1000;

  private final int number = LAST.incrementAndGet();
  private final EventFile file = Recorder.file;
  private final Values values = Recorder.values;

  /** The call under whose line this one's callees are counted. */
  private final Call site;

  private final int depth;

  /** The `RecordedValue` that each path was last seen to have. */
  private final Map<String, Object> seen = new HashMap<>();

  /** The objects that the running statement has loaded, by their paths. */
  private final Map<String, Object> loaded = new HashMap<>();

  /** By function, the calls that sampling left out; at 0, the lines. */
  private final Map<Integer, Integer> skipped = new HashMap<>();

  /** Variables that lines which were left out have set, with those lines. */
  private final Map<String, Object[]> unwritten = new LinkedHashMap<>();

  private final BitSet visited = new BitSet();

  /** The lines whose latest pass was left out. */
  private final BitSet leftOut = new BitSet();

  private int steps;
  private boolean isLeftOut;

  RecordedCall(RecordedFunction function, RecordedCall parent, Object[] arguments) {
    super(function, parent);
    depth = parent == null ? 0 : parent.depth + 1;
    site = depth < 2 || function.isTest ? this : parent.site;
    Json named = new Json();
    for (int index = 0; index < arguments.length; index++) {
      String name = function.parameters.get(index);
      if (name == null || name.contains("$")) continue;
      seen.put(name, values.recorded(arguments[index]));
      named.with(name, seen.get(name));
    }
    file.event("call", number, function.declare(), parent == null ? 0 : parent.number, named);
  }

  boolean skipsCall(RecordedFunction callee) {
    if (depth == MAX_DEPTH)
      file.note("Calls nested more than " + MAX_DEPTH + " deep were left out.");
    boolean skips = depth == MAX_DEPTH || file.isFull || Recorder.sampling.skipsCall(callee, site);
    if (skips) skipped.merge(callee.declare(), 1, Integer::sum);
    return skips;
  }

  @Override
  void step(int next) {
    takeBackUnloaded();
    loaded.clear();
    isLeftOut = file.isFull || Recorder.sampling.skipsLine(++steps) && visited.get(next);
    leftOut.set(next, isLeftOut);
    if (isLeftOut) {
      skipped.merge(0, 1, Integer::sum);
      return;
    }
    visited.set(next);
    writeSkipped();
    file.event(number, next);
    Recorder.sampling.countStep();
  }

  /** The statement never came to these fields and elements, so their last values may be old. */
  private void takeBackUnloaded() {
    if (isLeftOut || !function.lines.containsKey(line)) return;
    for (String path : function.lines.get(line).reads) {
      boolean isPart = path.contains(".") || path.contains("[");
      if (isPart && !loaded.containsKey(path) && seen.remove(path) != null)
        file.event("read", number, path, 0, "", "");
    }
  }

  @Override
  void resume(int begun) {
    takeBackUnloaded();
    loaded.clear();
    isLeftOut = leftOut.get(begun);
    if (isLeftOut) return;
    writeSkipped();
    file.event("resume", number, begun);
  }

  void set(String name, Object value) {
    if (isLeftOut) {
      unwritten.put(name, new Object[] {line, value});
      return;
    }
    seen.put(name, values.recorded(value));
    file.event("set", number, name, seen.get(name));
  }

  /** For a local variable, `holder` is null. For a static field, it is the name of its class. */
  void read(String path, Object holder, String key, Object value) {
    if (isLeftOut) return;
    loaded.put(path, value);
    Object recorded = values.recorded(value);
    if (recorded.equals(seen.put(path, recorded))) return;
    file.event("read", number, path, values.id(holder), key, recorded);
  }

  void wrote(String path, Object holder, String key, Object value) {
    if (isLeftOut) return;
    seen.put(path, values.recorded(value));
    file.event("write", number, path, values.id(holder), key, seen.get(path));
  }

  void element(String path, Object array, int index, boolean stored) {
    if (isLeftOut || array == null || index < 0 || index >= Array.getLength(array)) return;
    if (stored) wrote(path, array, "[" + index + "]", Array.get(array, index));
    else read(path, array, "[" + index + "]", Array.get(array, index));
  }

  void mayHaveChanged(String path) {
    Object value = loaded.get(path);
    if (value != null && !values.recorded(value).equals(seen.get(path)))
      wrote(path, value, "", value);
  }

  void raised(Throwable error) {
    catchUp();
    takeBackUnloaded();
    file.event("raise", number, values.error(error));
  }

  @Override
  void end(Object value, boolean hasValue, Throwable error) {
    catchUp();
    if (error != null) file.event("throw", number, values.error(error));
    else file.event("return", number, hasValue ? values.recorded(value) : "");
  }

  /** The running statement must be in the recording, though sampling has left it out. */
  private void catchUp() {
    if (isLeftOut) skipped.merge(0, -1, Integer::sum);
    writeSkipped();
    if (isLeftOut) file.event(number, line);
    isLeftOut = false;
  }

  /** With the last pass that set each variable, whose value would else be stale. */
  private void writeSkipped() {
    if (skipped.isEmpty()) return;
    skipped.computeIfPresent(0, (key, count) -> count - unwritten.size());
    for (Map.Entry<Integer, Integer> each : skipped.entrySet()) {
      if (each.getValue() > 0) file.event("skipped", number, each.getKey(), each.getValue());
    }
    for (Map.Entry<String, Object[]> each : unwritten.entrySet()) {
      seen.put(each.getKey(), values.recorded(each.getValue()[1]));
      file.event(number, each.getValue()[0]);
      file.event("set", number, each.getKey(), seen.get(each.getKey()));
    }
    skipped.clear();
    unwritten.clear();
  }
}
