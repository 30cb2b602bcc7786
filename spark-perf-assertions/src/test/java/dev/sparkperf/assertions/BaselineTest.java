package dev.sparkperf.assertions;

import static dev.sparkperf.assertions.SparkPerfAssertions.assertThatPlan;
import static dev.sparkperf.assertions.SparkPerfAssertions.assertThatRun;
import static dev.sparkperf.assertions.SparkPerfAssertions.assumeSize;
import static dev.sparkperf.assertions.Verdicts.assertFails;
import static dev.sparkperf.assertions.Verdicts.assertRefused;
import static org.apache.spark.sql.functions.broadcast;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.sum;
import static org.apache.spark.sql.functions.window;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sparkperf.assertions.internal.result.RunningTests;
import dev.sparkperf.assertions.internal.result.Sinks;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.opentest4j.AssertionFailedError;

class BaselineTest extends WithSpark {
  @RegisterExtension final BaselineFolder baselines = new BaselineFolder();
  @TempDir Path folder;

  private RunAssert job(Dataset<Row> monthly, String filter, Dataset<Row> branches) {
    return assertThatRun(
        spark,
        () ->
            drain(
                monthly
                    .where(filter)
                    .join(branches, "k")
                    .groupBy("name")
                    .agg(sum(twice().apply(col("amount"))))));
  }

  private RunAssert job() {
    return job(monthly(), "month = 1 AND status <> 'secret'", branches());
  }

  @Test
  void aFileOfEachFormatGuardsItsJobAndAnUpdateMovesItToTheLatest() throws IOException {
    RunAssert same = job();
    RunAssert worse = job(monthly(), "status <> 'x'", branches().hint("merge"));
    for (String name : List.of("format-1", "format-1-rules", "format-2", "format-3")) {
      Path stored = Path.of("src/test/resources/baselines", name + ".baseline");
      Files.copy(stored, baselines.file(name));
      same.matchesBaseline(name);
      for (int round = 0; round < 2; round++) {
        assertFails(
            () -> worse.matchesBaseline(name),
            "monthly: 6 partitions read, was 1",
            "lost its broadcast",
            "lost partition pruning on month");
        assertThat(Files.mismatch(stored, baselines.file(name)) < 0 || round > 0).isTrue();
        BaselineFolder.updating(() -> same.matchesBaseline(name));
      }
      assertThat(baselines.file(name)).content().contains("\nformat 3\n");
    }
  }

  @Test
  void comparesCountsRelativeToTheFixtureWhereNoSizeIsKnown() {
    Function<Dataset<Row>, Dataset<Row>> stored =
        rows -> {
          String path = folder.resolve(UUID.randomUUID() + "/orders").toString();
          rows.repartitionByRange(6, col("id")).write().parquet(path);
          return spark.read().schema(rows.schema()).parquet(path);
        };
    BiFunction<Dataset<Row>, Integer, RunAssert> job =
        (orders, share) ->
            assertThatRun(
                spark,
                () ->
                    drain(
                        orders
                            .where("amount < " + share)
                            .select("k", "amount")
                            .repartition(col("k"))));
    baselines.recordIfMissing(job.apply(orders(), 20), "share");
    Dataset<Row> larger = stored.apply(orders().union(orders()).union(orders()));
    Dataset<Row> smaller = stored.apply(orders().where("id < 1200"));
    Dataset<Row> edited = stored.apply(orders().withColumn("amount", col("amount").mod(25)));
    Stream.of(larger, smaller, edited)
        .forEach(orders -> job.apply(orders, 20).matchesBaseline("share"));
    job.apply(larger, 22).matchesBaseline("share");
    assertFails(
        () -> job.apply(orders(), 60).matchesBaseline("share"),
        "shuffles : 3,600 rows on the fixture, was 1,200");
    assertFails(() -> job.apply(smaller, 60).matchesBaseline("share"), "shuffles 3 times as much");
  }

