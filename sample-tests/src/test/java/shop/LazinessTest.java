package shop;

import static dev.sparkperf.assertions.SparkPerfAssertions.assertThatRun;
import static shop.Lesson.caught;

import dev.sparkperf.assertions.RunAssert;
import dev.sparkperf.junit.IgnorePitfalls;
import dev.sparkperf.junit.SparkPerfTest;
import java.nio.file.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Nothing runs until an action, and each action runs everything again. */
@SparkPerfTest
@IgnorePitfalls(reason = "the lesson shows the mistakes")
class LazinessTest {
  @BeforeAll
  static void createTables(SparkSession spark, @TempDir Path folder) {
    Shop.create(spark, folder, 24_000);
  }

  @Test
  void transformationsTriggerNoJob(SparkSession spark) {
    assertThatRun(spark, () -> Revenue.averageBasket(spark.table("orders"))).triggersNoJob();
  }

  @Test
  void aStrayCountDoublesTheWork(SparkSession spark) {
    Dataset<Row> baskets = Revenue.averageBasket(spark.table("orders"));
    assertThatRun(spark, () -> Shop.run(baskets))
        .hasActionsAtMost(1)
        .readsRowsAtMost("orders", 24_000);

    RunAssert withCount =
        assertThatRun(
            spark,
            () -> {
              baskets.count();
              Shop.run(baskets);
            });
    caught("found 2", () -> withCount.hasActionsAtMost(1));
    caught("48,000 were", () -> withCount.readsRowsAtMost("orders", 24_000));
  }

  @Test
  void aCacheSparesTheSecondAction(SparkSession spark) {
    Dataset<Row> baskets = Revenue.averageBasket(spark.table("orders"));

    assertThatRun(
            spark,
            () -> {
              baskets.cache().count();
              Shop.run(baskets);
              baskets.unpersist();
            })
        .readsRowsAtMost("orders", 24_000)
        .readsFromCache()
        .leavesNothingCached();
  }
}
