package dev.sparkperf.benchmark;

import dev.sparkperf.assertions.ProductionProfile;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;

/** Capturing a Parquet table, beside Spark's own statistics of all its columns. */
final class CaptureCost {
  /** A key, a category, an amount, a date and a text. */
  private static final List<String> COLUMNS =
      List.of(
          "id + %d",
          "int(pmod(hash(id, %d), 300))",
          "pmod(hash(id, %d), 100000) / 100d",
          "date_add(date'2024-01-01', pmod(hash(id, %d), 730))",
          "concat('customer-', pmod(hash(id, %d), 50000))");

  private CaptureCost() {}

  static void run(Path folder) throws IOException {
    SparkSession spark = Bench.session();
    compare(spark, folder.resolve("small"), 10_000, 10, 1);
    compare(spark, folder.resolve("long"), 10_000_000, 10, 2);
    compare(spark, folder.resolve("broad"), 200_000, 40, 2);
    compare(spark, folder.resolve("wide"), 10_000, 200, 2);
    compare(spark, folder.resolve("scattered"), 10_000, 10, 1_000);
  }

  private static void compare(SparkSession spark, Path path, int rows, int columns, int files)
      throws IOException {
    String table = "captured_" + path.getFileName();
    // Copies of one file are much quicker to make than many files.
    int written = files > 2 ? 1 : files;
    spark
        .range(0, (long) rows / files * written, 1, written)
        .selectExpr(
            IntStream.range(0, columns)
                .mapToObj(i -> COLUMNS.get(i % COLUMNS.size()).formatted(i) + " AS c" + i)
                .toArray(String[]::new))
        .write()
        .option("path", path.toString())
        .saveAsTable(table);
    Path first = Path.of(URI.create(spark.table(table).inputFiles()[0]));
    for (int copy = written; copy < files; copy++) {
      Files.copy(first, path.resolve("copy-" + copy + ".parquet"));
    }
    spark.catalog().refreshTable(table);
    double[] times =
        Bench.sideBySide(
            files == 1 ? 1 : 0,
            files == 1 ? 3 : 1,
            () -> spark.sql("ANALYZE TABLE " + table + " COMPUTE STATISTICS FOR ALL COLUMNS"),
            () -> ProductionProfile.capture(spark, table));
    Bench.report(
        "ProductionProfile.capture, %,d rows, %d columns, %,d files: %,.0f ms, ANALYZE TABLE %,.0f"
            + " ms (%.2fx)",
        rows, columns, files, times[0] * times[1], times[0], times[1]);
  }
}
