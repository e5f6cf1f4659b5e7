package breakwater;

import com.sun.source.tree.*;
import com.sun.source.util.TreeScanner;
import java.util.*;

/** Which statement each line of a file belongs to, since a class file knows only lines. */
final class Statements {
  /** A statement, or the header of one that has others inside. */
  static final class Span {
    int first;
    int last;

    /** For an `if` or `while` whose body starts on a later line: that body's lines. */
    List<Integer> body;

    /** False for a line that is in none, such as a brace or a lambda's expression. */
    boolean isStatement;

    /** It is a lambda's own, or its parameter, and so no step of the method around it. */
    boolean isInLambda;

    /** It opens a resource of a `try`. */
    boolean isResource;

    /** A brace or a `finally`, whose code runs only on some of the ways through it. */
    boolean isPunctuation;
  }

  /** For each line, the statements that span it, outermost first. */
  private final Map<Integer, List<Span>> byLine = new HashMap<>();

  /** Each method's first line, by every line of its body. */
  private final Map<Integer, Integer> methodStarts = new HashMap<>();

  private final Set<Tree> resources = new HashSet<>();
  private final Javac.Parsed parsed;
  private final String[] lines;

  Statements(String text) {
    parsed = Javac.parse(text);
    lines = text.split("\r\n?|\n");
    new TreeScanner<Void, Boolean>() {
      @Override
      public Void scan(Tree tree, Boolean isInLambda) {
        // The variable of `x instanceof T name` would pass for a statement.
        if (tree == null || tree.getKind().name().equals("BINDING_PATTERN")) return null;
        if (tree instanceof TryTree) resources.addAll(((TryTree) tree).getResources());
        if (tree instanceof MethodTree) addMethod((MethodTree) tree);
        else if (tree instanceof StatementTree) add(tree, isInLambda);
        if (tree instanceof ClassTree) return super.scan(tree, false);
        return super.scan(tree, isInLambda || tree instanceof LambdaExpressionTree);
      }
    }.scan(parsed.unit, false);
  }

  /** The innermost statement on this line that starts at `from` or later, as a lambda's own do. */
  Span at(int line, int from) {
    Span found = null;
    for (Span span : byLine.getOrDefault(line, List.of())) {
      if (from == 0 && span.isInLambda) continue;
      if (span.first >= from && (found == null || span.first > found.first)) found = span;
    }
    if (found != null) return found;
    Span alone = new Span();
    alone.first = alone.last = line;
    alone.isPunctuation =
        line > 0 && line <= lines.length && lines[line - 1].matches("([\\s{}]|finally)*(//.*)?");
    return alone;
  }

  boolean isInMethod(int line) {
    return methodStarts.containsKey(line);
  }

  int methodStart(int line) {
    return methodStarts.getOrDefault(line, line);
  }

  private void addMethod(MethodTree method) {
    if (method.getBody() == null) return;
    int first = first(method.getReturnType() == null ? method : method.getReturnType());
    for (int line = first; line <= last(method); line++) methodStarts.put(line, first);
  }

  private void add(Tree tree, boolean isInLambda) {
    Tree header = headerOf(tree);
    if (header == null || parsed.start(tree) < 0) return;
    Span span = new Span();
    span.first = first(tree instanceof DoWhileLoopTree ? header : tree);
    span.last = Math.max(last(header), span.first);
    span.isStatement = true;
    span.isInLambda = isInLambda;
    span.isResource = resources.contains(tree);
    Tree body = tree instanceof IfTree ? ((IfTree) tree).getThenStatement() : null;
    if (tree instanceof WhileLoopTree) body = ((WhileLoopTree) tree).getStatement();
    List<? extends Tree> inside = Collections.singletonList(body);
    if (body instanceof BlockTree) inside = ((BlockTree) body).getStatements();
    if (body != null && !inside.isEmpty() && first(inside.get(0)) > span.last) {
      span.body = List.of(first(inside.get(0)), last(inside.get(inside.size() - 1)));
    }
    for (int line = span.first; line <= span.last; line++) {
      byLine.computeIfAbsent(line, key -> new ArrayList<>()).add(span);
    }
  }

  /** The last part that is the statement's own, or null if it has none. */
  private static Tree headerOf(Tree tree) {
    switch (tree.getKind()) {
      case IF:
        return ((IfTree) tree).getCondition();
      case WHILE_LOOP:
        return ((WhileLoopTree) tree).getCondition();
      case DO_WHILE_LOOP:
        return ((DoWhileLoopTree) tree).getCondition();
      case FOR_LOOP:
        return ((ForLoopTree) tree).getCondition();
      case ENHANCED_FOR_LOOP:
        return ((EnhancedForLoopTree) tree).getExpression();
      case SWITCH:
        return ((SwitchTree) tree).getExpression();
      case EXPRESSION_STATEMENT:
      case VARIABLE:
      case RETURN:
      case THROW:
      case ASSERT:
        return tree;
      default:
        return null;
    }
  }

  private int first(Tree tree) {
    return lineAt(parsed.start(tree));
  }

  private int last(Tree tree) {
    return lineAt(parsed.end(tree) - 1);
  }

  private int lineAt(int position) {
    return (int) parsed.unit.getLineMap().getLineNumber(Math.max(position, 0));
  }
}
