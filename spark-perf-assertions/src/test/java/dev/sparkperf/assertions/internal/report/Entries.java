package dev.sparkperf.assertions.internal.report;

import dev.sparkperf.assertions.Pitfall;
import dev.sparkperf.assertions.internal.model.SourceLine;
import dev.sparkperf.assertions.internal.result.CostChange;
import dev.sparkperf.assertions.internal.result.Result;
import dev.sparkperf.assertions.internal.result.TestId;
import java.util.List;
import java.util.stream.Stream;

/** Made-up findings, cost changes and tests, as the journal gets them. */
final class Entries {
  private Entries() {}

  static SourceLine at(String path, int line) {
    int slash = path.lastIndexOf('/');
    return new SourceLine(
        path.substring(0, Math.max(0, slash)), path.substring(slash + 1), line, 0, 0);
  }

  /** The mistake's number is its fingerprint, and its size in GiB. */
  static Result.Finding finding(int mistake, SourceLine at) {
    return new Result.Finding(
        Pitfall.MISSED_BROADCAST,
        "sales is shuffled to join table" + mistake,
        "a shuffle moves every row",
        "broadcast table" + mistake,
        "",
        List.of("sales"),
        "%016x".formatted(mistake),
        at,
        mistake * (double) (1L << 30));
  }

  static Result result(
      String check,
      Result.Outcome outcome,
      List<SourceLine> at,
      List<Result.Finding> findings,
      Result.Diff diff) {
    return new Result(
        check,
        outcome,
        "Expected " + check + " to hold.",
        List.of(new Result.Fact("try", "mend it")),
        at,
        List.of(),
        List.of(),
        List.of(),
        findings,
        null,
        diff,
        null,
        List.of(),
        List.of(),
        null);
  }

  static Result found(Result.Finding... findings) {
    return result(Result.GATE, Result.Outcome.PASSED, List.of(), List.of(findings), null);
  }

  static Result job(String name, CostChange... changes) {
    return result(
        "matchesBaseline(\"" + name + "\")",
        Stream.of(changes).anyMatch(CostChange::fails)
            ? Result.Outcome.FAILED
            : Result.Outcome.PASSED,
        List.of(),
        List.of(),
        new Result.Diff(name, "old", "new", List.of(changes)));
  }

  /** It fails above a rise of a quarter. */
  static CostChange reads(double gibBefore, double gibAfter, SourceLine at) {
    return new CostChange(
        "reads",
        CostChange.BYTES,
        gibBefore * (1L << 30),
        gibAfter * (1L << 30),
        true,
        gibAfter > 1.25 * gibBefore,
        "sales: more partitions",
        at);
  }

  static TestEntry checked(String test, Result... results) {
    boolean failed = Stream.of(results).anyMatch(one -> one.outcome() == Result.Outcome.FAILED);
    return new TestEntry(
        "shop." + test,
        test,
        failed ? TestEntry.Outcome.FAILED : TestEntry.Outcome.PASSED,
        "",
        1,
        1,
        List.of(results));
  }

  static WatchedTest watched(String test, Result.Finding... findings) {
    return part(test, "", "", findings.length == 0 ? null : found(findings));
  }

  static WatchedTest unjudged(String test, WatchedTest.Fixture... fixtures) {
    return part(test, "no table has a production size", "", null, fixtures);
  }

  static WatchedTest part(
      String test, String notJudged, String fault, Result result, WatchedTest.Fixture... fixtures) {
    return new WatchedTest(
        new TestId("shop." + test, test),
        1,
        notJudged,
        fault,
        result,
        List.of(),
        List.of(fixtures));
  }
}
