package shop;

import static dev.sparkperf.assertions.SparkPerfAssertions.assertThatRun;
import static dev.sparkperf.assertions.SparkPerfAssertions.measure;
import static shop.Lesson.caught;

import dev.sparkperf.assertions.SparkRun;
import dev.sparkperf.junit.SparkPerfTest;
import java.nio.file.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Write a fixture, print what a job does, and hold it to that. */
@SparkPerfTest
class FirstBudgetTest {
  @BeforeAll
  static void writeFixture(SparkSession spark, @TempDir Path folder) {
    String path = folder.resolve("visits").toString();
    spark.range(6000).selectExpr("id", "id % 3 day").write().partitionBy("day").parquet(path);
    spark.read().parquet(path).createOrReplaceTempView("visits");
  }

  @Test
  void countingADayReadsOnlyThatDay(SparkSession spark) {
    SparkRun run = measure(spark, () -> spark.table("visits").where("day = 1").count());
    System.out.println(run); // actions, stages, tables and shuffles, with their counts

    assertThatRun(run).hasActionsAtMost(1).readsPartitionsAtMost("visits", 1);
  }

  @Test
  void aLostFilterIsCaught(SparkSession spark) {
    Dataset<Row> all = spark.table("visits");
    caught("3 were", () -> assertThatRun(spark, all::count).readsPartitionsAtMost("visits", 1));
  }
}
