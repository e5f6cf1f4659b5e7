package breakwater;

import com.sun.source.tree.*;
import java.io.IOException;
import java.nio.file.*;
import java.util.*;

/**
 * Does the compiling for `java FILE.java`, whose own launcher leaves out the names of local
 * variables.
 */
final class SourceProgram {
  /** From this release on, such a program may use the other files of its source tree. */
  private static final int MULTI_FILE = 22;

  private SourceProgram() {}

  /** Returns the class to run. */
  static String compile(Path path, List<String> options, Path into) throws IOException {
    SourceFile file = new SourceFile(path);
    String text = file.text.startsWith("#!") ? "//" + file.text : file.text;
    List<String> all = new ArrayList<>(options);
    all.addAll(
        List.of("-sourcepath", Runtime.version().feature() >= MULTI_FILE ? rootOf(file) : ""));
    Javac.Compiled compiled = Javac.compile(List.of(Javac.source(path, text)), all);
    if (!compiled.errors.isEmpty()) throw new RequestError("build", compiled.report());
    for (Map.Entry<String, byte[]> entry : compiled.classes.entrySet()) {
      Path classFile = into.resolve(entry.getKey().replace('.', '/') + ".class");
      Files.createDirectories(classFile.getParent());
      Files.write(classFile, entry.getValue());
    }
    return mainClass(file, text, compiled.classes.keySet());
  }

  private static String rootOf(SourceFile file) {
    String path = file.path.toString().replace('\\', '/');
    boolean inPackage = path.endsWith("/" + file.sourcePath);
    return inPackage ? path.substring(0, path.length() - file.sourcePath.length()) : "";
  }

  /** The first class if it has a main method, else the one that the file is named for. */
  private static String mainClass(SourceFile file, String text, Set<String> classes) {
    for (Tree declared : Javac.parse(text).unit.getTypeDecls()) {
      if (!(declared instanceof ClassTree)) continue;
      String first = file.packagePrefix + ((ClassTree) declared).getSimpleName();
      boolean hasMain =
          ((ClassTree) declared)
              .getMembers().stream()
                  .anyMatch(member -> member instanceof MethodTree && isMain((MethodTree) member));
      if (classes.contains(first) && (hasMain || !classes.contains(file.className()))) return first;
      break;
    }
    if (classes.contains(file.className())) return file.className();
    throw new RequestError("build", file.path + " declares no class to run.");
  }

  private static boolean isMain(MethodTree method) {
    return method.getName().contentEquals("main");
  }
}
