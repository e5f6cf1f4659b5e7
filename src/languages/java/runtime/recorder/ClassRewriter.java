package breakwater;

import java.nio.file.Path;
import jdk.internal.org.objectweb.asm.*;
import jdk.internal.org.objectweb.asm.tree.*;

/** Adds the recorder's calls to a class of the project. */
final class ClassRewriter {
  private ClassRewriter() {}

  /** Null for any other class. */
  static byte[] rewrite(byte[] bytes, Project project) {
    ClassReader reader = new ClassReader(bytes);
    ClassNode outline = new ClassNode();
    reader.accept(outline, ClassReader.SKIP_CODE);
    Path file = project.find(outline.name, outline.sourceFile);
    if (file == null) return null;
    ClassNode type = new ClassNode();
    reader.accept(type, ClassReader.EXPAND_FRAMES);
    for (MethodNode method : type.methods) {
      boolean generated = (method.access & Opcodes.ACC_SYNTHETIC) != 0;
      if (!generated || method.name.startsWith("lambda$")) {
        new MethodRewriter(type, method, project, file).rewrite();
      }
    }
    return bytesOf(type);
  }

  static byte[] bytesOf(ClassNode type) {
    ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    type.accept(writer);
    return writer.toByteArray();
  }
}
