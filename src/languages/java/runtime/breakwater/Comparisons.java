package breakwater;

import com.sun.jdi.*;
import java.util.regex.*;

/** The expected and the actual value of a failed assertion. */
final class Comparisons {
  /** JUnit 4, TestNG and Hamcrest keep them only in the message. */
  private static final Pattern IN_MESSAGE =
      Pattern.compile(
          "expected:<(.*)> but was:<(.*)>$|expected \\[(.*)] but found \\[(.*)]$"
              + "|\nExpected: (.*)\n     but: (.*)$",
          Pattern.DOTALL);

  private Comparisons() {}

  /** Adds them to `described`, which has the exception's message. */
  static Json add(Json described, ObjectReference exception) {
    if (!Types.isA(exception, "java.lang.AssertionError")) return described;
    if (Types.isA(exception, "org.opentest4j.AssertionFailedError")) {
      return described
          .with("expected", unwrapped(Types.field(exception, "expected")))
          .with("actual", unwrapped(Types.field(exception, "actual")));
    }
    // The message of a ComparisonFailure has only the part that differs.
    if (Types.field(exception, "fExpected") != null) {
      return described
          .with("expected", literal(Types.field(exception, "fExpected")))
          .with("actual", literal(Types.field(exception, "fActual")));
    }
    Matcher sides = IN_MESSAGE.matcher(described.string("message"));
    for (int group = sides.find() ? 1 : sides.groupCount(); group < sides.groupCount(); group += 2)
      described.with("expected", sides.group(group)).with("actual", sides.group(group + 1));
    return described;
  }

  /** A `ValueWrapper` has the value's `toString` from the time of the failure. */
  private static String unwrapped(Value wrapper) {
    Value value = Types.field(wrapper, "value");
    if (value instanceof StringReference) return literal(value);
    return Text.whole(Types.field(wrapper, "stringRepresentation"));
  }

  private static String literal(Value string) {
    return string == null ? "null" : Text.quote(Text.whole(string), '"');
  }
}
