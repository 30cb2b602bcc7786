package shop;

import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** The shop's test data, as Parquet files with a view over each. */
final class Shop {
  private Shop() {}

  /** Orders in 24 monthly partitions, one customer for every ten orders, and 8 branches. */
  static void create(SparkSession spark, Path folder, long orders) {
    orders(spark, orders).write().partitionBy("month").parquet(folder.resolve("orders").toString());
    spark
        .range(orders / 10)
        .selectExpr("id customer_id", "concat('segment ', id % 5) segment")
        .write()
        .parquet(folder.resolve("customers").toString());
    spark
        .range(0, 8, 1, 1)
        .selectExpr("id branch_id", "concat('city ', id) city")
        .write()
        .parquet(folder.resolve("branches").toString());
    for (String table : List.of("orders", "customers", "branches")) {
      spark.read().parquet(folder.resolve(table).toString()).createOrReplaceTempView(table);
    }
  }

  static Dataset<Row> orders(SparkSession spark, long rows) {
    return spark
        .range(rows)
        .selectExpr(
            "id order_id",
            "id * 7 % " + rows / 10 + " customer_id",
            "id % 8 branch_id",
            "concat('category ', id % 11) category",
            "IF(id % 7 = 0, 'returned', 'paid') status",
            "id * 31 % 1000 amount",
            "concat(2025 + id * 2 DIV "
                + rows
                + ", '-', lpad(1 + id * 24 DIV "
                + rows
                + " % 12, 2, '0')) month");
  }

  /** Computes every row and column, and keeps none. */
  static void run(Dataset<?> query) {
    query.write().format("noop").mode("overwrite").save();
  }
}
