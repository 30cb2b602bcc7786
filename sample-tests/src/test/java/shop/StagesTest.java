package shop;

import static dev.sparkperf.assertions.SparkPerfAssertions.assertThatRun;
import static dev.sparkperf.assertions.SparkPerfAssertions.measure;
import static shop.Lesson.caught;
import static shop.Lesson.passed;

import dev.sparkperf.assertions.SparkRun;
import dev.sparkperf.junit.SparkPerfTest;
import java.nio.file.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A shuffle ends a stage, and a stage has one task for each partition. */
@SparkPerfTest(conf = "spark.sql.adaptive.enabled=false")
class StagesTest {
  @BeforeAll
  static void createTables(SparkSession spark, @TempDir Path folder) {
    Shop.create(spark, folder, 24_000);
  }

  @Test
  void filterGroupAndAverageIsTwoStages(SparkSession spark) {
    SparkRun run =
        measure(spark, () -> Revenue.averageBasket(spark.table("orders")).collectAsList());

    // Two partitions of files, then four shuffle partitions.
    assertThatRun(run).hasShufflesAtMost(1).hasStagesAtMost(2).hasTasksAtMost(2 + 4);
    passed(run);
  }

  @Test
  void aNeedlessRepartitionIsCaught(SparkSession spark) {
    Dataset<Row> baskets = Revenue.averageBasket(spark.table("orders").repartition(16));

    caught(
        "for a repartition", () -> assertThatRun(spark, baskets::collectAsList).hasStagesAtMost(2));
  }
}
