package breakwater;

import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.util.*;
import jdk.internal.org.objectweb.asm.tree.*;

/**
 * Tells where a statement goes on after other lines, which a class file marks as it marks a new
 * pass. It is shown one method's code in order, and is made before that code is changed.
 */
final class Resumptions {
  private final Set<AbstractInsnNode> handlers = new HashSet<>();
  private final Set<AbstractInsnNode> returnedLoads = new HashSet<>();

  /** By variable, the statement that last stored into it. */
  private final Map<Integer, Statements.Span> stores = new HashMap<>();

  /** The statements around the current one, as a `switch` expression's is. */
  private final Set<Statements.Span> around = new HashSet<>();

  private Statements.Span current;

  Resumptions(MethodNode method) {
    for (TryCatchBlockNode block : method.tryCatchBlocks) {
      AbstractInsnNode first = block.handler;
      while (first.getOpcode() < 0) first = first.getNext();
      handlers.add(first);
    }
    AbstractInsnNode previous = null;
    for (AbstractInsnNode each : method.instructions.toArray()) {
      boolean returns = each.getOpcode() >= IRETURN && each.getOpcode() <= ARETURN;
      if (returns && previous instanceof VarInsnNode) returnedLoads.add(previous);
      if (each.getOpcode() >= 0) previous = each;
    }
  }

  /** Whether the code from `first` on belongs to a pass of the statement that has begun. */
  boolean resumes(AbstractInsnNode first, Statements.Span span) {
    if (current != null && current.first < span.first) around.add(current);
    around.removeIf(outer -> span.first < outer.first || span.first > outer.last);
    current = span;
    // A resource is closed after an exception, or a result was kept while a `finally` ran.
    return around.contains(span)
        || span.isResource && handlers.contains(first)
        || returnedLoads.contains(first) && stores.get(((VarInsnNode) first).var) == span;
  }

  void pass(AbstractInsnNode each) {
    if (each.getOpcode() >= ISTORE && each.getOpcode() <= ASTORE)
      stores.put(((VarInsnNode) each).var, current);
  }
}
