package breakwater;

import com.sun.jdi.*;
import com.sun.jdi.request.*;
import java.nio.file.Path;
import java.util.*;
import java.util.concurrent.ConcurrentHashMap;

/** One JVM, and what all the parts that work on it share. */
final class Target {
  final VirtualMachine vm;
  final EventRequestManager requests;
  final Sources sources;
  final Invoker invoker;
  final DapStream dap;

  /** Set by the handshake. */
  volatile Limits limits;

  private final int id;
  private final Map<ReferenceType, Optional<Path>> files = new ConcurrentHashMap<>();

  Target(int id, VirtualMachine vm, DapStream dap, Sources sources) {
    this.id = id;
    this.vm = vm;
    this.dap = dap;
    this.sources = sources;
    this.requests = vm.eventRequestManager();
    this.invoker = new Invoker(vm);
  }

  void send(String event, Json body) {
    dap.event(event, body.with("vm", id));
  }

  void note(String text) {
    send("note", Json.of("message", text));
  }

  /** A note about this answer, even if an earlier one had it too. */
  void noteAgain(String text) {
    send("note", Json.of("message", text).with("again", true));
  }

  void tracingLost(String cause) {
    send("tracingLost", Json.of("cause", cause));
  }

  /** Enables a request, whose events stop their own thread alone and go to `owner`. */
  <R extends EventRequest> R enable(R request, Object owner) {
    request.putProperty(Target.class, owner);
    request.setSuspendPolicy(EventRequest.SUSPEND_EVENT_THREAD);
    request.enable();
    return request;
  }

  /** Null once the request is deleted, though its events may still be on their way. */
  static Object ownerOf(EventRequest request) {
    return request != null && request.isEnabled() ? request.getProperty(Target.class) : null;
  }

  /** The class's source in the project, or null. */
  Path fileOf(ReferenceType type) {
    Optional<Path> file = files.get(type);
    if (file == null) {
      String name = Libraries.isJdk(type.name()) ? null : Types.sourcePath(type);
      file = Optional.ofNullable(name == null ? null : sources.find(name));
      files.put(type, file);
    }
    return file.orElse(null);
  }

  /** For when a breakpoint has named a file that no search had found. */
  void forgetFiles() {
    files.clear();
  }

  boolean isUsers(Location location) {
    return fileOf(location.declaringType()) != null;
  }
}
