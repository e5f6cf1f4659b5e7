package breakwater;

import com.sun.jdi.*;
import com.sun.jdi.request.ClassPrepareRequest;
import java.io.IOException;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.ConcurrentHashMap;
import javax.tools.JavaFileObject;

/**
 * Compiles the sources that have changed, in memory, and swaps the new code into the running JVM.
 */
final class Reloader {
  private static final String RESTART =
      " Only method bodies can change in a running JVM. Nothing was reloaded: restart.";

  private final Target target;
  private final Sites sites;
  private final long connectedAt = System.currentTimeMillis();

  /** The text that each reloaded file had then. */
  private final Map<Path, String> reloaded = new HashMap<>();

  /** New code for classes that are yet to load, from their old files. */
  private final Map<String, byte[]> waiting = new ConcurrentHashMap<>();

  Reloader(Target target, Sites sites) {
    this.target = target;
    this.sites = sites;
  }

  /** Returns the names of the classes in the changed files. */
  List<String> reload() throws IOException {
    ReferenceType neighbour = anyUserClass();
    ClassPath classPath = new ClassPath(neighbour);
    List<SourceFile> edited = editedFiles(classPath);
    if (edited.stream().allMatch(file -> file.text.equals(reloaded.get(file.path))))
      return List.of();
    // Those reloaded earlier are compiled too: the class path has only their old code.
    List<JavaFileObject> sources = new ArrayList<>();
    for (SourceFile file : edited) sources.add(Javac.source(file.path, file.text));
    Javac.Compiled compiled = Javac.compile(sources, Javac.optionsFor(neighbour));
    if (!compiled.errors.isEmpty())
      throw new RequestError("build", "Nothing was reloaded.\n" + compiled.report());

    Map<ReferenceType, byte[]> loaded = new HashMap<>();
    Map<String, byte[]> unloaded = new HashMap<>();
    for (Map.Entry<String, byte[]> entry : compiled.classes.entrySet()) {
      List<ReferenceType> types = target.vm.classesByName(entry.getKey());
      for (ReferenceType type : types) loaded.put(type, entry.getValue());
      if (!types.isEmpty()) continue;
      if (!classPath.has(entry.getKey()))
        throw new RequestError("unsupported", entry.getKey() + " is a new class." + RESTART);
      unloaded.put(entry.getKey(), entry.getValue());
    }
    redefine(loaded);
    unloaded.forEach(this::redefineOnLoad);
    for (SourceFile file : edited) {
      reloaded.put(file.path, file.text);
      target.sources.forget(file.path);
    }
    loaded.keySet().forEach(sites::redefined);
    return new ArrayList<>(new TreeSet<>(compiled.classes.keySet()));
  }

  void prepared(ReferenceType type) {
    byte[] code = waiting.remove(type.name());
    if (code != null) redefine(Map.of(type, code));
  }

  /** Those that were written since the JVM connected, and are part of this program. */
  private List<SourceFile> editedFiles(ClassPath classPath) throws IOException {
    Set<Path> running = new HashSet<>();
    for (ReferenceType type : classes()) running.add(target.fileOf(type));
    List<SourceFile> edited = new ArrayList<>();
    for (Path path : target.sources.all()) {
      if (path.toFile().lastModified() <= connectedAt) continue;
      SourceFile file = new SourceFile(path);
      boolean chosen = path.equals(target.sources.find(file.sourcePath));
      if (running.contains(path) || chosen && classPath.has(file.className())) edited.add(file);
    }
    return edited;
  }

  private List<ReferenceType> classes() {
    List<ReferenceType> types = new ArrayList<>(target.vm.allClasses());
    types.removeIf(type -> type instanceof ArrayType || target.fileOf(type) == null);
    return types;
  }

  private ReferenceType anyUserClass() {
    List<ReferenceType> types = classes();
    return types.isEmpty() ? target.vm.classesByName(Types.OBJECT).get(0) : types.get(0);
  }

  private void redefineOnLoad(String className, byte[] code) {
    if (waiting.put(className, code) != null) return;
    ClassPrepareRequest request = target.requests.createClassPrepareRequest();
    request.addClassFilter(className);
    target.enable(request, this);
  }

  private void redefine(Map<ReferenceType, byte[]> classes) {
    try {
      target.vm.redefineClasses(classes);
    } catch (UnsupportedOperationException | LinkageError refused) {
      throw new RequestError(
          "unsupported", "The JVM refused the change (" + refused.getMessage() + ")." + RESTART);
    }
  }
}
