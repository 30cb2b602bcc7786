package dev.sparkperf.benchmark;

import static dev.sparkperf.assertions.SparkPerfAssertions.assertThatRun;
import static dev.sparkperf.assertions.SparkPerfAssertions.measure;

import dev.sparkperf.assertions.SparkRun;
import dev.sparkperf.junit.internal.session.SessionSpec;
import dev.sparkperf.junit.internal.session.SharedContext;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;

/** The check on what a Delta MERGE rewrites. The MERGE has run before the clock starts. */
final class MergeCost {
  private MergeCost() {}

  static void run(Path folder) {
    SharedContext.prepareJvm();
    SparkSession spark =
        SharedContext.newSession(
            SessionSpec.parse(
                Optional.empty(),
                List.of(List.of(Pipelines.WithDelta.EXTENSION, Pipelines.WithDelta.CATALOG))),
            true);
    Features.time(
        "rewritesFilesAtMost, files in the table",
        2,
        40,
        files -> {
          String name = "meters" + files;
          String path = folder.resolve(name).toString();
          spark.range(0, 5L * files, 1, files).write().format("delta").save(path);
          SparkRun run =
              measure(
                  spark,
                  () ->
                      spark.sql(
                          "MERGE INTO delta.`%s` t USING (SELECT id FROM range(0, 1000, 5)) s"
                                  .formatted(path)
                              + " ON t.id = s.id WHEN MATCHED THEN DELETE"));
          return () -> assertThatRun(run).rewritesFilesAtMost(name, files);
        });
  }
}
