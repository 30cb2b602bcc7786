package shop;

import static dev.sparkperf.assertions.SparkPerfAssertions.assertThatRun;
import static org.apache.spark.sql.functions.col;
import static shop.Lesson.caught;

import dev.sparkperf.assertions.RunAssert;
import dev.sparkperf.junit.SparkPerfTest;
import java.nio.file.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Too many shuffle partitions waste tasks. Too few, or uneven ones, make tasks large. */
@SparkPerfTest(conf = "spark.sql.shuffle.partitions=200")
class ShufflePartitionsTest {
  @BeforeAll
  static void createTables(SparkSession spark, @TempDir Path folder) {
    Shop.create(spark, folder, 24_000);
  }

  private static RunAssert revenueByCustomer(SparkSession spark) {
    return assertThatRun(
        spark, () -> Shop.run(Revenue.total(spark.table("orders"), "customer_id")));
  }

  @Test
  void adaptiveExecutionCoalescesTwoHundredToOne(SparkSession spark) {
    revenueByCustomer(spark).hasShufflePartitionsBetween(1, 1);
  }

  @Test
  @SparkPerfTest(conf = "spark.sql.adaptive.enabled=false")
  void withoutItTheNumberIsYoursToChoose(SparkSession spark) {
    caught("found 200", () -> revenueByCustomer(spark).hasShufflePartitionsBetween(2, 16));

    spark.conf().set("spark.sql.shuffle.partitions", 1);
    caught(
        "the largest holds", () -> revenueByCustomer(spark).hasShufflePartitionSizeAtMost("16KB"));

    spark.conf().set("spark.sql.shuffle.partitions", 8);
    revenueByCustomer(spark)
        .hasShufflePartitionsBetween(2, 16)
        .hasShufflePartitionSizeAtMost("16KB")
        .hasNoSpill();
  }

  @Test
  void aSkewedKeyIsCaught(SparkSession spark) {
    Dataset<Row> orders = spark.table("orders");
    assertThatRun(spark, () -> Shop.run(orders.repartition(8, col("customer_id"))))
        .hasSkewAtMost(2);

    caught(
        "hash(status)",
        () ->
            assertThatRun(spark, () -> Shop.run(orders.repartition(8, col("status"))))
                .hasSkewAtMost(2));
  }

  @Test
  @SparkPerfTest(
      conf = {
        "spark.sql.windowExec.buffer.in.memory.threshold=100",
        "spark.sql.windowExec.buffer.spill.threshold=1000"
      })
  void aSpillIsCaught(SparkSession spark) {
    // The low thresholds stand in for a branch whose orders do not fit into memory.
    caught(
        "spilled",
        () ->
            assertThatRun(spark, () -> Shop.run(Customers.previousOrders(spark.table("orders"))))
                .hasNoSpill());
  }
}
