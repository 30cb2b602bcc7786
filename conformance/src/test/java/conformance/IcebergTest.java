package conformance;

import static conformance.suite.Fixture.fails;
import static dev.sparkperf.assertions.SparkPerfAssertions.assertThatPlan;

import dev.sparkperf.assertions.PlanAssert;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;

@OnIceberg
class IcebergTest extends TableFormat {
  IcebergTest() {
    super("iceberg");
  }

  @Test
  void aTransformPrunesOnlyByTestsThatItKeeps(SparkSession spark) {
    spark.sql(
        "CREATE OR REPLACE TABLE hashed USING iceberg PARTITIONED BY (bucket(4, id), truncate(50,"
            + " amount)) AS SELECT * FROM sales");
    Function<String, PlanAssert> where =
        filter -> assertThatPlan(spark.table("hashed").where(filter));
    where.apply("id = 5").prunesPartitionsOn("hashed", "id");
    where.apply("id IN (5, 6) OR amount < 10").prunesPartitionsOn("hashed", "id");
    where.apply("amount < 10").prunesPartitionsOn("hashed", "amount");
    for (String filter : List.of("id < 5", "id <> 5", "id NOT IN (5, 6)", "id = 5 OR branch = 1")) {
      fails("a bucket needs = or IN", () -> where.apply(filter).prunesPartitionsOn("hashed", "id"));
    }
    fails("lacks that", () -> where.apply("amount <> 10").prunesPartitionsOn("hashed", "amount"));
  }

  @Test
  void metadataColumnsAreNoColumnsOfTheTable(SparkSession spark) {
    assertThatPlan(spark.sql("SELECT id, _file, _pos, _partition FROM sales"))
        .readsOnlyColumns("sales", "id");
  }
}
