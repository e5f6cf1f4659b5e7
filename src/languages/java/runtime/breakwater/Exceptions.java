package breakwater;

import com.sun.jdi.*;
import com.sun.jdi.event.*;
import com.sun.jdi.request.ExceptionRequest;
import java.util.*;

/** Stops where an exception is thrown, and describes it. */
final class Exceptions implements StopDecision.Listener {
  /** Class loading throws and catches all the time. */
  private static final List<String> NOISY =
      List.of("jdk.internal.loader.*", "java.lang.ClassLoader", "java.net.URLClassLoader");

  /**
   * Each handled exception costs a round trip. After this many from one class, only those that the
   * JVM calls uncaught are looked at.
   */
  private static final int MAX_HANDLED = 1000;

  private final Target target;
  private final CatchPredictor predictor;
  private final Causes causes;

  /** By thread, so that one that is wrapped or thrown again on its way out stops only once. */
  private final Map<ThreadReference, ObjectReference> reported = new HashMap<>();

  private final List<ExceptionRequest> requests = new ArrayList<>();

  /** How many handled exceptions each class has thrown, and the classes that are past the limit. */
  private final Map<String, Integer> handled = new HashMap<>();

  private final List<String> busy = new ArrayList<>();
  private String mode;

  Exceptions(Target target) {
    this.target = target;
    this.predictor = new CatchPredictor(target);
    this.causes = new Causes(target);
  }

  static ExceptionRequest request(Target target, boolean caught, boolean uncaught) {
    ExceptionRequest request = target.requests.createExceptionRequest(null, caught, uncaught);
    NOISY.forEach(request::addClassExclusionFilter);
    return request;
  }

  void setMode(String mode) {
    this.mode = mode;
    listen();
  }

  /**
   * To the JVM, a `finally` block or a test runner catches too, so caught ones have to be looked
   * at.
   */
  private void listen() {
    target.requests.deleteEventRequests(requests);
    requests.clear();
    if (mode.equals("none")) return;
    ExceptionRequest caught = request(target, true, false);
    if (mode.equals("uncaught")) busy.forEach(caught::addClassExclusionFilter);
    requests.add(target.enable(caught, this));
    requests.add(target.enable(request(target, false, true), this));
  }

  @Override
  public void on(LocatableEvent located, StopDecision decision)
      throws IncompatibleThreadStateException {
    ExceptionEvent event = (ExceptionEvent) located;
    boolean all = mode.equals("all");
    int own = Threads.firstUserFrame(target, event.thread());
    if (own >= 0) causes.keepLocals(event.exception(), event.thread(), own);
    if (!(all ? predictor.reachesUser(event) : predictor.isUnhandled(event))) {
      if (!all) countHandled(event);
      return;
    }
    ObjectReference earlier = reported.put(event.thread(), event.exception());
    boolean wrapped = !all && Causes.of(event.exception()).contains(earlier);
    if (!wrapped && !event.exception().equals(earlier)) decision.stop("exception");
  }

  private void countHandled(ExceptionEvent event) {
    String thrower = event.location().declaringType().name();
    if (handled.merge(thrower, 1, Integer::sum) != MAX_HANDLED) return;
    busy.add(thrower);
    listen();
  }

  Json describe(Frame frame) {
    ObjectReference exception = reported.get(frame.thread);
    List<Json> chain = new ArrayList<>();
    for (ObjectReference cause : Causes.of(exception))
      chain.add(summary(cause, frame).with("frames", causes.frames(cause, frame)));
    return Comparisons.add(summary(exception, frame), exception)
        .with("causes", chain.isEmpty() ? null : chain);
  }

  /** Throwable's own, which a subclass may hide with a field of the same name. */
  static Value throwableField(ObjectReference exception, String name) {
    return exception.getValue(
        Types.loaded(exception.referenceType(), "java.lang.Throwable").fieldByName(name));
  }

  private static Json summary(ObjectReference exception, Frame frame) {
    Value message;
    try {
      // A NullPointerException works out its message only when asked.
      message = new Calls(frame).call(exception, "getMessage");
    } catch (RequestError cannotRun) {
      message = throwableField(exception, "detailMessage");
    }
    String text = message == null ? "" : Text.whole(message);
    return Json.of("type", exception.referenceType().name()).with("message", text);
  }
}
