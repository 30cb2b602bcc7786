package dev.sparkperf.assertions.internal.report;

import dev.sparkperf.assertions.internal.model.Conditions;
import dev.sparkperf.assertions.internal.result.Result;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Made-up results that use every part of the report. */
final class Suites {
  private Suites() {}

  static Suite of(int tests, int failures) {
    return Suite.of(
        IntStream.range(0, tests).mapToObj(i -> test(i, i >= tests - failures)).toList());
  }

  private static TestEntry test(int number, boolean failed) {
    Result result =
        new Result(
            "hasNoShuffle()",
            failed ? Result.Outcome.FAILED : Result.Outcome.PASSED,
            "Expected no shuffle, but found 1.",
            List.of(new Result.Fact("try", "broadcast it")),
            List.of(),
            List.of(
                new Result.PlanLine(
                    0, "join sort-merge inner", 1000, false, "", Result.PlanLine.Role.OTHER),
                new Result.PlanLine(
                    1, "shuffle hash(k)", 1000, failed, "", Result.PlanLine.Role.EXCHANGE),
                new Result.PlanLine(2, "scan orders", 1000, false, "", Result.PlanLine.Role.SOURCE),
                new Result.PlanLine(1, "scan branches", 8, false, "", Result.PlanLine.Role.SOURCE)),
            List.of(new Result.Measure("shuffles", "shuffles", 1)),
            List.of(new Result.TaskRows("stage 1", 2, List.of(900L, 100L))),
            List.of(),
            new Result.Samples(
                "new",
                List.of(1_000_000L, 1_200_000L),
                "old",
                List.of(3_000_000L, 3_100_000L),
                1.5e6),
            new Result.Diff("job", "count shuffles 0", "count shuffles 1", List.of()),
            new Conditions("4.2.0", false, 0, Map.of("orders", "2TB"), Map.of()),
            List.of(),
            List.of(),
            null);
    return new TestEntry(
        "Shop.job" + number,
        "job" + number + " <img src=x onerror=alert(1)>",
        failed ? TestEntry.Outcome.FAILED : TestEntry.Outcome.PASSED,
        "",
        5,
        1,
        List.of(result));
  }
}
