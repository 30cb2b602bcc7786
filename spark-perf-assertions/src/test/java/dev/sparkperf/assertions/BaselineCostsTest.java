package dev.sparkperf.assertions;

import static dev.sparkperf.assertions.SparkPerfAssertions.assertThatPlan;
import static dev.sparkperf.assertions.SparkPerfAssertions.assertThatRun;
import static dev.sparkperf.assertions.Verdicts.assertFails;
import static dev.sparkperf.assertions.Verdicts.assertRefused;
import static org.apache.spark.sql.functions.broadcast;
import static org.apache.spark.sql.functions.col;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Which changes a baseline lets through, where a profile says how large the tables are. */
class BaselineCostsTest extends WithProfile {
  private static final String DAY_FILTER = "sale_date = '2026-03-03'";
  private static final String WEEK = "sale_date BETWEEN '2026-02-25' AND '2026-03-03'";
  private static final String QUARTER = "sale_date BETWEEN '2025-12-03' AND '2026-03-03'";
  private static final String SINCE = "sale_date >= '2026-02-25'";

  @RegisterExtension final BaselineFolder baselines = new BaselineFolder();

  private Dataset<Row> totals(String filter) {
    return sales().where(filter).groupBy("customer_id").sum("amount");
  }

  private Dataset<Row> running(String keys) {
    return sales()
        .where(QUARTER)
        .selectExpr(
            "sum(amount) OVER (PARTITION BY " + keys + " ORDER BY sale_id)",
            "customer_id",
            "store_id");
  }

  private void record(Dataset<?> job) {
    BaselineFolder.updating(() -> assertThatPlan(job).matchesBaseline("job"));
  }

  private void passes(Dataset<?> job) {
    assertThatPlan(job).matchesBaseline("job");
  }

  private String fails(Dataset<?> job, String... parts) {
    return assertFails(() -> passes(job), parts);
  }

  private void under(String profile, Runnable checks) throws IOException {
    try (AssumedSize other = assume(profile)) {
      checks.run();
    }
  }

  /** Each day holds this many times the rows. */
  private static String scaled(double times) {
    return Pattern.compile("(\\d+)GB")
        .matcher(PROFILE.replace("43,800,000,000", String.valueOf(Math.round(43.8e9 * times))))
        .replaceAll(size -> Math.round(Long.parseLong(size.group(1)) * 1024 * times) + "MB");
  }

  /** The same table three months later. */
  private static String later() {
    return scaled(1.08).replace("1095", "1187").replace("max: 2026-03-03", "max: 2026-06-03");
  }

  @Test
  void leadsWithTheCauseAndItsCost() {
    record(totals(DAY_FILTER));
    assertThat(fails(totals(QUARTER)))
        .startsWith(
            """
            Expected job to cost no more than its baseline, but it reads 91 times as much.
              reads   : 36.4 GiB, was 409.6 MiB
              because : sales: 91 of 1,095 partitions, was 1
            """)
        .containsSubsequence(
            "with it : shuffles: ",
            "try     : narrow the filter on sale_date",
            "accept  : mvn test -Dsparkperf.update=true",
            "allowed : a rise of 25%",
            "\n  >  ",
            "scan sales");
  }

  @Test
  void storesOnlyTheFactsOfWhatIsRead() {
    record(totals(DAY_FILTER));
    assertThat(baselines.file("job"))
        .content()
        .contains(
            "format 3\n",
            "table sales size(4.277TB) rows(43800000000) partitions(1095)",
            "column sales customer_id ")
        .doesNotContain("never_read", "stores", "payload");
  }

  @Test
  void failsALongerLookBackInAnyForm() {
    record(totals(WEEK));
    fails(totals(QUARTER), "91 of 1,095 partitions, was 7");
    fails(totals("sale_date >= '2026-01-01'"), "62 of 1,095 partitions, was 7");
    fails(totals("year(sale_date) = 2025"), "365 of 1,095 partitions, was 7");
    fails(totals("true"), "lost partition pruning on sale_date", "filter on sale_date again");
    fails(totals(WEEK).union(totals(WEEK.replace("2026", "2025"))), "2 scans, was 1");
  }

  @Test
  void passesAnotherDate() {
    record(totals(WEEK));
    passes(totals(WEEK.replace("2026", "2024")));
    passes(totals(WEEK.replace("2026", "2031")));
    passes(totals("sale_date > '2026-01-10' AND sale_date < '2026-01-18'"));
    record(totals(DAY_FILTER));
    passes(totals("sale_date = '2025-07-14'"));
  }

  @Test
  void neitherGrowthNorShrinkageDecides() throws IOException {
    record(totals(WEEK));
    for (double times : new double[] {0.05, 3, 40}) {
      under(
          scaled(times),
          () -> {
            passes(totals(WEEK));
            fails(
                totals(QUARTER), "13 times as much", "as when it was recorded: sales had 4.3 TiB");
          });
    }
    under(
        PROFILE.replace("never_read: {size: 1GB}", "never_read: {size: 9TB}"),
        () -> passes(totals(WEEK)));
    under(PROFILE.replace("partitions: 2000", "partitions: 4"), () -> passes(totals(WEEK)));
  }

