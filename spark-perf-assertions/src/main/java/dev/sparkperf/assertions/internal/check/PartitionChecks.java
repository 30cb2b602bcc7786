package dev.sparkperf.assertions.internal.check;

import dev.sparkperf.assertions.Pitfall;
import dev.sparkperf.assertions.internal.model.Bytes;
import dev.sparkperf.assertions.internal.model.Operator;
import dev.sparkperf.assertions.internal.model.Step;
import dev.sparkperf.assertions.internal.model.Text;
import dev.sparkperf.assertions.internal.model.Work;
import dev.sparkperf.assertions.internal.result.Verdict;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/** Checks on the partitions of each shuffle in a run: their number, size and balance. */
public final class PartitionChecks {
  private PartitionChecks() {}

  public static Verdict partitionsBetween(Work work, int min, int max) {
    if (min < 0 || max < Math.max(1, min)) {
      throw new IllegalArgumentException(
          "No number of partitions lies between " + min + " and " + max + ".");
    }
    List<Work.Site> shuffles = shuffles(work);
    // A global aggregate or a limit has one partition whatever the settings.
    List<Work.Site> tunable =
        shuffles.stream()
            .filter(
                site ->
                    site.step(Step.Shuffle.class).partitioning() != Step.Partitioning.SINGLE
                        || !gathersSummaries(site))
            .toList();
    List<Work.Site> judged = tunable.isEmpty() ? shuffles : tunable;
    Function<Work.Site, List<Integer>> asRead =
        site -> site.plan().partitionsAsRead(site.operator());
    List<Work.Site> outside =
        judged.stream()
            .filter(
                site -> asRead.apply(site).stream().anyMatch(count -> count < min || count > max))
            .toList();
    String found =
        Text.list(
            (outside.isEmpty() ? judged : outside)
                .stream().flatMap(site -> asRead.apply(site).stream()).distinct().toList());
    return Guards.onWholeWork(
        work,
        Verdict.of(
                outside.isEmpty(),
                "each shuffle to be read in "
                    + Text.number(min)
                    + " to "
                    + Text.number(max)
                    + " partitions",
                "found " + found)
            .facts(
                "exchange",
                Advice.describeEach(
                    outside,
                    site ->
                        "written in "
                            + site.step(Step.Shuffle.class).partitions()
                            + ", read in "
                            + Text.list(asRead.apply(site))))
            .remedy(
                "change the count of a repartition, or set spark.sql.shuffle.partitions; adaptive"
                    + " execution merges small partitions unless"
                    + " spark.sql.adaptive.coalescePartitions.enabled is false")
            .blame(outside));
  }

  private static boolean gathersSummaries(Work.Site site) {
    Operator shuffle = site.operator();
    return shuffle.isShuffleFor(Step.Cause.LIMIT)
        || (shuffle.isShuffleFor(Step.Cause.REQUIRED)
            && (shuffle.input().is(Step.Limit.class)
                || (shuffle.input().step() instanceof Step.Aggregate aggregate
                    && aggregate.keys().isEmpty())));
  }

  public static Verdict partitionSizeAtMost(Work work, String size) {
    long limit = Bytes.parse(size);
    List<Work.Site> shuffles =
        shuffles(work).stream().filter(site -> !traffic(site).bytesRead().isEmpty()).toList();
    if (shuffles.isEmpty()) {
      throw new IllegalArgumentException(
          "No task read a shuffle, so there is no partition to measure.");
    }
    ToLongFunction<Work.Site> largest = site -> Collections.max(traffic(site).bytesRead());
    long found = shuffles.stream().mapToLong(largest).max().orElseThrow();
    List<Work.Site> over =
        shuffles.stream().filter(site -> largest.applyAsLong(site) > limit).toList();
    Verdict verdict =
        Guards.onWholeWork(
            work,
            Verdict.of(
                    over.isEmpty(),
                    "each shuffle partition to hold at most " + Bytes.format(limit),
                    "the largest holds " + Bytes.format(found))
                .facts(
                    "exchange",
                    Advice.describeEach(over, site -> Bytes.format(largest.applyAsLong(site))))
                .remedy(
                    "raise spark.sql.shuffle.partitions, lower"
                        + " spark.sql.adaptive.advisoryPartitionSizeInBytes, or spread a skewed"
                        + " key")
                .measure("largest shuffle partition", "bytes", (double) found)
                .blame(over));
    return Guards.onRows(work, verdict);
  }

  public static Verdict skewAtMost(Work work, double ratio) {
    if (!(ratio >= 1) || Double.isInfinite(ratio)) {
      throw new IllegalArgumentException(
          "Skew is the largest partition over the mean, so the limit must be a finite number from 1"
              + " up, but was "
              + ratio
              + ".");
    }
    List<Work.Site> shuffles =
        shuffles(work).stream().filter(site -> site.operator().rows() > 0).toList();
    int most =
        shuffles.stream()
            .mapToInt(site -> site.step(Step.Shuffle.class).partitions())
            .max()
            .orElse(0);
    if (most <= ratio) {
      throw new IllegalArgumentException(
          "No shuffle with rows has more than "
              + Text.count(most, "partition")
              + ", so the skew could not exceed "
              + Text.ratio(ratio)
              + " even with all rows in one. Lower the limit, or raise"
              + " spark.sql.shuffle.partitions.");
    }
    List<Work.Site> over = new ArrayList<>();
    double worst = 1;
    for (Work.Site site : shuffles) {
      double skew = skew(site);
      worst = Math.max(worst, skew);
      if (skew > ratio) {
        over.add(site);
      }
    }
    return Guards.onWholeWork(
        work,
        Verdict.of(
                over.isEmpty(),
                "a skew of at most " + Text.ratio(ratio),
                "found " + Text.ratio(worst))
            .facts(
                "exchange",
                Advice.describeEach(
                    over,
                    site ->
                        Text.number(Collections.max(traffic(site).rowsByPartition().get()))
                            + " of "
                            + Text.count(site.operator().rows(), "row")
                            + " in one of "
                            + site.step(Step.Shuffle.class).partitions()
                            + " partitions"))
            .remedy(Pitfall.SKEWED_KEY.remedy())
            .measure("skew", "ratio", worst)
            .blame(over));
  }

  private static double skew(Work.Site site) {
    List<Long> rows = traffic(site).rowsByPartition().get();
    if (rows.isEmpty()) {
      throw new IllegalArgumentException(
          "The rows in each partition of the "
              + Advice.describe(site)
              + " are unknown: not all of it was read, or its files are gone.");
    }
    return Collections.max(rows) / rows.stream().mapToLong(count -> count).average().orElseThrow();
  }

  private static List<Work.Site> shuffles(Work work) {
    List<Work.Site> shuffles = work.measured(Step.Shuffle.class);
    if (shuffles.isEmpty()) {
      throw new IllegalArgumentException(
          "The block ran no shuffle, so there are no partitions to check. To assert that, use"
              + " hasNoShuffle().");
    }
    return shuffles;
  }

  private static Step.Traffic traffic(Work.Site site) {
    return site.step(Step.Shuffle.class).traffic();
  }
}
