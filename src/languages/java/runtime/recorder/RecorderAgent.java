package breakwater;

import java.io.IOException;
import java.lang.instrument.*;
import java.nio.file.*;
import java.security.ProtectionDomain;
import java.util.*;

/**
 * The Java agent of an `explain`: it has the project's classes, and JUnit's, rewritten as they
 * load.
 */
public final class RecorderAgent implements ClassFileTransformer {
  private static final String ASM = "jdk.internal.org.objectweb.asm";

  private final Project project;

  private RecorderAgent(Project project) {
    this.project = project;
  }

  public static void premain(String requestFile, Instrumentation instrumentation)
      throws IOException {
    if (!Files.exists(Path.of(requestFile))) return;
    Json request = JsonReader.read(Files.readString(Path.of(requestFile)));
    Map<String, Set<Module>> exports = new HashMap<>();
    for (String part : List.of("", ".tree", ".tree.analysis")) {
      exports.put(ASM + part, Set.of(RecorderAgent.class.getModule()));
    }
    instrumentation.redefineModule(
        Object.class.getModule(), Set.of(), exports, Map.of(), Set.of(), Map.of());
    Project project = new Project(request.list("roots", String.class));
    Recorder.start(request, project);
    instrumentation.addTransformer(new RecorderAgent(project));
  }

  @Override
  public byte[] transform(
      ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] bytes) {
    if (loader == null || name == null || redefined != null) return null;
    if (name.startsWith("breakwater/") || name.matches("(jdk|javax?|sun|com/sun)/.*")) return null;
    try {
      byte[] rewritten =
          JunitHooks.wants(name)
              ? JunitHooks.rewrite(name, bytes)
              : ClassRewriter.rewrite(bytes, project);
      if (rewritten == null || seesHooks(loader)) return rewritten;
      Recorder.file.note("Classes of a " + loader.getClass().getName() + " were not recorded.");
    } catch (RuntimeException | LinkageError error) {
      Recorder.file.note(name.replace('/', '.') + " was not recorded: " + error);
    }
    return null;
  }

  private static boolean seesHooks(ClassLoader loader) {
    try {
      return Class.forName(Hooks.class.getName(), false, loader) == Hooks.class;
    } catch (ClassNotFoundException isolated) {
      return false;
    }
  }
}
