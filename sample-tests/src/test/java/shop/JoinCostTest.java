package shop;

import static dev.sparkperf.assertions.SparkPerfAssertions.assertThatPlan;
import static dev.sparkperf.assertions.SparkPerfAssertions.assertThatRun;
import static org.apache.spark.sql.functions.broadcast;
import static shop.Lesson.caught;

import dev.sparkperf.junit.SparkPerfTest;
import java.nio.file.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A join and then an aggregate costs three shuffles and two sorts, or one shuffle and a broadcast.
 */
@SparkPerfTest
class JoinCostTest {
  @BeforeAll
  static void createTables(SparkSession spark, @TempDir Path folder) {
    Shop.create(spark, folder, 240_000);
  }

  @Test
  void aBroadcastLeavesOneShuffle(SparkSession spark) {
    Dataset<Row> revenue =
        Revenue.total(Revenue.enrich(spark.table("orders"), spark.table("branches")), "city");

    assertThatRun(spark, revenue::collectAsList)
        .hasShufflesAtMost(1)
        .hasSortsAtMost(0)
        .broadcastsBytesAtMost("100KB");
  }

  @Test
  void aSortMergeJoinIsCaught(SparkSession spark) {
    Dataset<Row> revenue =
        Revenue.total(
            spark.table("orders").join(spark.table("branches").hint("merge"), "branch_id"), "city");

    caught("found 3", () -> assertThatPlan(revenue).hasShufflesAtMost(1));
    caught("found 2", () -> assertThatPlan(revenue).hasSortsAtMost(0));
  }

  @Test
  void anOversizedBroadcastIsCaught(SparkSession spark) {
    Dataset<Row> wrongSide =
        broadcast(spark.table("orders")).join(spark.table("branches"), "branch_id");

    caught(
        "broadcast of orders",
        () -> assertThatRun(spark, () -> Shop.run(wrongSide)).broadcastsBytesAtMost("100KB"));
  }
}
