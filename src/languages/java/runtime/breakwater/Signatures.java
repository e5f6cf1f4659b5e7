package breakwater;

import java.util.*;

/** Between the JVM's type signatures and Java's own notation. */
final class Signatures {
  private static final String CODES = "ZBSCIJFD";
  private static final List<String> PRIMITIVES =
      List.of("boolean", "byte", "short", "char", "int", "long", "float", "double");

  private final String signature;
  private int at;

  private Signatures(String signature) {
    this.signature = signature;
  }

  /** `int[]` is `[I`. */
  static String of(String typeName) {
    if (typeName.endsWith("[]")) return "[" + of(typeName.substring(0, typeName.length() - 2));
    int primitive = PRIMITIVES.indexOf(typeName);
    return primitive < 0
        ? "L" + typeName.replace('.', '/') + ";"
        : CODES.substring(primitive, primitive + 1);
  }

  /** With type arguments. A type variable becomes Object. */
  static String toSource(String signature) {
    return new Signatures(signature).type();
  }

  private String type() {
    char code = signature.charAt(at++);
    switch (code) {
      case '[':
        return type() + "[]";
      case '*':
        return "?";
      case '+':
        return "? extends " + type();
      case '-':
        return "? super " + type();
      case 'T':
        at = signature.indexOf(';', at) + 1;
        return "Object";
      case 'L':
        return classType();
      default:
        return PRIMITIVES.get(CODES.indexOf(code));
    }
  }

  private String classType() {
    StringBuilder source = new StringBuilder();
    for (char next; (next = signature.charAt(at++)) != ';'; ) {
      if (next != '<') {
        source.append(next == '/' || next == '$' ? '.' : next);
        continue;
      }
      StringJoiner arguments = new StringJoiner(", ", "<", ">");
      while (signature.charAt(at) != '>') arguments.add(type());
      at++;
      source.append(arguments);
    }
    return source.toString();
  }
}
