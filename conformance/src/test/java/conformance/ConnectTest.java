package conformance;

import static dev.sparkperf.assertions.SparkPerfAssertions.assertThatPlan;
import static dev.sparkperf.assertions.SparkPerfAssertions.measure;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.net.InetAddress;
import java.net.ServerSocket;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

@EnabledIfSystemProperty(named = "connect", matches = "true")
class ConnectTest {
  @Test
  void isRefusedWithTheCause() throws Exception {
    // The refusal comes before any request, so a socket that only listens will do.
    try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      Object builder =
          Class.forName("org.apache.spark.sql.connect.SparkSession")
              .getMethod("builder")
              .invoke(null);
      builder
          .getClass()
          .getMethod("remote", String.class)
          .invoke(builder, "sc://127.0.0.1:" + server.getLocalPort());
      SparkSession remote = (SparkSession) builder.getClass().getMethod("create").invoke(builder);

      assertThatIllegalArgumentException()
          .isThrownBy(() -> assertThatPlan(remote.range(1)))
          .withMessageContaining("Spark Connect");
      assertThatIllegalArgumentException()
          .isThrownBy(() -> measure(remote, () -> {}))
          .withMessageContaining("Spark Connect");
    }
  }
}
