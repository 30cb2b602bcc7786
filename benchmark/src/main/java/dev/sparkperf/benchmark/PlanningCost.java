package dev.sparkperf.benchmark;

import static dev.sparkperf.assertions.SparkPerfAssertions.assertThatPlan;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.sparkperf.assertions.Pitfall;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.benchmark.TPCDSSchemaHelper$;
import scala.jdk.javaapi.CollectionConverters;

/** A plan assertion with every pitfall rule, beside Spark's own planning. */
final class PlanningCost {
  private PlanningCost() {}

  static void run() throws IOException {
    SparkSession spark = Bench.session();
    CollectionConverters.asJava(TPCDSSchemaHelper$.MODULE$.tableColumns())
        .forEach(
            (table, columns) ->
                spark.sql("CREATE TABLE " + table + " (" + columns + ") USING parquet"));
    List<String> queries = new ArrayList<>();
    for (String name :
        IntStream.rangeClosed(1, 99)
            .boxed()
            .flatMap(n -> Stream.of("", "a", "b").map(variant -> "/tpcds/q" + n + variant + ".sql"))
            .toList()) {
      try (InputStream in = PlanningCost.class.getResourceAsStream(name)) {
        if (in != null) {
          queries.add(new String(in.readAllBytes(), UTF_8));
        }
      }
    }
    double[] total = new double[2];
    for (int pass = 0; pass < 4; pass++) {
      for (String query : queries) {
        double[] times = compare(spark, query, 0, 1, pass % 2 == 0);
        total[0] += pass < 2 ? 0 : times[0];
        total[1] += pass < 2 ? 0 : times[1];
      }
    }
    Bench.report(
        "%d TPC-DS plans: %.3fx Spark's %.0f ms",
        queries.size(), total[1] / total[0], total[0] / 2);

    spark.range(10).createOrReplaceTempView("t");
    for (int branches : List.of(170, 1700)) {
      double[] times = compare(spark, union(branches), 1, 1, true);
      Bench.report(
          "a plan of %d operators: %.0f ms, of which Spark takes %.0f",
          3 * branches + 1, times[1], times[0]);
    }
  }

  /** In groups, since Spark's parser overflows its stack on a flat list. */
  private static String union(int branches) {
    return IntStream.range(0, branches / 34)
        .mapToObj(
            group ->
                IntStream.range(0, 34)
                    .mapToObj(i -> "SELECT id + " + i + " FROM t WHERE id > " + group)
                    .collect(joining(" UNION ALL ", "(", ")")))
        .collect(joining(" UNION ALL "));
  }

  /** The milliseconds of Spark alone, and with the assertion. */
  private static double[] compare(
      SparkSession spark, String query, int warmUps, int rounds, boolean sparkFirst) {
    Runnable planning = () -> spark.sql(query).queryExecution().executedPlan();
    Runnable asserting =
        () ->
            assertThatPlan(spark.sql(query))
                .ignoring(Pitfall.BLOATED_PLAN, "large on purpose")
                .ignoring(Pitfall.NESTED_LOOP_JOIN, "empty tables")
                .hasNoPitfalls();
    double first = Bench.sideBySide(warmUps, rounds, sparkFirst ? planning : asserting)[0];
    double second = Bench.sideBySide(warmUps, rounds, sparkFirst ? asserting : planning)[0];
    return sparkFirst ? new double[] {first, second} : new double[] {second, first};
  }
}
