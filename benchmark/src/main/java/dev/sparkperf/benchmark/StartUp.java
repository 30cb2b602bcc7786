package dev.sparkperf.benchmark;

import static dev.sparkperf.assertions.SparkPerfAssertions.assertThatRun;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sparkperf.junit.SparkPerfTest;
import dev.sparkperf.junit.internal.session.SharedContext;
import java.util.ArrayList;
import java.util.List;
import org.apache.logging.log4j.LogManager;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.slf4j.LoggerFactory;

/** The library's share of a cold JVM's first test. Spark and JUnit load their own parts untimed. */
final class StartUp {
  private static final List<String> SHARES =
      List.of(
          "opening modules", "settings and session", "first report", "those three", "first check");

  private static long bodyBegan;
  private static double jobMillis;

  private StartUp() {}

  static void run(String variant) throws Exception {
    switch (variant) {
      case "logging" -> Fork.answer(Bench.millis(StartUp::startLogging));
      case "library" -> measureOnce();
      default -> compare();
    }
  }

  private static void startLogging() {
    LoggerFactory.getILoggerFactory();
    LogManager.getContext(false);
  }

  private static void compare() throws Exception {
    List<double[]> jvms = new ArrayList<>();
    for (int i = 0; i < 7; i++) {
      // Modules are opened while Log4j starts, which it would have to without the library too.
      double logging = Fork.run("startup", "logging", Bench.flagsByHand())[0];
      double[] ours = Fork.run("startup", "library", List.of());
      double modules = ours[0] - logging;
      jvms.add(new double[] {modules, ours[1], ours[2], modules + ours[1] + ours[2], ours[3]});
    }
    for (int i = 0; i < SHARES.size(); i++) {
      int share = i;
      Bench.report(
          "start-up, %s: %s ms",
          SHARES.get(i), Bench.spread("%.0f", jvms.stream().mapToDouble(jvm -> jvm[share])));
    }
  }

  private static void measureOnce() {
    double modules = Bench.millis(SharedContext::prepareJvm);
    job(Bench.session());
    Bench.launch(Plain.class);
    double junit = Bench.millis(() -> Bench.launch(Plain.class));

    long[] classEnded = new long[1];
    long start = System.nanoTime();
    Bench.launch(
        First.class,
        new TestExecutionListener() {
          @Override
          public void executionFinished(TestIdentifier test, TestExecutionResult result) {
            if (test.getParentId().isPresent()) {
              classEnded[0] = System.nanoTime();
            }
          }
        });
    double report = (System.nanoTime() - classEnded[0]) / 1e6;
    double settings = (bodyBegan - start) / 1e6 - junit;
    Fork.answer(modules, settings, report, (classEnded[0] - bodyBegan) / 1e6 - jobMillis);
  }

  private static void job(SparkSession spark) {
    Bench.aggregate(spark, 10_000).collect();
  }

  static class Plain {
    @Test
    void loadsJunit() {
      assertThat(SHARES).isNotEmpty();
    }
  }

  @SparkPerfTest(conf = "spark.sql.shuffle.partitions=8")
  static class First {
    @Test
    void small(SparkSession spark) {
      bodyBegan = System.nanoTime();
      assertThatRun(spark, () -> jobMillis = Bench.millis(() -> job(spark))).hasShufflesAtMost(1);
    }
  }
}
