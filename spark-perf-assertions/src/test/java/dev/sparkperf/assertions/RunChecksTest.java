package dev.sparkperf.assertions;

import static dev.sparkperf.assertions.SparkPerfAssertions.assertThatRun;
import static dev.sparkperf.assertions.SparkPerfAssertions.measure;
import static dev.sparkperf.assertions.Verdicts.assertFails;
import static dev.sparkperf.assertions.Verdicts.assertRefused;
import static org.apache.spark.sql.functions.col;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import scala.Tuple2;

class RunChecksTest extends WithSpark {
  @TempDir Path folder;

  @Test
  void countsActionsJobsAndTasks() {
    Dataset<Row> orders = orders();
    RunAssert run =
        assertThatRun(
            spark,
            () -> {
              orders.createOrReplaceTempView("o");
              spark.read().parquet(path("orders")).count();
              drain(orders);
            });
    run.hasActionsAtMost(2).hasJobsAtMost(4).hasTasksAtMost(6);
    assertFails(
        () -> run.hasActionsAtMost(1), "count at RunChecksTest.java:", "save at WithSpark.java:");
    assertFails(() -> run.hasJobsAtMost(3), "found 4");
    assertFails(() -> run.hasTasksAtMost(5), "found 6");
    assertFails(run::triggersNoJob, "Expected no job");
    assertFails(
        assertThatRun(spark, () -> inMemory(3).collectAsList())::triggersNoJob, "an action ran");
  }

  @Test
  void everyCheckButOneRefusesALazyBlock() {
    RunAssert lazy = assertThatRun(spark, () -> orders().groupBy("k").count()).triggersNoJob();
    List<Consumer<RunAssert>> checks =
        List.of(
            RunAssert::hasNoShuffle,
            RunAssert::hasNoSpill,
            RunAssert::hasNoUdf,
            RunAssert::hasNoPitfalls,
            RunAssert::leavesNothingCached,
            RunAssert::readsFromCache,
            run -> run.hasActionsAtMost(1),
            run -> run.hasJobsAtMost(1),
            run -> run.hasTasksAtMost(1),
            run -> run.shufflesRowsAtMost(1),
            run -> run.shufflesBytesAtMost("1KB"),
            run -> run.broadcastsBytesAtMost("1KB"),
            run -> run.writesFilesAtMost(1),
            run -> run.matchesBaseline("lazy"));
    checks.forEach(check -> assertRefused(() -> check.accept(lazy), "ran no Spark job"));
  }

