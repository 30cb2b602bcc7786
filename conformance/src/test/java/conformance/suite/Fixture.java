package conformance.suite;

import static org.apache.spark.sql.functions.udf;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sparkperf.junit.SparkPerfTest;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.expressions.UserDefinedFunction;
import org.apache.spark.sql.types.DataTypes;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeAll;

/**
 * The tables that the suite shares. Every count in it has to be the same on every row of the
 * matrix.
 */
@SparkPerfTest
public abstract class Fixture {
  @BeforeAll
  static void createTables(SparkSession spark) {
    orders(spark).write().partitionBy("month").saveAsTable("orders");
    spark
        .range(0, 8, 1, 1)
        .selectExpr("id branch", "concat('city ', id) city")
        .write()
        .saveAsTable("branches");
  }

  public static Dataset<Row> orders(SparkSession spark) {
    return spark
        .range(6000)
        .selectExpr("id", "id % 8 branch", "id * 7 % 100 amount", "int(id DIV 1000) month");
  }

  public static void run(Dataset<?> query) {
    query.write().format("noop").mode("overwrite").save();
  }

  public static void fails(String reason, ThrowingCallable check) {
    assertThatThrownBy(check).isInstanceOf(AssertionError.class).hasMessageContaining(reason);
  }

  static UserDefinedFunction twice() {
    return udf((UDF1<Long, Long>) x -> 2 * x, DataTypes.LongType);
  }
}
