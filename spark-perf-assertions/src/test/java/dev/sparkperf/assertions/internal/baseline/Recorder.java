package dev.sparkperf.assertions.internal.baseline;

import static dev.sparkperf.assertions.internal.result.Judge.verdict;

import dev.sparkperf.assertions.internal.check.FixtureSize;
import dev.sparkperf.assertions.internal.model.Workload;
import dev.sparkperf.assertions.internal.pitfall.Accepted;
import dev.sparkperf.assertions.internal.result.NoReport;
import dev.sparkperf.assertions.internal.result.Result;
import dev.sparkperf.assertions.internal.result.Settings;
import dev.sparkperf.assertions.internal.result.TestContext;
import dev.sparkperf.assertions.internal.result.TestId;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/** Judges hand-built work against the baseline "job" in a folder. */
record Recorder(Path folder) {
  Path file() {
    return folder.resolve("job.baseline");
  }

  Settings settings(boolean update) {
    Map<String, String> given =
        Map.of(
            "sparkperf.update", String.valueOf(update),
            "sparkperf.baselineDir", folder.toString(),
            "sparkperf.reportDir", folder.resolveSibling("report").toString(),
            "sparkperf.runId", "one");
    return Settings.from(key -> Optional.ofNullable(given.get(key)));
  }

  Result judged(Workload work, boolean update) {
    return judged(
        work,
        "job",
        new TestContext(new TestId("test", "test"), () -> settings(update), new NoReport()));
  }

  static Result judged(Workload work, String name, TestContext test) {
    return verdict(
            BaselineCheck.check(
                work, name, Accepted.NONE, Tolerance.DEFAULT, FixtureSize.RowCounter.NONE, test),
            work)
        .toResult("baseline", work);
  }
}
