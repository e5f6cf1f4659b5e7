package breakwater;

import com.sun.jdi.*;
import java.util.*;

/** Calls methods and constructors in the program, converting values as Java would. */
final class Calls {
  private static final int ALONE = ObjectReference.INVOKE_SINGLE_THREADED;

  private final Frame frame;

  Calls(Frame frame) {
    this.frame = frame;
  }

  Value call(Mirror receiver, String name, Value... args) {
    return call(receiver, name, Arrays.asList(args));
  }

  /** The receiver is an object, or a class for a static method or `<init>`. */
  Value call(Mirror receiver, String name, List<Value> args) {
    ReferenceType type =
        receiver instanceof ObjectReference
            ? ((ObjectReference) receiver).referenceType()
            : (ReferenceType) receiver;
    return call(receiver, type instanceof ArrayType ? jdk(Types.OBJECT) : type, name, args, ALONE);
  }

  Value callSuper(String name, List<Value> args) {
    ClassType parent = ((ClassType) frame.type()).superclass();
    return call(frame.self(), parent, name, args, ALONE | ObjectReference.INVOKE_NONVIRTUAL);
  }

  private Value call(
      Mirror receiver, ReferenceType type, String name, List<Value> args, int options) {
    Method method = Overloads.choose(type, name, args);
    if (!method.isStatic() && !method.isConstructor() && !(receiver instanceof ObjectReference)) {
      throw new RequestError("the method " + name + " is not static, so it needs an object");
    }
    List<String> wanted = method.argumentTypeNames();
    List<Value> passed = new ArrayList<>();
    boolean spread = Overloads.spreads(method, args);
    for (int i = 0; i < wanted.size(); i++) {
      boolean rest = spread && i == wanted.size() - 1;
      passed.add(
          rest
              ? arrayOf(wanted.get(i), args.subList(i, args.size()))
              : convert(args.get(i), wanted.get(i)));
    }
    try {
      return invoke(receiver, method, passed, options);
    } catch (InvocationException thrown) {
      String exception = new Preview(frame.target.limits).line(thrown.exception());
      throw new RequestError("exception", exception);
    }
  }

  private Value invoke(Mirror receiver, Method method, List<Value> args, int options)
      throws InvocationException {
    ThreadReference thread = frame.thread;
    ReferenceType owner = method.declaringType();
    for (Set<String> tried = new HashSet<>(); ; ) {
      try {
        return frame.target.invoker.run(
            frame,
            () -> {
              if (method.isConstructor())
                return ((ClassType) owner).newInstance(thread, method, args, options);
              if (!method.isStatic())
                return ((ObjectReference) receiver).invokeMethod(thread, method, args, options);
              if (owner instanceof ClassType)
                return ((ClassType) owner).invokeMethod(thread, method, args, options);
              return ((InterfaceType) owner).invokeMethod(thread, method, args, options);
            });
      } catch (ClassNotLoadedException missing) {
        if (!tried.add(missing.className()))
          throw new RequestError("cannot load class " + missing.className());
        load(missing.className(), owner);
      }
    }
  }

  /**
   * Loads and initialises a class or an array type as code in `from` would. Null if there is none.
   */
  ReferenceType load(String name, ReferenceType from) {
    ReferenceType classes = from.virtualMachine().classesByName("java.lang.Class").get(0);
    Method forName =
        classes
            .methodsByName(
                "forName", "(Ljava/lang/String;ZLjava/lang/ClassLoader;)Ljava/lang/Class;")
            .get(0);
    String internal = name.endsWith("[]") ? Signatures.of(name).replace('/', '.') : name;
    List<Value> args =
        Arrays.asList(frame.string(internal), frame.target.vm.mirrorOf(true), from.classLoader());
    try {
      return ((ClassObjectReference) invoke(classes, forName, args, ALONE)).reflectedType();
    } catch (InvocationException notFound) {
      return null;
    }
  }

  ReferenceType jdk(String name) {
    ReferenceType type = Types.loaded(frame.type(), name);
    return type != null && type.isInitialized() ? type : load(name, frame.type());
  }

  ArrayReference newArray(String typeName, int length) {
    if (length < 0) throw new RequestError("NegativeArraySizeException: " + length);
    ArrayType type = (ArrayType) load(typeName, frame.type());
    if (type == null) throw new RequestError("cannot find class " + typeName);
    return frame.target.invoker.keep(type.newInstance(length));
  }

  ArrayReference arrayOf(String typeName, List<Value> items) {
    ArrayReference array = newArray(typeName, items.size());
    for (int i = 0; i < items.size(); i++) assign(new Variable.Element(array, i), items.get(i));
    return array;
  }

  Value assign(Variable variable, Value value) {
    Value converted = convert(value, variable.typeName);
    for (boolean again = false; ; again = true) {
      try {
        variable.set(converted);
        return converted;
      } catch (ClassNotLoadedException missing) {
        if (again) throw new RequestError("cannot load class " + missing.className());
        load(missing.className(), frame.type());
      } catch (InvalidTypeException wrong) {
        throw incompatible(value, variable.typeName);
      }
    }
  }

  /** Widens, boxes and unboxes. An int also narrows where it fits, as a constant does. */
  Value convert(Value value, String typeName) {
    if (Types.isPrimitive(typeName)) {
      Value plain = Types.unboxed(value);
      if (!(plain instanceof PrimitiveValue)) throw incompatible(value, typeName);
      PrimitiveValue cast = Operators.cast((PrimitiveValue) plain, typeName);
      boolean fits =
          plain instanceof IntegerValue && cast.intValue() == ((IntegerValue) plain).value();
      if (!fits && Overloads.widening(plain.type().name(), typeName) < 0)
        throw incompatible(value, typeName);
      return cast;
    }
    Value object = value instanceof PrimitiveValue ? box((PrimitiveValue) value) : value;
    if (object != null && !Types.isA(object, typeName)) throw incompatible(value, typeName);
    return object;
  }

  private Value box(PrimitiveValue value) {
    return call(jdk(Types.BOXES.get(value.type().name())), "valueOf", value);
  }

  /** As string concatenation has it. */
  String stringOf(Value value) {
    Value plain = Types.unboxed(value);
    if (plain instanceof StringReference) return ((StringReference) plain).value();
    return plain instanceof ObjectReference
        ? stringOf(call(plain, "toString"))
        : String.valueOf(plain);
  }

  static RequestError incompatible(Value value, String typeName) {
    return new RequestError(
        "incompatible types: "
            + Types.nameOf(value)
            + " cannot be converted to "
            + Types.simpleName(typeName));
  }
}
