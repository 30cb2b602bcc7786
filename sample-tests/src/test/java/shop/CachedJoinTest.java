package shop;

import static dev.sparkperf.assertions.SparkPerfAssertions.assertCacheSpeedupAtLeast;
import static dev.sparkperf.assertions.SparkPerfAssertions.assertThatRun;
import static shop.Lesson.caught;
import static shop.Lesson.passed;

import dev.sparkperf.junit.IgnorePitfalls;
import dev.sparkperf.junit.SparkPerfTest;
import java.nio.file.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Reports over a three-table join are faster from its cache, if they do read that cache. */
@SparkPerfTest(conf = "spark.sql.autoBroadcastJoinThreshold=-1")
class CachedJoinTest {
  @BeforeAll
  static void createTables(SparkSession spark, @TempDir Path folder) {
    Shop.create(spark, folder, 720_000);
  }

  private static Dataset<Row> history(Dataset<Row> orders) {
    SparkSession spark = orders.sparkSession();
    return Customers.history(orders, spark.table("customers"), spark.table("branches"));
  }

  private static void report(Dataset<Row> history) {
    Revenue.total(history, "segment").collectAsList();
  }

  @Test
  void theReportIsFasterFromTheCache(SparkSession spark) {
    passed(
        "the cached join: "
            + assertCacheSpeedupAtLeast(
                history(spark.table("orders")), CachedJoinTest::report, 1.5));
  }

  @Test
  @IgnorePitfalls(reason = "the lesson shows the mistake")
  void onlyTheSameQueryReadsIt(SparkSession spark) {
    Dataset<Row> orders = spark.table("orders");
    history(orders).cache().count();
    assertThatRun(spark, () -> report(history(orders)))
        .readsFromCache()
        .readsRowsAtMost("orders", 0);

    caught(
        "found none",
        () -> assertThatRun(spark, () -> report(history(Revenue.paid(orders)))).readsFromCache());
  }
}
