package breakwater;

import java.io.IOException;
import java.nio.file.*;
import java.util.*;

/** Finds the project's source for a class, which itself knows only its package and file name. */
final class Sources {
  /** The root may be a home folder, or worse. */
  private static final int MAX_ENTRIES = 200_000;

  private static final Set<String> SKIPPED = Set.of("node_modules", "proc", "sys");
  private static final List<String> USUAL_ROOTS =
      List.of("", "src", "src/main/java", "src/test/java");

  private final List<Path> roots = new ArrayList<>();
  private final Map<String, Path> pinned = new HashMap<>();
  private final Map<Path, SourceFile> texts = new HashMap<>();
  private Map<String, List<Path>> byName;

  Sources(List<String> roots) {
    for (String root : roots) this.roots.add(Path.of(root));
  }

  /** Makes this file the source of its classes, whatever namesakes it has. */
  synchronized void pin(Path file) {
    pinned.putIfAbsent(read(file).sourcePath, file);
  }

  /** The file as it was when first read, which is what the running code was compiled from. */
  synchronized SourceFile read(Path file) {
    return texts.computeIfAbsent(file, SourceFile::new);
  }

  synchronized void forget(Path file) {
    texts.remove(file);
  }

  /** The file for `a/b/Name.java`, or null. */
  synchronized Path find(String sourcePath) {
    if (pinned.containsKey(sourcePath)) return pinned.get(sourcePath);
    for (Path root : roots) {
      for (String usual : USUAL_ROOTS) {
        Path file = root.resolve(usual).resolve(sourcePath);
        if (holds(file, sourcePath)) return file;
      }
    }
    String name = sourcePath.substring(sourcePath.lastIndexOf('/') + 1);
    for (Path file : index().getOrDefault(name, List.of())) {
      if (holds(file, sourcePath)) return file;
    }
    return null;
  }

  synchronized Set<Path> all() {
    Set<Path> files = new LinkedHashSet<>(pinned.values());
    index().values().forEach(files::addAll);
    return files;
  }

  private boolean holds(Path file, String sourcePath) {
    return Files.isRegularFile(file) && read(file).sourcePath.equals(sourcePath);
  }

  /** Breadth first, so that the nearest of two namesakes wins. */
  private Map<String, List<Path>> index() {
    if (byName != null) return byName;
    byName = new HashMap<>();
    Deque<Path> folders = new ArrayDeque<>(roots);
    Set<Path> seen = new HashSet<>(roots);
    for (int entries = 0; !folders.isEmpty() && entries < MAX_ENTRIES; ) {
      try (DirectoryStream<Path> listing = Files.newDirectoryStream(folders.poll())) {
        for (Path entry : listing) {
          entries++;
          String name = entry.getFileName().toString();
          if (name.endsWith(".java"))
            byName.computeIfAbsent(name, key -> new ArrayList<>()).add(entry);
          else if (mayHoldSources(entry, name) && seen.add(entry)) folders.add(entry);
        }
      } catch (IOException | DirectoryIteratorException unreadable) {
        // Its sources could not be shown either.
      }
    }
    return byName;
  }

  private static boolean mayHoldSources(Path entry, String name) {
    if (name.startsWith(".") || name.endsWith(".class")) return false;
    boolean system = entry.getNameCount() == 1 || name.equals("node_modules");
    return !(system && SKIPPED.contains(name))
        && Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS);
  }
}
