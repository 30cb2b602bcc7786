package dev.sparkperf.benchmark;

import dev.sparkperf.assertions.SparkPerfGate;
import dev.sparkperf.assertions.internal.model.SourceLine;
import dev.sparkperf.assertions.internal.report.Report;
import dev.sparkperf.assertions.internal.report.WatchedTest;
import dev.sparkperf.assertions.internal.result.Settings;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** The build's gate, after a watched suite in which each test has a finding of its own. */
final class GateCost {
  private GateCost() {}

  static void run(Path top) {
    Features.time(
        "SparkPerfGate, frozen findings",
        10,
        10_000,
        findings -> {
          Path folder = top.resolve("of" + findings);
          Map<String, String> settings =
              Map.of(
                  "sparkperf.reportDir", folder.resolve("report").toString(),
                  "sparkperf.baselineDir", folder.resolve("frozen").toString(),
                  "sparkperf.pitfalls", "fail");
          with(settings, () -> freeze(findings));
          return () -> with(settings, () -> SparkPerfGate.main(new String[0]));
        });
  }

  private static void freeze(int findings) {
    Report report = new Report(Settings.ofThisJvm());
    report.watching();
    for (int test = 0; test < findings; test++) {
      // Half are on one line, as when one job loads each of many tables.
      SourceLine at = Outcomes.line(test % 2 * test);
      report.add(
          new WatchedTest(
              Outcomes.test(test),
              1,
              "",
              "",
              Outcomes.check(test, "watch", true, at),
              List.of(),
              List.of()));
    }
    report.watched();
    with(Map.of("sparkperf.update", "true"), () -> SparkPerfGate.main(new String[0]));
  }

  private static void with(Map<String, String> properties, Runnable work) {
    properties.forEach(System::setProperty);
    try {
      work.run();
    } finally {
      properties.keySet().forEach(System::clearProperty);
    }
  }
}
