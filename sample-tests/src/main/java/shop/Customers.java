package shop;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lag;

import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.expressions.Window;

/** The shop's pipelines about customers. */
public final class Customers {
  private Customers() {}

  /** Orders with their customer's segment and their branch's city. */
  public static Dataset<Row> history(
      Dataset<Row> orders, Dataset<Row> customers, Dataset<Row> branches) {
    return Revenue.enrich(orders.join(customers, "customer_id"), branches)
        .select("segment", "city", "amount");
  }

  /** Each order with the one that its branch took before it. */
  public static Dataset<Row> previousOrders(Dataset<Row> orders) {
    return orders.select(
        col("order_id"),
        lag("order_id", 1)
            .over(Window.partitionBy("branch_id").orderBy("order_id"))
            .as("previous"));
  }
}
