package shop;

import static dev.sparkperf.assertions.SparkPerfAssertions.assertThatPlan;
import static dev.sparkperf.assertions.SparkPerfAssertions.assertThatRun;
import static dev.sparkperf.assertions.SparkPerfAssertions.assumeSize;
import static shop.Lesson.caught;

import dev.sparkperf.assertions.AssumedSize;
import dev.sparkperf.junit.AssumeSize;
import dev.sparkperf.junit.SparkPerfTest;
import java.nio.file.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * On a fixture Spark broadcasts everything. An assumed size shows the plan that production gets.
 */
@SparkPerfTest
class ProductionSizeTest {
  @BeforeAll
  static void createTables(SparkSession spark, @TempDir Path folder) {
    Shop.create(spark, folder, 24_000);
  }

  @Test
  @AssumeSize(table = "orders", size = "2TB")
  void nightlyJobHoldsAtProductionSize(SparkSession spark, @TempDir Path out) {
    assertThatRun(spark, () -> Revenue.writeNightly(spark, "2026-03", out))
        .hasNoPitfalls()
        .doesNotShuffle("orders")
        .readsPartitionsAtMost("orders", 1)
        .matchesBaseline("nightly-revenue");
  }

  @Test
  void aJoinThatOnlyFixturesCanBroadcastIsCaught(SparkSession spark) {
    Dataset<Row> history =
        Customers.history(spark.table("orders"), spark.table("customers"), spark.table("branches"));
    assertThatPlan(history).doesNotShuffle("orders");

    try (AssumedSize orders = assumeSize(spark, "orders", "2TB");
        AssumedSize customers = assumeSize(spark, "customers", "50GB")) {
      caught("hash(customer_id)", () -> assertThatPlan(history).doesNotShuffle("orders"));
    }
  }
}
