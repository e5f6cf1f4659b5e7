package breakwater;

import com.sun.jdi.*;
import java.util.*;

/**
 * A value as one line, in Java's notation. None of the user's code runs for it, not even toString.
 */
final class Preview {
  /** What a line may run over by, for its last item, closing brackets and size. */
  private static final int SLACK = 40;

  private static final int NESTED_TEXT = 40;
  private static final int ITEMS = 20;
  private static final int DEPTH = 2;

  /** Where the JDK's own classes can be asked; null if no code may run at all. */
  private final Frame frame;

  private final Limits limits;

  Preview(Frame frame) {
    this.frame = frame;
    this.limits = frame.target.limits;
  }

  /** One that runs no code. */
  Preview(Limits limits) {
    this.frame = null;
    this.limits = limits;
  }

  String line(Value value) {
    return show(value, limits.valueChars - SLACK, DEPTH);
  }

  /** The fields that the source declares, the superclass's first. */
  static List<Field> fieldsOf(ObjectReference object) {
    List<Field> fields = new ArrayList<>();
    for (ClassType type = (ClassType) object.type(); type != null; type = type.superclass()) {
      fields.addAll(0, type.fields());
    }
    fields.removeIf(field -> field.isStatic() || field.isSynthetic());
    return fields;
  }

  private String show(Value boxed, int room, int depth) {
    try {
      Value value = Types.unboxed(boxed);
      if (value instanceof CharValue) return Text.quote(value.toString(), '\'');
      if (value instanceof VoidValue) return "void";
      if (!(value instanceof ObjectReference)) return String.valueOf(value);
      ObjectReference object = (ObjectReference) value;
      String plain =
          asWhole(
              object,
              depth == DEPTH ? room : Math.max(Math.min(room, 2 * NESTED_TEXT), NESTED_TEXT));
      if (plain != null) return plain;
      Contents contents = Contents.of(object, 0, depth == 0 ? 0 : ITEMS, null);
      return contents == null ? fields(object, room, depth) : items(object, contents, room, depth);
    } catch (ObjectCollectedException gone) {
      return "<collected>";
    }
  }

  /** For values that have no parts worth listing; else null. */
  String asWhole(ObjectReference object, int room) {
    return KnownTypes.line(object, room, frame);
  }

  private String items(ObjectReference object, Contents contents, int room, int depth) {
    String name = Types.nameOf(object);
    boolean array = object instanceof ArrayReference;
    String head =
        array
            ? name.replaceFirst("\\[", "[" + contents.size)
            : familiar(name) + "(" + contents.size + ")";
    if (depth == 0 || contents.size == 0) return head;
    StringJoiner line =
        array || contents.isMap
            ? new StringJoiner(", ", " {", "}")
            : new StringJoiner(", ", " [", "]");
    int shown = 0;
    for (int left;
        shown < contents.values.size() && (left = room - head.length() - line.length()) > 0;
        shown++) {
      String key = contents.isMap ? show(contents.keys.get(shown), left / 2, depth - 1) + "=" : "";
      line.add(key + show(contents.values.get(shown), left / 2, depth - 1));
    }
    if (shown < contents.size) line.add("\u2026");
    return head + line;
  }

  /** `List.of` makes a `List12` or a `ListN`. */
  private static String familiar(String className) {
    return className.replaceFirst("^(List|Set|Map)(1|12|N)$", "$1");
  }

  private String fields(ObjectReference object, int room, int depth) {
    String name = Types.nameOf(object);
    if (Types.isA(object, "java.lang.Throwable")) {
      Text message = Text.of(Exceptions.throwableField(object, "detailMessage"));
      return message == null
          ? name
          : name + ": " + message.slice(0, Math.max(room, NESTED_TEXT)).replace('\n', ' ');
    }
    List<Field> fields = fieldsOf(object);
    boolean jdk = Libraries.isJdk(object.type().name());
    if (jdk && fields.size() == 1 && fields.get(0).name().equals("value") && depth > 0) {
      Value held = object.getValue(fields.get(0));
      return held == null && name.equals("Optional")
          ? "Optional.empty"
          : name + "[" + show(held, room, depth - 1) + "]";
    }
    // The insides of a stream or a socket would only crowd the line; they can be opened.
    if (depth == 0 || fields.isEmpty() || jdk && fields.size() > 4)
      return name + "@" + object.uniqueID();
    boolean record = Types.isA(object, "java.lang.Record");
    StringJoiner line = new StringJoiner(", ", name + (record ? "[" : "{"), record ? "]" : "}");
    Map<Field, Value> values = object.getValues(fields);
    for (Field field : fields) {
      if (line.length() >= room) return line.add("\u2026").toString();
      line.add(field.name() + "=" + show(values.get(field), (room - line.length()) / 2, depth - 1));
    }
    return line.toString();
  }
}
