package dev.sparkperf.benchmark;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sparkperf.benchmark.ColdSuites.Side;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An ordinary suite with five rows in memory, from a cold JVM, watched and not. */
final class WatchCost {
  private WatchCost() {}

  static void run(String variant) throws Exception {
    ColdSuites.run("watch", variant, sides("100 tests", 20));
  }

  static void tenfold() throws Exception {
    ColdSuites.compare("watch", ColdSuites.ROUNDS, sides("1,000 tests", 200));
  }

  private static Side[] sides(String tests, int classes) throws URISyntaxException {
    Path profile = Path.of(requireNonNull(WatchCost.class.getResource("shop.yaml")).toURI());
    return new Side[] {
      Side.byHand(
          tests + ", watched",
          Suite.class,
          "classes=" + classes,
          "sparkperf.watch=true",
          "sparkperf.profile=" + profile),
      Side.byHand(tests + ", not watched", Suite.class, "classes=" + classes)
    };
  }

  /** The class's number goes into each query, so that no two tests have the same plan. */
  static class Suite extends SuiteCost.Classes {
    private final SparkSession spark = HandWritten.session();

    private Dataset<Row> sales() {
      return spark.createDataFrame(
          LongStream.range(0, 5)
              .mapToObj(i -> RowFactory.create(i, i % 2, i % 3, 1000 + i, "n" + i))
              .toList(),
          StructType.fromDDL(
              "sale_id LONG, customer_id LONG, store_id LONG, amount LONG, note STRING"));
    }

    @Test
    void cleans() {
      assertThat(ShopJobs.cleaned(sales(), number).collectAsList()).hasSize(5);
    }

    @Test
    void sumsByCity() {
      Dataset<Row> stores =
          spark.createDataFrame(
              List.of(RowFactory.create(0L, "Oslo"), RowFactory.create(1L, "Rome")),
              StructType.fromDDL("store_id LONG, city STRING"));
      assertThat(ShopJobs.byCity(sales(), stores, number).collectAsList()).hasSize(2);
    }

    @Test
    void keepsOneForEachCustomer() {
      assertThat(ShopJobs.latest(sales(), number).collectAsList()).hasSize(2);
    }

    @Test
    void numbersTheRows() {
      assertThat(ShopJobs.numbered(sales(), number).collectAsList()).hasSize(5);
    }

    @Test
    void stores(@TempDir Path folder) {
      ShopJobs.store(sales(), number, folder.toString());
      assertThat(spark.read().parquet(folder.toString()).count()).isEqualTo(5);
    }
  }
}
