package breakwater;

import static breakwater.Types.field;
import static breakwater.Types.intField;

import com.sun.jdi.*;
import java.util.*;

/**
 * The first items of an array or a JDK collection, read from its fields. None of the user's code
 * runs for it.
 */
final class Contents {
  private static final int CHUNK = 512;

  /** Each item that is passed over costs round trips. Past this many, the JVM copies them out. */
  private static final int MAX_WALKED = 2000;

  /** Those whose own order is the one in which their fields are walked here. */
  private static final Set<String> COPIED =
      Set.of("HashMap", "LinkedHashMap", "TreeMap", "ConcurrentHashMap", "LinkedList");

  /** A map's keys; empty for anything else. */
  final List<Value> keys = new ArrayList<>();

  final List<Value> values = new ArrayList<>();
  int size;
  boolean isMap;

  /** How many items to pass over before any is kept. */
  private int skip;

  private final int count;

  /** Where code may run and a deadline holds; null for a first page, which needs neither. */
  private final Frame frame;

  private Contents(int start, int count, Frame frame) {
    this.skip = start;
    this.count = count;
    this.frame = frame;
  }

  /** Null for an object that is no collection, or whose layout is not the one known here. */
  static Contents of(ObjectReference object, int start, int count, Frame frame) {
    Contents contents = new Contents(start, count, frame);
    try {
      return contents.read(object) ? contents : null;
    } catch (NullPointerException
        | ClassCastException
        | IndexOutOfBoundsException halfBuiltOrUnknown) {
      return null;
    }
  }

  private boolean read(Value object) {
    if (object instanceof ArrayReference) return range(object, ((ArrayReference) object).length());
    for (ClassType type = (ClassType) object.type(); type != null; type = type.superclass()) {
      if (type.name().startsWith("java.util.") && readAs(Types.simpleName(type.name()), object))
        return true;
    }
    return false;
  }

  private boolean readAs(String kind, Value object) {
    if (skip > MAX_WALKED && COPIED.contains(kind) && copy(kind, object)) return true;
    switch (kind) {
      case "ArrayList":
        // Arrays.asList has a class of the same name.
        if (field(object, "elementData") == null) return read(field(object, "a"));
        return range(field(object, "elementData"), intField(object, "size"));
      case "Vector":
        return range(field(object, "elementData"), intField(object, "elementCount"));
      case "PriorityQueue":
        return range(field(object, "queue"), intField(object, "size"));
      case "CopyOnWriteArrayList":
        return read(field(object, "array"));
      case "ListN":
        return read(field(object, "elements"));
      case "UnmodifiableCollection":
      case "SynchronizedCollection":
        return read(field(object, "c"));
      case "UnmodifiableMap":
      case "SynchronizedMap":
        return read(field(object, "m"));
      case "HashSet":
      case "KeySetView":
        return keysOf(field(object, "map"));
      case "TreeSet":
        return keysOf(field(object, "m"));
      case "List12":
      case "Set12":
        Value second = field(object, "e1");
        boolean alone = second == null || second.type().name().equals(Types.OBJECT);
        return alone ? items(field(object, "e0")) : items(field(object, "e0"), second);
      case "SingletonList":
      case "SingletonSet":
        return items(field(object, "element"));
      case "EmptyList":
      case "EmptySet":
        return items();
      case "SetN":
        size = intField(object, "size");
        slots(field(object, "elements"), (slot, index) -> add(null, slot));
        return true;
      case "LinkedList":
        size = intField(object, "size");
        chain(field(object, "first"), "next", null, "item");
        return true;
      case "ArrayDeque":
        return ring(
            (ArrayReference) field(object, "elements"),
            intField(object, "head"),
            intField(object, "tail"));
      default:
        return isMap = readMap(kind, object);
    }
  }

