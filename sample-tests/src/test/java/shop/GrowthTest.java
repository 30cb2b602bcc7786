package shop;

import static dev.sparkperf.assertions.SparkPerfAssertions.assertScalesLinearly;
import static org.apache.spark.sql.functions.max;
import static shop.Lesson.caught;

import dev.sparkperf.assertions.SizedJob;
import dev.sparkperf.junit.SparkPerfTest;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;

/** Quadratic work is quick on a fixture. Its counts give it away. */
@SparkPerfTest
class GrowthTest {
  @Test
  void aWindowGrowsWithItsInput(SparkSession spark) {
    assertScalesLinearly(
        spark, 1000, rows -> Shop.run(Customers.previousOrders(Shop.orders(spark, rows))));
  }

  @Test
  void aSelfJoinForThePreviousOrderIsCaught(SparkSession spark) {
    SizedJob selfJoin =
        rows -> {
          Dataset<Row> orders = Shop.orders(spark, rows);
          Dataset<Row> earlier = orders.selectExpr("branch_id", "order_id earlier_id");
          Shop.run(
              orders
                  .join(earlier, "branch_id")
                  .where("earlier_id < order_id")
                  .groupBy("order_id")
                  .agg(max("earlier_id")));
        };

    caught("on branch_id grow faster", () -> assertScalesLinearly(spark, 1000, selfJoin));
  }
}
