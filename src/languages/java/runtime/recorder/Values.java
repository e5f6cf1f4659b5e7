package breakwater;

import java.lang.ref.*;
import java.lang.reflect.*;
import java.util.*;

/** A value's text in Java's notation, made without any of the project's methods. */
final class Values {
  private static final int SLACK = 40;
  private static final int DEPTH = 2;

  /** JDK classes whose toString is short, and calls nothing of the user's. */
  private static final String SELF_DESCRIBING =
      "java\\.(math|time)\\.\\w+|java\\.io\\.File|java\\.net\\.URI|sun\\.nio\\.(fs\\.\\w+Path|cs\\.[A-Z_\\d]+)"
          + "|java\\.util\\.(UUID|Date|Locale|Currency|regex\\.Pattern|concurrent\\.atomic\\.Atomic(Integer|Long|Boolean))";

  /** Those that take a lock, or that a reader could change. */
  private static final String UNREAD = ".*(Synchronized|Blocking|WeakHashMap).*";

  /** How each class is shown. */
  private interface Form {
    String show(Object value, int room, int depth);
  }

  private final int chars;
  private final Project project;
  private final Map<Identity, Integer> ids = new HashMap<>();
  private final ReferenceQueue<Object> collected = new ReferenceQueue<>();
  private int lastId;

  private final ClassValue<Form> forms =
      new ClassValue<>() {
        @Override
        protected Form computeValue(Class<?> type) {
          return formOf(type);
        }
      };

  Values(int chars, Project project) {
    this.chars = chars - SLACK;
    this.project = project;
  }

  /** A `RecordedValue`. */
  Object recorded(Object value) {
    String text = guarded(value);
    boolean isFixed =
        value == null
            || value instanceof String
            || value instanceof Enum
            || isBox(value.getClass());
    return isFixed ? text : List.of(text, id(value));
  }

  String error(Throwable error) {
    return guarded(error);
  }

  synchronized int id(Object object) {
    if (object == null) return 0;
    for (Reference<?> gone; (gone = collected.poll()) != null; ) ids.remove(gone);
    return ids.computeIfAbsent(new Identity(object, collected), key -> ++lastId);
  }

  private String guarded(Object value) {
    Hooks.Stack stack = Hooks.STACK.get();
    stack.isShowing = true;
    try {
      return show(value, chars, DEPTH);
    } finally {
      stack.isShowing = false;
    }
  }

  private String show(Object value, int room, int depth) {
    if (value == null) return "null";
    try {
      return forms.get(value.getClass()).show(value, room, depth);
    } catch (Hooks.Refused | RuntimeException | LinkageError unreadable) {
      return nameOf(value.getClass());
    }
  }

  private Form formOf(Class<?> type) {
    String name = nameOf(type);
    boolean isJdk = type.getClassLoader() == null;
    if (type == Character.class) return (value, room, depth) -> Text.quote(value.toString(), '\'');
    if (isBox(type)) return (value, room, depth) -> value.toString();
    if (type == String.class) return (value, room, depth) -> quoted((String) value, room);
    if (type == StringBuilder.class || type == StringBuffer.class)
      return (value, room, depth) -> name + " " + quoted((CharSequence) value, room);
    if (type == Class.class) return (value, room, depth) -> ((Class<?>) value).getName() + ".class";
    if (type == Optional.class)
      return (value, room, depth) ->
          name + "[" + ((Optional<?>) value).map(each -> show(each, room, depth)).orElse("") + "]";
    if (Enum.class.isAssignableFrom(type)) return (value, room, depth) -> ((Enum<?>) value).name();
    if (Throwable.class.isAssignableFrom(type))
      return (value, room, depth) -> thrown((Throwable) value, room);
    if (type.isArray()) return this::array;
    if (type.getName().matches(SELF_DESCRIBING))
      return (value, room, depth) -> name + "(" + cut(value.toString(), room) + ")";
    boolean readable = isJdk && !type.getName().matches(UNREAD);
    if (readable && Collection.class.isAssignableFrom(type)) return this::collection;
    if (readable && Map.class.isAssignableFrom(type)) return this::map;
    if (readable && Map.Entry.class.isAssignableFrom(type)) return this::entry;
    List<Field> fields = fieldsOf(type);
    return (value, room, depth) ->
        fields.isEmpty() ? name : name + fields(value, fields, room, depth);
  }

