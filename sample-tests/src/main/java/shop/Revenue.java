package shop;

import static org.apache.spark.sql.functions.avg;
import static org.apache.spark.sql.functions.broadcast;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.sum;

import java.nio.file.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** The shop's revenue pipelines. */
public final class Revenue {
  private Revenue() {}

  /** Adds each order's city. There are only a few branches, so they go to the orders. */
  public static Dataset<Row> enrich(Dataset<Row> orders, Dataset<Row> branches) {
    return orders.join(broadcast(branches), "branch_id");
  }

  public static Dataset<Row> paid(Dataset<Row> orders) {
    return orders.where(col("status").equalTo("paid"));
  }

  public static Dataset<Row> withTax(Dataset<Row> orders) {
    return orders.withColumn("gross", col("amount").multiply(1.2));
  }

  public static Dataset<Row> total(Dataset<Row> orders, String by) {
    return orders.groupBy(by).agg(sum("amount").as("revenue"));
  }

  public static Dataset<Row> averageBasket(Dataset<Row> orders) {
    return paid(orders).groupBy("branch_id").agg(avg("amount").as("basket"));
  }

  public static Dataset<Row> byCategory(Dataset<Row> orders, String month) {
    return total(paid(orders).where(col("month").equalTo(month)), "category");
  }

  /** A job as it runs in production: it reads tables, writes files and returns nothing. */
  public static void writeNightly(SparkSession spark, String month, Path out) {
    Dataset<Row> sales = paid(spark.table("orders")).where(col("month").equalTo(month));
    total(enrich(sales, spark.table("branches")), "city")
        .write()
        .mode("overwrite")
        .parquet(out.toString());
  }
}
