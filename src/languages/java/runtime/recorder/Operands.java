package breakwater;

import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.util.*;
import jdk.internal.org.objectweb.asm.Type;
import jdk.internal.org.objectweb.asm.tree.*;
import jdk.internal.org.objectweb.asm.tree.analysis.*;

/** Names what a method's instructions load and store, as its source would. */
final class Operands {
  private final MethodNode method;
  private final Map<AbstractInsnNode, Integer> positions = new HashMap<>();
  private final jdk.internal.org.objectweb.asm.tree.analysis.Frame<SourceValue>[] frames;

  /** Made before any instruction is added. */
  Operands(ClassNode type, MethodNode method) {
    this.method = method;
    for (AbstractInsnNode each : method.instructions.toArray()) {
      positions.put(each, positions.size());
    }
    try {
      frames = new Analyzer<>(new ThroughCopies()).analyze(type.name, method);
    } catch (AnalyzerException invalid) {
      throw new IllegalStateException(invalid);
    }
  }

  /** The variable that an instruction loads or stores. Null for one of the compiler's own. */
  LocalVariableNode local(AbstractInsnNode at, int slot) {
    int position = positions.get(at);
    for (LocalVariableNode local : method.localVariables) {
      // A variable's range begins just after its first store.
      boolean inRange =
          positions.get(local.start) <= position + 1 && position < positions.get(local.end);
      if (local.index == slot && inRange) return local;
    }
    return null;
  }

  /** The instruction that pushed the operand so far below the top, if only one can have. */
  AbstractInsnNode producer(AbstractInsnNode at, int below) {
    var frame = frames[positions.get(at)];
    if (frame == null) return null;
    Set<AbstractInsnNode> sources = frame.getStack(frame.getStackSize() - 1 - below).insns;
    return sources.size() == 1 ? sources.iterator().next() : null;
  }

  /** The variable, field or element that an instruction loads or stores, or null. */
  String path(AbstractInsnNode at) {
    int opcode = at == null ? NOP : at.getOpcode();
    if (at instanceof VarInsnNode) {
      int slot = ((VarInsnNode) at).var;
      LocalVariableNode local = local(at, slot);
      if (local != null) return local.name;
      return slot == 0 && (method.access & ACC_STATIC) == 0 ? "this" : null;
    }
    if (at instanceof FieldInsnNode) {
      String name = ((FieldInsnNode) at).name;
      if (name.startsWith("val$")) return name.substring("val$".length());
      if (name.contains("$")) return null;
      if (opcode == GETSTATIC || opcode == PUTSTATIC) return name;
      String holder = path(producer(at, opcode == PUTFIELD ? 1 : 0));
      if (holder != null)
        return holder.equals("this") && !isHidden(name) ? name : holder + "." + name;
      return opcode == PUTFIELD ? "\u2026." + name : null;
    }
    boolean stores = opcode >= IASTORE && opcode <= SASTORE;
    if (!stores && (opcode < IALOAD || opcode > SALOAD)) return null;
    String array = path(producer(at, stores ? 2 : 1));
    AbstractInsnNode index = producer(at, stores ? 1 : 0);
    int constant = index == null ? -1 : index.getOpcode() - ICONST_0;
    String key = constant >= 0 && constant <= 5 ? String.valueOf(constant) : path(index);
    return array == null ? null : array + "[" + (key == null ? "\u2026" : key) + "]";
  }

  /** What an array instruction moves. Bytes and booleans share theirs. */
  static Type elementType(int opcode) {
    int kind = opcode - (opcode >= IASTORE ? IASTORE : IALOAD);
    return Type.getType(List.of("I", "J", "F", "D", "Ljava/lang/Object;", "I", "I", "I").get(kind));
  }

  private boolean isHidden(String field) {
    return method.localVariables.stream().anyMatch(local -> local.name.equals(field));
  }

  /** Takes a duplicate for the value itself, as in `counts[i] += 1`. */
  private static final class ThroughCopies extends SourceInterpreter {
    ThroughCopies() {
      super(ASM6);
    }

    @Override
    public SourceValue copyOperation(AbstractInsnNode at, SourceValue value) {
      return at instanceof VarInsnNode ? super.copyOperation(at, value) : value;
    }
  }
}
