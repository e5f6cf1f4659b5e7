package breakwater;

import com.sun.jdi.*;
import java.util.List;

/**
 * The characters of a String or StringBuilder, read in slices so that a huge one costs no more than
 * a page.
 */
final class Text {
  private static final int MAX_WHOLE = 100_000;

  final int length;
  private final ArrayReference storage;

  /** Two bytes a character, in the little-endian order of all common platforms. */
  private final boolean wide;

  private Text(Value text) {
    storage = (ArrayReference) Types.field(text, "value");
    Value coder = Types.field(text, "coder");
    wide = coder != null && ((ByteValue) coder).value() == 1;
    Value count = Types.field(text, "count");
    // A string that is still being constructed has no storage.
    int stored = storage == null ? 0 : storage.length() / (wide ? 2 : 1);
    length = count == null ? stored : ((IntegerValue) count).value();
  }

  /** Null for any other value. */
  static Text of(Value value) {
    boolean text =
        value instanceof StringReference || Types.isA(value, "java.lang.AbstractStringBuilder");
    return text ? new Text(value) : null;
  }

  /** As much of a string as a report takes. Null for any other value. */
  static String whole(Value value) {
    if (!(value instanceof StringReference)) return null;
    String text = ((StringReference) value).value();
    return text.substring(0, Math.min(text.length(), MAX_WHOLE));
  }

  String slice(int start, int count) {
    int size = Math.min(count, length - start);
    if (size <= 0) return "";
    int width = wide ? 2 : 1;
    List<Value> units = storage.getValues(start * width, size * width);
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < units.size(); i += width) {
      text.append((char) (unit(units.get(i)) | (wide ? unit(units.get(i + 1)) << 8 : 0)));
    }
    return text.toString();
  }

  private static int unit(Value value) {
    return value instanceof CharValue
        ? ((CharValue) value).value()
        : ((ByteValue) value).value() & 0xff;
  }

  /** As a Java literal. */
  static String quote(String text, char mark) {
    StringBuilder literal = new StringBuilder().append(mark);
    for (char c : text.toCharArray()) {
      int escape = ("\n\r\t\\" + mark).indexOf(c);
      if (escape >= 0) literal.append('\\').append(("nrt\\" + mark).charAt(escape));
      else if (Character.isISOControl(c)) literal.append(String.format("\\u%04x", (int) c));
      else literal.append(c);
    }
    return literal.append(mark).toString();
  }
}
