package conformance.suite;

import static dev.sparkperf.assertions.SparkPerfAssertions.assertThatRun;
import static dev.sparkperf.assertions.SparkPerfAssertions.measure;
import static org.apache.spark.sql.functions.broadcast;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.expr;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sparkperf.assertions.RunAssert;
import dev.sparkperf.assertions.SparkRun;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import scala.Tuple2;

class RunsTest extends Fixture {
  @Test
  void countsAWrite(SparkSession spark) {
    Dataset<Row> sales =
        spark
            .table("orders")
            .where("month < 2")
            .join(broadcast(spark.table("branches")), "branch")
            .select(col("city"), twice().apply(col("amount")).as("x"));
    SparkRun run = measure(spark, () -> sales.repartition(3).write().saveAsTable("sales"));

    assertThat(
            List.<Number>of(
                run.actions(),
                run.stages(),
                run.tasks(),
                run.rowsRead("orders"),
                run.partitionsRead("orders"),
                run.shuffledRows()))
        .as("%s", run)
        .containsExactly(1, 3, 6L, 2000L, 2L, 2000L);
    assertThatRun(run)
        .writesFilesAtMost(3)
        .broadcastsBytesAtMost("2KB")
        .hasNoSpill()
        .leavesNothingCached()
        .broadcasts("branches");
    fails("3 were", () -> assertThatRun(run).writesFilesAtMost(2));
    assertThat(run.toString()).contains("saveAsTable at RunsTest.java");
  }

  @Test
  void seesSkewBehindCoalescing(SparkSession spark) {
    RunAssert run =
        assertThatRun(
                spark, () -> run(spark.table("orders").repartition(expr("IF(id % 10 = 0, id, 0)"))))
            .hasShufflePartitionsBetween(1, 1)
            .hasShufflePartitionSizeAtMost("1MB");
    fails("found 3.7", () -> run.hasSkewAtMost(2));
  }

  @Test
  void countsRddsCachesAndEmptiedPlans(SparkSession spark) {
    RunAssert rdd =
        assertThatRun(
                spark,
                () ->
                    spark
                        .table("orders")
                        .javaRDD()
                        .mapToPair(row -> new Tuple2<>(row.getLong(1), 1))
                        .groupByKey(2)
                        .count())
            .hasActionsAtMost(1);
    fails("6,000 were", () -> rdd.shufflesRowsAtMost(5999));

    Dataset<Row> cached = spark.table("orders").groupBy("branch").count().cache();
    fails("only filled it", assertThatRun(spark, () -> run(cached))::readsFromCache);
    assertThatRun(spark, () -> run(cached))
        .readsFromCache()
        .hasNoShuffle()
        .readsRowsAtMost("orders", 0);

    Dataset<Row> nothing =
        spark
            .table("orders")
            .where("amount < 0")
            .join(spark.table("branches").hint("merge"), "branch")
            .groupBy("city")
            .count();
    fails("found 3", () -> assertThatRun(spark, () -> run(nothing)).hasShufflesAtMost(2));
  }

  @Test
  void countsVersion2FilesAndStreams(SparkSession spark, @TempDir Path folder) {
    String path = folder.resolve("events").toString();
    orders(spark).write().partitionBy("month").json(path);
    SparkRun stream =
        measure(
            spark,
            () ->
                spark
                    .readStream()
                    .schema(orders(spark).schema())
                    .json(path)
                    .writeStream()
                    .format("noop")
                    .trigger(Trigger.AvailableNow())
                    .start()
                    .awaitTermination());
    assertThat(stream.rowsRead("events")).isEqualTo(6000);

    spark.conf().set("spark.sql.sources.useV1SourceList", "");
    RunAssert run =
        assertThatRun(
                spark,
                () ->
                    run(
                        spark
                            .read()
                            .schema(orders(spark).schema())
                            .json(path)
                            .where("month = 1 AND amount > 5")))
            .pushesFilterOn("events", "amount")
            .readsPartitionsAtMost("events", 1);
    fails("1 was", () -> run.readsFilesAtMost("events", 0));
  }
}
