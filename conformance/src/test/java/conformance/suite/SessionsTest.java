package conformance.suite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparkperf.junit.SparkPerfTest;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

@SparkPerfTest(conf = "spark.sql.shuffle.partitions=3")
@TestMethodOrder(MethodOrderer.MethodName.class)
class SessionsTest extends Fixture {
  @Test
  void a_injects(SparkSession spark) {
    assertThat(SparkSession.builder().getOrCreate()).isSameAs(spark);
    assertThat(spark.sql("SELECT DATE '2026-01-02'").first().get(0)).hasToString("2026-01-02");
    spark.table("orders").cache().createOrReplaceTempView("mine");
    spark.range(1).createOrReplaceGlobalTempView("ours");
    spark.udf().register("twice", twice());
    spark.conf().set("spark.sql.shuffle.partitions", 9);
  }

  @Test
  void b_isolates(SparkSession spark) {
    assertThat(spark.conf().get("spark.sql.shuffle.partitions")).isEqualTo("3");
    assertThat(
            spark.catalog().tableExists("mine")
                || spark.catalog().tableExists("global_temp.ours")
                || spark.catalog().functionExists("twice")
                || spark.catalog().isCached("orders"))
        .isFalse();
  }
}
