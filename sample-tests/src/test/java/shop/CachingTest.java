package shop;

import static dev.sparkperf.assertions.SparkPerfAssertions.assertCacheSpeedupAtLeast;
import static shop.Lesson.caught;
import static shop.Lesson.passed;

import dev.sparkperf.junit.SparkPerfTest;
import java.nio.file.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A cache pays when it keeps a small result of much work. */
@SparkPerfTest
class CachingTest {
  @Test
  void aSummaryOfTwentyMillionOrdersIsWorthCaching(SparkSession spark, @TempDir Path folder) {
    Shop.orders(spark, 20_000_000)
        .select("branch_id", "amount")
        .write()
        .mode("overwrite")
        .parquet(folder.toString());
    Dataset<Row> summary = Revenue.total(spark.read().parquet(folder.toString()), "branch_id");

    passed("the cached summary: " + assertCacheSpeedupAtLeast(summary, 2));
  }

  @Test
  void aCacheOfCheapRowsIsCaught(SparkSession spark) {
    caught("at least 3.00x", () -> assertCacheSpeedupAtLeast(spark.range(100_000), 3));
  }
}
