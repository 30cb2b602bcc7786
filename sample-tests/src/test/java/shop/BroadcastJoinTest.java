package shop;

import static dev.sparkperf.assertions.SparkPerfAssertions.assertBroadcastJoin;
import static dev.sparkperf.assertions.SparkPerfAssertions.assertNoExchangeBetween;
import static shop.Lesson.caught;

import dev.sparkperf.junit.SparkPerfTest;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A sort-merge join moves every order across the network. A broadcast moves 8 branches. */
@SparkPerfTest
class BroadcastJoinTest {
  @BeforeAll
  static void createTables(SparkSession spark, @TempDir Path folder) {
    Shop.create(spark, folder, 24_000);
  }

  @Test
  void enrichingLeavesOrdersInPlace(SparkSession spark) {
    Dataset<Row> orders = spark.table("orders");
    Dataset<Row> branches = spark.table("branches");
    Dataset<Row> enriched = Revenue.enrich(orders, branches);

    assertBroadcastJoin(enriched, branches);
    assertNoExchangeBetween(orders, enriched);
  }

  @Test
  void aSortMergeJoinIsCaught(SparkSession spark) throws IOException {
    Dataset<Row> orders = spark.table("orders");
    Dataset<Row> enriched = orders.join(spark.table("branches").hint("merge"), "branch_id");

    caught("sort-merge", () -> assertBroadcastJoin(enriched));
    String message = caught("hash(branch_id)", () -> assertNoExchangeBetween(orders, enriched));
    DocsTest.assertShown(message);
  }
}
