package dev.sparkperf.assertions;

import static dev.sparkperf.assertions.JoinStrategy.BROADCAST_HASH;
import static dev.sparkperf.assertions.JoinStrategy.CARTESIAN;
import static dev.sparkperf.assertions.JoinStrategy.NESTED_LOOP;
import static dev.sparkperf.assertions.JoinStrategy.SHUFFLED_HASH;
import static dev.sparkperf.assertions.JoinStrategy.SORT_MERGE;
import static dev.sparkperf.assertions.SparkPerfAssertions.assertThatPlan;
import static dev.sparkperf.assertions.SparkPerfAssertions.assertThatRun;
import static dev.sparkperf.assertions.Verdicts.assertFails;
import static dev.sparkperf.assertions.Verdicts.assertRefused;
import static org.apache.spark.sql.functions.broadcast;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.expr;

import java.util.Map;
import org.apache.spark.api.java.function.FilterFunction;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

/** The checks that plans and runs share give the same verdicts on both. */
@ParameterizedClass(name = "run: {0}, adaptive: {1}")
@CsvSource({"false, true", "false, false", "true, true", "true, false"})
class SharedChecksTest extends WithSpark {
  @Parameter(0)
  boolean run;

  @Parameter(1)
  boolean adaptive;

  @BeforeEach
  void configure() {
    spark.conf().set(AQE, adaptive);
  }

  private WorkAssert<?, ?> check(Dataset<?> query) {
    return run ? assertThatRun(spark, () -> drain(query)) : assertThatPlan(query);
  }

  @Test
  void countsExchangesSortsAndStages() {
    WorkAssert<?, ?> merge =
        check(orders().join(branches().hint("merge"), "k").groupBy("name").count());
    merge.hasShufflesAtMost(3).hasSortsAtMost(2).hasBroadcastsAtMost(0).hasStagesAtMost(4);
    assertFails(merge::hasNoShuffle, "Expected no shuffle, but found 3");
    assertFails(() -> merge.hasShufflesAtMost(2), "for an aggregate");
    assertFails(() -> merge.hasSortsAtMost(1), "found 2");
    assertFails(() -> merge.hasStagesAtMost(3), "found 4");

    WorkAssert<?, ?> hash = check(orders().join(branches(), "k"));
    hash.hasNoShuffle().hasBroadcastsAtMost(1).hasStagesAtMost(2);
    assertFails(() -> hash.hasBroadcastsAtMost(0), "broadcast of branches");
    assertRefused(() -> hash.hasShufflesAtMost(-1), "negative");
    assertRefused(() -> hash.hasSortsAtMost(-1), "negative");
    assertRefused(() -> hash.hasBroadcastsAtMost(-1), "negative");
    assertRefused(() -> hash.hasStagesAtMost(-1), "negative");
  }

  @Test
  void countsAReusedExchangeOnceAndThoseOfSubqueries() {
    Dataset<Row> sums = orders().groupBy("k").count();
    check(sums.union(sums)).hasShufflesAtMost(1).scansAtMost("orders", 1);

    orders().createOrReplaceTempView("o");
    WorkAssert<?, ?> subquery =
        check(spark.sql("SELECT * FROM o WHERE amount > (SELECT avg(amount) FROM o)"));
    subquery.hasShufflesAtMost(1).scansAtMost("o", 2).hasStagesAtMost(3);
    assertFails(subquery::hasNoShuffle, "found 1");
    assertFails(() -> subquery.scansAtMost("orders", 1), "found 2");
    assertFails(() -> subquery.hasStagesAtMost(2), "found 3");
  }

  @Test
  void seesTheShuffleOfALimitAndTheSampleOfASort() {
    assertFails(
        check(orders().orderBy("amount").limit(5).where("k > 1"))::hasNoShuffle, "for a limit");
    assertFails(
        () -> check(orders().groupBy("k").count().limit(1000).repartition(3)).hasShufflesAtMost(2),
        "found 3");
    WorkAssert<?, ?> sorted = check(orders().orderBy("amount"));
    sorted.hasStagesAtMost(3);
    assertFails(() -> sorted.hasStagesAtMost(2), "found 3");
  }

