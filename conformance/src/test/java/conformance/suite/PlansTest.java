package conformance.suite;

import static dev.sparkperf.assertions.SparkPerfAssertions.assertBroadcastJoin;
import static dev.sparkperf.assertions.SparkPerfAssertions.assertNoExchangeBetween;
import static dev.sparkperf.assertions.SparkPerfAssertions.assertThatPlan;
import static org.apache.spark.sql.functions.broadcast;
import static org.apache.spark.sql.functions.col;

import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;

class PlansTest extends Fixture {
  @Test
  void broadcasts(SparkSession spark) {
    Dataset<Row> orders = spark.table("orders");
    Dataset<Row> branches = spark.table("branches");
    Dataset<Row> joined = orders.join(broadcast(branches), "branch");
    assertBroadcastJoin(joined, branches);
    assertNoExchangeBetween(orders, joined);
    fails("sort-merge", () -> assertBroadcastJoin(orders.join(branches.hint("merge"), "branch")));
  }

  @Test
  void seesThroughCachesLimitsAndInMemoryRows(SparkSession spark) {
    Dataset<Row> orders = spark.table("orders");
    fails(
        "hash(branch)",
        () ->
            assertNoExchangeBetween(
                orders, orders.groupBy("branch").count().cache().where("count > 1")));
    fails(
        "for a limit",
        () -> assertNoExchangeBetween(orders, orders.orderBy("id").limit(5).where("amount > 1")));
    Dataset<Long> rows = spark.createDataset(List.of(1L, 2L), Encoders.LONG());
    assertNoExchangeBetween(rows, rows.selectExpr("value + 1"));
    fails("no UDF", assertThatPlan(rows.select(twice().apply(col("value"))))::hasNoUdf);
  }

  @Test
  void pushdown(SparkSession spark) {
    Dataset<Row> firstMonth =
        spark.table("branches").where("city = 'city 1'").selectExpr("int(branch) month");
    assertThatPlan(
            spark
                .table("orders")
                .where("amount IN (1, 2)")
                .join(broadcast(firstMonth), "month")
                .select("id"))
        .pushesFilterOn("orders", "amount")
        .prunesPartitionsOn("orders", "month")
        .readsOnlyColumns("orders", "id", "amount")
        .hasNoShuffle()
        .hasBroadcastsAtMost(1);
  }
}
