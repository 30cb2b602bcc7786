package conformance;

import static dev.sparkperf.assertions.SparkPerfAssertions.measure;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.udf;
import static org.assertj.core.api.Assertions.assertThat;

import conformance.suite.Fixture;
import dev.sparkperf.assertions.SparkRun;
import dev.sparkperf.junit.SparkPerfTest;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

@EnabledIfSystemProperty(named = "sparkperf.master", matches = "local-cluster.*")
@SparkPerfTest
class KilledExecutorTest {
  @Test
  void countsRecomputedWorkOnce(SparkSession spark, @TempDir Path folder) {
    String once = folder.resolve("killed").toString();
    UDF1<Long, Long> fatal =
        id -> {
          if (new File(once).createNewFile()) {
            Runtime.getRuntime().halt(1);
          }
          return id;
        };
    Dataset<Row> query =
        spark
            .range(0, 1000, 1, 4)
            .repartition(4)
            .select(udf(fatal, DataTypes.LongType).asNondeterministic().apply(col("id")));

    SparkRun run = measure(spark, () -> Fixture.run(query));

    assertThat(new File(once)).exists();
    assertThat(List.<Number>of(run.stages(), run.tasks(), run.shuffledRows(), run.shuffles()))
        .as("%s", run)
        .containsExactly(2, 8L, 1000L, 1);
  }
}
