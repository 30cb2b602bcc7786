package dev.sparkperf.benchmark;

import static dev.sparkperf.assertions.SparkPerfAssertions.assertThatPlan;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sparkperf.assertions.Pitfall;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.benchmark.TPCDSSchemaHelper$;
import scala.jdk.javaapi.CollectionConverters;

/** A plan assertion with every pitfall rule, beside Spark's own planning. */
final class PlanningCost {
  private static final int WARM_UPS = 2;
  private static final int PASSES = 6;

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
    double[] ratios = new double[PASSES];
    double sparkMillis = 0;
    for (int pass = -WARM_UPS; pass < PASSES; pass++) {
      double[] total = new double[2];
      for (int i = 0; i < 2 * queries.size(); i++) {
        // The second planning of a query is the faster, so the sides take turns to go first.
        boolean asserting = Math.floorMod(i + i / 2 + pass, 2) == 0;
        String query = queries.get(i / 2);
        total[asserting ? 1 : 0] +=
            Bench.millis(
                asserting
                    ? () -> check(spark, query)
                    : () -> spark.sql(query).queryExecution().executedPlan());
      }
      ratios[Math.max(0, pass)] = total[1] / total[0];
      sparkMillis = total[0];
    }
    Bench.report(
        "%d TPC-DS plans: %s Spark's %.0f ms",
        queries.size(), Bench.spread("%.3fx", DoubleStream.of(ratios)), sparkMillis);
  }

  private static void check(SparkSession spark, String query) {
    assertThatPlan(spark.sql(query))
        .ignoring(Pitfall.BLOATED_PLAN, "large on purpose")
        .ignoring(Pitfall.NESTED_LOOP_JOIN, "empty tables")
        .hasNoPitfalls();
  }
}
