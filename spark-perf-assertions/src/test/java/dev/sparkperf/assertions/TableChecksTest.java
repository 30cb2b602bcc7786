package dev.sparkperf.assertions;

import static dev.sparkperf.assertions.SparkPerfAssertions.assertThatPlan;
import static dev.sparkperf.assertions.SparkPerfAssertions.assertThatRun;
import static dev.sparkperf.assertions.Verdicts.assertFails;
import static dev.sparkperf.assertions.Verdicts.assertRefused;
import static org.apache.spark.sql.functions.broadcast;
import static org.apache.spark.sql.functions.col;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.sql.DriverManager;
import java.util.List;
import java.util.Properties;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TableChecksTest extends WithSpark {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "parquet, true",
    "orc, true",
    "csv, true",
    "json, true",
    "parquet, false",
    "orc, false",
    "csv, false",
    "json, false"
  })
  void seesWhatEachFileSourceReads(String format, boolean v1) {
    String path = folder.resolve("größe 1/Bestellungen für März").toString();
    monthly().repartition(col("month")).write().format(format).partitionBy("month").save(path);
    spark.conf().set(V1_SOURCES, v1 ? format : "");
    Dataset<Row> table = spark.read().schema(monthly().schema()).format(format).load(path);
    table.createOrReplaceTempView("sales");
    Dataset<Row> narrow = table.where("month = 2 AND status = 's1'").select("amount");
    Dataset<Row> broad =
        table.where("upper(status) = 'S1' AND month + id > 0").select("amount", "note");

    for (String name :
        List.of("sales", "bestellungen für märz", "größe 1/Bestellungen für März", path)) {
      assertThatPlan(narrow)
          .pushesFilterOn(name, "STATUS")
          .prunesPartitionsOn(name, "month")
          .readsOnlyColumns(name, "amount", "status");
    }
    RunAssert good =
        assertThatRun(spark, () -> drain(narrow))
            .pushesFilterOn("sales", "status")
            .readsRowsAtMost("sales", 1000)
            .readsFilesAtMost("sales", 1)
            .readsPartitionsAtMost("sales", 1);
    assertFails(() -> good.readsFilesAtMost("sales", 0), "1 was");

    RunAssert bad = assertThatRun(spark, () -> drain(broad));
    assertFails(() -> bad.pushesFilterOn("sales", "status"), "bare column");
    assertFails(() -> bad.prunesPartitionsOn("sales", "month"), "partitioned by : month");
    assertFails(
        () -> bad.readsOnlyColumns("sales", "amount", "status", "id"), "also read for note");
    assertFails(() -> bad.readsRowsAtMost("sales", 5999), "6,000 were");
    assertFails(() -> bad.readsFilesAtMost("sales", 5), "6 were");
    assertFails(
        () -> bad.readsPartitionsAtMost("sales", 5),
        "6 were",
        "filter on a partition column: month");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void seesWhatJdbcReads(boolean v1) throws Exception {
    String url = "jdbc:h2:mem:shop" + v1 + ";USER=sa;PASSWORD=hunter2";
    try (var database = DriverManager.getConnection(url);
        var statement = database.createStatement()) {
      statement.execute(
          "CREATE TABLE \"Käufe 1\" AS SELECT X ID, MOD(X, 10) K, 'n' NOTE FROM SYSTEM_RANGE(1,"
              + " 100)");
      spark
          .conf()
          .set(
              "spark.sql.catalog.h2",
              "org.apache.spark.sql.execution.datasources.v2.jdbc.JDBCTableCatalog");
      spark.conf().set("spark.sql.catalog.h2.url", url);
      spark.conf().set("spark.sql.catalog.h2.driver", "org.h2.Driver");
      Dataset<Row> table =
          v1
              ? spark.read().jdbc(url, "\"Käufe 1\"", new Properties())
              : spark.table("h2.PUBLIC.`Käufe 1`");

      RunAssert run = assertThatRun(spark, () -> drain(table.where("k = 3").select("id")));
      run.pushesFilterOn("käufe 1", "k")
          .readsOnlyColumns("Käufe 1", "id")
          .readsRowsAtMost("Käufe 1", 10);
      assertFails(() -> run.readsRowsAtMost("Käufe 1", 9), "10 were");
      assertFails(
          () ->
              assertThatPlan(table.where(twice().apply(col("k").cast("long")).equalTo(6)))
                  .pushesFilterOn("Käufe 1", "k"));
      assertRefused(() -> run.readsFilesAtMost("Käufe 1", 1), "does not report how many files");
      assertRefused(() -> run.readsPartitionsAtMost("Käufe 1", 1), "not partitioned");
      assertThat(assertRefused(() -> run.scansAtMost("other", 1), "Käufe 1"))
          .doesNotContain("hunter2");
      assertRefused(
          () ->
              assertThatRun(spark, () -> branches().write().jdbc(url, "COPY", new Properties()))
                  .writesFilesAtMost(1),
          "does not report");
    }
  }

  @Test
  void namesACatalogTableAlsoAfterPruning() {
    monthly()
        .write()
        .partitionBy("month")
        .option("path", folder.toString())
        .saveAsTable("catalogued");
    spark.sql("CREATE TEMP VIEW recent AS SELECT * FROM catalogued WHERE month > 3");
    RunAssert run = assertThatRun(spark, () -> drain(spark.table("recent")));
    for (String name :
        List.of(
            "catalogued", "default.catalogued", "spark_catalog.default.`catalogued`", "recent")) {
      run.readsPartitionsAtMost(name, 2);
      assertFails(() -> run.readsPartitionsAtMost(name, 1), "2 were");
    }
    spark.sql("DROP TABLE catalogued");
  }

  @Test
  void refusesWrongAndAmbiguousNames() {
    orders().write().parquet(folder.resolve("old/orders").toString());
    PlanAssert plan =
        assertThatPlan(
            orders()
                .union(spark.read().parquet(folder.resolve("old/orders").toString()))
                .join(branches(), "k"));
    plan.scansAtMost("old/orders", 1);
    assertRefused(() -> plan.scansAtMost("orders", 2), "matches 2 tables", "old/orders");
    assertRefused(() -> plan.scansAtMost("ders", 2), "No table named");
    assertRefused(() -> plan.pushesFilterOn("branches", "nme"), "Its columns: k, name");
    assertRefused(() -> plan.prunesPartitionsOn("branches", "nme"), "has no column");
    assertRefused(() -> plan.readsOnlyColumns("branches", "k", "name", "nme"), "has no column");

    RunAssert replaced =
        assertThatRun(
            spark,
            () ->
                Stream.of(orders(), branches())
                    .forEach(
                        table -> {
                          table.createOrReplaceTempView("source");
                          drain(spark.table("source"));
                        }));
    assertRefused(() -> replaced.scansAtMost("source", 1), "matches 2 tables");

    spark.conf().set("spark.sql.caseSensitive", true);
    assertRefused(() -> assertThatPlan(orders()).scansAtMost("ORDERS", 1), "No table named");
  }

  @Test
  void tellsViewsOverEqualInMemoryRowsApart() {
    spark.range(50).createOrReplaceTempView("a");
    spark.range(50).createOrReplaceTempView("b");
    PlanAssert plan =
        assertThatPlan(spark.table("a").join(broadcast(spark.table("b")), "id"))
            .broadcasts("b")
            .doesNotBroadcast("a");
    assertRefused(() -> plan.pushesFilterOn("a", "id"), "held in memory");
  }

  @Test
  void knowsNestedFields() {
    orders()
        .selectExpr("id", "array(struct(k qty, note)) items", "struct(g, status) head")
        .write()
        .mode("overwrite")
        .parquet(folder.toString());
    spark.read().parquet(folder.toString()).createOrReplaceTempView("baskets");
    PlanAssert plan =
        assertThatPlan(spark.table("baskets").where("head.g = 1").select("items.qty"));
    plan.readsOnlyColumns("baskets", "items.qty", "head.g")
        .readsOnlyColumns("baskets", "items", "head", "items.note")
        .pushesFilterOn("baskets", "head.g");
    assertFails(() -> plan.readsOnlyColumns("baskets", "items.note", "head"), "items.qty");
  }

  @Test
  void countsOnlyFiltersThatCanSkipData() {
    assertFails(
        () -> assertThatPlan(orders().join(branches(), "k")).pushesFilterOn("orders", "k"),
        "pushed : none");
    assertFails(
        () ->
            assertThatPlan(orders().where("k = 1 OR length(note) = 2"))
                .pushesFilterOn("orders", "k"));
    assertFails(
        () -> assertThatPlan(orders().where("k = 1").union(orders())).pushesFilterOn("orders", "k"),
        "1 of its 2 scans");
    assertThatPlan(orders().where("k IS NOT NULL")).pushesFilterOn("orders", "k");
    assertThatPlan(orders().where("k IN (1, 2) OR NOT g < 3")).pushesFilterOn("orders", "g");

    for (String encoding : List.of("INT96", "TIMESTAMP_MICROS")) {
      spark.conf().set("spark.sql.parquet.outputTimestampType", encoding);
      orders()
          .selectExpr("timestamp_seconds(id) ts")
          .write()
          .parquet(folder.resolve(encoding).toString());
    }
    Function<String, PlanAssert> recent =
        name ->
            assertThatPlan(
                spark
                    .read()
                    .parquet(folder.resolve(name).toString())
                    .where("ts > timestamp_seconds(10)"));
    recent.apply("TIMESTAMP_MICROS").pushesFilterOn("TIMESTAMP_MICROS", "ts");
    assertFails(() -> recent.apply("INT96").pushesFilterOn("INT96", "ts"), "TIMESTAMP_MICROS");

    spark.conf().set("spark.sql.parquet.filterPushdown", false);
    assertFails(() -> assertThatPlan(orders().where("k = 1")).pushesFilterOn("orders", "k"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"json", "csv"})
  void addsTheRowsOfSchemaInference(String format) {
    String path = folder.resolve("events").toString();
    orders().write().format(format).save(path);
    RunAssert run =
        assertThatRun(
            spark, () -> drain(spark.read().option("inferSchema", true).format(format).load(path)));
    run.hasActionsAtMost(1).readsRowsAtMost("events", 2 * ROWS);
    assertFails(() -> run.readsRowsAtMost("events", ROWS), "6,000 of them to infer the schema");
  }

  @Test
  void refusesAFixtureThatCannotExceedTheLimit() {
    monthly()
        .where("month = 1")
        .write()
        .partitionBy("month")
        .parquet(folder.resolve("single").toString());
    assertRefused(
        () ->
            assertThatRun(
                    spark, () -> drain(spark.read().parquet(folder.resolve("single").toString())))
                .readsPartitionsAtMost("single", 1),
        "only one partition");
    Dataset<Row> globbed =
        spark
            .read()
            .option("basePath", folder.resolve("single").toString())
            .parquet(folder.resolve("single") + "/month=*");
    assertRefused(
        () ->
            assertThatRun(spark, () -> drain(globbed.where("k = 1")))
                .readsPartitionsAtMost("single", 1),
        "only one partition");

    orders().limit(0).write().mode("overwrite").parquet(folder.resolve("empty").toString());
    assertRefused(
        () ->
            assertThatRun(
                    spark, () -> drain(spark.read().parquet(folder.resolve("empty").toString())))
                .readsRowsAtMost("empty", 10),
        "has no rows");
  }

  @Test
  void refusesAReadLimitThatNoReadCameNear() {
    RunAssert noMatch =
        assertThatRun(
            spark,
            () ->
                drain(
                    monthly()
                        .where("month = 99")
                        .union(monthly().where("month = 98"))
                        .select("id")
                        .union(branches().select("k"))));
    assertRefused(() -> noMatch.readsPartitionsAtMost("monthly", 1), "No file of monthly");
    assertRefused(() -> noMatch.readsRowsAtMost("monthly", 1000), "No file of monthly");
    noMatch.readsFilesAtMost("monthly", 0);

    drain(monthly().cache());
    RunAssert cached = assertThatRun(spark, () -> drain(monthly()));
    assertRefused(() -> cached.readsPartitionsAtMost("monthly", 1), "only from a cache");
    assertRefused(() -> cached.scansAtMost("monthly", 1), "only from a cache");
    cached.scansAtMost("monthly", 0).readsRowsAtMost("monthly", 0);
  }

  @Test
  void aNullGuardPrunesNothing() {
    for (Dataset<Row> guarded :
        List.of(
            monthly().where("month IS NOT NULL"), monthly().na().drop(new String[] {"month"}))) {
      assertFails(
          () -> assertThatPlan(guarded).prunesPartitionsOn("monthly", "month"), "lacks that");
      assertThatPlan(guarded.where("month = 1")).prunesPartitionsOn("monthly", "month");
    }
  }

  @Test
  void countsAPartitionThatIsReadByItsFolder() {
    Dataset<Row> one =
        spark.read().option("basePath", path("monthly")).parquet(path("monthly") + "/month=1");
    assertThatRun(spark, () -> drain(one)).readsPartitionsAtMost("monthly", 1);
  }
}
