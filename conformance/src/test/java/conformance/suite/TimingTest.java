package conformance.suite;

import static dev.sparkperf.assertions.SparkPerfAssertions.assertBuiltinFasterThanUdf;
import static dev.sparkperf.assertions.SparkPerfAssertions.assertCacheSpeedupAtLeast;
import static dev.sparkperf.assertions.SparkPerfAssertions.assertScalesLinearly;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.udf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sparkperf.junit.SparkPerfTest;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;

@SparkPerfTest
class TimingTest {
  private static Dataset<Row> waiting(SparkSession spark) {
    UDF1<Long, Double> half =
        id -> {
          Thread.sleep(400);
          return id / 2.0;
        };
    return spark.range(2).select(udf(half, DataTypes.DoubleType).apply(col("id")).as("half"));
  }

  @Test
  void timesACacheAndAUdf(SparkSession spark) {
    assertThat(assertCacheSpeedupAtLeast(waiting(spark).repartition(2), 1.2).ratio())
        .isGreaterThan(1.2);
    assertBuiltinFasterThanUdf(spark.range(2).selectExpr("id * (0.5D + 1e-12)"), waiting(spark));
  }

  @Test
  void countsGrowth(SparkSession spark) {
    Fixture.fails(
        "pairs compared",
        () ->
            assertScalesLinearly(
                spark, 50, rows -> spark.range(rows).crossJoin(spark.range(rows)).count()));
  }
}
