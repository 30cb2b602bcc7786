package conformance.reported;

import static dev.sparkperf.assertions.SparkPerfAssertions.assertThatRun;
import static dev.sparkperf.assertions.SparkPerfAssertions.assumeProfile;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.expr;
import static org.apache.spark.sql.functions.udf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.sparkperf.assertions.AssumedSize;
import dev.sparkperf.assertions.ProductionProfile;
import dev.sparkperf.assertions.RefusedException;
import dev.sparkperf.assertions.RunAssert;
import dev.sparkperf.junit.SparkPerfTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/**
 * Everyday changes to one job, against its baseline, with more and with less known of production.
 */
@SparkPerfTest
class BaselineChangesTest {
  private enum Known {
    FACTS,
    SIZES,
    NOTHING
  }

  private static final Map<String, Consumer<Rides>> HARMLESS = new LinkedHashMap<>();
  private static final Map<String, Consumer<Rides>> COSTLY = new LinkedHashMap<>();

  static {
    HARMLESS.put("a larger fixture", job -> job.rows = 4_000);
    HARMLESS.put("an edited fixture", job -> job.status = "'done'");
    HARMLESS.put("tables grew", job -> job.growth = 2.5);
    HARMLESS.put("another table grew", job -> job.driversMegabytes = 2_000);
    HARMLESS.put("another date", job -> job.day = job.day.minusDays(2));
    HARMLESS.put("one more sum", job -> job.sums.add("sum(tip) tips"));
    HARMLESS.put("an average", job -> job.sums.add("avg(fare) mean"));
    HARMLESS.put(
        "a lookup at the end",
        job -> job.beforeWrite = rows -> rows.join(table(rows, "cities"), "city_id"));
    HARMLESS.put(
        "a lookup at the start",
        job -> {
          job.afterRead = rows -> rows.join(table(rows, "cities"), "city_id");
          job.keys.set(1, "city");
        });
    HARMLESS.put(
        "a rename",
        job -> {
          job.afterRead = rows -> rows.withColumnRenamed("fare", "price");
          job.sums.set(0, "sum(price) revenue");
        });
    HARMLESS.put(
        "the range written out",
        job -> job.filter = "status IN ('done') AND day >= 'FROM' AND day < date_add('TO', 1)");
    HARMLESS.put("one more filter", job -> job.filter += " AND fare > 0");
    HARMLESS.put(
        "a derived column",
        job -> job.beforeWrite = rows -> rows.withColumn("busy", expr("trips > 50")));
    HARMLESS.put(
        "a check of the lookup", job -> job.first = spark -> spark.table("cities").count());
    HARMLESS.put("one more day", job -> job.days = 8);
    HARMLESS.put(
        "a sum on a larger fixture",
        HARMLESS.get("one more sum").andThen(HARMLESS.get("a larger fixture")));

    COSTLY.put("a month", job -> job.days = 30);
    COSTLY.put("a month, and tables grew", COSTLY.get("a month").andThen(job -> job.growth = 2.5));
    COSTLY.put(
        "a month, and tables shrank", COSTLY.get("a month").andThen(job -> job.growth = 0.1));
    COSTLY.put(
        "a month of a one-day fixture", COSTLY.get("a month").andThen(job -> job.fixtureDays = 1));
    COSTLY.put("no start", job -> job.filter = "day <= 'TO' AND status = 'done'");
    COSTLY.put("the bronze layer", job -> job.layer = "bronze");
    COSTLY.put(
        "few partitions", job -> job.afterRead = rows -> rows.repartition(8, col("trip_id")));
    COSTLY.put(
        "few partitions by a setting",
        job -> job.first = spark -> spark.conf().set("spark.sql.shuffle.partitions", 8));
    COSTLY.put("a coarser window", job -> job.runningBy = "city_id");
    COSTLY.put("the route is kept", job -> job.sums.add("max(route) route"));
    COSTLY.put(
        "a count for the log",
        job -> job.afterLatest = rows -> rows.count() < 0 ? rows.limit(0) : rows);
    COSTLY.put(
        "the day through a UDF",
        job -> {
          job.first =
              spark ->
                  spark
                      .udf()
                      .register(
                          "same",
                          udf((UDF1<String, String>) day -> day, DataTypes.StringType)
                              .asNondeterministic());
          job.filter = "same(string(day)) BETWEEN 'FROM' AND 'TO' AND status = 'done'";
        });
    COSTLY.put(
        "a self-join",
        job ->
            job.afterLatest =
                rows ->
                    rows.join(rows.selectExpr("driver_id", "trip_id other"), "driver_id")
                        .where("other <= trip_id"));
    COSTLY.put("one output task", job -> job.afterRead = rows -> rows.coalesce(1));
    COSTLY.put("a needless repartition", job -> job.afterRead = rows -> rows.repartition(9));
  }

  @TempDir Path folder;

  private static Dataset<Row> table(Dataset<Row> beside, String name) {
    return beside.sparkSession().table(name);
  }

  @TestFactory
  Stream<DynamicTest> passesTheHarmlessAndFailsTheCostly(SparkSession spark) {
    return Stream.of(Known.values())
        .map(known -> dynamicTest(known.name(), () -> judge(known, spark)));
  }

  private void judge(Known known, SparkSession spark) throws IOException {
    Recording baselines = new Recording(folder);
    baselines.record(run(job -> {}, known, spark), known.name());
    Set<String> misjudged = new TreeSet<>();
    for (Map<String, Consumer<Rides>> changes : java.util.List.of(HARMLESS, COSTLY)) {
      for (Map.Entry<String, Consumer<Rides>> change : changes.entrySet()) {
        RunAssert run = run(change.getValue(), known, spark).as(known + ", " + change.getKey());
        boolean failed = false;
        try {
          baselines.compare(run, known.name());
        } catch (AssertionError | RefusedException notPassed) {
          failed = true;
        }
        if (failed != COSTLY.containsKey(change.getKey())) {
          misjudged.add(change.getKey());
        }
      }
    }
    assertThat(misjudged).as(known.name()).isEmpty();
  }

  private RunAssert run(Consumer<Rides> change, Known known, SparkSession shared)
      throws IOException {
    SparkSession spark = shared.newSession();
    SparkSession.setActiveSession(spark);
    Rides job = new Rides();
    change.accept(job);
    Path data = folder.resolve(job.fixture());
    if (!Files.exists(data)) {
      job.writeFixture(spark, data);
    }
    Map.of(
            "silver_trips",
            "silver/trips",
            "bronze_trips",
            "bronze/trips",
            "drivers",
            "silver/drivers",
            "cities",
            "silver/cities")
        .forEach(
            (view, path) ->
                spark.read().parquet(data.resolve(path).toString()).createOrReplaceTempView(view));
    if (known == Known.NOTHING) {
      return assertThatRun(spark, () -> job.run(spark, folder.resolve("out")));
    }
    Path profile =
        Files.writeString(folder.resolve("production.yaml"), job.profile(known == Known.FACTS));
    try (AssumedSize production = assumeProfile(spark, ProductionProfile.load(profile))) {
      return assertThatRun(spark, () -> job.run(spark, folder.resolve("out")));
    }
  }
}
