package breakwater;

import com.sun.jdi.*;

/** Whatever an expression can assign to. */
abstract class Variable {
  final String typeName;

  /** The generic signature where there is one, else the plain one. */
  final String signature;

  Variable(String typeName, String generic, String plain) {
    this.typeName = typeName;
    this.signature = generic == null ? plain : generic;
  }

  abstract Value get();

  abstract void set(Value value) throws InvalidTypeException, ClassNotLoadedException;

  static final class Local extends Variable {
    private final Frame frame;
    private final LocalVariable local;

    Local(Frame frame, LocalVariable local) {
      super(local.typeName(), local.genericSignature(), local.signature());
      this.frame = frame;
      this.local = local;
    }

    @Override
    Value get() {
      return frame.current().getValue(local);
    }

    @Override
    void set(Value value) throws InvalidTypeException, ClassNotLoadedException {
      frame.current().setValue(local, value);
    }
  }

  static final class OfField extends Variable {
    final ObjectReference owner;
    final Field field;

    OfField(ObjectReference owner, Field field) {
      super(field.typeName(), field.genericSignature(), field.signature());
      this.owner = owner;
      this.field = field;
    }

    @Override
    Value get() {
      return field.isStatic() ? field.declaringType().getValue(field) : owner.getValue(field);
    }

    @Override
    void set(Value value) throws InvalidTypeException, ClassNotLoadedException {
      if (field.isFinal())
        throw new RequestError("cannot assign a value to final variable " + field.name());
      if (field.isStatic()) ((ClassType) field.declaringType()).setValue(field, value);
      else owner.setValue(field, value);
    }
  }

  static final class Element extends Variable {
    private final ArrayReference array;
    private final int index;

    Element(ArrayReference array, int index) {
      super(
          ((ArrayType) array.type()).componentTypeName(),
          null,
          array.type().signature().substring(1));
      this.array = array;
      this.index = index;
      if (index < 0 || index >= array.length()) {
        throw new RequestError(
            "exception",
            "ArrayIndexOutOfBoundsException: Index "
                + index
                + " out of bounds for length "
                + array.length());
      }
    }

    @Override
    Value get() {
      return array.getValue(index);
    }

    @Override
    void set(Value value) throws InvalidTypeException, ClassNotLoadedException {
      array.setValue(index, value);
    }
  }

  /** One that lives in the debugger: declared by an evaluation, or standing for a mere value. */
  static final class Held extends Variable {
    private final boolean assignable;
    private Value value;

    Held(String typeName, String signature, Value value, boolean assignable) {
      super(typeName, signature, Signatures.of(Types.nameableTypeOf(value)));
      this.value = value;
      this.assignable = assignable;
    }

    static Held constant(Value value) {
      return new Held(value == null ? Types.OBJECT : value.type().name(), null, value, false);
    }

    @Override
    Value get() {
      return value;
    }

    @Override
    void set(Value value) {
      if (!assignable) throw new RequestError("this value cannot be assigned to");
      this.value = value;
    }
  }
}
