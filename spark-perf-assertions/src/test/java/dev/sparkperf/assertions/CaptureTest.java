package dev.sparkperf.assertions;

import static org.apache.spark.sql.functions.col;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.sparkperf.assertions.internal.model.ColumnFacts;
import dev.sparkperf.assertions.internal.model.Count;
import dev.sparkperf.assertions.internal.model.Literal;
import dev.sparkperf.assertions.internal.model.TableFacts;
import dev.sparkperf.assertions.internal.model.TableFacts.Statistics;
import dev.sparkperf.assertions.internal.spark.capture.Capture;
import dev.sparkperf.assertions.internal.spark.compat.Scala;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.commons.io.FileUtils;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CaptureTest extends WithSpark {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"parquet", ""})
  void readsASmallTableWhole(String firstApi) {
    spark.conf().set(V1_SOURCES, firstApi);

    TableFacts table = capture(path("monthly")).get("monthly");

    assertThat(List.of(table.rows(), table.partitions(), table.files()))
        .containsExactly(Count.of(ROWS), Count.of(6), Count.of(6));
    assertThat(table.bytes()).isCloseTo(sizeOf(path("monthly"), "parquet"), withinPercentage(1));
    assertThat(table.statistics()).isEmpty();
    Map<String, ColumnFacts> columns = table.columns();
    assertThat(columns.get("id").unique()).isTrue();
    assertThat(columns.get("k").distinct()).isEqualTo(Count.of(60));
    assertThat(bounds(columns.get("k"))).containsExactly("0", "59");
    assertThat(columns.get("g").top()).hasValue(0.2);
    assertThat(columns.get("g").nulls()).hasValue(0);
    assertThat(columns.get("note").width()).hasValue(32);
    assertThat(columns.get("note").bytes().value()).isGreaterThan(table.bytes() / 2);
    assertThat(columns.get("month").distinct()).isEqualTo(Count.of(6));
    assertThat(columns.get("month").bytes()).isEqualTo(Count.ZERO);
  }

  @Test
  void extrapolatesFromOnePassOverASample() throws TimeoutException {
    String events = folder.resolve("events").toString();
    spark
        .range(0, 2_000_000, 1, 200)
        .selectExpr(
            "id",
            "id DIV 4 sorted_key",
            "id DIV 10000 batch",
            "pmod(hash(id), 300000) spread_key",
            "id % 7 few",
            "if(id % 10 = 0, null, if(id % 10 = 1, -1, pmod(hash(id, 1), 50000))) skewed",
            "string(id DIV 4) sorted_text",
            "string(id DIV 10000) batch_text",
            "string(pmod(hash(id), 300000)) spread_text",
            "int(id DIV 100000) part")
        .write()
        .partitionBy("part")
        .parquet(events);
    spark.conf().set("spark.sql.files.maxPartitionBytes", "4MB");
    spark.read().parquet(events).createOrReplaceTempView("events");
    AtomicLong read = new AtomicLong();
    SparkListener listener =
        new SparkListener() {
          @Override
          public void onTaskEnd(SparkListenerTaskEnd end) {
            read.addAndGet(end.taskMetrics().inputMetrics().recordsRead());
          }
        };
    spark.sparkContext().listenerBus().waitUntilEmpty();
    spark.sparkContext().addSparkListener(listener);
    TableFacts table;
    try {
      table = sample("events", new Capture.Budget(sizeOf(events, "parquet") / 8, 0));
      spark.sparkContext().listenerBus().waitUntilEmpty();
    } finally {
      spark.sparkContext().removeSparkListener(listener);
    }

    assertThat(read.get()).isBetween(240_000L, 270_000L);
    assertThat(table.rows().value()).isCloseTo(2_000_000, withinPercentage(2));
    Map<String, ColumnFacts> columns = table.columns();
    assertThat(columns.get("id").unique()).isTrue();
    Map.of(
            "sorted_key", 500_000L,
            "sorted_text", 500_000L,
            "batch", 200L,
            "batch_text", 200L,
            "spread_key", 300_000L,
            "spread_text", 300_000L,
            "skewed", 50_000L,
            "few", 7L)
        .forEach(
            (name, distinct) ->
                assertThat(columns.get(name).distinct().value())
                    .as(name)
                    .isCloseTo(distinct, withinPercentage(10)));
    assertThat(columns.get("skewed").nulls().orElseThrow()).isCloseTo(0.1, withinPercentage(5));
    assertThat(columns.get("skewed").top().orElseThrow()).isCloseTo(0.1, withinPercentage(5));
    assertThat(columns.get("batch").top().orElseThrow()).isCloseTo(0.005, withinPercentage(10));
    assertThat(columns.get("part").distinct()).isEqualTo(Count.of(20));
    assertThat(bounds(columns.get("part"))).map(Double::valueOf).containsExactly(0.0, 19.0);
  }

  /** A table with dozens of columns is counted without whole-stage code. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void countsEveryRowOfATableWhoseValuesItThinsOut(boolean wholeStage) {
    spark.conf().set("spark.sql.codegen.wholeStage", wholeStage);
    String path = folder + "/readings";
    spark
        .range(0, 900_000, 1, 2)
        .selectExpr(
            "if(id % 4 = 0, null, id % 900) meter",
            "cast(null AS STRING) nothing", "array(1, 2) pair")
        .write()
        .parquet(path);

    TableFacts table = sample(path, Capture.Budget.DEFAULT);

    assertThat(table.rows()).isEqualTo(Count.of(900_000));
    ColumnFacts meter = table.columns().get("meter");
    assertThat(meter.distinct()).isEqualTo(Count.of(675));
    assertThat(meter.nulls().orElseThrow()).isCloseTo(0.25, withinPercentage(2));
    assertThat(bounds(meter)).map(Double::valueOf).containsExactly(1.0, 899.0);
    assertThat(table.columns().get("nothing").nulls()).hasValue(1);
    assertThat(table.columns().get("pair").width()).hasValue(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"parquet", "orc"})
  void measuresNestedFieldsAndEveryType(String format) {
    spark.conf().set("spark.sql.session.timeZone", "Asia/Tokyo");
    Dataset<Row> rows =
        spark
            .range(0, 1000, 1, 1)
            .selectExpr(
                "named_struct('zip', id % 10, 'geo', named_struct('lat', id / 10)) address",
                "array_repeat(named_struct('qty', id, 'sku', md5(string(id))), 3) items",
                "map('a', id, 'b', id) tags",
                "date_add(date'2026-01-01', int(id % 30)) day",
                "timestamp_seconds(id % 50) at",
                "timestamp_ntz'2026-03-08 02:30:00' local",
                "cast(id % 5 - 1.25 AS DECIMAL(9, 2)) price",
                "CASE id WHEN 0 THEN double('nan') WHEN 1 THEN double('inf') ELSE 2d END odd",
                "id % 4 = 0 flag",
                "cast(null AS STRING) nothing");
    rows.write().format(format).save(folder.resolve("nested").toString());

    Map<String, ColumnFacts> columns = capture(folder + "/nested/").get("nested").columns();

    assertThat(columns.get("address.zip").distinct()).isEqualTo(Count.of(10));
    assertThat(bounds(columns.get("address.geo.lat"))).containsExactly("0", "99.9");
    assertThat(columns.get("items").width()).hasValue(3);
    assertThat(columns.get("items.sku").bytes().value())
        .isGreaterThan(2 * columns.get("items.qty").bytes().value());
    assertThat(columns.get("tags").width()).hasValue(2);
    assertThat(columns.get("tags").bytes().value()).isPositive();
    assertThat(bounds(columns.get("day"))).containsExactly("2026-01-01", "2026-01-30");
    assertThat(bounds(columns.get("at")))
        .containsExactly("1970-01-01T00:00:00Z", "1970-01-01T00:00:49Z");
    assertThat(bounds(columns.get("local"))).containsOnly("2026-03-08T02:30");
    assertThat(bounds(columns.get("price"))).containsExactly("-1.25", "2.75");
    assertThat(bounds(columns.get("odd"))).containsOnly("2");
    assertThat(columns.get("flag").top()).hasValue(0.75);
    assertThat(columns.get("nothing").nulls()).hasValue(1);
    assertThat(columns.get("nothing").distinct()).isEqualTo(Count.ZERO);
  }

  @Test
  void findsTheFormatOfText() throws IOException {
    branches().write().option("header", true).csv(folder + "/named");
    branches().write().option("compression", "gzip").json(folder + "/objects");
    Files.writeString(folder.resolve("people.csv"), "alice,berlin\nbob,paris\n");
    Files.writeString(folder.resolve("app.log"), "one\ntwo\ntwo\n");

    ProductionProfile profile =
        ProductionProfile.capture(
            spark,
            folder + "/named/*.csv",
            folder + "/objects",
            folder + "/people.csv",
            folder + "/app.log");

    Map<String, TableFacts> tables = profile.content().tables();
    for (String name : List.of("named", "objects")) {
      assertThat(tables.get(name).rows()).isEqualTo(Count.of(60));
      assertThat(bounds(tables.get(name).columns().get("k"))).containsExactly("0", "59");
    }
    assertThat(tables.get("people.csv").columns()).containsOnlyKeys("_c0", "_c1");
    assertThat(tables.get("app.log").columns().get("value").distinct()).isEqualTo(Count.of(2));
    assertThat(profile.toString()).doesNotContain("alice", "berlin", folder.toString());
  }

  @Test
  void scalesTheRowsOfSampledText() {
    spark.range(100_000, 200_000, 1, 1).selectExpr("string(id)").write().text(folder + "/lines");
    spark.conf().set("spark.sql.files.maxPartitionBytes", "10KB");

    assertThat(sample(folder + "/lines", new Capture.Budget(1, 0)).rows().value())
        .isCloseTo(100_000, withinPercentage(10));
  }

  @Test
  void tellsWhatTheCatalogKnows() {
    List<Statistics> seen = new ArrayList<>();
    monthly().select("id", "month").write().partitionBy("month").saveAsTable("analysed");
    try {
      seen.add(capture("analysed").get("analysed").statistics().orElseThrow());
      for (String depth : List.of("NOSCAN", "", "FOR ALL COLUMNS")) {
        spark.sql("ANALYZE TABLE analysed COMPUTE STATISTICS " + depth);
        TableFacts table = capture("default.analysed").get("default.analysed");
        assertThat(table.partitions()).isEqualTo(Count.of(6));
        seen.add(table.statistics().orElseThrow());
      }
    } finally {
      spark.sql("DROP TABLE analysed");
    }

    assertThat(seen).containsExactly(Statistics.values());
  }

  @Test
  void aViewStandsForItsWholeTable() {
    orders().where("id < 10").select(col("id").as("renamed")).createOrReplaceTempView("few");
    orders().join(branches(), "k").createOrReplaceTempView("joined");
    inMemory(20).createOrReplaceTempView("listed");

    Map<String, TableFacts> tables = capture("few", "listed");

    assertThat(tables.get("few").rows()).isEqualTo(Count.of(ROWS));
    assertThat(tables.get("few").columns()).containsKey("note").doesNotContainKey("renamed");
    assertThat(tables.get("listed").rows()).isEqualTo(Count.of(20));
    assertRefused("view over 2 tables", "joined");
  }

  @Test
  void namesStayText() {
    String[] names = {"a.b", "with space", "it's: #1, {x}", "50%s", "ti`ck", "größe"};
    spark
        .range(0, 10, 1, 1)
        .selectExpr("id", "id", "id", "id", "id", "id")
        .toDF(names)
        .write()
        .parquet(folder + "/odd table");
    spark.read().parquet(folder + "/odd table").createOrReplaceTempView("`my view`");

    Map<String, TableFacts> tables = capture("`my view`", folder + "/odd table");

    assertThat(tables).containsOnlyKeys("my view", "odd table");
    assertThat(tables.get("my view").columns())
        .containsOnlyKeys("a.b", "with space", "it's: #1, {x}", "50%s", "tick", "größe")
        .allSatisfy((name, facts) -> assertThat(bounds(facts)).containsExactly("0", "9"));
  }

  @Test
  void writesNoStringButDatesOfPartitions() {
    spark.conf().set("spark.sql.sources.partitionColumnTypeInference.enabled", false);
    spark
        .range(0, 4, 1, 1)
        .selectExpr(
            "concat('hidden', id) text",
            "'2020-02-02' date_as_text",
            "concat('2026-03-0', id + 1) day",
            "if(id = 0, '2019-01-01', 'hidden') region")
        .write()
        .partitionBy("day", "region")
        .parquet(folder + "/days");

    ProductionProfile profile = ProductionProfile.capture(spark, folder + "/days");

    assertThat(profile.toString())
        .contains("min: 2026-03-01, max: 2026-03-04")
        .doesNotContain("hidden", "2020-02-02", "2019-01-01");
  }

  @Test
  void leavesTheCountAndTheLimitToADatabase() throws SQLException {
    String url = "jdbc:h2:mem:capture";
    try (Connection database = DriverManager.getConnection(url, "sa", "hunter2");
        Statement sql = database.createStatement()) {
      sql.execute(
          "CREATE TABLE accounts AS SELECT X id, X / 500 batch, MOD(X, 9) kind"
              + " FROM SYSTEM_RANGE(1, 50000)");
      sql.execute("SET QUERY_STATISTICS TRUE");
      spark
          .read()
          .format("jdbc")
          .options(Map.of("url", url, "user", "sa", "password", "hunter2", "dbtable", "accounts"))
          .load()
          .createOrReplaceTempView("accounts");

      TableFacts sampled = sample("accounts", new Capture.Budget(0, 5_000));

      try (ResultSet most =
          sql.executeQuery("SELECT MAX(max_row_count) FROM information_schema.query_statistics")) {
        most.next();
        assertThat(most.getLong(1)).isEqualTo(5_000);
      }
      assertThat(sampled.rows()).isEqualTo(Count.of(50_000));
      assertThat(sampled.bytes()).isEqualTo(50_000 * (8 + 8 + 4));
      assertThat(sampled.statistics()).contains(Statistics.NONE);
      assertThat(sampled.columns().get("ID").unique()).isTrue();
      assertThat(sampled.columns().get("ID").max()).isEmpty();
      assertThat(sampled.columns().get("KIND").distinct()).isEqualTo(Count.of(9));
      assertThat(sampled.columns().get("BATCH").distinct().value()).isBetween(90L, 120L);
      assertThat(ProductionProfile.capture(spark, "accounts").toString())
          .contains("BATCH: {distinct: 101,", "max: 100}")
          .doesNotContain("hunter2", "jdbc");
    }
  }

  @Test
  void capturesATableWithNoRows() {
    spark.sql("CREATE TABLE vacant (id LONG, day DATE) USING parquet PARTITIONED BY (day)");
    try {
      TableFacts table = capture("vacant").get("vacant");

      assertThat(table.bytes()).isZero();
      assertThat(table.rows()).isEqualTo(Count.ZERO);
      assertThat(table.partitions()).isEqualTo(Count.ZERO);
    } finally {
      spark.sql("DROP TABLE vacant");
    }
  }

  @Test
  void recordsOnlyPlannerSettingsThatDifferAndLeavesNoTrace() {
    spark.conf().set(BROADCAST_THRESHOLD, "10485760");
    spark.conf().set("spark.sql.cbo.enabled", true);
    spark.conf().set("spark.sql.files.maxPartitionBytes", "256MB");
    spark.conf().set("fs.s3a.secret.key", "hunter2");
    Map<String, String> before = Scala.map(spark.conf().getAll());
    List<Row> tables = spark.sql("SHOW TABLES").collectAsList();

    ProductionProfile profile = ProductionProfile.capture(spark, path("branches"));

    assertThat(profile.content().settings())
        .containsExactly(
            entry("spark.sql.cbo.enabled", "true"),
            entry("spark.sql.files.maxPartitionBytes", "256MB"),
            entry("spark.sql.shuffle.partitions", "4"));
    assertThat(Scala.map(spark.conf().getAll())).isEqualTo(before);
    assertThat(spark.sql("SHOW TABLES").collectAsList()).isEqualTo(tables);
    assertThat(context().getPersistentRDDs()).isEmpty();
  }

  @Test
  void savesWhatItLoadsAndCapturesAgain() {
    ProductionProfile profile = ProductionProfile.capture(spark, "bucketed_orders");
    Path file = folder.resolve("new/production.yaml");

    profile.save(file);

    assertThat(file).hasContent(profile.toString());
    assertThat(ProductionProfile.load(file).content()).isEqualTo(profile.content());
    assertThat(ProductionProfile.capture(spark, "bucketed_orders")).hasToString(profile.toString());
  }

  @Test
  void refusesWhatItCannotCapture() throws IOException {
    Files.writeString(folder.resolve("report.xlsx"), "PK");

    assertRefused("at least one table");
    assertRefused("\"no_such_table\" cannot be captured", path("orders"), "no_such_table");
    assertRefused("no file with data", folder + "/nowhere");
    assertRefused("createTempView", folder + "/report.xlsx");
    assertRefused("would both be \"orders\"", path("orders"), folder + "/orders");
  }

  private void assertRefused(String cause, String... tables) {
    assertThatThrownBy(() -> capture(tables))
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining(cause);
  }

  private Map<String, TableFacts> capture(String... tables) {
    return ProductionProfile.capture(spark, tables).content().tables();
  }

  private TableFacts sample(String table, Capture.Budget budget) {
    return Capture.tables(spark, List.of(table), budget).values().iterator().next();
  }

  private static List<String> bounds(ColumnFacts column) {
    return List.of(
        column.min().map(Literal::text).orElse("none"),
        column.max().map(Literal::text).orElse("none"));
  }

  private static long sizeOf(String table, String extension) {
    return FileUtils.listFiles(Path.of(table).toFile(), new String[] {extension}, true).stream()
        .mapToLong(file -> file.length())
        .sum();
  }
}
