package dev.sparkperf.assertions;

import static org.apache.spark.sql.functions.expr;
import static org.apache.spark.sql.functions.udf;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.commons.io.FileUtils;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.expressions.UserDefinedFunction;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A session that was built by hand, as without the extension, and a few Parquet tables. */
abstract class WithSpark {
  static final String AQE = "spark.sql.adaptive.enabled";
  static final String BROADCAST_THRESHOLD = "spark.sql.autoBroadcastJoinThreshold";
  static final String V1_SOURCES = "spark.sql.sources.useV1SourceList";
  static final int ROWS = 6_000;

  private static final Path FOLDER = temporaryFolder();
  private static final SparkSession BASE = start();

  SparkSession spark;

  @BeforeEach
  void newSession() {
    spark = BASE.newSession();
    SparkSession.setActiveSession(spark);
  }

  @AfterEach
  void clearCaches() {
    spark.catalog().clearCache();
  }

  /** id, k (60 values), g (5), amount, status (3), note. */
  Dataset<Row> orders() {
    return spark
        .read()
        .schema("id LONG, k LONG, g LONG, amount LONG, status STRING, note STRING")
        .parquet(path("orders"));
  }

  /** The orders, partitioned by month (6 values). */
  Dataset<Row> monthly() {
    return spark
        .read()
        .schema("id LONG, k LONG, g LONG, amount LONG, status STRING, note STRING, month INT")
        .parquet(path("monthly"));
  }

  /** k (60 values), name. */
  Dataset<Row> branches() {
    return spark.read().schema("k LONG, name STRING").parquet(path("branches"));
  }

  Dataset<Row> inMemory(int rows) {
    return spark.createDataFrame(
        LongStream.range(0, rows).mapToObj(i -> RowFactory.create(i, i % 5)).toList(),
        StructType.fromDDL("id LONG, k LONG"));
  }

  Dataset<Row> fromRdd(int rows) {
    List<Row> data =
        LongStream.range(0, rows).mapToObj(i -> RowFactory.create(i, "name" + i)).toList();
    return spark.createDataFrame(
        context().parallelize(data, 2), StructType.fromDDL("k LONG, name STRING"));
  }

  JavaSparkContext context() {
    return JavaSparkContext.fromSparkContext(spark.sparkContext());
  }

  static UserDefinedFunction twice() {
    return udf((UDF1<Long, Long>) x -> 2 * x, DataTypes.LongType).withName("twice");
  }

  static void drain(Dataset<?> data) {
    data.write().format("noop").mode("overwrite").save();
  }

  static String path(String table) {
    return FOLDER.resolve(table).toString();
  }

  private static SparkSession start() {
    SparkSession spark =
        SparkSession.builder()
            .master("local[2,2]")
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.ui.enabled", false)
            .config("spark.ui.retainedTasks", 1000)
            .config("spark.sql.shuffle.partitions", 4)
            .config("spark.sql.artifact.isolation.enabled", false)
            .config("spark.sql.warehouse.dir", path("warehouse"))
            .getOrCreate();
    Dataset<Row> orders =
        spark
            .range(0, ROWS, 1, 2)
            .selectExpr(
                "id",
                "id % 60 k",
                "id % 5 g",
                "id * 7 % 100 amount",
                "concat('s', id % 3) status",
                "md5(string(id)) note");
    Dataset<Row> branches = spark.range(0, 60, 1, 1).selectExpr("id k", "concat('b', id) name");
    orders.write().parquet(path("orders"));
    orders
        .withColumn("month", expr("int(id DIV 1000)"))
        .write()
        .partitionBy("month")
        .parquet(path("monthly"));
    branches.write().parquet(path("branches"));
    orders.write().bucketBy(4, "k").saveAsTable("bucketed_orders");
    branches.write().bucketBy(4, "k").saveAsTable("bucketed_branches");
    return spark;
  }

  private static Path temporaryFolder() {
    try {
      Path folder = Files.createTempDirectory("spark-perf-test-");
      Runtime.getRuntime()
          .addShutdownHook(new Thread(() -> FileUtils.deleteQuietly(folder.toFile())));
      return folder;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
