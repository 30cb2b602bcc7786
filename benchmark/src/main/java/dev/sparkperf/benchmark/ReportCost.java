package dev.sparkperf.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparkperf.assertions.internal.report.Report;
import dev.sparkperf.assertions.internal.report.TestEntry;
import dev.sparkperf.assertions.internal.result.Settings;
import dev.sparkperf.assertions.internal.result.TestId;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/**
 * Writing all files of the report. A JVM does that as its tests end, and rations the time that it
 * spends on it, so each figure is from a new JVM.
 */
final class ReportCost {
  private ReportCost() {}

  static void run(Path folder) {
    for (int tests : new int[] {100, 1_000, 10_000}) {
      Path report = folder.resolve("of" + tests);
      Bench.report(
          "The report of %,d tests: %,.0f ms, and again in one more fork with 10 tests: %,.0f ms",
          tests, fork(report, 0, tests), fork(report, tests, tests + 10));
    }
  }

  private static double fork(Path folder, int from, int to) {
    try {
      double millis =
          Fork.run(
              "features-fork",
              from + "-" + to,
              List.of("-Dsparkperf.reportDir=" + folder, "-Dsparkperf.runId=one"))[0];
      assertThat(folder.resolve("summary.md"))
          .content()
          .contains(String.format(Locale.ROOT, "%,d tests", to));
      return millis;
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Hands in a range of tests with two checks each. One test in 50 fails. */
  static void inFork(String range) {
    String[] ends = range.split("-", -1);
    Report report = new Report(Settings.ofThisJvm());
    for (int test = Integer.parseInt(ends[0]); test < Integer.parseInt(ends[1]); test++) {
      TestId id = Outcomes.test(test);
      boolean fails = test % 50 == 0;
      report.add(
          new TestEntry(id.key(), id.name(), TestEntry.Outcome.UNFINISHED, "", 0, 1, List.of()));
      report.add(
          new TestEntry(
              id.key(),
              id.name(),
              fails ? TestEntry.Outcome.FAILED : TestEntry.Outcome.PASSED,
              "",
              200,
              1,
              List.of(
                  Outcomes.check(test, "hasShufflesAtMost(2)", false, Outcomes.line(test)),
                  Outcomes.check(test, "hasNoPitfalls()", fails, Outcomes.line(test)))));
    }
    Fork.answer(Bench.millis(report::close));
  }
}
