package dev.sparkperf.benchmark;

import static dev.sparkperf.assertions.SparkPerfAssertions.assertSpeedupAtLeast;
import static org.apache.spark.sql.functions.expr;

import dev.sparkperf.assertions.Comparison;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** The ratio that spark-perf reports for two queries, beside JMH's in the same JVM. */
@State(org.openjdk.jmh.annotations.Scope.Benchmark)
public class Ratio {
  private static final SparkSession SPARK = Bench.session();

  private static Dataset<Row> query(long rows) {
    return SPARK.range(rows).groupBy(expr("id % 64")).count();
  }

  @Benchmark
  public void large() {
    Bench.drain(query(90_000_000));
  }

  @Benchmark
  public void small() {
    Bench.drain(query(30_000_000));
  }

  static void run() throws RunnerException {
    List<RunResult> jmh =
        List.copyOf(
            new Runner(
                    new OptionsBuilder()
                        .include(Ratio.class.getName())
                        .mode(Mode.AverageTime)
                        .forks(0)
                        .warmupIterations(3)
                        .warmupTime(TimeValue.seconds(4))
                        .measurementIterations(4)
                        .measurementTime(TimeValue.seconds(3))
                        .verbosity(VerboseMode.SILENT)
                        .build())
                .run());
    Comparison ours = assertSpeedupAtLeast(query(30_000_000), query(90_000_000), 1.1);
    Bench.report(
        "ratio: spark-perf %s; JMH %.2fx",
        ours, jmh.get(0).getPrimaryResult().getScore() / jmh.get(1).getPrimaryResult().getScore());
  }
}