  @Test
  void anOpenRangeIsHeldToItsLengthAsTimePasses() throws IOException {
    record(totals(SINCE));
    under(
        later(),
        () -> {
          passes(totals(SINCE));
          passes(totals("sale_date >= '2026-05-28'"));
          fails(totals("sale_date >= '2026-05-05'"), "30 of 1,095 partitions, was 7");
          fails(totals("sale_date >= '2026-02-18'"), "14 of 1,095 partitions, was 7");
        });
  }

  @Test
  void anOpenRangeBeyondTheProfilesDatesEndsWithTheFixture() throws IOException {
    Function<String, RunAssert> run = filter -> assertThatRun(spark, () -> drain(totals(filter)));
    under(
        PROFILE.replace("2023-03-05", "2022-03-05").replace("2026-03-03", "2025-03-03"),
        () -> {
          baselines.recordIfMissing(run.apply(SINCE), "job");
          assertFails(
              () -> run.apply("sale_date >= '2026-02-02'").matchesBaseline("job"),
              "30 of 1,095 partitions, was 7");
        });
  }

  @Test
  void aTableThatOutgrowsTheBroadcastThresholdFailsNothing() throws IOException {
    Supplier<Dataset<Row>> job =
        () -> sales().where(WEEK).select("store_id", "amount").join(stores(), "store_id");
    record(job.get());
    fails(
        sales().where(WEEK).select("store_id", "amount").join(stores().hint("merge"), "store_id"),
        "shuffles",
        "MISSED_BROADCAST");
    under(
        PROFILE.replace("size: 20KB", "size: 90MB").replace("rows: 400", "rows: 2e6"),
        () -> passes(job.get()));
  }

  @Test
  void passesOneMoreNarrowColumnALookupAndARename() {
    record(totals(QUARTER));
    Dataset<Row> rows = sales().where(QUARTER);
    passes(rows.groupBy("customer_id").sum("amount", "store_id"));
    passes(rows.groupBy("customer_id").agg(Map.of("amount", "sum", "sale_id", "avg")));
    passes(
        rows.join(stores(), "store_id")
            .groupBy("customer_id")
            .agg(Map.of("amount", "sum", "region", "max")));
    passes(rows.selectExpr("customer_id buyer", "amount price").groupBy("buyer").sum("price"));
    passes(
        spark.sql(
            "SELECT customer_id, sum(amount) total FROM sales WHERE " + QUARTER + " GROUP BY 1"));
    fails(
        rows.groupBy("customer_id").sum("amount", "store_id", "sale_id"),
        "also reads sale_id, store_id");
  }

  @Test
  void aLookupWithNoSizeHidesNothing() {
    Dataset<Row> names = inMemory(3).selectExpr("id store_id", "k");
    Dataset<Row> rows = sales().where(WEEK).select("store_id", "customer_id", "amount");
    record(rows.repartition(col("customer_id")));
    passes(rows.join(names, "store_id").repartition(col("customer_id")));
    fails(
        rows.join(names, "store_id").groupBy("customer_id", "amount").count().repartition(900),
        "but it shuffles");
  }

  @Test
  void failsAWideColumnThatIsCarriedThroughAShuffle() {
    Dataset<Row> rows = sales().where(WEEK).where("payload <> ''");
    record(rows.select("customer_id", "amount").repartition(col("customer_id")));
    fails(
        rows.select("customer_id", "amount", "payload").repartition(col("customer_id")),
        "but it shuffles",
        "now carries payload",
        "drop payload before the shuffle");
    record(totals(WEEK));
    fails(
        sales().where(WEEK).groupBy("customer_id").agg(Map.of("amount", "sum", "payload", "max")),
        "also reads payload");
  }

  @Test
  void failsFewerPartitionsForALargeShuffleOnly() {
    Dataset<Row> rows = sales().where(QUARTER).select("sale_id", "amount");
    record(rows.repartition(1000, col("sale_id")));
    passes(rows.repartition(800, col("sale_id")));
    fails(
        rows.repartition(40, col("sale_id")), "has a task that is", "has 40 partitions, was 1000");
    record(rows.repartition(col("sale_id")));
    fails(
        rows.repartition(40, col("sale_id")),
        "has 40 partitions, was as many as the session gives");
    spark.conf().set("spark.sql.shuffle.partitions", 40);
    fails(
        rows.repartition(col("sale_id")),
        "40 partitions by the job's own spark.sql.shuffle.partitions");
    record(stores().repartition(1000));
    passes(stores().repartition(2));
  }

  @Test
  void failsACoarserWindowKey() throws IOException {
    record(running("sale_id, store_id"));
    fails(
        running("sale_date"), "has a task that is", "hash(sale_date)", "was by sale_id, store_id");
    fails(running("amount % 2"), "has a task that is");
    under(
        "tables: {sales: {size: 4TB}}",
        () -> {
          record(running("customer_id, store_id"));
          fails(
              running("store_id"),
              "has a window with a coarser key",
              "was by customer_id, store_id");
          passes(running("store_id, customer_id, sale_date"));
          assertRefused(() -> passes(running("amount")), "has changed to amount", "distinct");
        });
  }

