package breakwater;

import java.util.*;
import jdk.internal.org.objectweb.asm.*;
import jdk.internal.org.objectweb.asm.tree.*;

/**
 * Hears what JUnit tells its listeners. The recorder cannot be compiled against JUnit, so it is
 * called from the two classes that pass every event on, and reads the events by reflection.
 */
public final class JunitHooks {
  private static final String PLATFORM =
      "org/junit/platform/launcher/core/ExecutionListenerAdapter";
  private static final String JUNIT_4 = "org/junit/runner/notification/RunNotifier";
  private static final Map<String, List<String>> METHODS =
      Map.of(
          PLATFORM,
          List.of("executionStarted", "executionFinished"),
          JUNIT_4,
          List.of(
              "fireTestStarted",
              "fireTestFailure",
              "fireTestAssumptionFailed",
              "fireTestFinished"));

  /** The platform also runs JUnit 4's tests, and then tells of them itself. */
  private static volatile boolean platformInCharge;

  private static String outcome;

  private JunitHooks() {}

  static boolean wants(String className) {
    return METHODS.containsKey(className);
  }

  static byte[] rewrite(String className, byte[] bytes) {
    ClassNode type = new ClassNode();
    new ClassReader(bytes).accept(type, 0);
    Set<String> missing = new HashSet<>(METHODS.get(className));
    for (MethodNode method : type.methods) {
      if (!missing.remove(method.name)) continue;
      InsnList call = new InsnList();
      call.add(new LdcInsnNode(method.name));
      call.add(new VarInsnNode(Opcodes.ALOAD, 1));
      call.add(new VarInsnNode(Opcodes.ALOAD, Type.getArgumentTypes(method.desc).length));
      String takes = "(Ljava/lang/String;Ljava/lang/Object;Ljava/lang/Object;)V";
      call.add(
          new MethodInsnNode(Opcodes.INVOKESTATIC, "breakwater/JunitHooks", "on", takes, false));
      method.instructions.insert(call);
    }
    if (!missing.isEmpty()) throw new IllegalStateException("it has no " + missing);
    platformInCharge |= className.equals(PLATFORM);
    Recorder.runnerStarted();
    return ClassRewriter.bytesOf(type);
  }

  /** `first` and `last` are the arguments of JUnit's method. */
  public static void on(String method, Object first, Object last) {
    try {
      if (method.startsWith("execution")) onPlatform(method, first, last);
      else if (!platformInCharge) onJunit4(method, first);
    } catch (ReflectiveOperationException | RuntimeException unknown) {
      Recorder.file.note("This JUnit's tests could not be told apart: " + unknown);
    }
  }

  private static void onPlatform(String method, Object descriptor, Object result)
      throws ReflectiveOperationException {
    boolean isTest = (Boolean) ask(descriptor, "isTest");
    if (method.equals("executionStarted")) {
      if (isTest) Recorder.started(nameOf(descriptor), descriptor);
      return;
    }
    String status = ask(result, "getStatus").toString();
    Throwable error = (Throwable) ((Optional<?>) ask(result, "getThrowable")).orElse(null);
    if (status.equals("FAILED") && error != null) Recorder.failed(error);
    if (!isTest) return;
    Recorder.ended(
        descriptor,
        Map.of("SUCCESSFUL", "passed", "FAILED", "failed").getOrDefault(status, "skipped"));
  }

  private static String nameOf(Object descriptor) throws ReflectiveOperationException {
    String name =
        ask(descriptor, "getLegacyReportingName").toString().replaceFirst("\\(.*?\\)", "");
    Object source = ((Optional<?>) ask(descriptor, "getSource")).orElse(null);
    boolean hasClass =
        source != null && source.getClass().getName().matches(".*(Method|Class)Source");
    return hasClass ? ask(source, "getClassName") + "." + name : name;
  }

  private static void onJunit4(String method, Object event) throws ReflectiveOperationException {
    if (method.equals("fireTestStarted")) {
      outcome = "passed";
      Recorder.started(ask(event, "getClassName") + "." + ask(event, "getMethodName"), event);
    } else if (method.equals("fireTestFailure")) {
      outcome = "failed";
      Recorder.failed((Throwable) ask(event, "getException"));
    } else if (method.equals("fireTestAssumptionFailed")) outcome = "skipped";
    else Recorder.ended(event, outcome);
  }

  /** Calls a public method, whose class need not be public. */
  static Object ask(Object target, String name) throws ReflectiveOperationException {
    java.lang.reflect.Method method = target.getClass().getMethod(name);
    method.trySetAccessible();
    return method.invoke(target);
  }
}
