package shop;

import static dev.sparkperf.assertions.SparkPerfAssertions.assertBuiltinFasterThanUdf;
import static dev.sparkperf.assertions.SparkPerfAssertions.assertSpeedupAtLeast;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.udf;
import static org.apache.spark.sql.functions.upper;
import static shop.Lesson.caught;
import static shop.Lesson.passed;

import dev.sparkperf.junit.SparkPerfTest;
import java.nio.file.Path;
import java.util.Locale;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.expressions.UserDefinedFunction;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Parquet skips data for a built-in filter, and cannot for a UDF. Not every UDF is slower. */
@SparkPerfTest
class BuiltinVersusUdfTest {
  @BeforeAll
  static void createTables(SparkSession spark, @TempDir Path folder) {
    Shop.orders(spark, 3_000_000)
        .select("order_id", "category", "amount")
        .write()
        .mode("overwrite")
        .parquet(folder.toString());
    spark.read().parquet(folder.toString()).createOrReplaceTempView("orders");
  }

  @Test
  void aBuiltinFilterBeatsAUdf(SparkSession spark) {
    Dataset<Row> orders = spark.table("orders");
    UserDefinedFunction isEarly = udf((UDF1<Long, Boolean>) id -> id < 1000, DataTypes.BooleanType);

    passed(
        "the built-in filter: "
            + assertBuiltinFasterThanUdf(
                orders.where(col("order_id").lt(1000)),
                orders.where(isEarly.apply(col("order_id")))));
  }

  @Test
  void hopingThatUpperIsThreeTimesAsFastIsCaught(SparkSession spark) {
    Dataset<Row> orders = spark.table("orders").where("order_id < 500000");
    UserDefinedFunction shout =
        udf((UDF1<String, String>) text -> text.toUpperCase(Locale.ROOT), DataTypes.StringType);

    caught(
        "at least 3.00x",
        () ->
            assertSpeedupAtLeast(
                orders.select(upper(col("category"))),
                orders.select(shout.apply(col("category"))),
                3));
  }
}