  /**
   * Only the project's classes: the fields of others may be closed, or of types that are absent.
   */
  private List<Field> fieldsOf(Class<?> type) {
    List<Field> fields = new ArrayList<>();
    for (Class<?> each = type; each != null; each = each.getSuperclass()) {
      if (project.fileOf(each.getName()) != null)
        fields.addAll(0, List.of(each.getDeclaredFields()));
    }
    fields.removeIf(
        field ->
            Modifier.isStatic(field.getModifiers())
                || field.isSynthetic()
                || !field.trySetAccessible());
    return fields;
  }

  private String fields(Object value, List<Field> fields, int room, int depth) {
    if (depth == 0) return "{\u2026}";
    Form field =
        (each, left, below) -> {
          try {
            return ((Field) each).getName() + "=" + show(((Field) each).get(value), left, below);
          } catch (IllegalAccessException closed) {
            throw new IllegalStateException(closed);
          }
        };
    return "{" + items(fields.iterator(), field, room, depth) + "}";
  }

  private String array(Object value, int room, int depth) {
    int size = Array.getLength(value);
    String head = nameOf(value.getClass()).replaceFirst("\\[", "[" + size);
    if (depth == 0 || size == 0) return head;
    List<Object> first = new ArrayList<>();
    while (first.size() < Math.min(size, room)) first.add(Array.get(value, first.size()));
    return head + " {" + items(first.iterator(), this::show, room, depth) + "}";
  }

  private String collection(Object value, int room, int depth) {
    Collection<?> items = (Collection<?>) value;
    String head = (value instanceof Set ? "Set" : "List") + "(" + items.size() + ")";
    return depth == 0 || items.isEmpty()
        ? head
        : head + " [" + items(items.iterator(), this::show, room, depth) + "]";
  }

  private String map(Object value, int room, int depth) {
    Map<?, ?> map = (Map<?, ?>) value;
    String head = "Map(" + map.size() + ")";
    return depth == 0 || map.isEmpty()
        ? head
        : head + " {" + items(map.entrySet().iterator(), this::entry, room, depth) + "}";
  }

  private String entry(Object value, int room, int depth) {
    Map.Entry<?, ?> entry = (Map.Entry<?, ?>) value;
    return show(entry.getKey(), room / 2, depth) + "=" + show(entry.getValue(), room, depth);
  }

  private String items(Iterator<?> items, Form item, int room, int depth) {
    StringJoiner line = new StringJoiner(", ");
    while (items.hasNext() && line.length() < room) {
      line.add(
          item.show(
              items.next(), Math.max(Math.min(room - line.length(), chars / 2), 20), depth - 1));
    }
    return items.hasNext() ? line.add("\u2026").toString() : line.toString();
  }

  private static String thrown(Throwable error, int room) {
    String message = error.getMessage();
    return nameOf(error.getClass())
        + (message == null ? "" : ": " + cut(message, room).replace('\n', ' '));
  }

  private static String quoted(CharSequence text, int room) {
    String literal = Text.quote(text.subSequence(0, Math.min(text.length(), room)).toString(), '"');
    return text.length() > room ? literal + "\u2026 (" + text.length() + " chars)" : literal;
  }

  private static String cut(String text, int room) {
    return text.length() > room ? text.substring(0, room) + "\u2026" : text;
  }

  private static boolean isBox(Class<?> type) {
    return type == Boolean.class
        || type == Character.class
        || type.getSuperclass() == Number.class && type.getPackageName().equals("java.lang");
  }

  private static String nameOf(Class<?> type) {
    String name = type.getTypeName();
    return name.substring(name.lastIndexOf('.') + 1)
        .replaceFirst("\\$Lambda.*", "<lambda>")
        .replace('$', '.');
  }

  /** A key that neither keeps its object alive nor calls its `hashCode`. */
  private static final class Identity extends WeakReference<Object> {
    private final int hash;

    Identity(Object object, ReferenceQueue<Object> queue) {
      super(object, queue);
      hash = System.identityHashCode(object);
    }

    @Override
    public int hashCode() {
      return hash;
    }

    @Override
    public boolean equals(Object other) {
      return other == this
          || other instanceof Identity && get() != null && get() == ((Identity) other).get();
    }
  }
}
