package breakwater;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.*;
import java.util.*;
import java.util.regex.*;

/** A source file's text, and what can be told from it without the parser, which is slow to load. */
final class SourceFile {
  private static final Pattern PACKAGE =
      Pattern.compile("\\A(?:\\s++|//.*+|/\\*(?s:.*?)\\*/)*+package\\s+([^\\s;]+)");
  private static final Pattern IMPORT =
      Pattern.compile("\\bimport\\s+(static\\s+)?([\\w$.*]+)\\s*;");

  final Path path;
  final String text;

  /** With its final dot, or empty. */
  final String packagePrefix;

  /** As its classes name it: `a/b/Name.java`. */
  final String sourcePath;

  private Outline outline;

  SourceFile(Path path) {
    this.path = path;
    this.text = textOf(path);
    Matcher declared = PACKAGE.matcher(text);
    this.packagePrefix = declared.find() ? declared.group(1) + "." : "";
    this.sourcePath = packagePrefix.replace('.', '/') + path.getFileName();
  }

  private static String textOf(Path path) {
    try {
      String text = new String(Files.readAllBytes(path), UTF_8);
      return text.startsWith("\uFEFF") ? text.substring(1) : text;
    } catch (IOException gone) {
      return "";
    }
  }

  /** The class that the file is named for. */
  String className() {
    String name = path.getFileName().toString();
    return packagePrefix + (name.contains(".") ? name.substring(0, name.lastIndexOf('.')) : name);
  }

  String line(int number) {
    return text.lines().skip(number - 1).findFirst().orElse("");
  }

  /** The qualified names that `name` may stand for, by the file's imports or by its static ones. */
  List<String> imported(String name, boolean statics) {
    LinkedList<String> names = new LinkedList<>();
    for (Matcher found = IMPORT.matcher(text); found.find(); ) {
      if (statics && found.group(1) == null) continue;
      String imported = found.group(2);
      if (imported.endsWith("." + name)) names.addFirst(imported);
      else if (imported.endsWith("*")) names.add(imported.replace("*", name));
    }
    return names;
  }

  synchronized Outline outline() {
    if (outline == null) outline = new Outline(text);
    return outline;
  }
}