  @Test
  void namesTheLineOfTheFilterThatReadsMore() {
    record(totals(WEEK));
    Dataset<Row> all = sales();
    Dataset<Row> quarter = all.where(QUARTER);
    int line = new Throwable().getStackTrace()[0].getLineNumber() - 1;

    assertThat(fails(quarter.groupBy("customer_id").sum("amount"), "narrow the filter"))
        .containsPattern("at +: BaselineCostsTest.java:" + line + "\\n");
  }

  @Test
  void failsTheSameNameInALargerLayer() throws IOException {
    Function<String, Dataset<Row>> layer =
        name ->
            spark.read().parquet(folder.resolve(name + "/eu/events").toString()).select("amount");
    for (String name : List.of("silver/eu", "bronze/eu", "gold")) {
      salesRows(3).write().parquet(folder.resolve(name + "/events").toString());
    }
    under(
        "tables: {silver/eu/events: {size: 1TB}, bronze/eu/events: {size: 9TB}}",
        () -> {
          record(layer.apply("silver"));
          fails(
              layer.apply("bronze"),
              "reads 9 times as much",
              "bronze/eu/events: is read in place of silver/eu/events");
          fails(
              spark.read().parquet(folder.resolve("gold/events").toString()),
              "reads a table of unknown size");
        });
  }

  @Test
  void failsALargeBroadcastAndManyMorePairs() {
    Dataset<Row> rows = day().select("customer_id", "amount");
    record(rows.join(broadcast(customers().where("segment = 'a'").limit(1000)), "customer_id"));
    fails(
        rows.join(broadcast(customers().where("segment = 'a'")), "customer_id"),
        "but it broadcasts");
    Dataset<Row> week = sales().where(WEEK).select("customer_id", "amount", "sale_id");
    record(week.join(week.toDF("c", "a", "sale_id"), "sale_id"));
    fails(week.join(week.toDF("c", "amount", "s"), "amount"), "pairs");
  }

  @Test
  void failsOnePitfallInThePlaceOfAnother() {
    Dataset<Row> rows = day().select("store_id", "amount");
    record(rows.where("string(amount) = '7'"));
    assertThat(baselines.file("job")).content().contains("finding FILTER_NOT_PUSHED ");
    passes(rows.where("string(amount) = '8'"));
    fails(rows.where("string(store_id) = '7'"), "FILTER_NOT_PUSHED", "store_id");
  }

  @Test
  void risesCannotCreepPastTheToleranceWhichCanBeSet() {
    IntFunction<Dataset<Row>> days =
        count -> totals("sale_date BETWEEN '2026-01-01' AND '2026-01-" + count + "'");
    record(days.apply(20));
    passes(days.apply(22));
    passes(days.apply(24));
    fails(days.apply(26), "1.3 times as much");
    assertThatPlan(days.apply(26)).matchesBaseline("job", withinPercentage(50));
    assertThatPlan(days.apply(20)).matchesBaseline("job", withinPercentage(0));
    assertFails(
        () -> assertThatPlan(days.apply(22)).matchesBaseline("job", withinPercentage(5)),
        "a rise of 5%");
    assertRefused(
        () ->
            assertThatPlan(days.apply(20))
                .matchesBaseline("job", withinPercentage(Double.POSITIVE_INFINITY)),
        "finite");
  }

  @Test
  void anEditedFixtureNeitherFailsAJobNorHidesARegression() {
    Function<String, RunAssert> run = filter -> assertThatRun(spark, () -> drain(totals(filter)));
    Consumer<Dataset<Row>> fixture =
        rows -> {
          String path = folder.resolve("sales").toString();
          rows.write().mode("overwrite").partitionBy("sale_date").parquet(path);
          spark.read().parquet(path).createOrReplaceTempView("sales");
        };
    fixture.accept(salesRows(12));
    baselines.recordIfMissing(run.apply(WEEK), "job");
    fixture.accept(salesRows(4_500).drop("tags").selectExpr("*", "'new' remark").where(DAY_FILTER));
    run.apply(WEEK).matchesBaseline("job");
    run.apply(WEEK.replace("2026", "2025")).matchesBaseline("job");
    assertFails(() -> run.apply(QUARTER).matchesBaseline("job"), "91 of 1,095 partitions, was 7");
  }

  @Test
  void filesThatTheJobWritesAndReadsBackGrowWithNoProfile() throws IOException {
    String path = folder.resolve("staged").toString();
    Supplier<RunAssert> run =
        () ->
            assertThatRun(
                spark,
                () -> {
                  day().select("customer_id", "amount").write().mode("overwrite").parquet(path);
                  drain(
                      spark
                          .read()
                          .schema("customer_id LONG, amount LONG")
                          .parquet(path)
                          .distinct());
                });
    baselines.recordIfMissing(run.get(), "job");
    under(scaled(10), () -> run.get().matchesBaseline("job"));
  }
}
