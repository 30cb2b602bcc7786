package dev.sparkperf.benchmark;

import static dev.sparkperf.assertions.SparkPerfAssertions.assertThatRun;
import static dev.sparkperf.assertions.SparkPerfAssertions.measure;
import static org.apache.spark.sql.functions.expr;

import ch.cern.sparkmeasure.StageMetrics;
import dev.sparkperf.assertions.SparkRun;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.sql.SparkSession;

/** The time, memory and exactness of recording a block, beside sparkMeasure. */
final class RecordingCost {
  private RecordingCost() {}

  static void run() {
    SparkSession spark = Bench.session();
    overhead(
        spark,
        "a short job",
        30,
        100,
        () -> Bench.drain(spark.range(8_000_000).groupBy(expr("id % 64")).count()));
    overhead(spark, "10,000 tasks", 1, 3, () -> Bench.drain(spark.range(0, 10_000, 1, 10_000)));
    exactness(spark);
    memory(spark, 10_000);
    memory(spark, 100_000);
  }

  private static void overhead(
      SparkSession spark, String name, int warmUps, int rounds, Runnable job) {
    double[] times =
        Bench.sideBySide(
            warmUps,
            rounds,
            job,
            () -> assertThatRun(spark, job::run).hasShufflesAtMost(1),
            () -> tasksBySparkMeasure(spark, job));
    Bench.report(
        "recording %s of %.0f ms: spark-perf %.3fx, sparkMeasure %.3fx",
        name, times[0], times[1], times[2]);
  }

  private static long tasksBySparkMeasure(SparkSession spark, Runnable job) {
    StageMetrics metrics = new StageMetrics(spark);
    try {
      metrics.begin();
      job.run();
      metrics.end();
      return (Long) metrics.aggregateStageMetrics().apply("numTasks");
    } finally {
      metrics.removeListener();
    }
  }

  private static void exactness(SparkSession spark) {
    SparkListener slow =
        new SparkListener() {
          @Override
          public void onTaskEnd(SparkListenerTaskEnd end) {
            LockSupport.parkNanos(Duration.ofMillis(10).toNanos());
          }
        };
    Runnable job = () -> Bench.drain(spark.range(0, 800, 1, 8));
    int[] wrong = new int[2];
    for (int run = 0; run < 500; run++) {
      if (run == 333) {
        spark.sparkContext().addSparkListener(slow);
      }
      wrong[0] += measure(spark, job::run).tasks() == 8 ? 0 : 1;
      wrong[1] += tasksBySparkMeasure(spark, job) == 8 ? 0 : 1;
    }
    spark.sparkContext().removeSparkListener(slow);
    Bench.report(
        "wrong task counts in 500 runs: spark-perf %d, sparkMeasure %d", wrong[0], wrong[1]);
  }

  /** The heap as the block ends includes what Spark itself still holds of the job. */
  private static void memory(SparkSession spark, int tasks) {
    long before = Bench.usedHeap();
    long[] atEnd = new long[1];
    long start = System.nanoTime();
    SparkRun run =
        measure(
            spark,
            () -> {
              Bench.drain(spark.range(0, tasks, 1, tasks));
              atEnd[0] = Bench.usedHeap();
            });
    long after = Bench.usedHeap();
    double seconds = (System.nanoTime() - start) / 1e9;
    Bench.report(
        "%d tasks: %.1f s, heap +%.1f MB as the block ends, +%.1f MB with its result",
        run.tasks(), seconds, (atEnd[0] - before) / 1e6, (after - before) / 1e6);
  }
}
