package dev.sparkperf.benchmark;

import static dev.sparkperf.assertions.SparkPerfAssertions.assertSpeedupAtLeast;

import dev.sparkperf.assertions.Comparison;
import dev.sparkperf.assertions.Timing;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.SparkSession;

/** How long a verdict on a wide gap takes, beside two warm-ups and a median of 5 for each side. */
final class VerdictTime {
  private VerdictTime() {}

  static void run() {
    SparkSession spark = Bench.session();
    Dataset<?> fast = Bench.aggregate(spark, 5_000_000);
    Dataset<?> slow = Bench.aggregate(spark, 50_000_000);
    List<Comparison> comparisons = new ArrayList<>();
    double[] times =
        Bench.sideBySide(
            1,
            21,
            () ->
                Stream.of(fast, slow)
                    .forEach(side -> Bench.sideBySide(2, 5, () -> Bench.drain(side))),
            () -> comparisons.add(assertSpeedupAtLeast(fast, slow, 1.25)));
    Bench.report(
        "a verdict on a gap of %.1fx: %.3fx the %.0f ms of a median of 5; runs %s against 14",
        Bench.median(comparisons.stream().mapToDouble(Comparison::ratio)),
        times[1],
        times[0],
        Bench.spread(
            "%.0f",
            comparisons.stream().mapToDouble(pairs -> 2 + 2 * pairs.candidateSamples().size())));
    Bench.report(
        "of each timed run, outside the job: %s ms",
        Bench.spread("%.1f", DoubleStream.generate(() -> ownMillis(fast, slow)).limit(3)));
  }

  /** With no warm-up, every run is among the samples. */
  private static double ownMillis(Dataset<?> fast, Dataset<?> slow) {
    long start = System.nanoTime();
    Comparison pairs = assertSpeedupAtLeast(fast, slow, 1.25, Timing.defaults().withWarmUpPairs(0));
    long nanos = System.nanoTime() - start;
    List<Duration> runs =
        Stream.concat(pairs.candidateSamples().stream(), pairs.referenceSamples().stream())
            .toList();
    return (nanos - runs.stream().mapToLong(Duration::toNanos).sum()) / 1e6 / runs.size();
  }
}
