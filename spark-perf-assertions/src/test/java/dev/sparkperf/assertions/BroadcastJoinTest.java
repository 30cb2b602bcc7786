package dev.sparkperf.assertions;

import static dev.sparkperf.assertions.SparkPerfAssertions.assertBroadcastJoin;
import static dev.sparkperf.assertions.Verdicts.assertFails;
import static dev.sparkperf.assertions.Verdicts.assertRefused;
import static org.apache.spark.sql.functions.broadcast;

import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BroadcastJoinTest extends WithSpark {
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void tellsTheStrategyAndTheSide(boolean adaptive) {
    spark.conf().set(AQE, adaptive);
    Dataset<Row> orders = orders();
    Dataset<Row> branches = branches();
    Dataset<Row> joined = orders.join(branches, "k");

    assertBroadcastJoin(joined);
    assertBroadcastJoin(joined, branches);
    assertFails(
        () -> assertBroadcastJoin(joined, orders), "the other side is", "broadcasting branches");
    assertFails(
        () -> assertBroadcastJoin(orders.join(branches.hint("merge"), "k")),
        "sort-merge inner on k",
        "wrap the small side");
    assertFails(() -> assertBroadcastJoin(orders.crossJoin(broadcast(branches))), "nested-loop");
    assertFails(
        () -> assertBroadcastJoin(orders.join(broadcast(branches), "k", "full"), branches),
        "change the join type");
  }

  @Test
  void everyJoinCountsAlsoInSubqueriesAndCaches() {
    orders().createOrReplaceTempView("o");
    branches().createOrReplaceTempView("b");
    assertFails(
        () ->
            assertBroadcastJoin(
                spark.sql(
                    "SELECT * FROM o JOIN b USING (k) WHERE amount > (SELECT /*+ MERGE(b) */ avg(g)"
                        + " FROM o JOIN b USING (k))")),
        "1 of 2");
    assertBroadcastJoin(
        spark.sql("SELECT * FROM o WHERE k IN (SELECT k FROM b)"), spark.table("b"));

    Dataset<Row> merged = orders().join(branches().hint("merge"), "k").cache();
    merged.count();
    assertFails(() -> assertBroadcastJoin(merged.join(broadcast(inMemory(3)), "id")), "sort-merge");
    assertBroadcastJoin(
        orders().join(branches().where("k > 1"), "k").cache().select("name"), branches());
  }

  @Test
  void seesTheFactTableBroadcastForWantOfStatistics() {
    Dataset<Row> dimension = fromRdd(60);
    Dataset<Row> joined = orders().join(dimension, "k");
    assertBroadcastJoin(joined);
    assertFails(() -> assertBroadcastJoin(joined, dimension), "broadcasting orders");
  }

  @Test
  void acceptsASideThatIsAJoinItselfOrInMemory() {
    Dataset<Row> local = inMemory(10).selectExpr("id k", "k region");
    Dataset<Row> side = branches().join(local, "k");
    assertBroadcastJoin(orders().join(broadcast(side), "k"), side);
    assertBroadcastJoin(orders().join(local, "k"), local);
  }

  @Test
  void anEarlierActionChangesNothing() {
    spark.conf().set(BROADCAST_THRESHOLD, -1);
    spark.conf().set("spark.sql.adaptive.autoBroadcastJoinThreshold", "10MB");
    Dataset<Row> joined = orders().join(branches(), "k");
    joined.collectAsList();
    assertFails(() -> assertBroadcastJoin(joined), "sort-merge");
  }

  @Test
  void failsWithoutAJoinAndRefusesOneThatWasRemoved() {
    Dataset<Row> orders = orders();
    assertFails(() -> assertBroadcastJoin(orders), "has no join");
    assertFails(() -> assertBroadcastJoin(orders.select("k"), orders), "in no join");
    assertRefused(() -> assertBroadcastJoin(orders.join(inMemory(0), "k")), "no rows");
    assertRefused(
        () -> assertBroadcastJoin(orders.join(inMemory(3), "k"), branches()), "unrelated");
    assertRefused(() -> assertBroadcastJoin(orders, orders.join(branches(), "k")), "swapped");
  }
}
