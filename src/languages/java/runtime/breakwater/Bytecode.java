package breakwater;

import com.sun.jdi.*;
import java.nio.ByteBuffer;
import java.util.*;

/** Walks a method's instructions, by the lengths in chapter 6 of the JVM specification. */
final class Bytecode {
  private static final int IINC = 0x84;
  private static final int TABLESWITCH = 0xaa;
  private static final int LOOKUPSWITCH = 0xab;
  private static final int IRETURN = 0xac;
  private static final int RETURN = 0xb1;
  private static final int MONITORENTER = 0xc2;
  private static final int WIDE = 0xc4;

  /**
   * First opcode, last opcode and length, for all that are longer than one byte and of a fixed
   * length.
   */
  private static final int[][] LENGTHS = {
    {0x10, 0x10, 2},
    {0x11, 0x11, 3},
    {0x12, 0x12, 2},
    {0x13, 0x14, 3},
    {0x15, 0x19, 2},
    {0x36, 0x3a, 2},
    {0x84, 0x84, 3},
    {0x99, 0xa8, 3},
    {0xa9, 0xa9, 2},
    {0xb2, 0xb8, 3},
    {0xb9, 0xba, 5},
    {0xbb, 0xbb, 3},
    {0xbc, 0xbc, 2},
    {0xbd, 0xbd, 3},
    {0xc0, 0xc1, 3},
    {0xc5, 0xc5, 4},
    {0xc6, 0xc7, 3},
    {0xc8, 0xc9, 5},
  };

  private Bytecode() {}

  static List<Location> returns(Method method) {
    ByteBuffer code = ByteBuffer.wrap(method.bytecodes());
    List<Location> found = new ArrayList<>();
    for (int at = 0; at < code.limit(); at += length(code, at)) {
      int opcode = code.get(at) & 0xff;
      if (opcode >= IRETURN && opcode <= RETURN) found.add(method.locationOfCodeIndex(at));
    }
    return found;
  }

  /**
   * The interpreter reports a thread that waits to enter a `synchronized` block as one instruction
   * inside it.
   */
  static Location monitorEnterBefore(Location location) {
    Method method = location.method();
    int before = (int) location.codeIndex() - 1;
    boolean past =
        before >= 0 && !method.isObsolete() && (method.bytecodes()[before] & 0xff) == MONITORENTER;
    return past ? method.locationOfCodeIndex(before) : location;
  }

  private static int length(ByteBuffer code, int at) {
    int opcode = code.get(at) & 0xff;
    int aligned = (at + 4) & ~3;
    if (opcode == WIDE) return (code.get(at + 1) & 0xff) == IINC ? 6 : 4;
    if (opcode == LOOKUPSWITCH) return aligned - at + 8 + 8 * code.getInt(aligned + 4);
    if (opcode == TABLESWITCH) {
      return aligned - at + 12 + 4 * (code.getInt(aligned + 8) - code.getInt(aligned + 4) + 1);
    }
    for (int[] range : LENGTHS) {
      if (opcode >= range[0] && opcode <= range[1]) return range[2];
    }
    return 1;
  }
}
