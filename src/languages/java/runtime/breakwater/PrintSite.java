package breakwater;

import com.sun.jdi.*;
import com.sun.jdi.request.*;
import java.util.*;

/**
 * Where Surefire and Gradle take over what a test prints. They pass it on from other threads, which
 * a stop suspends, so the last lines would be missing from its report.
 */
final class PrintSite extends Site {
  /** By class, the methods that take the text: in Surefire 3.5 and Gradle 9.2. */
  private static final Map<String, String> TAKERS =
      Map.of(
          "TestOutputReportEntry", "std(Out|Err)(ln)?",
          "DefaultStandardOutputRedirector$WriteAction", "text");

  /** Each print costs a round trip. After this many, no more are looked at. */
  private static final int MAX_PRINTS = 2000;

  private static final int MAX_KEPT = 50;
  private static final int MAX_CHARS = 2000;

  private final Deque<String> kept = new ArrayDeque<>();
  private int prints;

  PrintSite(Target target) {
    super(target, new Json());
  }

  @Override
  List<ClassPrepareRequest> watchLoads() {
    List<ClassPrepareRequest> requests = new ArrayList<>();
    for (String name : TAKERS.keySet()) requests.addAll(loadsOf(name));
    return requests;
  }

  @Override
  List<? extends EventRequest> bindIn(ReferenceType type) {
    String pattern = TAKERS.get(type.name().substring(type.name().lastIndexOf('.') + 1));
    if (pattern == null) return List.of();
    List<Location> starts = new ArrayList<>();
    for (Method method : type.methods()) {
      if (method.name().matches(pattern) && method.signature().startsWith("(Ljava/lang/String;)"))
        starts.add(method.location());
    }
    return breakAt(starts);
  }

  /** Returns whether to go on watching. */
  boolean keep(ThreadReference thread) throws IncompatibleThreadStateException {
    StackFrame frame = thread.frame(0);
    String text = Text.whole(frame.getArgumentValues().get(0));
    if (text != null) {
      String end = frame.location().method().name().endsWith("ln") ? "\n" : "";
      kept.add(text.length() > MAX_CHARS ? text.substring(0, MAX_CHARS) + "\n" : text + end);
    }
    if (kept.size() > MAX_KEPT) kept.remove();
    if (++prints < MAX_PRINTS) return true;
    kept.clear();
    return false;
  }

  /** At a stop. */
  void send() {
    if (!kept.isEmpty()) target.send("printed", Json.of("text", String.join("", kept)));
    kept.clear();
  }
}
