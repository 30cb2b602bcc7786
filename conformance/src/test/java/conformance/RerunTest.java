package conformance;

import static dev.sparkperf.assertions.SparkPerfAssertions.assertThatPlan;

import dev.sparkperf.junit.SparkPerfTest;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

@EnabledIfSystemProperty(named = "flaky", matches = "true")
@SparkPerfTest
class RerunTest {
  private static final AtomicInteger ALLOWED_SHUFFLES = new AtomicInteger();

  @Test
  void passesOnTheSecondAttempt(SparkSession spark) {
    assertThatPlan(spark.range(10).repartition(3))
        .hasShufflesAtMost(ALLOWED_SHUFFLES.getAndIncrement());
  }
}
