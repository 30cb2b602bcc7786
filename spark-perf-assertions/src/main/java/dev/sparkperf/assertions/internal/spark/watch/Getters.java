package dev.sparkperf.assertions.internal.spark.watch;

import dev.sparkperf.assertions.internal.spark.lines.UsersCode;

/**
 * Tells when a test fetches a result through a getter of production code, such as {@code
 * table.getRows()}. That is the test's look at the result, just like its own {@code collect}.
 */
final class Getters {
  /** The method of production code that a test had called when it last built a Dataset. */
  private static final ThreadLocal<String> LAST_BUILDER = ThreadLocal.withInitial(() -> "");

  private Getters() {}

  /** Tells that this thread is building a Dataset. */
  static void noteBuilding() {
    LAST_BUILDER.set(UsersCode.calledByTest().map(Getters::nameOf).orElse(""));
  }

  /** Whether the test has called a method that takes nothing, builds nothing and gives a value. */
  static boolean isRunning() {
    return UsersCode.calledByTest()
        .filter(method -> method.getDescriptor().matches("\\(\\)[^V].*"))
        .filter(method -> !nameOf(method).equals(LAST_BUILDER.get()))
        .isPresent();
  }

  private static String nameOf(StackWalker.StackFrame frame) {
    return frame.getClassName() + "." + frame.getMethodName();
  }
}
