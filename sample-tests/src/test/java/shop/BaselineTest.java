package shop;

import static dev.sparkperf.assertions.SparkPerfAssertions.assertThatRun;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static shop.Lesson.caught;

import dev.sparkperf.junit.SparkPerfTest;
import java.nio.file.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A baseline in git holds a job to what it costs today, with no budget to write. */
@SparkPerfTest
class BaselineTest {
  @BeforeAll
  static void createTables(SparkSession spark, @TempDir Path folder) {
    Shop.create(spark, folder, 24_000);
  }

  @Test
  void revenueByCategoryCostsNoMoreThanItDid(SparkSession spark) {
    assertThatRun(spark, () -> Shop.run(Revenue.byCategory(spark.table("orders"), "2026-03")))
        .matchesBaseline("revenue-by-category");
  }

  @Test
  void losingTheMonthFilterIsCaught(SparkSession spark) {
    assumeFalse(Boolean.getBoolean("sparkperf.update"), "this version must not be recorded");
    Dataset<Row> everyMonth = Revenue.total(Revenue.paid(spark.table("orders")), "category");

    caught(
        "orders: 24 partitions read, was 1",
        () ->
            assertThatRun(spark, () -> Shop.run(everyMonth))
                .matchesBaseline("revenue-by-category"));
  }
}
