package breakwater;

import com.sun.jdi.*;
import java.nio.file.Path;
import java.util.*;
import java.util.function.Consumer;

/** The program's threads, their stacks, and the locks that they wait for. */
final class Threads {
  private static final int SAMPLED_FRAMES = 60;
  private static final int SAMPLED_LOCALS = 3;
  private static final Set<String> JVM_GROUPS =
      Set.of("system", "InnocuousThreadGroup", "CarrierThreads");

  private final Target target;

  /** By id, from 1. It also keeps virtual threads, which the JVM does not list. */
  private final Map<Integer, ThreadReference> byId = new HashMap<>();

  private final Map<ThreadReference, Integer> ids = new HashMap<>();

  Threads(Target target) {
    this.target = target;
  }

  int idOf(ThreadReference thread) {
    int id = ids.computeIfAbsent(thread, unused -> ids.size() + 1);
    byId.put(id, thread);
    return id;
  }

  ThreadReference byId(int id) {
    if (byId.containsKey(id)) return byId.get(id);
    throw new RequestError(
        "input", "There is no thread " + id + ".", "inspect", Json.of("what", "threads"));
  }

  /** The index of the innermost frame with a source in the project, or -1. */
  static int firstUserFrame(Target target, ThreadReference thread)
      throws IncompatibleThreadStateException {
    if (thread.frameCount() > 0 && target.isUsers(thread.frame(0).location())) return 0;
    List<StackFrame> frames = thread.frames();
    for (int i = 0; i < frames.size(); i++) {
      if (target.isUsers(frames.get(i).location())) return i;
    }
    return -1;
  }

  List<Json> list() throws IncompatibleThreadStateException {
    return describeAll(thread -> Json.of("id", idOf(thread)).with("name", nameOf(thread)));
  }

  /** `busyIn` is told the method of each thread that is running in the user's code. */
  List<Json> sample(Consumer<Method> busyIn) throws IncompatibleThreadStateException {
    // Threads that work in the user's code, and those that wait beneath it, are counted apart.
    Map<Boolean, Integer> seen = new HashMap<>();
    return describeAll(
        thread -> {
          Json sampled = stack(idOf(thread), 0, SAMPLED_FRAMES);
          int own = firstUserFrame(target, thread);
          if (own == 0 && thread.status() == ThreadReference.THREAD_STATUS_RUNNING) {
            busyIn.accept(thread.frame(0).location().method());
          }
          if (own >= 0 && seen.merge(own == 0, 1, Integer::sum) <= SAMPLED_LOCALS) {
            Frame frame = new Frame(target, thread, own, Frame.DEFAULT_TIMEOUT_MS, Map.of());
            sampled.with("locals", new Inspector(frame).variables("locals", null));
          }
          return sampled.with("id", idOf(thread)).with("name", nameOf(thread));
        });
  }

  List<String> lockWaits() throws IncompatibleThreadStateException {
    return describeAll(this::lockWait);
  }

  /** The thread that a pause is about: one in the user's code, and of those one that is running. */
  ThreadReference mostRelevant() throws IncompatibleThreadStateException {
    Map<ThreadReference, Integer> scores = new LinkedHashMap<>();
    describeAll(
        thread -> {
          int running = thread.status() == ThreadReference.THREAD_STATUS_RUNNING ? 1 : 0;
          return scores.put(thread, (firstUserFrame(target, thread) < 0 ? 0 : 2) + running);
        });
    if (scores.isEmpty())
      throw new RequestError("state", "The JVM has no thread to pause yet. Try again.");
    return Collections.max(scores.keySet(), Comparator.comparing(scores::get));
  }

  Json stack(int id, int start, int count) throws IncompatibleThreadStateException {
    ThreadReference thread = byId(id);
    int depth = thread.frameCount();
    List<Json> frames = new ArrayList<>();
    if (start < depth) {
      for (StackFrame frame : thread.frames(start, Math.min(count, depth - start))) {
        boolean blocked =
            start + frames.size() == 0 && thread.status() == ThreadReference.THREAD_STATUS_MONITOR;
        Location at = blocked ? Bytecode.monitorEnterBefore(frame.location()) : frame.location();
        frames.add(describe(target, at).with("id", start + frames.size()));
      }
    }
    return Json.of("frames", frames).with("depth", depth);
  }

  /** Virtual threads often have none. */
  private static String nameOf(ThreadReference thread) {
    return thread.name().isEmpty() ? "(unnamed)" : thread.name();
  }

  static Json describe(Target target, Location location) {
    ReferenceType type = location.declaringType();
    Method method = location.method();
    Path file = target.fileOf(type);
    String name = method.isObsolete() ? "(code from before the reload)" : method.name();
    return Json.of("function", Types.simpleName(type.name()) + "." + name)
        .with("file", file == null ? Types.sourcePath(type) : file.toString())
        .with("line", location.lineNumber() > 0 ? location.lineNumber() : null)
        .with("library", file == null);
  }

  private String lockWait(ThreadReference thread) throws IncompatibleThreadStateException {
    ObjectReference lock = null;
    Value owner = null;
    if (thread.status() == ThreadReference.THREAD_STATUS_MONITOR && target.vm.canGetMonitorInfo()) {
      lock = thread.currentContendedMonitor();
      owner = lock == null ? null : lock.owningThread();
    } else if (thread.status() == ThreadReference.THREAD_STATUS_WAIT) {
      lock = (ObjectReference) Types.field(thread, "parkBlocker");
      owner = Types.field(lock, "exclusiveOwnerThread");
    }
    if (owner == null) return null;
    String name = lock.referenceType().name().replaceFirst("\\$\\w*Sync$", "");
    return String.format(
        "thread \"%s\" waits for the lock %s@%d, which thread \"%s\" holds",
        nameOf(thread), Types.simpleName(name), lock.uniqueID(), nameOf((ThreadReference) owner));
  }

  private interface Describer<T> {
    T describe(ThreadReference thread) throws IncompatibleThreadStateException;
  }

  /** Each of the program's own threads, while all stand still. Nulls are left out. */
  private <T> List<T> describeAll(Describer<T> describer) throws IncompatibleThreadStateException {
    target.vm.suspend();
    try {
      Set<ThreadReference> all = new LinkedHashSet<>(target.vm.allThreads());
      all.addAll(ids.keySet());
      List<T> described = new ArrayList<>();
      for (ThreadReference thread : all) {
        T description = isProgramThread(thread) ? describer.describe(thread) : null;
        if (description != null) described.add(description);
      }
      return described;
    } finally {
      target.vm.resume();
    }
  }

  private boolean isProgramThread(ThreadReference thread) {
    try {
      if (thread.status() == ThreadReference.THREAD_STATUS_ZOMBIE || thread.frameCount() == 0)
        return false;
      ThreadGroupReference group = thread.threadGroup();
      return ids.containsKey(thread) || group == null || !JVM_GROUPS.contains(group.name());
    } catch (ObjectCollectedException
        | IncompatibleThreadStateException
        | IllegalThreadStateException ended) {
      return false;
    }
  }
}
