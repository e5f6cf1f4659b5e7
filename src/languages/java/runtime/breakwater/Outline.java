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
  private final List<Span> tries = new ArrayList<>();
  private final List<Span> finallies = new ArrayList<>();
  private final Javac.Parsed parsed;

  Outline(String text) {
    parsed = Javac.parse(text);
    new TreeScanner<Void, Void>() {
      @Override
      public Void visitClass(ClassTree tree, Void none) {
        Span span = span(tree, tree);
        for (Tree member : tree.getMembers()) span.members.add(span(member, member));
        classes.add(span);
        return super.visitClass(tree, none);
      }

      @Override
      public Void visitTry(TryTree tree, Void none) {
        Span span = span(tree, tree.getBlock());
        for (CatchTree clause : tree.getCatches()) {
          for (String type : clause.getParameter().getType().toString().split("\\|")) {
            span.caught.add(Types.simpleName(type.trim()));
          }
        }
        tries.add(span);
        if (tree.getFinallyBlock() != null) finallies.add(span(tree.getFinallyBlock(), tree));
        return super.visitTry(tree, none);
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
    Span found = null;
    for (Span span : classes) {
      if (span.has(line)) found = span;
    }
    return found;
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

  /** Whether a catch clause around the line, and within the method's lines, takes one of these types. */
  boolean catches(int line, int methodStart, List<String> typeNames) {
    for (Span span : tries) {
      // A lambda's body is not guarded by a try around the lambda. Its own `try` may have no code.
      if (!span.has(line) || span.first < methodStart - 1 && methodStart > 0) continue;
      for (String name : typeNames) {
        if (span.caught.contains(Types.simpleName(name))) return true;
      }
    }
    return false;
  }
}
