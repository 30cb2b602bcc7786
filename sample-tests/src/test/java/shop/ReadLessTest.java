package shop;

import static dev.sparkperf.assertions.SparkPerfAssertions.assertThatPlan;
import static dev.sparkperf.assertions.SparkPerfAssertions.assertThatRun;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lower;
import static shop.Lesson.caught;

import dev.sparkperf.junit.IgnorePitfalls;
import dev.sparkperf.junit.SparkPerfTest;
import java.nio.file.Path;
import org.apache.spark.api.java.function.FilterFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The cheapest row is the one that is never read: 800,000 orders in 24 monthly folders. */
@SparkPerfTest
@IgnorePitfalls(reason = "the lesson shows the mistakes")
class ReadLessTest {
  private static Dataset<Row> orders;

  @BeforeAll
  static void createTables(SparkSession spark, @TempDir Path folder) {
    Shop.create(spark, folder, 800_000);
    orders = spark.table("orders");
  }

  @Test
  void readsTwoOfSevenColumns() {
    assertThatPlan(Revenue.total(orders, "category"))
        .readsOnlyColumns("orders", "category", "amount");

    Dataset<Row> typed =
        orders.filter((FilterFunction<Row>) order -> order.<Long>getAs("amount") > 0);
    caught(
        "also read for",
        () ->
            assertThatPlan(Revenue.total(typed, "category"))
                .readsOnlyColumns("orders", "category", "amount"));
  }

  @Test
  void opensOneMonthsFolder(SparkSession spark) {
    assertThatRun(spark, () -> orders.where("month = '2026-03'").count())
        .readsPartitionsAtMost("orders", 1);

    caught(
        "24 were",
        () ->
            assertThatRun(spark, () -> orders.where("order_id BETWEEN 466667 AND 499999").count())
                .readsPartitionsAtMost("orders", 1));
  }

  @Test
  void pushesTheStatusFilter() {
    assertThatPlan(Revenue.paid(orders)).pushesFilterOn("orders", "status");

    caught(
        "bare column",
        () ->
            assertThatPlan(orders.where(lower(col("status")).equalTo("paid")))
                .pushesFilterOn("orders", "status"));
  }

  @Test
  void revenueByCategoryDoesAllThree(SparkSession spark) {
    assertThatRun(spark, () -> Revenue.byCategory(orders, "2026-03").collectAsList())
        .readsOnlyColumns("orders", "category", "status", "amount")
        .pushesFilterOn("orders", "status")
        .readsPartitionsAtMost("orders", 1)
        .readsRowsAtMost("orders", 33_334);
  }
}
