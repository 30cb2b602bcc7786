package dev.sparkperf.benchmark;

import static dev.sparkperf.assertions.SparkPerfAssertions.assertThatRun;
import static dev.sparkperf.assertions.SparkPerfAssertions.assumeProfile;
import static dev.sparkperf.assertions.SparkPerfAssertions.measure;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sparkperf.assertions.AssumedSize;
import dev.sparkperf.assertions.ProductionProfile;
import dev.sparkperf.assertions.SparkRun;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Recording a baseline, matching it and failing it. The job has run before the clock starts. */
final class BaselineCost {
  private static final String UPDATE = "sparkperf.update";
  private static final String FOLDER = "sparkperf.baselineDir";
  private static final int FEW = 2;
  private static final int MANY = 100;

  private BaselineCost() {}

  static void run(Path folder) {
    SparkSession spark = Bench.session();
    // Compiling code for each query would take most of the part's time, and the library none.
    spark.conf().set("spark.sql.codegen.wholeStage", false);
    spark.conf().set("spark.sql.codegen.factoryMode", "NO_CODEGEN");
    Dataset<Row> trips = Fleet.trips(spark, folder);
    System.setProperty(FOLDER, folder.toString());
    try (AssumedSize unused =
        assumeProfile(spark, ProductionProfile.load(ProfileFileCost.write(folder, 10)))) {
      time(
          "actions",
          trips,
          (input, size) ->
              IntStream.range(0, size)
                  .forEach(i -> Bench.drain(input.selectExpr("*", "fare * 2 AS fare" + i))));
      time(
          "aggregates in one action",
          trips,
          (input, size) -> Bench.drain(Fleet.union(input, 0, size)));
    } finally {
      System.clearProperty(FOLDER);
    }
  }

  private static void time(String unit, Dataset<Row> trips, ObjIntConsumer<Dataset<Row>> job) {
    IntFunction<SparkRun> usual = runs(trips.where("day = '2025-06-02'"), job);
    IntFunction<SparkRun> costlier = runs(trips, job);
    AtomicInteger files = new AtomicInteger();
    System.setProperty(UPDATE, "true");
    Features.time(
        "matchesBaseline records, " + unit,
        FEW,
        MANY,
        size ->
            () ->
                assertThatRun(usual.apply(size))
                    .matchesBaseline(unit + "/" + files.incrementAndGet()));
    IntStream.of(FEW, MANY)
        .forEach(size -> assertThatRun(usual.apply(size)).matchesBaseline(unit + size));
    System.clearProperty(UPDATE);
    Features.time(
        "matchesBaseline passes, " + unit,
        FEW,
        MANY,
        size -> () -> assertThatRun(usual.apply(size)).matchesBaseline(unit + size));
    Features.time(
        "matchesBaseline fails, " + unit,
        FEW,
        MANY,
        size ->
            () ->
                assertThatThrownBy(
                        () -> assertThatRun(costlier.apply(size)).matchesBaseline(unit + size))
                    .hasMessageContaining("times as much"));
  }

  private static IntFunction<SparkRun> runs(Dataset<Row> input, ObjIntConsumer<Dataset<Row>> job) {
    SparkSession spark = input.sparkSession();
    SparkRun small = measure(spark, () -> job.accept(input, FEW));
    SparkRun large = measure(spark, () -> job.accept(input, MANY));
    return size -> size == FEW ? small : large;
  }
}
