package breakwater;

import com.sun.jdi.*;
import java.nio.file.Path;
import java.util.*;

/** What a name means in a frame, by Java's rules of scope. Private members are in reach. */
final class Names {
  /** Beside java.lang, for convenience: an expression cannot import. */
  private static final List<String> IMPLIED =
      List.of(
          "java.lang.",
          "java.util.",
          "java.util.stream.",
          "java.util.function.",
          "java.math.",
          "java.time.",
          "java.nio.file.");

  private final Frame frame;
  private final Calls calls;

  Names(Frame frame, Calls calls) {
    this.frame = frame;
    this.calls = calls;
  }

  /** Null if there is none. */
  Variable variable(String name) {
    if (frame.declared.containsKey(name)) return frame.declared.get(name);
    if (name.equals("this") || name.equals("super")) {
      if (frame.self() == null)
        throw new RequestError("there is no `" + name + "` here: the method is static");
      return Variable.Held.constant(frame.self());
    }
    List<LocalVariable> locals = frame.locals();
    for (LocalVariable local : locals == null ? List.<LocalVariable>of() : locals) {
      if (local.name().equals(name)) return new Variable.Local(frame, local);
    }
    if (locals == null && frame.arguments().containsKey(name)) {
      return Variable.Held.constant(frame.arguments().get(name));
    }
    for (ObjectReference self : selves()) {
      // The frame's class comes first: a subclass may hide its field.
      Field field = self.equals(frame.self()) ? frame.type().fieldByName(name) : null;
      if (field == null) field = self.referenceType().fieldByName(name);
      if (field == null) field = self.referenceType().fieldByName("val$" + name);
      if (field != null) return new Variable.OfField(self, field);
    }
    for (ReferenceType type : staticScopes(name)) {
      Field field = type.fieldByName(name);
      if (field != null && field.isStatic()) return new Variable.OfField(null, field);
    }
    return null;
  }

  /** The object or class that has the method which a bare `name(...)` calls, or null. */
  Mirror ownerOfMethod(String name) {
    for (ObjectReference self : selves()) {
      if (!self.referenceType().methodsByName(name).isEmpty()) return self;
    }
    for (ReferenceType type : staticScopes(name)) {
      if (!type.methodsByName(name).isEmpty()) return type;
    }
    return null;
  }

  /** `this`, then the instances that enclose it. */
  List<ObjectReference> selves() {
    List<ObjectReference> selves = new ArrayList<>();
    for (ObjectReference self = frame.self(); self != null && !selves.contains(self); ) {
      selves.add(self);
      Optional<Field> outer =
          self.referenceType().fields().stream()
              .filter(field -> field.name().startsWith("this$"))
              .findFirst();
      self = outer.isPresent() ? (ObjectReference) self.getValue(outer.get()) : null;
    }
    return selves;
  }

  private List<ReferenceType> staticScopes(String member) {
    List<ReferenceType> types = Types.withEnclosing(frame.type());
    for (String imported : imported(member, true)) {
      ReferenceType type = firstOf(List.of(imported.substring(0, imported.lastIndexOf('.'))));
      if (type != null) types.add(type);
    }
    return types;
  }

  /** The class with this simple or qualified name, loaded if need be; or null. */
  ReferenceType type(String name) {
    int dot = name.indexOf('.');
    if (dot > 0) {
      ReferenceType outer = type(name.substring(0, dot));
      return firstOf(List.of(outer == null ? name : outer.name() + name.substring(dot)));
    }
    List<String> candidates = new ArrayList<>();
    for (ReferenceType around : Types.withEnclosing(frame.type())) {
      candidates.add(around.name() + "$" + name);
      candidates.add(around.name() + "$1" + name);
    }
    candidates.addAll(imported(name, false));
    candidates.add(Types.packageOf(frame.type().name()) + name);
    for (String prefix : IMPLIED) candidates.add(prefix + name);
    return firstOf(candidates);
  }

  private ReferenceType firstOf(List<String> names) {
    List<String> binary = new ArrayList<>();
    for (String name : names) binary.add(binaryName(name));
    for (String name : binary) {
      ReferenceType type = Types.loaded(frame.type(), name);
      if (type != null
          && (type.isInitialized() || type instanceof InterfaceType && type.fields().isEmpty()))
        return type;
    }
    for (String name : binary) {
      // Loading runs code, which is not worth it for what looks like a package or a misspelt
      // variable.
      String last =
          name.substring(Math.max(name.lastIndexOf('.'), name.lastIndexOf('$')) + 1)
              .replaceFirst("^1", "");
      ReferenceType type =
          Character.isUpperCase(last.charAt(0)) ? calls.load(name, frame.type()) : null;
      if (type != null) return type;
    }
    return null;
  }

  /** By convention, a capital starts a class: `java.util.Map.Entry` is `java.util.Map$Entry`. */
  private static String binaryName(String name) {
    StringBuilder binary = new StringBuilder();
    boolean inClass = false;
    for (String part : name.split("\\.")) {
      if (binary.length() > 0) binary.append(inClass ? '$' : '.');
      binary.append(part);
      inClass |= Character.isUpperCase(part.charAt(0));
    }
    return binary.toString();
  }

  private List<String> imported(String name, boolean statics) {
    Path file = frame.target.fileOf(frame.type());
    return file == null ? List.of() : frame.target.sources.read(file).imported(name, statics);
  }

  RequestError unknown(String name) {
    String missing = frame.missingNames();
    if (missing != null)
      return new RequestError("name", "cannot find symbol: " + name + ". " + missing);
    StringJoiner known = new StringJoiner(", ", " (in scope: ", ")").setEmptyValue("");
    if (frame.locals() != null)
      frame.locals().stream().limit(20).forEach(local -> known.add(local.name()));
    boolean lambda = frame.current().location().method().name().startsWith("lambda$");
    String hint = lambda ? ". A lambda has only the variables that it uses" : "";
    return new RequestError("name", "cannot find symbol: " + name + known + hint);
  }
}
