package dev.sparkperf.benchmark;

import static dev.sparkperf.assertions.SparkPerfAssertions.assertThatPlan;
import static dev.sparkperf.assertions.SparkPerfAssertions.assumeProfile;
import static dev.sparkperf.assertions.SparkPerfAssertions.assumeSize;
import static dev.sparkperf.assertions.SparkPerfAssertions.forecast;

import dev.sparkperf.assertions.AssumedSize;
import dev.sparkperf.assertions.PlanAssert;
import dev.sparkperf.assertions.ProductionProfile;
import java.nio.file.Path;
import java.util.stream.DoubleStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Assuming sizes, and forecasting a query that does not run. */
final class ForecastCost {
  private ForecastCost() {}

  static void run(Path folder) {
    SparkSession spark = Bench.session();
    Dataset<Row> trips = Fleet.trips(spark, folder);
    try (AssumedSize unused =
        assumeProfile(spark, ProductionProfile.load(ProfileFileCost.write(folder, 10)))) {
      plans("aggregates in a union", 2, 200, Fleet.union(trips, 0, 2), Fleet.union(trips, 0, 200));
      plans("joins in a chain", 2, 40, Fleet.chain(trips, 2), Fleet.chain(trips, 40));
    }
    Features.time(
        "assumeProfile and one forecast, tables",
        10,
        10_000,
        tables -> {
          ProductionProfile profile = ProductionProfile.load(ProfileFileCost.write(folder, tables));
          return () -> forecastUnder(assumeProfile(spark, profile), trips);
        });
    Features.time(
        "assumeSize(Dataset) and one forecast, rows in memory",
        10,
        100_000,
        rows -> {
          Dataset<Row> made = Fleet.rows(spark, rows);
          Dataset<Row> fixture = spark.createDataFrame(made.collectAsList(), made.schema());
          return () -> forecastUnder(assumeSize(fixture, "2TB"), fixture);
        });
  }

  private static void forecastUnder(AssumedSize size, Dataset<Row> trips) {
    try (size) {
      forecast(Fleet.branch(trips, 0)).shuffledBytes();
    }
  }

  private static void plans(
      String unit, int few, int many, Dataset<Row> small, Dataset<Row> large) {
    Features.time(
        "forecast, " + unit,
        few,
        many,
        size -> () -> forecast(size == few ? small : large).shuffledBytes());
    Features.time(
        "Spark's own planning, " + unit,
        few,
        many,
        size -> () -> (size == few ? small : large).alias("again").queryExecution().executedPlan());
    Features.report(
        "inProduction() with two budgets, after planning, " + unit,
        few,
        many,
        size ->
            Bench.median(
                DoubleStream.generate(() -> budgets(assertThatPlan(size == few ? small : large)))
                    .limit(3)));
  }

  /** A plan keeps its forecast, so each is timed once. */
  private static double budgets(PlanAssert plan) {
    return Bench.millis(() -> plan.inProduction().readsAtMost("900TB").shufflesAtMost("900TB"));
  }
}
