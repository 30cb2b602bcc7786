package dev.sparkperf.assertions;

import static dev.sparkperf.assertions.Verdicts.assertRefused;
import static org.assertj.core.api.Assertions.assertThatNoException;

import java.nio.file.Path;
import java.util.Properties;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SparkPerfGateTest {
  private final Properties before = (Properties) System.getProperties().clone();

  @BeforeEach
  void pointAtAnEmptyReport(@TempDir Path report) {
    System.setProperty("sparkperf.reportDir", report.toString());
    System.setProperty("sparkperf.pitfalls", "fail");
  }

  @AfterEach
  void putBack() {
    System.setProperties(before);
  }

  private static void runGate() {
    SparkPerfGate.main(new String[0]);
  }

  @ParameterizedTest
  @ValueSource(strings = {"skipTests", "maven.test.skip", "maven.test.skip.exec"})
  void needsNoReportOnlyIfTheTestsWereSkippedOnPurpose(String option) {
    assertRefused(SparkPerfGateTest::runGate, "saw no query");
    System.setProperty(option, "false");
    assertRefused(SparkPerfGateTest::runGate, "saw no query");
    System.setProperty(option, "true");
    assertThatNoException().isThrownBy(SparkPerfGateTest::runGate);
    System.setProperty("sparkperf.pitfalls", "fial");
    assertRefused(SparkPerfGateTest::runGate, "fial");
  }
}
