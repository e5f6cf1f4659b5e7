package breakwater;

import com.sun.jdi.*;
import com.sun.jdi.request.*;
import java.util.*;

/** Where the JDK starts another process, for `ProcessBuilder` and `Runtime.exec` alike. */
final class ChildProcessSite extends Site {
  private static final String STARTER = "java.lang.ProcessImpl";

  ChildProcessSite(Target target) {
    super(target, new Json());
  }

  @Override
  List<ClassPrepareRequest> watchLoads() {
    return loadsOf(STARTER);
  }

  @Override
  List<? extends EventRequest> bindIn(ReferenceType type) {
    if (!type.name().equals(STARTER)) return List.of();
    List<Location> starts = new ArrayList<>();
    for (Method method : type.methodsByName("start")) starts.add(method.location());
    if (starts.isEmpty()) {
      target.note("With Java " + target.vm.version() + ", Breakwater cannot see child processes.");
    }
    return breakAt(starts);
  }

  /** The name of the executable that this thread is about to start. */
  static String programOf(ThreadReference thread) throws IncompatibleThreadStateException {
    ArrayReference command = (ArrayReference) thread.frame(0).getArgumentValues().get(0);
    return ((StringReference) command.getValue(0)).value().replaceFirst(".*[/\\\\]", "");
  }
}
