package dev.sparkperf.assertions;

import dev.sparkperf.assertions.internal.report.BuildGate;
import java.util.stream.Stream;

/**
 * The build step that judges a watched suite after its tests have run. It reads what they left in
 * the report's folder, and starts no Spark.
 *
 * <p>Run it on the tests' class path. With Maven, that is the goal {@code java} of
 * exec-maven-plugin in the phase {@code verify}, with {@code classpathScope} set to {@code test}.
 * With Gradle, it is a {@code JavaExec} task that depends on {@code test}.
 *
 * <p>It takes no arguments, and reads these system properties:
 *
 * <ul>
 *   <li>{@code sparkperf.pitfalls}: with {@code fail}, a finding that is not frozen fails the
 *       build. It is enough that the tests had this setting. With {@code off}, the gate does
 *       nothing.
 *   <li>{@code sparkperf.update}: freezes today's findings in {@code frozen-findings.txt}, in the
 *       folder of the baselines. Watched tests that have this setting do so themselves.
 *   <li>{@code sparkperf.reportDir}: needed if the tests had it. Under Maven, a relative path
 *       starts at the module's folder.
 *   <li>{@code sparkperf.runId}: if it is given, the tests must have had the same.
 *   <li>{@code sparkperf.profile}: {@code none} lets the gate pass although no test had a
 *       production size.
 * </ul>
 *
 * <p>With Maven's {@code -DskipTests} or {@code -Dmaven.test.skip}, it needs no report. Otherwise,
 * under Maven, the tests must have run in the same build. Elsewhere, as after a Gradle test task
 * that was up to date, an earlier run counts if its classes and profile have not changed since.
 */
public final class SparkPerfGate {
  private SparkPerfGate() {}

  /**
   * Prints the verdict, or throws it. It never ends the JVM, which may be Maven's own.
   *
   * @throws AssertionError if there is a new finding, with {@code sparkperf.pitfalls=fail}
   * @throws RefusedException if no query was watched or could be judged, the report is stale or
   *     incomplete, or the file of frozen findings cannot be read
   */
  public static void main(String[] args) {
    if (args.length > 0) {
      throw new RefusedException(
          "The gate takes no arguments. Give it system properties, such as"
              + " -Dsparkperf.pitfalls=fail.");
    }
    try {
      System.out.println(verdict(BuildGate.ofThisJvm()));
    } catch (AssertionError | RefusedException verdict) {
      // The frames of the gate would only bury the message.
      verdict.setStackTrace(new StackTraceElement[0]);
      throw verdict;
    }
  }

  /** Some tests may have run although Maven was told to skip them, and their findings count. */
  private static String verdict(BuildGate gate) {
    try {
      return gate.judge();
    } catch (RefusedException noReport) {
      return Stream.of("skipTests", "maven.test.skip", "maven.test.skip.exec")
          .filter(Boolean::getBoolean)
          .findFirst()
          .map(option -> "spark-perf: the gate is skipped with the tests, by " + option + ".")
          .orElseThrow(() -> noReport);
    }
  }
}