  private boolean readMap(String kind, Value map) {
    switch (kind) {
      case "LinkedHashMap":
        size = intField(map, "size");
        chain(field(map, "head"), "after", "key", "value");
        return true;
      case "HashMap":
      case "Hashtable":
        size = intField(map, kind.equals("HashMap") ? "size" : "count");
        slots(field(map, "table"), (node, index) -> chain(node, "next", "key", "value"));
        return true;
      case "ConcurrentHashMap":
        size = intField(map, "baseCount");
        Value cells = field(map, "counterCells");
        for (Value cell : cells == null ? List.<Value>of() : ((ArrayReference) cells).getValues()) {
          if (cell != null) size += intField(cell, "value");
        }
        slots(field(map, "table"), (bin, index) -> chain(firstInBin(bin), "next", "key", "val"));
        return true;
      case "TreeMap":
        size = intField(map, "size");
        tree(field(map, "root"));
        return true;
      case "MapN":
        size = intField(map, "size");
        ArrayReference table = (ArrayReference) field(map, "table");
        slots(
            table,
            (key, index) -> {
              if (index % 2 == 0 && !passOver()) add(key, table.getValue(index + 1));
            });
        return true;
      case "Map1":
      case "SingletonMap":
        size = 1;
        String suffix = kind.equals("Map1") ? "0" : "";
        add(field(map, "k" + suffix), field(map, "v" + suffix));
        return true;
      default:
        return kind.equals("EmptyMap");
    }
  }

  /** False if this thread cannot run calls, or if a subclass's own code would run. */
  private boolean copy(String kind, Value object) {
    if (frame == null || !Libraries.isJdk(object.type().name())) return false;
    if (!frame.target.invoker.canCall(frame.thread)) return false;
    Calls calls = new Calls(frame);
    isMap = kind.endsWith("Map");
    if (!isMap) return read(calls.call(object, "toArray"));
    read(calls.call(calls.call(object, "keySet"), "toArray"));
    keys.addAll(values);
    values.clear();
    return read(calls.call(calls.call(object, "values"), "toArray"));
  }

  private static Value firstInBin(Value bin) {
    return bin.type().name().endsWith("TreeBin") ? field(bin, "first") : bin;
  }

  private boolean keysOf(Value map) {
    if (!read(map)) return false;
    Collections.copy(values, keys);
    isMap = false;
    return true;
  }

  private boolean range(Value array, int length) {
    size = length;
    int wanted = Math.min(count, length - skip);
    if (wanted > 0) values.addAll(((ArrayReference) array).getValues(skip, wanted));
    return true;
  }

  private boolean ring(ArrayReference array, int head, int tail) {
    size = Math.floorMod(tail - head, array.length());
    for (int i = skip; i < size && !isFull(); i++)
      values.add(array.getValue((head + i) % array.length()));
    return true;
  }

  private boolean items(Value... all) {
    size = all.length;
    for (Value item : all) add(null, item);
    return true;
  }

  private void slots(Value table, java.util.function.ObjIntConsumer<Value> visit) {
    int length = table == null || size == 0 ? 0 : ((ArrayReference) table).length();
    for (int from = 0; from < length && !isFull(); from += CHUNK) {
      List<Value> chunk = ((ArrayReference) table).getValues(from, Math.min(CHUNK, length - from));
      for (int i = 0; i < chunk.size() && !isFull(); i++) {
        if (chunk.get(i) != null) visit.accept(chunk.get(i), from + i);
      }
    }
  }

  private void chain(Value first, String next, String key, String value) {
    for (Value node = first; node != null && !isFull(); node = field(node, next)) {
      if (!passOver()) add(key == null ? null : field(node, key), field(node, value));
    }
  }

  private void tree(Value node) {
    if (node == null || isFull()) return;
    tree(field(node, "left"));
    if (!passOver()) add(field(node, "key"), field(node, "value"));
    tree(field(node, "right"));
  }

  private void add(Value key, Value value) {
    if (passOver() || isFull()) return;
    keys.add(key);
    values.add(value);
  }

  /** Whether the next item lies before the page. */
  private boolean passOver() {
    if (skip == 0) return false;
    if (frame != null) frame.checkDeadline();
    skip--;
    return true;
  }

  private boolean isFull() {
    return values.size() >= count;
  }
}
