package dev.sparkperf.benchmark;

import static org.apache.spark.sql.functions.sum;

import java.nio.file.Path;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** A fixture for the first table of {@link ProfileFileCost}, and queries of any size on it. */
final class Fleet {
  private Fleet() {}

  static Dataset<Row> rows(SparkSession spark, int rows) {
    return spark
        .range(0, rows, 1, 2)
        .selectExpr(
            "id trip_id",
            "date_add(date'2025-06-01', int(id % 2)) day",
            "id % 9 driver_id",
            "id % 5 depot_id",
            "id * 1.5d fare",
            "concat('r', id) route");
  }

  static Dataset<Row> trips(SparkSession spark, Path folder) {
    String path = folder.resolve("trips_0").toString();
    rows(spark, 40).coalesce(1).write().partitionBy("day").parquet(path);
    return spark.read().parquet(path);
  }

  /** No two branches are equal, so Spark reuses none. */
  static Dataset<Row> branch(Dataset<Row> trips, int number) {
    return trips.where("trip_id > -" + number).groupBy("depot_id").agg(sum("fare").as("fares"));
  }

  /** A union of aggregates, with about six operators for each. */
  static Dataset<Row> union(Dataset<Row> trips, int from, int to) {
    int middle = (from + to) / 2;
    return to - from == 1
        ? branch(trips, from)
        : union(trips, from, middle).union(union(trips, middle, to));
  }

  /** Each step is a join to an aggregate, on top of the step before. */
  static Dataset<Row> chain(Dataset<Row> trips, int joins) {
    return IntStream.range(0, joins)
        .mapToObj(step -> branch(trips, step).withColumnRenamed("fares", "fares" + step))
        .reduce(trips, (left, right) -> left.join(right, "depot_id"));
  }
}
