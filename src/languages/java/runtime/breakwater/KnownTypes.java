package breakwater;

import com.sun.jdi.*;
import java.util.*;

/** The JDK's classes whose fields say little, and how each is shown. A new one is one row. */
final class KnownTypes {
  /** The whole line, or null to show the fields after all. `frame` is null if no code may run. */
  private interface Reading {
    String read(ObjectReference object, int room, Frame frame);
  }

  /** By the start of the name of the class, or of one of its superclasses. */
  private static final Map<String, Reading> ROWS = new LinkedHashMap<>();

  static {
    ROWS.put("java.lang.String", KnownTypes::text);
    ROWS.put("java.lang.AbstractStringBuilder", KnownTypes::text);
    ROWS.put("java.lang.Class", KnownTypes::classLiteral);
    ROWS.put("java.lang.Thread", KnownTypes::thread);
    ROWS.put("java.lang.Enum", KnownTypes::constant);
    // Their toString calls nothing of the user's.
    ROWS.put("java.math.", KnownTypes::byToString);
    ROWS.put("java.time.", KnownTypes::byToString);
    ROWS.put("java.util.UUID", KnownTypes::byToString);
    ROWS.put("java.util.Date", KnownTypes::byToString);
    ROWS.put("java.util.Locale", KnownTypes::byToString);
    ROWS.put("java.util.BitSet", KnownTypes::byToString);
    ROWS.put("java.util.Currency", KnownTypes::byToString);
    ROWS.put("java.util.RegularEnumSet", KnownTypes::byToString);
    ROWS.put("java.util.regex.Pattern", KnownTypes::byToString);
    ROWS.put("java.io.File", KnownTypes::byToString);
    ROWS.put("java.net.URI", KnownTypes::byToString);
    ROWS.put("java.net.URL", KnownTypes::byToString);
    ROWS.put("sun.nio.fs.", KnownTypes::byToString);
    ROWS.put("jdk.internal.net.http.HttpRe", KnownTypes::byToString);
  }

  private KnownTypes() {}

  /** Null for a value whose parts are worth listing. */
  static String line(ObjectReference object, int room, Frame frame) {
    List<String> ancestry = Types.ancestry(object.referenceType());
    for (Map.Entry<String, Reading> row : ROWS.entrySet()) {
      if (ancestry.stream().noneMatch(name -> name.startsWith(row.getKey()))) continue;
      String line = row.getValue().read(object, room, frame);
      if (line != null) return line;
    }
    return null;
  }

  private static String text(ObjectReference object, int room, Frame frame) {
    Text text = Text.of(object);
    if (text == null) return null;
    String cut = text.length > room ? "\u2026 (" + text.length + " chars)" : "";
    String label = object instanceof StringReference ? "" : Types.nameOf(object) + " ";
    return label + Text.quote(text.slice(0, room), '"') + cut;
  }

  private static String classLiteral(ObjectReference object, int room, Frame frame) {
    if (!(object instanceof ClassObjectReference)) return null;
    return ((ClassObjectReference) object).reflectedType().name() + ".class";
  }

  private static String thread(ObjectReference object, int room, Frame frame) {
    if (!(object instanceof ThreadReference)) return null;
    return "Thread " + Text.quote(((ThreadReference) object).name(), '"');
  }

  private static String constant(ObjectReference object, int room, Frame frame) {
    if (!Types.isA(object, "java.lang.Enum")) return null;
    Field name = Types.loaded(object.referenceType(), "java.lang.Enum").fieldByName("name");
    Value own = object.getValue(name);
    return own == null ? Types.nameOf(object) : ((StringReference) own).value();
  }

  /** Not for the user's subclasses, nor for the streams, builders and handlers beside these. */
  private static String byToString(ObjectReference object, int room, Frame frame) {
    String type = object.type().name();
    boolean isValue = !type.matches(".*(Stream|(?<!BigInteg)er|Exception|])");
    if (frame == null || !Libraries.isJdk(type) || !isValue) return null;
    try {
      Text text = Text.of(new Calls(frame).call(object, "toString"));
      String cut = text.length > room ? "\u2026" : "";
      return Types.nameOf(object) + "(" + text.slice(0, room) + cut + ")";
    } catch (RequestError cannotRun) {
      return null;
    }
  }
}
