package breakwater;

import com.sun.jdi.*;
import com.sun.jdi.request.*;
import java.util.*;

/**
 * Whichever of the user's methods runs first: `main`, or under a test runner a test or its set-up.
 */
final class EntrySite extends Site {
  EntrySite(Target target) {
    super(target, new Json());
  }

  @Override
  List<ClassPrepareRequest> watchLoads() {
    return loadsOf(null);
  }

  @Override
  List<? extends EventRequest> bindIn(ReferenceType type) {
    if (Libraries.isKnown(type.name())) return List.of();
    boolean users = isNamed(type, null);
    List<Location> starts = new ArrayList<>();
    for (Method method : type.methods()) {
      if (method.isAbstract() || method.isNative() || method.name().startsWith("<")) continue;
      if (users || method.name().equals("main")) starts.add(method.location());
    }
    return breakAt(starts);
  }
}
