package dev.sparkperf.assertions.internal.pitfall;

import static java.util.stream.Collectors.joining;

import dev.sparkperf.assertions.Pitfall;
import dev.sparkperf.assertions.internal.model.Operator;
import dev.sparkperf.assertions.internal.model.Plan;
import dev.sparkperf.assertions.internal.model.Text;
import dev.sparkperf.assertions.internal.model.Work;
import dev.sparkperf.assertions.internal.result.Result;
import dev.sparkperf.assertions.internal.result.Verdict;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Applies every rule, and reports all findings at once. */
public final class Pitfalls {
  private static final int MOST_DETAILS_PER_PITFALL = 3;

  private static final List<Rule> RULES =
      List.of(
          new NestedLoopJoin(),
          new LargeBroadcast(),
          new MissedBroadcast(),
          new DroppedHint(),
          new RowExplosion(),
          new BucketingLost(),
          new SkewedKey(),
          new FilterNotPushed(),
          new UnprunedPartitions(),
          new UnusedColumns(),
          new SchemaInference(),
          new UnsplittableFile(),
          new SinglePartition(),
          new SmallFiles(),
          new UncombinedShuffle(),
          new LargeCollect(),
          new RepeatedComputation(),
          new CacheMissed(),
          new CacheNeverReused(),
          new CacheLeaked(),
          new RepeatedExpression(),
          new BloatedPlan(),
          new HugeGeneratedCode());

  private Pitfalls() {}

  public static List<Finding> find(Work work) {
    Volume volume = new Volume(work);
    Map<Plan, Set<Operator>> usersOwn = new HashMap<>();
    return RULES.stream()
        .flatMap(rule -> rule.find(work, volume))
        .filter(
            finding ->
                finding
                    .site()
                    .map(
                        site ->
                            usersOwn
                                .computeIfAbsent(site.plan(), Plan::withoutRuntimeFilters)
                                .contains(site.operator()))
                    .orElse(true))
        .toList();
  }

  /** Findings of the pitfalls in {@code ignored} are listed with their reason, and fail nothing. */
  public static Verdict check(Work work, Map<Pitfall, String> ignored) {
    return verdict(work, ignored, true);
  }

  /** The same findings in a verdict that always holds. */
  public static Verdict list(Work work, Map<Pitfall, String> ignored) {
    return verdict(work, ignored, false);
  }

  private static Verdict verdict(Work work, Map<Pitfall, String> ignored, boolean fail) {
    List<Finding> all = find(work);
    List<Finding> counted =
        all.stream().filter(finding -> !ignored.containsKey(finding.pitfall())).toList();
    Verdict verdict =
        fail
            ? Verdict.of(
                counted.isEmpty(),
                "no pitfalls",
                "found " + (counted.isEmpty() ? "none" : counted.size()))
            : Verdict.remark(
                "Found " + Text.count(counted.size(), "pitfall") + " in what the test ran.");
    for (Pitfall pitfall : Pitfall.values()) {
      List<String> details =
          all.stream()
              .filter(finding -> finding.pitfall() == pitfall)
              .map(Finding::detail)
              .distinct()
              .toList();
      String reason = ignored.getOrDefault(pitfall, "");
      details.stream()
          .limit(20)
          .forEach(
              detail ->
                  verdict.pitfall(new Result.Finding(pitfall, detail, pitfall.remedy(), reason)));
      if (!reason.isEmpty()) {
        verdict.fact(
            "ignored", pitfall + (details.isEmpty() ? " (not found)" : "") + ": " + reason);
      } else if (fail && !details.isEmpty()) {
        String more =
            details.size() > MOST_DETAILS_PER_PITFALL
                ? "\nand " + (details.size() - MOST_DETAILS_PER_PITFALL) + " more"
                : "";
        verdict
            .fact(
                "pitfall",
                pitfall
                    + ": "
                    + details.stream().limit(MOST_DETAILS_PER_PITFALL).collect(joining("\n"))
                    + more)
            .remedy(pitfall.remedy());
      }
    }
    counted.forEach(
        finding ->
            finding
                .site()
                .ifPresent(
                    site -> verdict.note(List.of(site.operator()), finding.pitfall().name())));
    return verdict
        .measure("pitfalls", "findings", counted.size())
        .mark(counted.stream().flatMap(finding -> finding.site().stream()).toList());
  }
}
