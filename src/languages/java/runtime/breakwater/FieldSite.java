package breakwater;

import com.sun.jdi.*;
import com.sun.jdi.request.*;
import java.util.*;

/**
 * Writes to a field: `Class.field` in every object, or `object.field` in that one. The JVM watches
 * no locals.
 */
final class FieldSite extends Site {
  private final String className;
  private final String fieldName;
  private final Variable.OfField exact;

  FieldSite(Target target, Json spec, String name, Frame frame) {
    super(target, spec);
    int dot = name.lastIndexOf('.');
    this.className = dot < 0 ? null : name.substring(0, dot);
    this.fieldName = name.substring(dot + 1);
    this.exact = frame == null ? null : resolve(name, frame);
    refuse(
        "no loaded class has a field "
            + name
            + ". Java can watch fields only; for a local use step_until",
        true);
  }

  private static Variable.OfField resolve(String name, Frame frame) {
    try {
      Snippet snippet = Snippet.of(name);
      Variable found = new Expressions(frame, snippet).variable(snippet.expression());
      return found instanceof Variable.OfField ? (Variable.OfField) found : null;
    } catch (RequestError notInScope) {
      return null;
    }
  }

  @Override
  List<ClassPrepareRequest> watchLoads() {
    return exact == null ? loadsOf(className) : List.of();
  }

  @Override
  List<? extends EventRequest> bindIn(ReferenceType type) {
    if (exact == null ? !isNamed(type, className) : !type.equals(exact.field.declaringType()))
      return List.of();
    Field field = exact == null ? type.fieldByName(fieldName) : exact.field;
    if (field == null || className == null && !field.declaringType().equals(type)) return List.of();
    WatchpointRequest request = target.requests.createModificationWatchpointRequest(field);
    if (exact != null && !field.isStatic()) request.addInstanceFilter(exact.owner);
    binding = Json.of("verified", true);
    return List.of(request);
  }
}