  @Test
  void failsALostWatermarkHoweverFewRowsThereAre() {
    String events = folder.resolve("events").toString();
    spark
        .range(0, 6, 1, 1)
        .selectExpr("id % 2 k", "timestamp_seconds(id) ts")
        .write()
        .parquet(events);
    Function<UnaryOperator<Dataset<Row>>, RunAssert> stream =
        step ->
            assertThatRun(
                spark,
                () ->
                    step.apply(spark.readStream().schema("k LONG, ts TIMESTAMP").parquet(events))
                        .writeStream()
                        .format("noop")
                        .outputMode("update")
                        .option(
                            "checkpointLocation",
                            folder.resolve(UUID.randomUUID().toString()).toString())
                        .trigger(Trigger.AvailableNow())
                        .start()
                        .awaitTermination());
    spark.conf().set("spark.sql.shuffle.partitions", 1);
    UnaryOperator<Dataset<Row>> counts =
        rows -> rows.groupBy(window(col("ts"), "1 hour"), col("k")).count();
    baselines.recordIfMissing(
        stream.apply(rows -> counts.apply(rows.withWatermark("ts", "1 hour"))), "stream");
    RunAssert lost = stream.apply(counts);
    assertFails(() -> lost.matchesBaseline("stream"), "no longer evicted", "UNBOUNDED_STATE");
    assertFails(
        () -> lost.ignoring(Pitfall.UNBOUNDED_STATE, "elsewhere").matchesBaseline("stream"),
        "nothing evicts the state");
  }

  @Test
  void onlyAnUpdateWrites() {
    assertFails(
        () -> job().matchesBaseline("team/nightly job"), "no such file", "-Dsparkperf.update=true");
    assertThat(baselines.file("team/nightly job")).doesNotExist();
    baselines.recordIfMissing(job(), "team/nightly job");
    assertThat(baselines.file("team/nightly job").getParent().toFile().list())
        .containsExactly("nightly job.baseline");
  }

  @Test
  void holdsNothingThatVariesOrIsPrivate() throws IOException {
    monthly()
        .repartition(col("month"))
        .write()
        .partitionBy("month")
        .parquet(folder.resolve("monthly").toString());
    baselines.recordIfMissing(job(), "here");
    baselines.recordIfMissing(
        job(
            spark.read().parquet(folder.resolve("monthly").toString()),
            "month = 2 AND status <> 'secret'",
            branches().selectExpr("k", "name alias").withColumnRenamed("alias", "name")),
        "there");
    assertThat(Files.readString(baselines.file("here")))
        .isEqualTo(Files.readString(baselines.file("there")))
        .doesNotContain("secret", "/");
  }

  @Test
  void passesAJobThatGotBetterAndGivesTheIdeADiffOfOneThatGotWorse() {
    RunAssert slow = job(monthly(), "status <> 'x'", branches().hint("merge"));
    baselines.recordIfMissing(slow, "slow");
    job().matchesBaseline("slow");

    baselines.recordIfMissing(job(), "fast");
    assertThatThrownBy(() -> slow.matchesBaseline("fast"))
        .isInstanceOfSatisfying(
            AssertionFailedError.class,
            error -> {
              assertThat(error.getExpected().getStringRepresentation())
                  .contains("join broadcast-hash");
              assertThat(error.getActual().getStringRepresentation()).contains("join sort-merge");
            });
    BaselineFolder.updating(() -> slow.matchesBaseline("fast"));
    slow.matchesBaseline("fast");
  }

  @Test
  void comparesPlansAndRefusesAnotherSetUp() {
    Dataset<Row> joined = orders().join(branches(), "k");
    try (AssumedSize large = assumeSize(spark, "orders", "2 TB")) {
      baselines.recordIfMissing(assertThatPlan(joined.select("name")), "plan");
      assertFails(
          () -> assertThatPlan(joined.select("name", "note")).matchesBaseline("plan"),
          "orders: also reads note");
      assertFails(
          () ->
              assertThatPlan(joined.select("name").repartition(col("name")))
                  .matchesBaseline("plan"),
          "a new shuffle by hash(name), for a repartition");
      assertFails(
          () ->
              assertThatPlan(broadcast(orders()).join(branches(), "k").select("name"))
                  .matchesBaseline("plan"),
          "now broadcasts",
          "LARGE_BROADCAST");
      assertRefused(
          () -> assertThatRun(spark, () -> drain(joined.select("name"))).matchesBaseline("plan"),
          "is of a plan, and this is a run");
    }
    assertRefused(
        () -> assertThatPlan(joined.select("name")).matchesBaseline("plan"),
        "recorded with 2.0 TiB for orders, which has no production size now");
    baselines.recordIfMissing(assertThatPlan(orders().select("amount")), "amounts");
    assertFails(
        () -> assertThatPlan(orders().select("amount").distinct()).matchesBaseline("amounts"),
        "a new shuffle by hash(amount)");
  }

  @Test
  void keepsOddNamesApart() {
    orders()
        .selectExpr("id `a b`", "note `größe(%),#+`")
        .write()
        .mode("overwrite")
        .orc(folder.toString());
    Dataset<Row> odd = spark.read().orc(folder.toString());
    baselines.recordIfMissing(assertThatPlan(odd.select("a b")), "odd");
    assertThat(baselines.file("odd")).content().contains("scan junit-* columns(a%20b)");
    assertFails(() -> assertThatPlan(odd).matchesBaseline("odd"), "also reads größe(%),#+");
  }

