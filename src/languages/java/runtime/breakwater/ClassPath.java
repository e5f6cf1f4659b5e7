package breakwater;

import com.sun.jdi.*;
import java.io.*;
import java.net.*;
import java.nio.file.Path;
import java.util.*;

/**
 * Where a class of the program finds the others: the JVM's class path, and what its own loaders
 * add.
 */
final class ClassPath {
  private static final int MAX_ENTRIES = 10_000;

  private final Set<Path> entries = new LinkedHashSet<>();

  ClassPath(ReferenceType type) {
    for (Value loader = type.classLoader();
        loader != null;
        loader = Types.field(loader, "parent")) {
      if (Types.isA(loader, "java.net.URLClassLoader")) addUrlsOf(loader);
    }
    PathSearchingVirtualMachine vm = (PathSearchingVirtualMachine) type.virtualMachine();
    Path base = Path.of(vm.baseDirectory());
    for (String entry : vm.classPath()) entries.add(base.resolve(entry));
    if (vm.classPath().isEmpty()) entries.add(base);
  }

  private void addUrlsOf(Value loader) {
    Value urls = Types.field(Types.field(loader, "ucp"), "path");
    Contents list = urls == null ? null : Contents.of((ObjectReference) urls, 0, MAX_ENTRIES, null);
    for (Value url : list == null ? List.<Value>of() : list.values) {
      if (!((StringReference) Types.field(url, "protocol")).value().equals("file")) continue;
      String path = ((StringReference) Types.field(url, "path")).value();
      try {
        entries.add(Path.of(URI.create("file:" + path)));
      } catch (IllegalArgumentException notEscaped) {
        entries.add(new File(path).toPath());
      }
    }
  }

  boolean has(String className) throws IOException {
    List<URL> urls = new ArrayList<>();
    for (Path entry : entries) urls.add(entry.toUri().toURL());
    try (URLClassLoader finder = new URLClassLoader(urls.toArray(new URL[0]), null)) {
      return finder.findResource(className.replace('.', '/') + ".class") != null;
    }
  }

  /** As javac takes it. */
  @Override
  public String toString() {
    StringJoiner joined = new StringJoiner(File.pathSeparator);
    for (Path entry : entries) joined.add(entry.toString());
    return joined.toString();
  }
}