  @Test
  void followsATablesRows() {
    check(orders().join(branches(), "k").groupBy("name").count())
        .doesNotShuffle("orders")
        .doesNotBroadcast("orders")
        .broadcasts("branches");
    check(branches().join(broadcast(orders().groupBy("k").count()), "k"))
        .doesNotBroadcast("orders");

    check(orders().select("status").distinct()).doesNotShuffle("orders");
    assertFails(() -> check(orders().dropDuplicates("id")).doesNotShuffle("orders"), "hash(id)");

    WorkAssert<?, ?> wrongSide = check(broadcast(orders()).join(branches(), "k"));
    assertFails(() -> wrongSide.doesNotBroadcast("orders"), "orders not to be broadcast");
    assertFails(() -> wrongSide.broadcasts("branches"), "the other side is");
    assertFails(
        () -> check(orders().join(branches().hint("merge"), "k")).doesNotShuffle("orders"),
        "bucket both tables by k");
    assertFails(
        () ->
            check(orders().join(branches(), "k").select("k").union(branches().select("k")))
                .broadcasts("branches"),
        "also read outside");
    assertRefused(() -> wrongSide.doesNotShuffle("order"), "Tables read: branches", "orders");
    assertRefused(() -> wrongSide.doesNotBroadcast("order"), "No table named");
    assertRefused(() -> wrongSide.broadcasts("branch"), "No table named");
    assertRefused(() -> wrongSide.scansAtMost("branch", 1), "No table named");
  }

  @Test
  void followsRowsThroughAFilledCache() {
    Dataset<Row> cached = orders().where("k > 0").cache();
    cached.count();
    WorkAssert<?, ?> shuffled = check(cached.repartition(3));
    shuffled.readsFromCache();
    assertFails(() -> shuffled.doesNotShuffle("orders"), "for a repartition");
    assertFails(check(orders().where("k > 1"))::readsFromCache, "found none");
  }

  @Test
  void namesEachJoinStrategy() {
    Map.of(
            "broadcast",
            BROADCAST_HASH,
            "merge",
            SORT_MERGE,
            "shuffle_hash",
            SHUFFLED_HASH,
            "shuffle_replicate_nl",
            CARTESIAN)
        .forEach(
            (hint, strategy) ->
                check(orders().join(branches().hint(hint), "k")).usesOnlyJoins(strategy));
    WorkAssert<?, ?> loop = check(orders().join(branches().as("b"), expr("g > b.k")));
    loop.usesOnlyJoins(NESTED_LOOP, SORT_MERGE);
    assertFails(() -> loop.usesOnlyJoins(BROADCAST_HASH), "nested-loop", "join on an equality");
    assertRefused(() -> loop.usesOnlyJoins(), "at least one");
    assertRefused(() -> check(orders()).usesOnlyJoins(BROADCAST_HASH), "no join");
  }

  @Test
  void findsUdfsAndLambdas() {
    check(
            orders()
                .selectExpr(
                    "upper(status)",
                    "id % 8",
                    "transform(array(k), x -> x + 1)",
                    "to_json(struct(k))"))
        .hasNoUdf();
    assertFails(
        check(orders().where("id % 8 = 1").select(twice().apply(col("k"))))::hasNoUdf,
        "twice",
        "id % 8");
    assertFails(
        check(orders().filter((FilterFunction<Row>) row -> row.getLong(0) > 1))::hasNoUdf,
        "typed filter");
    assertFails(
        check(orders().map((MapFunction<Row, Long>) row -> row.getLong(0), Encoders.LONG()))
            ::hasNoUdf,
        "typed map");
    assertFails(check(inMemory(5).select(twice().apply(col("k"))))::hasNoUdf, "twice");
  }

  @Test
  void countsDynamicPruningOnlyWhereItTakesEffect() {
    Dataset<Row> first = branches().where("name = 'b1'").selectExpr("int(k) month");
    check(monthly().join(broadcast(first), "month"))
        .prunesPartitionsOn("monthly", "month")
        .hasBroadcastsAtMost(1)
        .broadcasts("branches");
    assertFails(
        () ->
            check(monthly().join(first.hint("merge"), "month"))
                .prunesPartitionsOn("monthly", "month"),
        "its scan lacks that");
  }

  @Test
  void refusesWhatTheFixtureHides() {
    assertRefused(
        check(spark.range(0, 50, 1, 1).groupBy(expr("id % 3")).count())::hasNoShuffle,
        "fixture hides a shuffle");
    assertRefused(check(orders().join(inMemory(0), "k", "left"))::hasNoShuffle, "no rows");
    assertRefused(check(orders().where("1 = 0").groupBy("k").count())::hasNoShuffle);
    assertRefused(check(orders().where("1 = 0").select(twice().apply(col("k"))))::hasNoUdf);
  }

  @Test
  void judgesThePlanThatAnEmptyFixtureCutShort() {
    WorkAssert<?, ?> cut =
        check(
            orders()
                .where("amount < 0")
                .join(branches().hint("merge"), "k")
                .groupBy("name")
                .count());
    cut.hasShufflesAtMost(3).usesOnlyJoins(SORT_MERGE);
    assertFails(() -> cut.hasShufflesAtMost(2), "found 3");
  }
}
