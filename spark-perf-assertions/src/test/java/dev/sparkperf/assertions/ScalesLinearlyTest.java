package dev.sparkperf.assertions;

import static dev.sparkperf.assertions.SparkPerfAssertions.assertScalesLinearly;
import static dev.sparkperf.assertions.Verdicts.assertFails;
import static dev.sparkperf.assertions.Verdicts.assertRefused;
import static org.apache.spark.sql.functions.expr;

import java.nio.file.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ScalesLinearlyTest extends WithSpark {
  private Dataset<Row> events(long rows) {
    return spark.range(rows).selectExpr("id", "id % 10 user", "id DIV 50 batch");
  }

  @Test
  void passesASortAJoinAndALateStartingFilter() {
    assertScalesLinearly(spark, 500, rows -> drain(events(rows).orderBy("user", "batch")));
    assertScalesLinearly(
        spark,
        500,
        rows ->
            drain(
                events(rows)
                    .join(events(rows), "id")
                    .join(branches(), expr("id % 60 = k"))
                    .groupBy("name")
                    .count()));
    assertScalesLinearly(spark, 500, rows -> drain(events(rows).join(events(rows), "batch")));
    assertScalesLinearly(
        spark, 500, rows -> drain(events(rows).where("id > 450").crossJoin(branches())));
  }

  @Test
  void passesAJobWithTheSizeInItsPaths(@TempDir Path folder) {
    assertScalesLinearly(
        spark,
        500,
        rows -> {
          String path = folder.resolve("events-" + rows).toString();
          events(rows).write().parquet(path);
          drain(spark.read().parquet(path).orderBy("user"));
        });
  }

  @Test
  void catchesAQuadraticSelfJoin() {
    assertFails(
        () ->
            assertScalesLinearly(
                spark, 100, rows -> events(rows).join(events(rows), "user").count()),
        "rows out of the join of range and range on user grow faster",
        " 1,000   4,000  16,000  > ",
        "100     200     400    input rows");
  }

  @Test
  void catchesComparedPairsThatGiveFewRows() {
    assertFails(
        () ->
            assertScalesLinearly(
                spark,
                100,
                rows ->
                    events(rows)
                        .as("a")
                        .join(events(rows).as("b"), expr("abs(a.id - b.id) < 2"))
                        .count()),
        "pairs compared");
  }

  @Test
  void catchesAnActionPerKey() {
    assertFails(
        () ->
            assertScalesLinearly(
                spark,
                100,
                rows ->
                    events(rows)
                        .select("batch")
                        .distinct()
                        .collectAsList()
                        .forEach(batch -> events(rows).where("batch = " + batch.get(0)).count())),
        "number of actions changes",
        "one groupBy");
  }

  @Test
  void refusesAJobThatDoesNotGrow() {
    assertRefused(
        () -> assertScalesLinearly(spark, 100, rows -> drain(orders())), "input did not grow");
    assertRefused(() -> assertScalesLinearly(spark, 100, this::events), "ran no Spark job");
    assertRefused(() -> assertScalesLinearly(spark, 0, this::events), "must be positive");
  }
}
