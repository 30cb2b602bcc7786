package conformance;

import static dev.sparkperf.assertions.SparkPerfAssertions.assertThatRun;
import static dev.sparkperf.assertions.SparkPerfAssertions.measure;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sparkperf.junit.AssumeSize;
import dev.sparkperf.junit.SparkPerfTest;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

@EnabledIfSystemProperty(named = "format", matches = "delta")
@SparkPerfTest(
    conf = {
      "spark.sql.extensions=io.delta.sql.DeltaSparkSessionExtension",
      "spark.sql.catalog.spark_catalog=org.apache.spark.sql.delta.catalog.DeltaCatalog"
    })
class DeltaOwnWorkTest extends OwnWork {
  DeltaOwnWorkTest() {
    super("delta");
  }

  @Test
  @AssumeSize(table = "sales", size = "2TB")
  void upkeepHasNoneOfTheUsersCode(SparkSession spark) {
    spark.sql("INSERT INTO sales SELECT * FROM sales");
    assertThat(isClean(spark, "OPTIMIZE sales WHERE month = 0").rowsRead("sales")).isEqualTo(2000);
    isClean(spark, "OPTIMIZE sales WHERE month = 1 ZORDER BY (amount)");
    assertThat(isClean(spark, "VACUUM sales DRY RUN").toString()).contains("VACUUM at ");
  }

  @Test
  void deletionVectorsAddNoJoinAndNoLambda(SparkSession spark) {
    spark.sql("ALTER TABLE sales SET TBLPROPERTIES ('delta.enableDeletionVectors' = true)");
    assertThatRun(isClean(spark, "DELETE FROM sales WHERE id = 1005")).hasBroadcastsAtMost(0);
    assertThatRun(isClean(spark, MERGE)).readsRowsAtMost("updates", 1000);
  }

  @Test
  @EnabledIfSystemProperty(named = "sparkperf.tuning", matches = "off")
  void aLogThatIsReadInDeltasFiftyTasksAddsNoWork(SparkSession spark) {
    spark.conf().set("spark.databricks.delta.snapshotPartitions", 50);
    isClean(spark, "UPDATE sales SET amount = 0 WHERE id = 5");
    assertThat(isClean(spark, MERGE).rowsRead("updates")).isEqualTo(1000);
  }

  @Test
  void aCountFromTheLogReadsNoRows(SparkSession spark) {
    assertThat(measure(spark, () -> spark.table("sales").count()).toString())
        .doesNotContain("in-memory rows");
  }
}
