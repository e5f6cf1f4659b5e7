package breakwater;

import com.sun.jdi.*;
import com.sun.source.tree.*;
import java.util.*;

/** `new`, for objects and arrays. */
final class Creation {
  private final VirtualMachine vm;
  private final Calls calls;
  private final Names names;
  private final Expressions expressions;

  Creation(Frame frame, Names names, Expressions expressions) {
    this.vm = frame.target.vm;
    this.calls = new Calls(frame);
    this.names = names;
    this.expressions = expressions;
  }

  Value construct(NewClassTree tree) {
    ReferenceType type = expressions.type(tree.getIdentifier());
    if (type.isAbstract())
      throw new RequestError(tree.getIdentifier() + " is abstract; cannot be instantiated");
    List<Value> args = expressions.values(tree.getArguments());
    for (Field field : type.fields()) {
      if (!field.name().startsWith("this$")) continue;
      Optional<ObjectReference> outer =
          names.selves().stream().filter(self -> Types.isA(self, field.typeName())).findFirst();
      args.add(
          0,
          tree.getEnclosingExpression() == null
              ? outer.orElse(null)
              : expressions.value(tree.getEnclosingExpression()));
    }
    return calls.call(type, "<init>", args);
  }

  /** A bare `{1, 2}` takes the declared type. Void for no initialiser. */
  Value initialValue(ExpressionTree tree, Tree declared) {
    if (tree == null) return vm.mirrorOfVoid();
    if (!(tree instanceof NewArrayTree)) return expressions.value(tree);
    NewArrayTree array = (NewArrayTree) tree;
    Tree element = array.getType();
    if (element == null && !(declared instanceof ArrayTypeTree))
      throw new RequestError("write new TYPE[] {...}");
    if (element == null) element = ((ArrayTypeTree) declared).getType();
    if (array.getInitializers() == null) {
      List<Integer> lengths = new ArrayList<>();
      for (ExpressionTree length : array.getDimensions()) lengths.add(expressions.integer(length));
      return emptyArray(expressions.typeName(element), lengths);
    }
    List<Value> items = new ArrayList<>();
    for (ExpressionTree item : array.getInitializers()) items.add(initialValue(item, element));
    return calls.arrayOf(expressions.typeName(element) + "[]", items);
  }

  private Value emptyArray(String element, List<Integer> lengths) {
    ArrayReference array = calls.newArray(element + "[]".repeat(lengths.size()), lengths.get(0));
    for (int i = 0; lengths.size() > 1 && i < array.length(); i++) {
      calls.assign(
          new Variable.Element(array, i), emptyArray(element, lengths.subList(1, lengths.size())));
    }
    return array;
  }
}
