package breakwater;

import com.sun.jdi.*;
import com.sun.source.tree.*;
import java.util.*;

/**
 * Evaluates expression trees over JDI. Those that need new code, such as lambdas, go to the
 * compiler.
 */
final class Expressions {
  private final Frame frame;
  private final VirtualMachine vm;
  private final Snippet snippet;
  private final Calls calls;
  private final Names names;
  private final Operations operations;
  final Creation creation;

  Expressions(Frame frame, Snippet snippet) {
    this.frame = frame;
    this.vm = frame.target.vm;
    this.snippet = snippet;
    this.calls = new Calls(frame);
    this.names = new Names(frame, calls);
    this.operations = new Operations(frame, this);
    this.creation = new Creation(frame, names, this);
  }

  static boolean truth(Value value) {
    Value plain = Types.unboxed(value);
    if (plain instanceof BooleanValue) return ((BooleanValue) plain).value();
    throw Calls.incompatible(value, "boolean");
  }

  Value value(ExpressionTree tree) {
    if (tree instanceof LiteralTree) return literal(((LiteralTree) tree).getValue());
    if (tree instanceof BinaryTree) return operations.binary((BinaryTree) tree);
    if (tree instanceof UnaryTree) return operations.unary((UnaryTree) tree);
    if (tree instanceof CompoundAssignmentTree)
      return operations.compound((CompoundAssignmentTree) tree);
    switch (tree.getKind()) {
      case PARENTHESIZED:
        return value(((ParenthesizedTree) tree).getExpression());
      case ERRONEOUS:
        return value((ExpressionTree) ((ErroneousTree) tree).getErrorTrees().get(0));
      case IDENTIFIER:
      case MEMBER_SELECT:
      case ARRAY_ACCESS:
        return variable(tree).get();
      case ASSIGNMENT:
        AssignmentTree assignment = (AssignmentTree) tree;
        return calls.assign(variable(assignment.getVariable()), value(assignment.getExpression()));
      case CONDITIONAL_EXPRESSION:
        ConditionalExpressionTree choice = (ConditionalExpressionTree) tree;
        return value(
            truth(value(choice.getCondition()))
                ? choice.getTrueExpression()
                : choice.getFalseExpression());
      case INSTANCE_OF:
        return instanceOf((InstanceOfTree) tree);
      case NEW_ARRAY:
        return creation.initialValue(tree, null);
      default:
        if (CompiledExpression.isNeededFor(tree))
          return new CompiledExpression(frame, names, snippet, tree).run();
        if (tree instanceof TypeCastTree) return cast((TypeCastTree) tree);
        return tree instanceof NewClassTree
            ? creation.construct((NewClassTree) tree)
            : call((MethodInvocationTree) tree);
    }
  }

  Variable variable(ExpressionTree tree) {
    if (tree instanceof ParenthesizedTree)
      return variable(((ParenthesizedTree) tree).getExpression());
    if (tree instanceof MemberSelectTree) return member((MemberSelectTree) tree);
    if (tree instanceof ArrayAccessTree) {
      ExpressionTree source = ((ArrayAccessTree) tree).getExpression();
      ObjectReference array = object(value(source), source);
      if (!(array instanceof ArrayReference)) {
        throw new RequestError(
            "array required, but " + Types.nameOf(array) + " found. Try get(...) or charAt(...)");
      }
      return new Variable.Element(
          (ArrayReference) array, integer(((ArrayAccessTree) tree).getIndex()));
    }
    if (!(tree instanceof IdentifierTree)) return Variable.Held.constant(value(tree));
    Variable found = names.variable(tree.toString());
    if (found == null) throw names.unknown(tree.toString());
    return found;
  }

  private Variable member(MemberSelectTree tree) {
    String name = tree.getIdentifier().toString();
    if (name.equals("class"))
      return Variable.Held.constant(calls.jdk(typeName(tree.getExpression())).classObject());
    Mirror owner = receiver(tree.getExpression());
    if (owner instanceof ArrayReference && name.equals("length")) {
      return Variable.Held.constant(vm.mirrorOf(((ArrayReference) owner).length()));
    }
    ObjectReference object = owner instanceof ObjectReference ? (ObjectReference) owner : null;
    ReferenceType type = object == null ? (ReferenceType) owner : object.referenceType();
    for (ObjectReference self : name.equals("this") ? names.selves() : List.<ObjectReference>of()) {
      if (Types.isA(self, type.name())) return Variable.Held.constant(self);
    }
    Field field = type.fieldByName(name);
    if (field != null && (field.isStatic() || object != null))
      return new Variable.OfField(object, field);
    StringJoiner known = new StringJoiner(", ", ". It has: ", "").setEmptyValue("");
    type.visibleFields().stream()
        .filter(other -> other.isStatic() == (object == null) && !other.isSynthetic())
        .limit(20)
        .forEach(other -> known.add(other.name()));
    String kind = object == null ? " has no static field " : " has no field ";
    throw new RequestError(Types.simpleName(type.name()) + kind + name + known);
  }

