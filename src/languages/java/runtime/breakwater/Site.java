package breakwater;

import com.sun.jdi.*;
import com.sun.jdi.request.*;
import java.util.*;

/**
 * One place where the program is watched. It binds in each class that has the place, as they load.
 */
abstract class Site {
  static final String ADD_G = "Compile it with javac -g.";

  final Target target;
  final Json spec;
  private final Map<ReferenceType, List<EventRequest>> bound = new HashMap<>();
  private final List<EventRequest> watchers = new ArrayList<>();
  private StopDecision.Listener listener;
  Json binding = Json.of("verified", false).with("pending", true);

  Site(Target target, Json spec) {
    this.target = target;
    this.spec = spec;
  }

  /** Filtered requests for the loads of the classes that may hold the place. */
  abstract List<ClassPrepareRequest> watchLoads();

  /** The requests for this class, not yet enabled. Updates `binding`. */
  abstract List<? extends EventRequest> bindIn(ReferenceType type);

  void open(StopDecision.Listener listener) {
    this.listener = listener;
    for (ClassPrepareRequest request : watchLoads()) watchers.add(target.enable(request, this));
    for (ReferenceType type : target.vm.allClasses()) {
      if (!(type instanceof ArrayType)) offer(type);
    }
  }

  void offer(ReferenceType type) {
    if (bound.containsKey(type)) return;
    try {
      List<EventRequest> requests = new ArrayList<>(bindIn(type));
      for (EventRequest request : requests) target.enable(request, listener);
      if (!requests.isEmpty()) bound.put(type, requests);
    } catch (ClassNotPreparedException | ObjectCollectedException notUsable) {
      // It is offered again when it is prepared.
    }
  }

  /** The class has new code, in which the JVM has dropped all breakpoints. */
  void unbind(ReferenceType type) {
    if (bound.containsKey(type)) target.requests.deleteEventRequests(bound.remove(type));
  }

  /** The line of that method where it is bound, or 0. */
  int lineIn(Method method) {
    for (EventRequest request : bound.getOrDefault(method.declaringType(), List.of())) {
      if (!(request instanceof BreakpointRequest)) continue;
      Location location = ((BreakpointRequest) request).location();
      if (location.method().equals(method)) return location.lineNumber();
    }
    return 0;
  }

  void close() {
    target.requests.deleteEventRequests(watchers);
    bound.values().forEach(target.requests::deleteEventRequests);
  }

  /** Says why it is not set, unless it is set in another class. */
  List<EventRequest> refuse(String why, boolean pending) {
    if (bound.isEmpty())
      binding = Json.of("verified", false).with("pending", pending).with("message", why);
    return List.of();
  }

  void verifyAt(Location location) {
    Object file = target.fileOf(location.declaringType());
    binding = Json.of("verified", true);
    if (file != null && location.lineNumber() > 0) {
      binding.with("file", file.toString()).with("line", location.lineNumber());
    }
  }

  List<BreakpointRequest> breakAt(List<Location> locations) {
    List<BreakpointRequest> requests = new ArrayList<>();
    for (Location location : locations)
      requests.add(target.requests.createBreakpointRequest(location));
    return requests;
  }

  /**
   * For the loads of classes with this simple or qualified name; with null, of all but known
   * libraries.
   */
  List<ClassPrepareRequest> loadsOf(String className) {
    ClassPrepareRequest request = target.requests.createClassPrepareRequest();
    if (className == null) Libraries.patterns().forEach(request::addClassExclusionFilter);
    else request.addClassFilter("*" + Types.simpleName(className));
    return List.of(request);
  }

  /** Whether the class goes by this name; with null, whether it is the user's. */
  boolean isNamed(ReferenceType type, String className) {
    if (className == null) return target.fileOf(type) != null;
    return ("." + type.name().replace('$', '.')).endsWith("." + className.replace('$', '.'));
  }
}
