package conformance;

import static dev.sparkperf.assertions.SparkPerfAssertions.assertThatRun;
import static dev.sparkperf.assertions.SparkPerfAssertions.measure;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sparkperf.assertions.SparkRun;
import dev.sparkperf.junit.AssumeSize;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;

@OnIceberg
class IcebergOwnWorkTest extends OwnWork {
  IcebergOwnWorkTest() {
    super("iceberg");
  }

  @Test
  @AssumeSize(table = "sales", size = "2TB")
  void aRewriteIsOneActionOnItsTable(SparkSession spark) {
    String rewrite =
        "CALL lake.system.rewrite_data_files(table => 'sales', options => map('rewrite-all',"
            + " 'true')";
    SparkRun packed = isClean(spark, rewrite + ")");
    assertThat(packed.toString()).contains("CALL at OwnWork.java");
    assertThat(packed.rowsRead("sales")).isEqualTo(2000);
    isClean(spark, rewrite + ", strategy => 'sort', sort_order => 'zorder(id, amount)')");

    SparkRun twice =
        measure(
            spark,
            () -> {
              for (int i = 0; i < 2; i++) {
                spark.sql(rewrite + ")");
              }
            });
    assertThat(twice.actions()).as("%s", twice).isEqualTo(2);
    assertThatRun(spark, () -> spark.sql("CALL lake.system.rewrite_manifests('sales')")).hasNoUdf();
  }
}
