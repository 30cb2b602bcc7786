package dev.sparkperf.benchmark;

import dev.sparkperf.assertions.Pitfall;
import dev.sparkperf.assertions.internal.model.SourceLine;
import dev.sparkperf.assertions.internal.result.Result;
import dev.sparkperf.assertions.internal.result.Result.PlanLine;
import dev.sparkperf.assertions.internal.result.TestId;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** What the tests of a large suite hand to the report. Running that many would take hours. */
final class Outcomes {
  private Outcomes() {}

  static TestId test(int number) {
    String name = "Job" + number / 10 + "Test.case" + number % 10;
    return new TestId("fleet." + name, name);
  }

  static SourceLine line(int test) {
    return new SourceLine("fleet", "Job" + test / 10 + ".java", 20 + test % 10, 0, 0);
  }

  /** A check on a plan of 12 operators, which no other test has. */
  static Result check(int test, String call, boolean findsPitfall, SourceLine at) {
    List<String> tables = List.of("fleet.trips_" + test % 500);
    List<PlanLine> plan =
        IntStream.range(0, 12)
            .mapToObj(
                depth ->
                    new PlanLine(
                        depth,
                        depth == 11 ? "scan " + tables.get(0) : "aggregate by key" + (test + depth),
                        40,
                        findsPitfall && depth == 0,
                        "",
                        depth == 11 ? PlanLine.Role.SOURCE : PlanLine.Role.OTHER,
                        new Result.Volume(1_000_000L * (depth + 1), null, null),
                        at.toString()))
            .toList();
    long bytes = 1_000_000_000L + 1_000_003L * test;
    Result.Finding finding =
        new Result.Finding(
            Pitfall.LARGE_COLLECT,
            "collect brings all of " + tables.get(0) + " to the driver",
            "the driver holds every row",
            "write the rows to a table",
            "",
            tables,
            String.format(Locale.ROOT, "%016x", test * 0x9E3779B97F4A7C15L),
            at,
            (double) bytes);
    return new Result(
        call,
        findsPitfall ? Result.Outcome.FAILED : Result.Outcome.PASSED,
        "Expected " + call + " to hold.",
        List.of(new Result.Fact("at", at.toString())),
        findsPitfall ? List.of(at) : List.of(),
        plan,
        List.of(new Result.Measure(call, "count", test % 7)),
        List.of(),
        findsPitfall ? List.of(finding) : List.of(),
        null,
        null,
        null,
        List.of(new Result.ActionPlan("collect at " + at, plan.size(), plan)),
        tables,
        new Result.Cost("collect at " + at, bytes, bytes / 9, 0, bytes / 200, List.of(), false));
  }
}
