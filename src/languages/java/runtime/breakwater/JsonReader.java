package breakwater;

import java.util.*;

/** Reads what JSON.stringify writes: well formed, and without white space. */
final class JsonReader {
  private final String text;
  private int at;

  private JsonReader(String text) {
    this.text = text;
  }

  static Json read(String text) {
    return (Json) new JsonReader(text).value();
  }

  private Object value() {
    if (skip("\"")) return string();
    if (skip("true")) return true;
    if (skip("false")) return false;
    if (skip("null")) return null;
    if (skip("{")) {
      Json object = new Json();
      while (!skip("}")) {
        String name = (String) value();
        skip(":");
        object.with(name, value());
        skip(",");
      }
      return object;
    }
    if (skip("[")) {
      List<Object> items = new ArrayList<>();
      while (!skip("]")) {
        items.add(value());
        skip(",");
      }
      return items;
    }
    int start = at;
    while (",]}".indexOf(text.charAt(at)) < 0) at++;
    return Double.valueOf(text.substring(start, at));
  }

  private String string() {
    StringBuilder out = new StringBuilder();
    while (!skip("\"")) {
      if (skip("\\u")) out.append((char) Integer.parseInt(text, at, at += 4, 16));
      else if (skip("\\"))
        out.append("\"\\/\b\f\n\r\t".charAt("\"\\/bfnrt".indexOf(text.charAt(at++))));
      else out.append(text.charAt(at++));
    }
    return out.toString();
  }

  private boolean skip(String token) {
    if (!text.startsWith(token, at)) return false;
    at += token.length();
    return true;
  }
}
