package breakwater;

import com.sun.jdi.*;
import com.sun.jdi.request.*;
import java.nio.file.Path;
import java.util.*;

/** A line, in whichever classes and lambdas have code on it. */
final class LineSite extends Site {
  private final Path path;
  private final int line;

  LineSite(Target target, Json spec, Path path, int line) {
    super(target, spec);
    this.path = path;
    this.line = line;
    target.sources.pin(path);
    target.forgetFiles();
  }

  private SourceFile file() {
    return target.sources.read(path);
  }

  @Override
  List<ClassPrepareRequest> watchLoads() {
    ClassPrepareRequest bySource = target.requests.createClassPrepareRequest();
    if (!file().packagePrefix.isEmpty()) bySource.addClassFilter(file().packagePrefix + "*");
    bySource.addSourceNameFilter(path.getFileName().toString());
    // A class without debug information names no source, and its user should hear of that.
    ClassPrepareRequest byName = target.requests.createClassPrepareRequest();
    byName.addClassFilter(file().className());
    return List.of(bySource, byName);
  }

  @Override
  List<? extends EventRequest> bindIn(ReferenceType type) {
    SourceFile file = file();
    if (!Types.packageOf(type.name()).equals(file.packagePrefix)) return List.of();
    String sourcePath = Types.sourcePath(type);
    if (sourcePath == null
        ? !type.name().equals(file.className())
        : !sourcePath.equals(file.sourcePath)) {
      return List.of();
    }
    Path running = target.sources.find(file.sourcePath);
    if (!path.equals(running))
      return refuse("class " + type.name() + " is taken to be from " + running, false);
    target.send("loaded", Json.of("file", path.toString()));

    TreeMap<Integer, List<Location>> code = new TreeMap<>();
    for (Method method : type.methods()) {
      for (Location at : method.isBridge() ? List.<Location>of() : Types.lines(method)) {
        code.computeIfAbsent(at.lineNumber(), unused -> new ArrayList<>()).add(at);
      }
    }
    if (code.isEmpty() && type.methods().stream().anyMatch(method -> !method.isAbstract())) {
      return type.name().equals(file.className())
          ? refuse("class " + type.name() + " has no line numbers. " + ADD_G, false)
          : List.of();
    }
    return code.containsKey(line) ? bind(code.get(line)) : move(code);
  }

  /** To the next line with code in the same member, unless the line is another class's. */
  private List<? extends EventRequest> move(TreeMap<Integer, List<Location>> code) {
    if (binding.flag("verified") && binding.integer("line", line) == line) return List.of();
    Outline outline = file().outline();
    Outline.Span member = outline.memberAt(line);
    String noCode = "this line has no code";
    if (member == null)
      return refuse(noCode + ", and is in no method. Choose a line with a statement", false);
    Outline.Span owner = outline.classAt(line);
    // A nested class shares its first and last line with the statement around it.
    boolean owned =
        code.keySet().stream()
            .anyMatch(at -> at > owner.first && at < owner.last && outline.classAt(at) == owner);
    if (!owned) return List.of();
    Integer next = code.ceilingKey(line);
    if (next == null || next > member.last) next = code.floorKey(line);
    if (next != null && member.has(next)) return bind(code.get(next));
    return refuse(
        noCode + " in the class that is running. Choose a line with a statement, or rebuild",
        false);
  }

  /**
   * A call that spans lines comes back to its first, which is no new pass. A loop's head and
   * `finally` are.
   */
  private List<? extends EventRequest> bind(List<Location> all) {
    Map<Method, Location> firsts = new LinkedHashMap<>();
    for (Location at : all) firsts.putIfAbsent(at.method(), at);
    int number = all.get(0).lineNumber();
    boolean every =
        firsts.size() < all.size()
            && (file().line(number).matches("\\s*(\\w+:\\s*)?for\\b[^:]*;.*\\{?\\s*")
                    && !holdsBody(number)
                || file().text.contains("finally") && file().outline().inFinally(number));
    verifyAt(all.get(0));
    return breakAt(every ? all : new ArrayList<>(firsts.values()));
  }

  private boolean holdsBody(int number) {
    return file().line(number).matches(".*[;}]\\s*(//.*)?");
  }
}
