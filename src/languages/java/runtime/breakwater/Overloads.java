package breakwater;

import com.sun.jdi.*;
import java.util.*;

/**
 * Chooses among overloads in Java's order (plain, boxed, variable arity), by the values' run-time
 * types.
 */
final class Overloads {
  private static final List<String> WIDER =
      List.of("byte", "short", "int", "long", "float", "double");
  private static final int BOXING = 1_000;
  private static final int SPREADING = 1_000_000;
  private static final int NEVER = -1;

  private Overloads() {}

  static Method choose(ReferenceType type, String name, List<Value> args) {
    List<Method> methods = new ArrayList<>(type.methodsByName(name));
    methods.removeIf(method -> method.isConstructor() && !method.declaringType().equals(type));
    methods.sort(
        Comparator.comparing(Method::isBridge).thenComparing(method -> !method.isPublic()));
    Method best = null;
    int least = Integer.MAX_VALUE;
    for (Method method : methods) {
      int cost = cost(method, args, spreads(method, args));
      if (cost == NEVER || cost >= least) continue;
      best = method;
      least = cost;
    }
    if (best != null) return best;
    StringJoiner given = new StringJoiner(", ", "(", ")");
    for (Value arg : args) given.add(Types.nameOf(arg));
    Set<String> offered = new TreeSet<>();
    for (Method method : methods) {
      StringJoiner parameters = new StringJoiner(", ", "(", ")");
      for (String parameter : method.argumentTypeNames())
        parameters.add(Types.simpleName(parameter));
      offered.add(parameters.toString());
    }
    String what = name.equals("<init>") ? "constructor" : "method " + name;
    String others = offered.isEmpty() ? "" : ". It takes " + String.join(" or ", offered);
    throw new RequestError(Types.simpleName(type.name()) + " has no " + what + given + others);
  }

  /** Whether the last arguments have to be gathered into an array. */
  static boolean spreads(Method method, List<Value> args) {
    return method.isVarArgs() && cost(method, args, false) == NEVER;
  }

  private static int cost(Method method, List<Value> args, boolean spread) {
    List<String> wanted = method.argumentTypeNames();
    int last = wanted.size() - 1;
    if (spread ? args.size() < last : args.size() != wanted.size()) return NEVER;
    int total = spread ? SPREADING : 0;
    for (int i = 0; i < args.size(); i++) {
      String type =
          spread && i >= last ? wanted.get(last).replaceFirst("\\[]$", "") : wanted.get(i);
      int cost = cost(args.get(i), type);
      if (cost == NEVER) return NEVER;
      total += cost;
    }
    return total;
  }

  private static int cost(Value arg, String wanted) {
    if (arg == null) return Types.isPrimitive(wanted) ? NEVER : wanted.endsWith("]") ? 1 : 0;
    if (Types.isPrimitive(wanted)) {
      int steps = widening(Types.unboxed(arg).type().name(), wanted);
      return steps == NEVER || arg instanceof PrimitiveValue ? steps : BOXING + steps;
    }
    if (arg instanceof ObjectReference) {
      return Types.ancestry(((ObjectReference) arg).referenceType()).indexOf(wanted);
    }
    String box = Types.BOXES.getOrDefault(arg.type().name(), "");
    String number = WIDER.contains(arg.type().name()) ? "java.lang.Number" : box;
    int steps =
        List.of(box, number, "java.lang.Comparable", "java.io.Serializable", Types.OBJECT)
            .indexOf(wanted);
    return steps == NEVER ? NEVER : BOXING + steps;
  }

  /** How many steps wider one primitive type is than another, or -1. */
  static int widening(String from, String to) {
    if (from.equals(to)) return 0;
    int start = WIDER.indexOf(from.equals("char") ? "short" : from);
    return start >= 0 && WIDER.indexOf(to) > start ? WIDER.indexOf(to) - start : NEVER;
  }
}