  @Test
  void readsAFileAsEditorsSaveIt() throws IOException {
    RunAssert same = job();
    RunAssert worse = job(monthly(), "month < 2 AND status <> 'x'", branches());
    baselines.recordIfMissing(same, "saved");
    String text = Files.readString(baselines.file("saved"));
    for (String saved :
        List.of(
            text.replace("\n", "\r\n"),
            "\uFEFF" + text,
            text + "\n \n",
            text.strip(),
            text.replace("  ", "\t"),
            text.replaceAll("(?m)^ +", ""),
            text.replace("\n", " \n    "))) {
      Files.writeString(baselines.file("saved"), saved);
      same.matchesBaseline("saved");
      assertFails(() -> worse.matchesBaseline("saved"), "2 partitions read, was 1");
    }
    Files.writeString(
        baselines.file("saved"), text.replace("spark " + spark.version(), "spark 3.5.0"));
    same.matchesBaseline("saved");
    assertFails(() -> worse.matchesBaseline("saved"), "came from Spark 3.5.0");
  }

  @Test
  void refusesADamagedFileAndLeavesItAlone() throws IOException {
    RunAssert run = job();
    baselines.recordIfMissing(run, "damaged");
    Path file = baselines.file("damaged");
    String text = Files.readString(file);
    Map<String, String> damages =
        Map.of(
            "merge conflict",
                text.replace("count actions", "<<<<<<< HEAD\n=======\n>>>>>>> main\ncount actions"),
            "cut off", text.substring(0, text.length() - 30),
            "empty", "",
            "format version 4", text.replace("format 3", "format 4"),
            "10 MB", text + "\n".repeat(10 << 20),
            "at line 8", text.replace("count actions 1", "count actions one"),
            "has no \"reads\" line for monthly", text.replaceFirst("reads monthly.*", ""),
            "is no size", text.replaceFirst("bytes\\(", "bytes(-"),
            "after its", text + text);
    for (Map.Entry<String, String> damage : damages.entrySet()) {
      Files.writeString(file, damage.getValue());
      assertRefused(() -> run.matchesBaseline("damaged"), file.toString(), damage.getKey());
      assertRefused(
          () -> BaselineFolder.updating(() -> run.matchesBaseline("damaged")), damage.getKey());
      assertThat(Files.readString(file).equals(damage.getValue())).isTrue();
    }
    Files.writeString(file, text, StandardCharsets.UTF_16);
    assertRefused(() -> run.matchesBaseline("damaged"), "not UTF-8");
  }

  @Test
  void refusesANameThatLeavesTheFolderOrIsTaken() {
    PlanAssert plan = assertThatPlan(orders());
    Stream.of("../up", "a/../../up", "/etc/x", "a\\b", "C:x", "", ".hidden")
        .forEach(name -> assertRefused(() -> plan.matchesBaseline(name), "no baseline name"));
    baselines.recordIfMissing(plan, "taken");
    assertThatPlan(orders()).matchesBaseline("taken");
    try (RunningTests.Entry another = Sinks.enterBesideThisTest("another")) {
      anotherTest();
    }
  }

  private void anotherTest() {
    assertRefused(
        () -> assertThatPlan(orders().select("k")).matchesBaseline("taken"),
        "also used by",
        "for a different job");
  }

  @Test
  void saysWhenTheFolderCannotBeWritten() throws IOException {
    Files.createFile(baselines.file("x").resolveSibling("blocked"));
    assertThatThrownBy(() -> baselines.recordIfMissing(assertThatPlan(orders()), "blocked/job"))
        .isInstanceOf(UncheckedIOException.class)
        .hasMessageContaining("job.baseline cannot be written");
  }

  @Test
  void aFixtureThatIsCachedOrUnmatchedIsNoGain() {
    Function<String, RunAssert> read =
        filter -> assertThatRun(spark, () -> drain(monthly().where(filter).select("k")));
    baselines.recordIfMissing(read.apply("month = 1"), "input");
    assertRefused(
        () -> read.apply("month = 99").matchesBaseline("input"), "read no row of monthly");
    assertRefused(() -> baselines.recordIfMissing(read.apply("month = 99"), "none"), "read no row");
    assertThat(baselines.file("none")).doesNotExist();
    drain(monthly().cache());
    assertRefused(() -> read.apply("true").matchesBaseline("input"), "only from a cache");
  }
}
