package breakwater;

import java.util.*;
import java.util.function.Predicate;

/** Between the JVM's type signatures and Java's own notation. */
final class Signatures {
  private static final String CODES = "ZBSCIJFD";
  private static final List<String> PRIMITIVES =
      List.of("boolean", "byte", "short", "char", "int", "long", "float", "double");

  private final String signature;
  private final Predicate<String> canName;
  private int at;

  private Signatures(String signature, Predicate<String> canName) {
    this.signature = signature;
    this.canName = canName;
  }

  /** `int[]` is `[I`. */
  static String of(String typeName) {
    if (typeName.endsWith("[]")) return "[" + of(typeName.substring(0, typeName.length() - 2));
    int primitive = PRIMITIVES.indexOf(typeName);
    return primitive < 0
        ? "L" + typeName.replace('.', '/') + ";"
        : CODES.substring(primitive, primitive + 1);
  }

  /** With type arguments. A type variable becomes Object, as does a class that cannot be named. */
  static String toSource(String signature, Predicate<String> canName) {
    return new Signatures(signature, canName).type();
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
    StringBuilder binaryName = new StringBuilder();
    for (char next; (next = signature.charAt(at++)) != ';'; ) {
      if (next != '<') {
        source.append(next == '/' || next == '$' ? '.' : next);
        binaryName.append(next == '.' ? '$' : next);
        continue;
      }
      StringJoiner arguments = new StringJoiner(", ", "<", ">");
      while (signature.charAt(at) != '>') arguments.add(type());
      at++;
      source.append(arguments);
    }
    return canName.test(binaryName.toString().replace('/', '.')) ? source.toString() : "Object";
  }
}