  @Test
  void measuresShufflesAndBroadcasts() {
    RunAssert run =
        assertThatRun(spark, () -> drain(orders().join(branches(), "k").repartition(5)));
    run.shufflesRowsAtMost(ROWS)
        .shufflesBytesAtMost("1 mb")
        .broadcastsBytesAtMost("4KiB")
        .hasShufflePartitionsBetween(5, 5)
        .hasShufflePartitionSizeAtMost("0.1MB")
        .hasSkewAtMost(1.1)
        .hasNoSpill();
    assertFails(() -> run.shufflesRowsAtMost(ROWS - 1), "6,000 were");
    assertFails(() -> run.shufflesBytesAtMost("10KB"), "at most 10.0 KiB");
    assertFails(() -> run.broadcastsBytesAtMost("100b"), "broadcast of branches");
    assertFails(() -> run.hasShufflePartitionsBetween(1, 4), "found 5");
    assertFails(() -> run.hasShufflePartitionsBetween(6, 9), "found 5");
    assertFails(() -> run.hasShufflePartitionSizeAtMost("10KB"), "the largest holds");
    assertRefused(() -> run.shufflesBytesAtMost("lots"), "not a size");
    assertRefused(() -> run.hasShufflePartitionsBetween(3, 2), "between 3 and 2");
    assertRefused(() -> run.hasSkewAtMost(5), "could not exceed");
    assertRefused(() -> run.hasSkewAtMost(Double.NaN), "finite");

    RunAssert narrow = assertThatRun(spark, () -> drain(orders()));
    assertRefused(() -> narrow.hasShufflePartitionsBetween(1, 2), "no shuffle");
    assertRefused(() -> narrow.hasShufflePartitionSizeAtMost("1MB"), "no shuffle");
    assertRefused(() -> narrow.hasSkewAtMost(2), "no shuffle");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void seesSkewThatCoalescingAndCompressionHide(boolean adaptive) {
    spark.conf().set(AQE, adaptive);
    RunAssert run =
        assertThatRun(
            spark,
            () ->
                drain(orders().selectExpr("IF(id % 10 = 0, id, -1) key").repartition(col("key"))));
    run.hasShufflePartitionsBetween(adaptive ? 1 : 4, adaptive ? 1 : 4).hasSkewAtMost(3.8);
    assertFails(() -> run.hasSkewAtMost(3.6), "found 3.7", "of 6,000 rows in one of 4 partitions");
  }

  @Test
  void measuresTheShufflesOfRdds() {
    RunAssert run =
        assertThatRun(
            spark,
            () ->
                orders()
                    .javaRDD()
                    .mapToPair(row -> new Tuple2<>(row.getLong(0) < 5000 ? 0 : 1, 1))
                    .groupByKey(3)
                    .count());
    run.hasActionsAtMost(1)
        .hasShufflesAtMost(1)
        .readsRowsAtMost("orders", ROWS)
        .hasShufflePartitionsBetween(3, 3);
    assertFails(run::hasNoShuffle, "groupByKey");
    assertFails(() -> run.doesNotShuffle("orders"), "in RDD code");
    assertFails(() -> run.readsRowsAtMost("orders", ROWS - 1), "6,000 were");
    assertFails(() -> run.hasSkewAtMost(2), "5,000 of 6,000");
    assertRefused(
        assertThatRun(spark, () -> context().parallelize(List.of(1, 2)).count())::hasNoUdf,
        "only RDD jobs");
  }

  @Test
  void seesASpill() {
    spark.conf().set("spark.sql.windowExec.buffer.in.memory.threshold", 10);
    spark.conf().set("spark.sql.windowExec.buffer.spill.threshold", 500);
    assertFails(
        assertThatRun(spark, () -> drain(orders().selectExpr("sum(amount) OVER (PARTITION BY g)")))
            ::hasNoSpill,
        "spilled");
  }

  @Test
  void countsWrittenFiles() {
    RunAssert run =
        assertThatRun(
                spark,
                () -> orders().write().partitionBy("g").parquet(folder.resolve("out").toString()))
            .writesFilesAtMost(10);
    assertFails(() -> run.writesFilesAtMost(9), "10 were", "repartition by the columns");
    assertRefused(
        () -> assertThatRun(spark, () -> orders().count()).writesFilesAtMost(1), "wrote nothing");
    assertRefused(
        () ->
            assertThatRun(
                    spark,
                    () ->
                        context()
                            .parallelize(List.of(1, 2))
                            .saveAsTextFile(folder.resolve("text").toString()))
                .writesFilesAtMost(1),
        "does not report");
  }

  @Test
  void seesWhatIsLeftCached() {
    branches().cache();
    assertThatRun(
            spark,
            () -> {
              orders().cache().count();
              orders().unpersist();
            })
        .leavesNothingCached();

    RunAssert filling = assertThatRun(spark, () -> orders().cache().count());
    assertFails(filling::leavesNothingCached, "found 1", "a Dataset over orders");
    assertFails(filling::readsFromCache, "only filled it");
    RunAssert reading =
        assertThatRun(spark, () -> orders().count())
            .leavesNothingCached()
            .readsFromCache()
            .readsRowsAtMost("orders", 0);
    assertRefused(() -> reading.pushesFilterOn("orders", "k"), "only from a filled cache");

    assertRefused(
        () ->
            assertThatRun(spark, () -> drain(monthly().localCheckpoint().repartition(3)))
                .leavesNothingCached()
                .doesNotShuffle("monthly"),
        "pass through RDD code");

    JavaRDD<Integer> numbers = context().parallelize(List.of(1, 2));
    assertFails(
        assertThatRun(spark, () -> numbers.cache().count())::leavesNothingCached,
        "the RDD from parallelize");
    numbers.unpersist();
  }

  @Test
  void aLateBroadcastIsNoBroadcastOfEitherSide() {
    spark.conf().set(BROADCAST_THRESHOLD, -1);
    spark.conf().set("spark.sql.adaptive.autoBroadcastJoinThreshold", "10MB");
    RunAssert run = assertThatRun(spark, () -> drain(orders().join(branches(), "k")));
    assertFails(() -> run.broadcasts("branches"), "only after it had shuffled");
    assertFails(() -> run.doesNotBroadcast("orders"), "whichever small side");
    assertFails(() -> run.doesNotShuffle("orders"));
  }

  @Test
  void refusesWorkThatWasDoneBeforeTheBlock() {
    Dataset<Row> sums = orders().groupBy("k").count();
    sums.collectAsList();
    assertRefused(
        assertThatRun(spark, sums::collectAsList)::hasNoShuffle, "already run before the block");

    JavaRDD<Row> rows = orders().javaRDD();
    assertRefused(
        () ->
            assertThatRun(
                    spark,
                    () -> {
                      rows.count();
                      orders().count();
                    })
                .readsRowsAtMost("orders", ROWS),
        "published no plan");
  }

  @Test
  void printsARun() {
    SparkRun run =
        measure(
            spark,
            () ->
                monthly()
                    .where("month = 1")
                    .join(branches(), "k")
                    .groupBy("name")
                    .count()
                    .collectAsList());
    assertThat(run.toString())
        .startsWith("1 action, 3 jobs, 3 stages, 3 tasks")
        .contains(
            "collectAsList at RunChecksTest.java:",
            "job 2, stage 2: 1 task",
            "monthly: 1 scan, 1,000 rows, 1 file, 1 partition; columns k",
            "hash(name): 60 rows",
            "4 partitions, read as 1");
    assertThat(
            List.of(
                run.rowsRead("monthly"),
                run.filesRead("monthly"),
                run.partitionsRead("monthly"),
                run.shuffledRows()))
        .containsExactly(1000L, 1L, 1L, 60L);
    assertRefused(() -> run.partitionsRead("branches"), "does not report");
  }

  @Test
  void refusesToJudgeAmountsWhereNoRowWasRead() {
    RunAssert run = assertThatRun(spark, () -> drain(orders().where("id < 0").repartition(4)));
    assertRefused(() -> run.shufflesRowsAtMost(10), "read no row of orders");
    assertRefused(() -> run.shufflesBytesAtMost("1MB"), "read no row of orders");
    assertRefused(() -> run.broadcastsBytesAtMost("1MB"), "read no row of orders");
    assertRefused(() -> run.writesFilesAtMost(1), "read no row of orders");
    assertRefused(run::hasNoSpill, "read no row of orders");
    assertRefused(run::hasNoPitfalls, "read no row of orders");
    run.shufflesRowsAtMost(0).writesFilesAtMost(0).hasShufflesAtMost(1);
  }

  @Test
  void followsRowsIntoAnRddShuffleWhenAPartOfThePlanWasEmpty() {
    RunAssert run =
        assertThatRun(
            spark,
            () ->
                orders()
                    .select("k")
                    .union(branches().where("k < 0").groupBy("k").count().select("count"))
                    .javaRDD()
                    .keyBy(row -> row.getLong(0))
                    .groupByKey()
                    .count());
    assertFails(() -> run.doesNotShuffle("orders"), "in RDD code");
  }
}
