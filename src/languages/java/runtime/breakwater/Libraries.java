package breakwater;

import java.util.*;

/** Packages that are known not to be the user's, so that the JVM itself can filter their events. */
final class Libraries {
  private static final List<String> JDK = List.of("java.", "jdk.", "sun.", "com.sun.", "javax.");
  private static final List<String> TEST_FRAMEWORKS =
      List.of("org.junit.", "junit.", "org.testng.");
  private static final List<String> TOOLS =
      List.of("org.opentest4j.", "org.apache.maven.surefire.", "org.gradle.", "worker.org.gradle.");
  private static final List<String> REFLECTION =
      List.of("jdk.internal.reflect.", "java.lang.reflect.", "java.lang.invoke.", "sun.reflect.");

  private Libraries() {}

  static boolean isJdk(String className) {
    return within(JDK, className);
  }

  static boolean isTestFramework(String className) {
    return within(TEST_FRAMEWORKS, className);
  }

  static boolean isKnown(String className) {
    return isJdk(className) || isTestFramework(className) || within(TOOLS, className);
  }

  static boolean isReflection(String className) {
    return within(REFLECTION, className);
  }

  /** All of them, as JDI's class patterns. */
  static List<String> patterns() {
    List<String> patterns = new ArrayList<>();
    for (List<String> group : List.of(JDK, TEST_FRAMEWORKS, TOOLS)) {
      for (String prefix : group) patterns.add(prefix + "*");
    }
    return patterns;
  }

  private static boolean within(List<String> prefixes, String className) {
    for (String prefix : prefixes) {
      if (className.startsWith(prefix)) return true;
    }
    return false;
  }
}
