package shop;

import static dev.sparkperf.assertions.SparkPerfAssertions.assertThatRun;
import static shop.Lesson.caught;

import dev.sparkperf.assertions.Pitfall;
import dev.sparkperf.assertions.RunAssert;
import dev.sparkperf.junit.AssumeSize;
import dev.sparkperf.junit.IgnorePitfalls;
import dev.sparkperf.junit.SparkPerfTest;
import java.nio.file.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The pitfall rules need no budget from you, only the sizes of the large tables. */
@SparkPerfTest
@AssumeSize(table = "orders", size = "2TB")
class PitfallsTest {
  @BeforeAll
  static void createTables(SparkSession spark, @TempDir Path folder) {
    Shop.create(spark, folder, 24_000);
  }

  @Test
  void aSummaryMayGoIntoOneFile(SparkSession spark, @TempDir Path out) {
    Dataset<Row> summary = Revenue.total(spark.table("orders"), "category");

    assertThatRun(spark, () -> summary.coalesce(1).write().mode("overwrite").csv(out.toString()))
        .hasNoPitfalls();
  }

  @Test
  @IgnorePitfalls(reason = "the lesson shows the mistake")
  void allOrdersInOneFileIsCaught(SparkSession spark, @TempDir Path out) {
    RunAssert export =
        assertThatRun(
            spark,
            () -> spark.table("orders").coalesce(1).write().mode("overwrite").csv(out.toString()));

    caught("SINGLE_PARTITION", export::hasNoPitfalls);
    export
        .ignoring(Pitfall.SINGLE_PARTITION, "the auditor takes one file, once a year")
        .hasNoPitfalls();
  }
}
