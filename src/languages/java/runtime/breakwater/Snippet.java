package breakwater;

import com.sun.source.tree.*;
import java.util.*;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.tools.Diagnostic;

/** What the caller typed, parsed: an expression, or statements that may end in one. */
final class Snippet {
  private static final int CACHED = 200;
  private static final Map<String, Snippet> CACHE = new HashMap<>();
  private static final AtomicBoolean WARM = new AtomicBoolean();

  final Javac.Parsed parsed;
  final List<? extends Tree> parts;

  private Snippet(Javac.Parsed parsed, List<? extends Tree> parts) {
    this.parsed = parsed;
    this.parts = parts;
  }

  static synchronized Snippet of(String text) {
    if (CACHE.size() > CACHED) CACHE.clear();
    return CACHE.computeIfAbsent(text, Snippet::parse);
  }

  /** Loads the parser in the background, so that the first evaluation need not wait for it. */
  static void warmUp() {
    if (!WARM.getAndSet(true)) new Thread(() -> of("a.b(1) > c"), "warm-up").start();
  }

  ExpressionTree expression() {
    if (parts.size() == 1 && parts.get(0) instanceof ExpressionTree)
      return (ExpressionTree) parts.get(0);
    throw new RequestError("this is not an expression");
  }

  private static Snippet parse(String text) {
    Javac.Parsed expression = Javac.parse("class S { Object value = (" + text + "\n); }");
    if (expression.errors.isEmpty()) {
      Tree value = ((VariableTree) member(expression)).getInitializer();
      if (value instanceof ParenthesizedTree) value = ((ParenthesizedTree) value).getExpression();
      return new Snippet(expression, List.of(value));
    }
    Javac.Parsed block = Javac.parse("class S { {" + text + "\n; } }");
    for (Diagnostic<?> error : block.errors) {
      // A bare expression among statements is welcome here. The parser keeps it, as an erroneous
      // tree.
      if (error.getCode().equals("compiler.err.not.stmt")) continue;
      Diagnostic<?> relevant = text.contains(";") ? error : expression.errors.get(0);
      throw new RequestError("syntax", "syntax error: " + relevant.getMessage(Locale.ROOT));
    }
    List<StatementTree> statements = new ArrayList<>(((BlockTree) member(block)).getStatements());
    statements.removeIf(statement -> statement instanceof EmptyStatementTree);
    return new Snippet(block, statements);
  }

  private static Tree member(Javac.Parsed parsed) {
    return ((ClassTree) parsed.unit.getTypeDecls().get(0)).getMembers().get(0);
  }
}
