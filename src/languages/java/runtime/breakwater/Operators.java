package breakwater;

import com.sun.jdi.*;
import com.sun.source.tree.Tree.Kind;

/** Java's operators and casts on primitives. */
final class Operators {
  private Operators() {}

  static PrimitiveValue cast(PrimitiveValue value, String typeName) {
    VirtualMachine vm = value.virtualMachine();
    if (value instanceof BooleanValue != typeName.equals("boolean"))
      throw Calls.incompatible(value, typeName);
    switch (typeName) {
      case "byte":
        return vm.mirrorOf(value.byteValue());
      case "short":
        return vm.mirrorOf(value.shortValue());
      case "char":
        return vm.mirrorOf(value.charValue());
      case "int":
        return vm.mirrorOf(value.intValue());
      case "long":
        return vm.mirrorOf(value.longValue());
      case "float":
        return vm.mirrorOf(value.floatValue());
      case "double":
        return vm.mirrorOf(value.doubleValue());
      default:
        return value;
    }
  }

  /** Null if the operator does not take these types. */
  static PrimitiveValue apply(Kind operator, PrimitiveValue left, PrimitiveValue right) {
    if (left instanceof BooleanValue != right instanceof BooleanValue) return null;
    VirtualMachine vm = left.virtualMachine();
    if (left instanceof BooleanValue) {
      Boolean result = logical(operator, left.booleanValue(), right.booleanValue());
      return result == null ? null : vm.mirrorOf(result);
    }
    String type = promoted(left, right);
    boolean floating = type.equals("float") || type.equals("double");
    double a = cast(left, type).doubleValue();
    double b = cast(right, type).doubleValue();
    Boolean comparison =
        floating
            ? compare(operator, a, b)
            : compare(operator, Long.compare(left.longValue(), right.longValue()), 0);
    if (comparison != null) return vm.mirrorOf(comparison);
    if (floating) {
      Double result = floating(operator, a, b);
      return result == null ? null : cast(vm.mirrorOf(result), type);
    }
    if (operator.name().endsWith("SHIFT")) type = promoted(left, left);
    Long result = integral(operator, left.longValue(), right.longValue(), type.equals("int"));
    return result == null ? null : cast(vm.mirrorOf(result), type);
  }

  static String promoted(PrimitiveValue left, PrimitiveValue right) {
    if (left instanceof DoubleValue || right instanceof DoubleValue) return "double";
    if (left instanceof FloatValue || right instanceof FloatValue) return "float";
    return left instanceof LongValue || right instanceof LongValue ? "long" : "int";
  }

  private static Boolean logical(Kind operator, boolean a, boolean b) {
    switch (operator) {
      case AND:
        return a & b;
      case OR:
        return a | b;
      case EQUAL_TO:
        return a == b;
      case XOR:
      case NOT_EQUAL_TO:
        return a != b;
      default:
        return null;
    }
  }

  private static Boolean compare(Kind operator, double a, double b) {
    switch (operator) {
      case EQUAL_TO:
        return a == b;
      case NOT_EQUAL_TO:
        return a != b;
      case LESS_THAN:
        return a < b;
      case LESS_THAN_EQUAL:
        return a <= b;
      case GREATER_THAN:
        return a > b;
      case GREATER_THAN_EQUAL:
        return a >= b;
      default:
        return null;
    }
  }

  private static Double floating(Kind operator, double a, double b) {
    switch (operator) {
      case PLUS:
        return a + b;
      case MINUS:
        return a - b;
      case MULTIPLY:
        return a * b;
      case DIVIDE:
        return a / b;
      case REMAINDER:
        return a % b;
      default:
        return null;
    }
  }

  private static Long integral(Kind operator, long a, long b, boolean narrow) {
    if (b == 0 && (operator == Kind.DIVIDE || operator == Kind.REMAINDER)) {
      throw new RequestError("exception", "ArithmeticException: / by zero");
    }
    switch (operator) {
      case PLUS:
        return a + b;
      case MINUS:
        return a - b;
      case MULTIPLY:
        return a * b;
      case DIVIDE:
        return a / b;
      case REMAINDER:
        return a % b;
      case AND:
        return a & b;
      case OR:
        return a | b;
      case XOR:
        return a ^ b;
      case LEFT_SHIFT:
        return narrow ? (int) a << b : a << b;
      case RIGHT_SHIFT:
        return narrow ? (int) a >> b : a >> b;
      case UNSIGNED_RIGHT_SHIFT:
        return narrow ? (int) a >>> b : a >>> b;
      default:
        return null;
    }
  }
}
