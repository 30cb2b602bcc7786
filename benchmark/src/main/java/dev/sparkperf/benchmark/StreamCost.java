package dev.sparkperf.benchmark;

import static dev.sparkperf.assertions.SparkPerfAssertions.assertThatRun;
import static dev.sparkperf.assertions.SparkPerfAssertions.measure;

import dev.sparkperf.assertions.SparkRun;
import java.nio.file.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.Trigger;

/** The check on a stream's state. The stream has run before the clock starts. */
final class StreamCost {
  private StreamCost() {}

  static void run(Path folder) {
    SparkSession spark = Bench.session();
    spark.conf().set("spark.sql.shuffle.partitions", 1);
    Features.time(
        "hasBoundedState, input files with a batch each",
        1,
        10,
        batches -> {
          String input = folder.resolve("in" + batches).toString();
          Dataset<Row> pings =
              spark
                  .range(0, 20L * batches, 1, batches)
                  .selectExpr("id", "timestamp_seconds(id) at");
          pings.write().parquet(input);
          SparkRun run =
              measure(
                  spark,
                  () ->
                      spark
                          .readStream()
                          .schema(pings.schema())
                          .option("maxFilesPerTrigger", 1)
                          .parquet(input)
                          .withWatermark("at", "1 hour")
                          .dropDuplicates("id", "at")
                          .writeStream()
                          .format("noop")
                          .option("checkpointLocation", input + "-checkpoint")
                          .trigger(Trigger.AvailableNow())
                          .start()
                          .awaitTermination());
          return () -> assertThatRun(run).hasBoundedState();
        });
  }
}