  /** What stands before a dot: an object, or a class. */
  private Mirror receiver(ExpressionTree tree) {
    ExpressionTree first = tree;
    while (first instanceof MemberSelectTree) first = ((MemberSelectTree) first).getExpression();
    if (first instanceof IdentifierTree && names.variable(first.toString()) == null) {
      ReferenceType type = names.type(tree.toString());
      if (type != null) return type;
    }
    return object(value(tree), tree);
  }

  private static ObjectReference object(Value value, Tree source) {
    if (value == null)
      throw new RequestError("exception", "NullPointerException: " + source + " is null");
    if (value instanceof ObjectReference) return (ObjectReference) value;
    throw new RequestError(
        source + " is of type " + Types.nameOf(value) + ", which has no members");
  }

  private Value call(MethodInvocationTree tree) {
    if (tree.getMethodSelect() instanceof MemberSelectTree) {
      MemberSelectTree select = (MemberSelectTree) tree.getMethodSelect();
      String name = select.getIdentifier().toString();
      Mirror receiver = receiver(select.getExpression());
      boolean inherited = select.getExpression().toString().equals("super");
      List<Value> args = values(tree.getArguments());
      return inherited ? calls.callSuper(name, args) : calls.call(receiver, name, args);
    }
    String name = tree.getMethodSelect().toString();
    Mirror owner = names.ownerOfMethod(name);
    if (owner == null) throw new RequestError("cannot find symbol: method " + name);
    return calls.call(owner, name, values(tree.getArguments()));
  }

  private Value cast(TypeCastTree tree) {
    Value value = value(tree.getExpression());
    String type = typeName(tree.getType());
    Value plain = Types.unboxed(value);
    if (Types.isPrimitive(type) && plain instanceof PrimitiveValue)
      return Operators.cast((PrimitiveValue) plain, type);
    return calls.convert(value, type);
  }

  private Value instanceOf(InstanceOfTree tree) {
    if (tree.getType() == null) return new CompiledExpression(frame, names, snippet, tree).run();
    Value value = value(tree.getExpression());
    boolean matches = Types.isA(value, typeName(tree.getType()));
    // The tree API of Java 11 has no patterns, so a pattern's variable is read from the text.
    String binding =
        snippet.parsed.text.substring(snippet.parsed.end(tree.getType()), snippet.parsed.end(tree));
    if (matches && !binding.isBlank())
      frame.declared.put(binding.trim(), Variable.Held.constant(value));
    return vm.mirrorOf(matches);
  }

  String typeName(Tree tree) {
    if (tree instanceof ArrayTypeTree) return typeName(((ArrayTypeTree) tree).getType()) + "[]";
    return tree instanceof PrimitiveTypeTree ? tree.toString() : type(tree).name();
  }

  ReferenceType type(Tree tree) {
    if (tree instanceof ParameterizedTypeTree)
      return type(((ParameterizedTypeTree) tree).getType());
    ReferenceType type = names.type(tree.toString());
    if (type == null)
      throw new RequestError("cannot find symbol: class " + tree + ". Try its qualified name");
    return type;
  }

  int integer(ExpressionTree tree) {
    return ((IntegerValue) calls.convert(value(tree), "int")).value();
  }

  List<Value> values(List<? extends ExpressionTree> trees) {
    List<Value> values = new ArrayList<>();
    for (ExpressionTree tree : trees) values.add(value(tree));
    return values;
  }

  private Value literal(Object value) {
    if (value instanceof String) return frame.string((String) value);
    if (value instanceof Boolean) return vm.mirrorOf((boolean) value);
    if (value instanceof Character) return vm.mirrorOf((char) value);
    if (value instanceof Integer) return vm.mirrorOf((int) value);
    if (value instanceof Long) return vm.mirrorOf((long) value);
    if (value instanceof Float) return vm.mirrorOf((float) value);
    return value == null ? null : vm.mirrorOf((double) value);
  }
}
