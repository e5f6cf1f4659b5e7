package breakwater;

import com.sun.source.tree.*;
import com.sun.source.util.TreeScanner;
import java.util.*;

/** Which lines of a source file belong to which class, member, try block and finally block. */
final class Outline {
  static final class Span {
    final int first;
    final int last;

    /** For a class: its members. */
    final List<Span> members = new ArrayList<>();

    /** For a try block: the simple names of the types that its catch clauses take. */
    final List<String> caught = new ArrayList<>();

    /** For a try block: the method or lambda that it is in. */
    Span body;

    Span(int first, int last) {
      this.first = first;
      this.last = last;
    }

    boolean has(int line) {
      return first <= line && line <= last;
    }
  }

  /** Outer ones first. */
  private final List<Span> classes = new ArrayList<>();

  private final List<Span> methods = new ArrayList<>();
  private final List<Span> lambdas = new ArrayList<>();
  private final List<Span> tries = new ArrayList<>();
  private final List<Span> finallies = new ArrayList<>();
  private final Javac.Parsed parsed;

  Outline(String text) {
    parsed = Javac.parse(text);
    new TreeScanner<Void, Span>() {
      @Override
      public Void visitClass(ClassTree tree, Span body) {
        Span span = span(tree, tree);
        for (Tree member : tree.getMembers()) span.members.add(span(member, member));
        classes.add(span);
        return super.visitClass(tree, body);
      }

      @Override
      public Void visitMethod(MethodTree tree, Span body) {
        methods.add(span(tree, tree));
        return super.visitMethod(tree, methods.get(methods.size() - 1));
      }

      @Override
      public Void visitLambdaExpression(LambdaExpressionTree tree, Span body) {
        lambdas.add(span(tree, tree));
        return super.visitLambdaExpression(tree, lambdas.get(lambdas.size() - 1));
      }

      @Override
      public Void visitTry(TryTree tree, Span body) {
        Span span = span(tree, tree.getBlock());
        for (CatchTree clause : tree.getCatches()) {
          for (String type : clause.getParameter().getType().toString().split("\\|")) {
            span.caught.add(Types.simpleName(type.trim()));
          }
        }
        span.body = body;
        tries.add(span);
        if (tree.getFinallyBlock() != null) finallies.add(span(tree.getFinallyBlock(), tree));
        return super.visitTry(tree, body);
      }
    }.scan(parsed.unit, null);
  }

  private Span span(Tree from, Tree to) {
    LineMap lines = parsed.unit.getLineMap();
    int start = Math.max(parsed.start(from), 0);
    int end = Math.max(parsed.end(to) - 1, start);
    return new Span((int) lines.getLineNumber(start), (int) lines.getLineNumber(end));
  }

  /** The innermost class around the line, or null. */
  Span classAt(int line) {
    return innermost(classes, line);
  }

  /** The member of that class which holds the line, or else follows it; or null. */
  Span memberAt(int line) {
    Span owner = classAt(line);
    if (owner == null) return null;
    return owner.members.stream().filter(member -> member.last >= line).findFirst().orElse(null);
  }

  boolean inFinally(int line) {
    return finallies.stream().anyMatch(span -> span.has(line));
  }

  /**
   * Whether a catch clause around the line takes one of these types. One outside a lambda does not
   * count.
   */
  boolean catches(int line, boolean inLambda, List<String> typeNames) {
    Span body = innermost(inLambda ? lambdas : methods, line);
    for (Span span : tries) {
      if (!span.has(line) || span.body != body) continue;
      for (String name : typeNames) {
        if (span.caught.contains(Types.simpleName(name))) return true;
      }
    }
    return false;
  }

  private static Span innermost(List<Span> spans, int line) {
    Span found = null;
    for (Span span : spans) {
      if (span.has(line)) found = span;
    }
    return found;
  }
}
