package breakwater;

import com.sun.jdi.*;
import com.sun.source.tree.*;
import com.sun.source.tree.Tree.Kind;
import java.util.Objects;

/** Operator expressions: order of evaluation, unboxing, concatenation and identity. */
final class Operations {
  private final Frame frame;
  private final VirtualMachine vm;
  private final Calls calls;
  private final Expressions expressions;

  Operations(Frame frame, Expressions expressions) {
    this.frame = frame;
    this.vm = frame.target.vm;
    this.calls = new Calls(frame);
    this.expressions = expressions;
  }

  Value binary(BinaryTree tree) {
    Kind operator = tree.getKind();
    Value left = operand(tree.getLeftOperand(), operator);
    if (operator == Kind.CONDITIONAL_AND || operator == Kind.CONDITIONAL_OR) {
      boolean settled = Expressions.truth(left) == (operator == Kind.CONDITIONAL_OR);
      return vm.mirrorOf(
          Expressions.truth(settled ? left : expressions.value(tree.getRightOperand())));
    }
    return apply(operator, left, operand(tree.getRightOperand(), operator), tree);
  }

  /** Equal string literals are one object, which shows only under `==`. */
  private Value operand(ExpressionTree tree, Kind operator) {
    Value value = expressions.value(tree);
    return isEquality(operator) && tree.getKind() == Kind.STRING_LITERAL
        ? calls.call(value, "intern")
        : value;
  }

  Value compound(CompoundAssignmentTree tree) {
    Kind operator = Kind.valueOf(tree.getKind().name().replace("_ASSIGNMENT", ""));
    Variable variable = expressions.variable(tree.getVariable());
    Value old = variable.get();
    return update(
        variable, old, apply(operator, old, expressions.value(tree.getExpression()), tree));
  }

  Value unary(UnaryTree tree) {
    Variable variable = expressions.variable(tree.getExpression());
    Value value = variable.get();
    switch (tree.getKind()) {
      case LOGICAL_COMPLEMENT:
        return vm.mirrorOf(!Expressions.truth(value));
      case BITWISE_COMPLEMENT:
        return apply(Kind.XOR, value, vm.mirrorOf(-1), tree);
      case UNARY_MINUS:
        return apply(Kind.MULTIPLY, value, vm.mirrorOf(-1), tree);
      case UNARY_PLUS:
        return apply(Kind.MULTIPLY, value, vm.mirrorOf(1), tree);
      default:
        String kind = tree.getKind().name();
        Value step = vm.mirrorOf(kind.endsWith("INCREMENT") ? -1 : 1);
        Value updated = update(variable, value, apply(Kind.MINUS, value, step, tree));
        return kind.startsWith("PREFIX") ? updated : value;
    }
  }

  /** An update casts its result back to the variable's type. */
  private Value update(Variable variable, Value old, Value result) {
    if (!(result instanceof PrimitiveValue)) return calls.assign(variable, result);
    return calls.assign(
        variable, Operators.cast((PrimitiveValue) result, Types.unboxed(old).type().name()));
  }

  private Value apply(Kind operator, Value left, Value right, Tree tree) {
    if (operator == Kind.PLUS
        && (left instanceof StringReference || right instanceof StringReference)) {
      return frame.string(calls.stringOf(left) + calls.stringOf(right));
    }
    if (isEquality(operator)
        && !(left instanceof PrimitiveValue)
        && !(right instanceof PrimitiveValue)) {
      return vm.mirrorOf(Objects.equals(left, right) == (operator == Kind.EQUAL_TO));
    }
    Value a = Types.unboxed(left);
    Value b = Types.unboxed(right);
    boolean primitive = a instanceof PrimitiveValue && b instanceof PrimitiveValue;
    Value result =
        primitive ? Operators.apply(operator, (PrimitiveValue) a, (PrimitiveValue) b) : null;
    if (result != null) return result;
    String second = tree instanceof UnaryTree ? "" : " and " + Types.nameOf(right);
    throw new RequestError("bad operand types in " + tree + ": " + Types.nameOf(left) + second);
  }

  private static boolean isEquality(Kind operator) {
    return operator == Kind.EQUAL_TO || operator == Kind.NOT_EQUAL_TO;
  }
}
