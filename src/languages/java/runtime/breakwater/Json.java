package breakwater;

import java.util.*;

/**
 * A JSON object. The JDK has no JSON of its own, and the adapter must compile with the JDK alone.
 */
final class Json {
  private final Map<String, Object> members = new LinkedHashMap<>();

  static Json of(String name, Object value) {
    return new Json().with(name, value);
  }

  /** A null value leaves the member out. */
  Json with(String name, Object value) {
    if (value != null) members.put(name, value);
    return this;
  }

  String string(String name) {
    return (String) members.get(name);
  }

  int integer(String name, int absent) {
    return members.containsKey(name) ? ((Number) members.get(name)).intValue() : absent;
  }

  boolean flag(String name) {
    return Boolean.TRUE.equals(members.get(name));
  }

  boolean has(String name) {
    return members.containsKey(name);
  }

  Json object(String name) {
    return (Json) members.get(name);
  }

  <T> List<T> list(String name, Class<T> type) {
    List<T> items = new ArrayList<>();
    for (Object item : (List<?>) members.getOrDefault(name, List.of())) items.add(type.cast(item));
    return items;
  }

  /** All in ASCII, so that its length is its size in bytes and lone surrogates survive. */
  @Override
  public String toString() {
    return text(this);
  }

  /** Also of a list, a string or a number. */
  static String text(Object value) {
    StringBuilder out = new StringBuilder();
    write(value, out);
    return out.toString();
  }

  private static void write(Object value, StringBuilder out) {
    String separator = "";
    if (value instanceof Json) {
      out.append('{');
      for (Map.Entry<String, Object> member : ((Json) value).members.entrySet()) {
        write(member.getKey(), out.append(separator));
        write(member.getValue(), out.append(':'));
        separator = ",";
      }
      out.append('}');
    } else if (value instanceof Collection) {
      out.append('[');
      for (Object item : (Collection<?>) value) {
        write(item, out.append(separator));
        separator = ",";
      }
      out.append(']');
    } else if (value instanceof String) {
      out.append('"');
      for (char c : ((String) value).toCharArray()) {
        if (c >= ' ' && c <= '~' && c != '"' && c != '\\') out.append(c);
        else out.append("\\u").append(Integer.toHexString(0x10000 | c), 1, 5);
      }
      out.append('"');
    } else {
      out.append(value);
    }
  }
}
