package breakwater;

import com.sun.jdi.*;
import java.util.*;

/** Names the test that a thread runs, from the test framework's own frames. No code runs for it. */
final class TestNames {
  private static final int MAX_SEGMENTS = 20;

  private TestNames() {}

  /** As `shop.CartTest.totals`, and then a parameterised test's label. Null outside a test. */
  static String of(ThreadReference thread) {
    try {
      return of(thread.frames());
    } catch (IncompatibleThreadStateException | InternalException unreadable) {
      return null;
    }
  }

  private static String of(List<StackFrame> frames) {
    String called = null;
    for (int i = 0; i < frames.size(); i++) {
      Location at = frames.get(i).location();
      String type = at.declaringType().name();
      String name = null;
      if (type.equals("org.junit.platform.engine.support.hierarchical.NodeTestTask"))
        name = ofDescriptor(Types.field(frames.get(i).thisObject(), "testDescriptor"));
      else if ((type + "." + at.method().name()).equals("org.junit.runners.ParentRunner.runLeaf"))
        name = ofDescription(frames.get(i).getArgumentValues().get(1));
      else if (called == null && !Libraries.isKnown(type) && CatchPredictor.isTest(frames, i))
        called = type + "." + at.method().name();
      if (name != null) return name;
    }
    return called;
  }

  /** JUnit 5 and later. An id reads `[class:a.B]/[test-template:c(int)]/[…-invocation:#2]`. */
  private static String ofDescriptor(Value descriptor) {
    Value list = Types.field(Types.field(descriptor, "uniqueId"), "segments");
    Contents segments =
        list == null ? null : Contents.of((ObjectReference) list, 0, MAX_SEGMENTS, null);
    if (segments == null) return null;
    StringBuilder name = new StringBuilder();
    String last = "";
    for (Value segment : segments.values) {
      String type = Text.whole(Types.field(segment, "type"));
      last = Text.whole(Types.field(segment, "value"));
      if (type.equals("class")) name.append(last);
      else if (type.equals("nested-class")) name.append('$').append(last);
      else if (last.endsWith(")")) name.append('.').append(last, 0, last.indexOf('('));
    }
    if (last.startsWith("#"))
      name.append(' ').append(Text.whole(Types.field(descriptor, "displayName")));
    return name.length() == 0 ? null : name.toString();
  }

  /** JUnit 4, whose name reads `totals[2](shop.CartTest)`. */
  private static String ofDescription(Value description) {
    String name = Text.whole(Types.field(description, "fDisplayName"));
    return name == null ? null : name.replaceFirst("(?s)^(.*)\\((.*)\\)$", "$2.$1");
  }
}
