package breakwater;

import com.sun.jdi.*;
import com.sun.jdi.request.*;
import java.nio.file.Path;
import java.util.*;

/** The start of every overload of `method`, `Class.method` or `a.b.Class#method`. */
final class FunctionSite extends Site {
  private final String className;
  private final String methodName;
  private final Path file;

  FunctionSite(Target target, Json spec, String name, String file) {
    super(target, spec);
    String dotted = name.replaceFirst("\\(.*", "").replace("::", ".").replace('#', '.').trim();
    int dot = dotted.lastIndexOf('.');
    this.className = dot < 0 ? null : dotted.substring(0, dot);
    this.methodName = dotted.substring(dot + 1);
    this.file = file == null ? null : Path.of(file);
    if (file != null) target.sources.pin(this.file);
    String where =
        className == null
            ? "no loaded class with a source in the project"
            : "no loaded class " + className;
    refuse(where + " has a method " + methodName, true);
  }

  @Override
  List<ClassPrepareRequest> watchLoads() {
    return loadsOf(className);
  }

  @Override
  List<? extends EventRequest> bindIn(ReferenceType type) {
    if (!isNamed(type, className) || file != null && !file.equals(target.fileOf(type)))
      return List.of();
    boolean constructor =
        methodName.equals("new") || methodName.equals(Types.simpleName(type.name()));
    List<Location> starts = new ArrayList<>();
    Set<String> others = new TreeSet<>();
    for (Method method : type.methods()) {
      if (method.isAbstract() || method.isNative() || method.isBridge()) continue;
      if (method.name().equals(constructor ? "<init>" : methodName)) starts.add(method.location());
      else if (!method.isSynthetic() && !method.name().startsWith("<")) others.add(method.name());
    }
    if (!starts.isEmpty()) verifyAt(starts.get(0));
    else if (className != null) {
      List<String> some = new ArrayList<>(others).subList(0, Math.min(others.size(), 20));
      refuse(
          type.name()
              + " has no code for "
              + methodName
              + ". Its methods: "
              + String.join(", ", some),
          true);
    }
    return breakAt(starts);
  }
}
