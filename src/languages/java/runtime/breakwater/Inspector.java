package breakwater;

import com.sun.jdi.*;
import java.util.*;

/** A frame's variables and evaluated values, in the shapes of protocol/results.ts. */
final class Inspector {
  private final Frame frame;
  private final Limits limits;
  private final Preview preview;

  /** Children left to fetch for this request, at all depths together. */
  private int budget;

  Inspector(Frame frame) {
    this.frame = frame;
    this.limits = frame.target.limits;
    this.budget = limits.nodes;
    this.preview = new Preview(frame);
  }

  /** With `names`, only those. */
  List<Json> variables(String scope, List<String> names) {
    Map<String, Value> values = scope.equals("globals") ? statics() : locals();
    if (names != null) values.keySet().retainAll(names);
    List<Json> variables = new ArrayList<>();
    values.forEach((name, value) -> variables.add(describe(name, value)));
    return variables;
  }

  String argumentList() {
    StringJoiner list = new StringJoiner(", ");
    frame.arguments().forEach((name, value) -> list.add(name + "=" + preview.line(value)));
    return list.length() == 0 ? null : list.toString();
  }

  Json evaluate(String expression, Json options) {
    frame.countsPasses = true;
    Value value = new Interpreter(frame).run(expression);
    int start = options.integer("start", 0);
    Json result = describe(null, value);
    Text text = Text.of(value);
    if (text == null) {
      int count = options.integer("count", limits.childPage);
      return open(result, value, options.integer("depth", 0), start, count);
    }
    String page = text.slice(start, options.integer("count", limits.textPage));
    return result
        .with("value", Text.quote(page, '"'))
        .with("total", page.length() < text.length ? text.length : null);
  }

  private Map<String, Value> locals() {
    Map<String, Value> values = frame.values();
    if (frame.target.isUsers(frame.current().location()) && frame.missingNames() != null)
      frame.target.note(frame.missingNames());
    ObjectReference self = frame.self();
    if (self == null) return values;
    // What a local or anonymous class has captured reads like a local in its source.
    for (Field field : frame.type().fields()) {
      if (field.name().startsWith("val$"))
        values.putIfAbsent(field.name().substring(4), self.getValue(field));
    }
    if (!Preview.fieldsOf(self).isEmpty()) values.put("this", self);
    return values;
  }

  private Map<String, Value> statics() {
    Map<String, Value> values = new LinkedHashMap<>();
    for (ReferenceType type : Types.withEnclosing(frame.type())) {
      for (Field field : type.visibleFields()) {
        if (field.isStatic() && !field.isSynthetic())
          values.putIfAbsent(field.name(), type.getValue(field));
      }
    }
    return values;
  }

  private Json describe(String name, Value value) {
    boolean runners =
        name != null && value != null && Libraries.isTestFramework(value.type().name());
    return Json.of("name", name)
        .with("runner", runners ? true : null)
        .with("value", preview.line(value))
        .with("type", value == null ? null : Types.nameOf(value));
  }

  private Json open(Json described, Value value, int depth, int start, int count) {
    if (depth == 0 || budget <= 0 || !(Types.unboxed(value) instanceof ObjectReference))
      return described;
    ObjectReference object = (ObjectReference) value;
    if (preview.asWhole(object, 0) != null) return described;
    List<String> names = new ArrayList<>();
    List<Value> values = new ArrayList<>();
    int total;
    Contents contents = Contents.of(object, start, Math.min(count, budget), frame);
    if (contents == null) {
      List<Field> fields = Preview.fieldsOf(object);
      total = fields.size();
      for (Field field :
          fields.subList(Math.min(start, total), (int) Math.min((long) start + count, total))) {
        names.add(field.name());
        values.add(object.getValue(field));
      }
    } else {
      total = contents.size;
      values = contents.values;
      for (int i = 0; i < values.size(); i++) {
        names.add(contents.isMap ? preview.line(contents.keys.get(i)) : "[" + (start + i) + "]");
      }
    }
    budget -= values.size();
    List<Json> children = new ArrayList<>();
    for (int i = 0; i < values.size(); i++) {
      Json child = describe(names.get(i), values.get(i));
      children.add(open(child, values.get(i), depth - 1, 0, limits.nestedChildren));
    }
    return described
        .with("children", children)
        .with("total", total > children.size() ? total : null);
  }
}
