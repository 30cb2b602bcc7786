package shop;

import static dev.sparkperf.assertions.SparkPerfAssertions.assertNoExchangeBetween;
import static shop.Lesson.caught;

import dev.sparkperf.junit.SparkPerfTest;
import java.nio.file.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Filters and new columns work within a partition. Grouping has to bring equal keys together. */
@SparkPerfTest
class NarrowStepsTest {
  @BeforeAll
  static void createTables(SparkSession spark, @TempDir Path folder) {
    Shop.create(spark, folder, 24_000);
  }

  @Test
  void narrowStepsMoveNoRows(SparkSession spark) {
    Dataset<Row> orders = spark.table("orders");

    assertNoExchangeBetween(orders, Revenue.withTax(Revenue.paid(orders)));
  }

  @Test
  void aGroupByIsCaught(SparkSession spark) {
    Dataset<Row> orders = spark.table("orders");

    caught(
        "for an aggregate",
        () -> assertNoExchangeBetween(orders, Revenue.total(orders, "category")));
  }
}
