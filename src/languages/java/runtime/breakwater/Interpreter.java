package breakwater;

import com.sun.jdi.*;
import com.sun.source.tree.*;
import java.util.*;

/** Runs a snippet's statements in a frame. */
final class Interpreter {
  private final Frame frame;
  private final Calls calls;
  private Expressions expressions;

  Interpreter(Frame frame) {
    this.frame = frame;
    this.calls = new Calls(frame);
  }

  /** The value of the last statement; void where it has none. */
  Value run(String text) {
    Snippet snippet = Snippet.of(text);
    expressions = new Expressions(frame, snippet);
    return sequence(snippet.parts);
  }

  boolean test(String text) {
    // The types are known only once it has run, and by then it would have changed the program.
    if (Snippet.of(text).parts.stream().anyMatch(part -> part instanceof AssignmentTree)) {
      throw new RequestError("a condition cannot be an assignment. To compare, use ==");
    }
    return Expressions.truth(run(text));
  }

  private Value sequence(List<? extends Tree> statements) {
    Value last = frame.target.vm.mirrorOfVoid();
    for (Tree statement : statements) last = execute(statement);
    return last;
  }

  private Value execute(Tree tree) {
    frame.checkDeadline();
    if (tree instanceof ExpressionTree) return expressions.value((ExpressionTree) tree);
    switch (tree == null ? Tree.Kind.EMPTY_STATEMENT : tree.getKind()) {
      case EXPRESSION_STATEMENT:
        return execute(((ExpressionStatementTree) tree).getExpression());
      case VARIABLE:
        VariableTree variable = (VariableTree) tree;
        return declare(
            variable,
            expressions.creation.initialValue(variable.getInitializer(), variable.getType()));
      case BLOCK:
        return sequence(((BlockTree) tree).getStatements());
      case IF:
        IfTree choice = (IfTree) tree;
        return execute(
            holds(choice.getCondition()) ? choice.getThenStatement() : choice.getElseStatement());
      case WHILE_LOOP:
        while (holds(((WhileLoopTree) tree).getCondition()))
          execute(((WhileLoopTree) tree).getStatement());
        break;
      case FOR_LOOP:
        ForLoopTree loop = (ForLoopTree) tree;
        for (sequence(loop.getInitializer());
            holds(loop.getCondition());
            sequence(loop.getUpdate())) {
          execute(loop.getStatement());
        }
        forget(loop.getInitializer());
        break;
      case ENHANCED_FOR_LOOP:
        forEach((EnhancedForLoopTree) tree);
        break;
      case EMPTY_STATEMENT:
        break;
      default:
        throw new RequestError(
            "`"
                + tree.toString().split("\\W")[0]
                + "` cannot be run here. "
                + "Use expressions, declarations, if, for and while.");
    }
    return frame.target.vm.mirrorOfVoid();
  }

  private boolean holds(ExpressionTree condition) {
    return condition == null || Expressions.truth(execute(condition));
  }

  private void forEach(EnhancedForLoopTree loop) {
    Value items = execute(loop.getExpression());
    if (!(items instanceof ObjectReference)) throw Calls.incompatible(items, "Iterable");
    ArrayReference array = items instanceof ArrayReference ? (ArrayReference) items : null;
    Value iterator = array == null ? calls.call(items, "iterator") : null;
    for (int i = 0;
        array == null ? Expressions.truth(calls.call(iterator, "hasNext")) : i < array.length();
        i++) {
      declare(loop.getVariable(), array == null ? calls.call(iterator, "next") : array.getValue(i));
      execute(loop.getStatement());
    }
    forget(List.of(loop.getVariable()));
  }

  private Value declare(VariableTree tree, Value initial) {
    String inferred = initial instanceof PrimitiveValue ? initial.type().name() : Types.OBJECT;
    String type = tree.getType() == null ? inferred : expressions.typeName(tree.getType());
    Value value = initial instanceof VoidValue ? null : calls.convert(initial, type);
    String signature = tree.getType() == null ? null : signatureOf(tree.getType());
    frame.declared.put(tree.getName().toString(), new Variable.Held(type, signature, value, true));
    return value;
  }

  /** With its type arguments, which a lambda that uses the variable needs. */
  private String signatureOf(Tree type) {
    if (type instanceof WildcardTree) return "*";
    String plain = Signatures.of(expressions.typeName(type));
    if (!(type instanceof ParameterizedTypeTree)) return plain;
    StringJoiner generic = new StringJoiner("", plain.replace(';', '<'), ">;");
    for (Tree argument : ((ParameterizedTypeTree) type).getTypeArguments())
      generic.add(signatureOf(argument));
    return generic.toString();
  }

  /** A loop's variable must not go on hiding the program's own of the same name. */
  private void forget(List<? extends Tree> declarations) {
    for (Tree tree : declarations) {
      if (tree instanceof VariableTree)
        frame.declared.remove(((VariableTree) tree).getName().toString());
    }
  }
}
