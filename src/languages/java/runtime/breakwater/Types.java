package breakwater;

import com.sun.jdi.*;
import java.util.*;

/** Questions about the program's types and objects that run none of its code. */
final class Types {
  static final Map<String, String> BOXES =
      Map.of(
          "boolean",
          "java.lang.Boolean",
          "byte",
          "java.lang.Byte",
          "short",
          "java.lang.Short",
          "char",
          "java.lang.Character",
          "int",
          "java.lang.Integer",
          "long",
          "java.lang.Long",
          "float",
          "java.lang.Float",
          "double",
          "java.lang.Double");
  static final String OBJECT = "java.lang.Object";
  static final String STRING = "java.lang.String";

  private Types() {}

  static boolean isPrimitive(String typeName) {
    return BOXES.containsKey(typeName);
  }

  /** `a.b.Outer$Inner` is `Inner`. Anonymous classes keep their number: `Outer$1`. */
  static String simpleName(String typeName) {
    String name = typeName.substring(typeName.lastIndexOf('.') + 1);
    int lambda = name.indexOf("$$Lambda");
    if (lambda >= 0) return name.substring(0, lambda) + "$$Lambda";
    int last = name.lastIndexOf('$') + 1;
    return last < name.length() && Character.isLetter(name.charAt(last))
        ? name.substring(last)
        : name;
  }

  /** With its final dot, or empty. */
  static String packageOf(String typeName) {
    return typeName.substring(0, typeName.lastIndexOf('.') + 1);
  }

  /** `a/b/Outer.java`, or null for a class that does not name its source. */
  static String sourcePath(ReferenceType type) {
    try {
      return packageOf(type.name()).replace('.', '/') + type.sourceName();
    } catch (AbsentInformationException | ObjectCollectedException unknown) {
      return null;
    }
  }

  /** The names of the type and all its supertypes, nearest first. */
  static List<String> ancestry(ReferenceType type) {
    List<ReferenceType> types = new ArrayList<>(List.of(type));
    Set<String> names = new LinkedHashSet<>();
    for (int i = 0; i < types.size(); i++) {
      ReferenceType next = types.get(i);
      if (next.name().equals(OBJECT) || !names.add(next.name())) continue;
      if (next instanceof ClassType) {
        types.add(((ClassType) next).superclass());
        types.addAll(((ClassType) next).interfaces());
      } else if (next instanceof InterfaceType) {
        types.addAll(((InterfaceType) next).superinterfaces());
      } else {
        for (String element : elementAncestry((ArrayType) next)) names.add(element + "[]");
      }
    }
    names.add(OBJECT);
    return new ArrayList<>(names);
  }

  private static List<String> elementAncestry(ArrayType type) {
    try {
      Type element = type.componentType();
      return element instanceof ReferenceType ? ancestry((ReferenceType) element) : List.of();
    } catch (ClassNotLoadedException unlinked) {
      return List.of(OBJECT);
    }
  }

  static boolean isA(Value value, String typeName) {
    return value instanceof ObjectReference
        && ancestry(((ObjectReference) value).referenceType()).contains(typeName);
  }

  /** A field's value, private or not; null if the object has no such field. */
  static Value field(Value object, String name) {
    if (!(object instanceof ObjectReference)) return null;
    Field field = ((ObjectReference) object).referenceType().fieldByName(name);
    return field == null ? null : ((ObjectReference) object).getValue(field);
  }

  static int intField(Value object, String name) {
    return ((PrimitiveValue) field(object, name)).intValue();
  }

  /** The primitive in a box; any other value as it is. */
  static Value unboxed(Value value) {
    boolean box = value instanceof ObjectReference && BOXES.containsValue(value.type().name());
    return box ? field(value, "value") : value;
  }

  static String nameOf(Value value) {
    return value == null ? "null" : simpleName(value.type().name());
  }

  /**
   * The value's class, or for one that the JDK hides, the nearest type that source code can name.
   */
  static String nameableTypeOf(Value value) {
    if (value == null) return OBJECT;
    if (!(value.type() instanceof ClassType)) return value.type().name();
    ClassType type = (ClassType) value.type();
    for (String name : ancestry(type)) {
      if (!Libraries.isJdk(name) || name.startsWith("java.") && loaded(type, name).isPublic())
        return name;
    }
    return OBJECT;
  }

  /** The type, then the classes that it is nested in, as far as they are loaded. */
  static List<ReferenceType> withEnclosing(ReferenceType type) {
    List<ReferenceType> types = new ArrayList<>(List.of(type));
    for (String name = type.name(); name.lastIndexOf('$') > 0; ) {
      name = name.substring(0, name.lastIndexOf('$'));
      ReferenceType outer = loaded(type, name);
      if (outer != null) types.add(outer);
    }
    return types;
  }

  /** A loaded class by name, from the class loader of `from` if there are several; or null. */
  static ReferenceType loaded(ReferenceType from, String name) {
    List<ReferenceType> found = from.virtualMachine().classesByName(name);
    for (ReferenceType type : found) {
      if (found.size() == 1 || Objects.equals(type.classLoader(), from.classLoader())) return type;
    }
    return found.isEmpty() ? null : found.get(0);
  }

  /** Empty for a method or class that was compiled without line numbers. */
  static List<Location> lines(Method method) {
    try {
      return method.allLineLocations();
    } catch (AbsentInformationException absent) {
      return List.of();
    }
  }
}
