package breakwater;

import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.io.*;
import java.net.URI;
import java.nio.file.Path;
import java.util.*;
import javax.tools.*;

/** The JDK's own compiler, in this process and in memory. */
final class Javac {
  private static final int MAX_ERRORS = 10;
  private static final JavaCompiler COMPILER = ToolProvider.getSystemJavaCompiler();
  private static final JavaFileManager PARSER_FILES =
      COMPILER.getStandardFileManager(null, null, null);

  private Javac() {}

  static final class Parsed {
    final String text;
    final CompilationUnitTree unit;
    final List<Diagnostic<? extends JavaFileObject>> errors;
    private final SourcePositions positions;

    private Parsed(String text) throws IOException {
      DiagnosticCollector<JavaFileObject> problems = new DiagnosticCollector<>();
      List<JavaFileObject> sources = List.of(source(Path.of("Parsed.java"), text));
      JavacTask task =
          (JavacTask)
              COMPILER.getTask(null, PARSER_FILES, problems, List.of("-proc:none"), null, sources);
      this.text = text;
      this.unit = task.parse().iterator().next();
      this.positions = Trees.instance(task).getSourcePositions();
      this.errors = errorsIn(problems);
    }

    int start(Tree tree) {
      return (int) positions.getStartPosition(unit, tree);
    }

    int end(Tree tree) {
      return (int) positions.getEndPosition(unit, tree);
    }
  }

  static final class Compiled {
    /** Bytes by binary name. */
    final Map<String, byte[]> classes = new LinkedHashMap<>();

    final List<Diagnostic<? extends JavaFileObject>> errors = new ArrayList<>();

    /** The errors as javac prints them. */
    String report() {
      StringJoiner report = new StringJoiner("\n");
      errors.stream().limit(MAX_ERRORS).forEach(error -> report.add(error.toString()));
      if (errors.size() > MAX_ERRORS) report.add("(" + errors.size() + " errors in all)");
      return report.toString();
    }
  }

  static synchronized Parsed parse(String text) {
    try {
      return new Parsed(text);
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  /** A source whose public class may have any name, as `java FILE.java` allows. */
  static JavaFileObject source(Path path, String text) {
    return new SimpleJavaFileObject(path.toUri(), JavaFileObject.Kind.SOURCE) {
      @Override
      public CharSequence getCharContent(boolean ignoreEncodingErrors) {
        return text;
      }

      @Override
      public boolean isNameCompatible(String simpleName, Kind wanted) {
        return !simpleName.endsWith("-info");
      }
    };
  }

  static Compiled compile(List<JavaFileObject> sources, List<String> options) throws IOException {
    Compiled compiled = new Compiled();
    List<String> all = new ArrayList<>(List.of("-g", "-proc:none", "-nowarn"));
    all.addAll(options);
    DiagnosticCollector<JavaFileObject> problems = new DiagnosticCollector<>();
    try (JavaFileManager files = new InMemory(compiled.classes)) {
      COMPILER.getTask(null, files, problems, all, null, sources).call();
    } catch (IllegalArgumentException badOption) {
      throw new RequestError("input", badOption.getMessage());
    }
    compiled.errors.addAll(errorsIn(problems));
    return compiled;
  }

  /**
   * Options for code that is to join a running JVM beside `neighbour`, in the same class file
   * version.
   */
  static List<String> optionsFor(com.sun.jdi.ReferenceType neighbour) {
    int release = Math.min(Math.max(neighbour.majorVersion() - 44, 8), Runtime.version().feature());
    String version = String.valueOf(release);
    List<String> options = new ArrayList<>(List.of("-source", version, "-target", version));
    if (neighbour.minorVersion() == 0xFFFF) options.add("--enable-preview");
    // With no source path, javac would take sources that lie beside their classes for newer.
    options.addAll(
        List.of("-cp", new ClassPath(neighbour).toString(), "-sourcepath", "", "-implicit:none"));
    return options;
  }

  private static List<Diagnostic<? extends JavaFileObject>> errorsIn(
      DiagnosticCollector<JavaFileObject> all) {
    List<Diagnostic<? extends JavaFileObject>> errors = new ArrayList<>(all.getDiagnostics());
    errors.removeIf(problem -> problem.getKind() != Diagnostic.Kind.ERROR);
    return errors;
  }

  private static final class InMemory extends ForwardingJavaFileManager<JavaFileManager> {
    private final Map<String, byte[]> classes;

    InMemory(Map<String, byte[]> classes) {
      super(COMPILER.getStandardFileManager(null, null, java.nio.charset.StandardCharsets.UTF_8));
      this.classes = classes;
    }

    @Override
    public JavaFileObject getJavaFileForOutput(
        Location location, String name, JavaFileObject.Kind kind, FileObject sibling) {
      return new SimpleJavaFileObject(
          URI.create("memory:/" + classes.size() + kind.extension), kind) {
        @Override
        public OutputStream openOutputStream() {
          return new ByteArrayOutputStream() {
            @Override
            public void close() {
              classes.put(name, toByteArray());
            }
          };
        }
      };
    }
  }
}
