package dev.sparkperf.benchmark;

import static dev.sparkperf.assertions.SparkPerfAssertions.assertThatRun;
import static dev.sparkperf.assertions.SparkPerfAssertions.measure;
import static java.util.stream.Collectors.joining;

import dev.sparkperf.assertions.Pitfall;
import dev.sparkperf.assertions.RunAssert;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;

/** Time and retained heap at the usual size and at ten times that. */
final class Growth {
  /**
   * @param ownMillis outside the block: waiting for events, converting and checking
   */
  private record Cost(double millis, double ownMillis, double ownCpuMillis, double retainedBytes) {}

  private Growth() {}

  static void run() {
    SparkSession spark = Bench.session();
    compare(
        spark,
        "5,000 and 50,000 tasks",
        1,
        size -> Bench.drain(spark.range(0, 5_000L * size, 1, 5_000 * size)));

    // Compiling code for each branch would take Spark minutes, and the library nothing.
    spark.conf().set("spark.sql.codegen.wholeStage", false);
    spark.conf().set("spark.sql.codegen.factoryMode", "NO_CODEGEN");
    spark.range(0, 10, 1, 1).createOrReplaceTempView("t");
    compare(spark, "500 and 5,000 operators", 5, size -> spark.sql(union(5 * size)).collect());
  }

  /** Each group has about 100 operators. Spark's parser overflows its stack on a flat list. */
  private static String union(int groups) {
    return IntStream.range(0, groups)
        .mapToObj(
            group ->
                IntStream.range(0, 33)
                    .mapToObj(i -> "SELECT id + " + i + " FROM t WHERE id % 99 > " + group)
                    .collect(joining(" UNION ALL ", "(", ")")))
        .collect(joining(" UNION ALL "));
  }

  private static void compare(SparkSession spark, String sizes, int rounds, IntConsumer job) {
    List<Cost> usual = new ArrayList<>();
    List<Cost> tenfold = new ArrayList<>();
    for (int warmUp = 0; warmUp < 2 * rounds; warmUp++) {
      measure(spark, () -> job.accept(1));
    }
    for (int round = 0; round < rounds; round++) {
      usual.add(cost(spark, () -> job.accept(1)));
      tenfold.add(cost(spark, () -> job.accept(10)));
      usual.add(cost(spark, () -> job.accept(1)));
    }
    Function<ToDoubleFunction<Cost>, String> both =
        figure -> {
          double small = Bench.median(usual.stream().mapToDouble(figure));
          double large = Bench.median(tenfold.stream().mapToDouble(figure));
          return String.format(Locale.ROOT, "%.0f and %.0f (%.1fx)", small, large, large / small);
        };
    Bench.report(
        "%s: ms in all %s, ms outside the job %s, of which CPU %s, KB retained %s",
        sizes,
        both.apply(Cost::millis),
        both.apply(Cost::ownMillis),
        both.apply(Cost::ownCpuMillis),
        both.apply(cost -> cost.retainedBytes / 1e3));
  }

  private static Cost cost(SparkSession spark, Runnable job) {
    double[] inside = new double[2];
    double cpu = cpuMillis();
    List<RunAssert> held = new ArrayList<>();
    double millis =
        Bench.millis(
            () ->
                held.add(
                    assertThatRun(
                            spark,
                            () -> {
                              double start = cpuMillis();
                              inside[0] = Bench.millis(job);
                              inside[1] = cpuMillis() - start;
                            })
                        .ignoring(Pitfall.BLOATED_PLAN, "large on purpose")
                        .hasNoPitfalls()
                        .hasNoShuffle()));
    double ownCpu = cpuMillis() - cpu - inside[1];
    long with = Bench.settledHeap();
    held.clear();
    return new Cost(millis, millis - inside[0], ownCpu, (double) (with - Bench.settledHeap()));
  }

  private static double cpuMillis() {
    return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() / 1e6;
  }
}
