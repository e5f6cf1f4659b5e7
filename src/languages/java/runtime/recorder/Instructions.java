package breakwater;

import static jdk.internal.org.objectweb.asm.Opcodes.*;

import jdk.internal.org.objectweb.asm.Type;
import jdk.internal.org.objectweb.asm.tree.*;

/** Short runs of bytecode. Those that push a value push it boxed. */
final class Instructions {
  private Instructions() {}

  static InsnList copyOfTop(Type value) {
    return join(list(new InsnNode(value.getSize() == 2 ? DUP2 : DUP)), box(value));
  }

  static InsnList load(Type value, int slot) {
    return join(list(new VarInsnNode(value.getOpcode(ILOAD), slot)), box(value));
  }

  static InsnList box(Type value) {
    if (value.getSort() >= Type.ARRAY) return new InsnList();
    String[] boxes = {
      "", "Boolean", "Character", "Byte", "Short", "Integer", "Float", "Long", "Double"
    };
    String box = "java/lang/" + boxes[value.getSort()];
    return list(
        new MethodInsnNode(INVOKESTATIC, box, "valueOf", "(" + value + ")L" + box + ";", false));
  }

  static InsnList join(InsnList first, InsnList second) {
    first.add(second);
    return first;
  }

  static InsnList list(AbstractInsnNode... instructions) {
    InsnList list = new InsnList();
    for (AbstractInsnNode each : instructions) list.add(each);
    return list;
  }
}
