package breakwater;

import java.nio.file.Path;
import java.util.*;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/** Which classes are the project's own: those whose source it has. */
final class Project {
  private static final Pattern TEST_FILE =
      Pattern.compile("(^|/)tests?/|(Tests?|IT)\\.java$|(^|/)Test[A-Z]\\w*\\.java$");

  private final List<String> roots;
  private final Sources sources;
  private final Map<String, Path> files = new ConcurrentHashMap<>();
  private final Map<Path, Statements> parsed = new ConcurrentHashMap<>();

  Project(List<String> roots) {
    this.roots = roots;
    this.sources = new Sources(roots);
  }

  /** For a class as the JVM names it, `a/b/Name$1`. Null for a library's. */
  Path find(String className, String sourceFile) {
    if (sourceFile == null) return null;
    Path file = sources.find(className.substring(0, className.lastIndexOf('/') + 1) + sourceFile);
    if (file != null) files.put(className.replace('/', '.'), file);
    return file;
  }

  /** For a class that has been loaded, `a.b.Name`. */
  Path fileOf(String className) {
    return files.get(className);
  }

  Statements statementsOf(Path file) {
    Statements known = parsed.get(file);
    if (known == null) parsed.put(file, known = new Statements(sources.read(file).text));
    return known;
  }

  boolean isTest(Path file) {
    for (String root : roots) {
      if (!file.startsWith(root)) continue;
      return TEST_FILE.matcher(Path.of(root).relativize(file).toString().replace('\\', '/')).find();
    }
    return false;
  }
}
