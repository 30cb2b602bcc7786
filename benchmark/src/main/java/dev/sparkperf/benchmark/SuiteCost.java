package dev.sparkperf.benchmark;

import static dev.sparkperf.assertions.SparkPerfAssertions.assertThatRun;
import static org.apache.spark.sql.functions.expr;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sparkperf.junit.SparkPerfTest;
import dev.sparkperf.junit.internal.session.SharedContext;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;

/**
 * A suite of 20 classes with 5 small tests each, from a cold JVM, under three ways of getting a
 * session.
 */
final class SuiteCost {
  private static final int CLASSES = 20;

  private SuiteCost() {}

  static void run(String variant) throws Exception {
    switch (variant) {
      case "extension" -> launch(variant, WithExtension.class, CLASSES);
      case "tenfold" -> launch(variant, WithExtension.class, 10 * CLASSES);
      case "shared" -> launch(variant, SharedByHand.class, CLASSES);
      case "per-class" -> launch(variant, ContextPerClass.class, CLASSES);
      default -> {
        for (String next :
            List.of("shared", "extension", "extension", "shared", "per-class", "tenfold")) {
          Main.fork("suite", next);
        }
      }
    }
  }

  /** A parameterized class stands for many: JUnit runs its lifecycle for each argument. */
  private static void launch(String variant, Class<?> tests, int classes) {
    System.setProperty("classes", Integer.toString(classes));
    SummaryGeneratingListener listener = new SummaryGeneratingListener();
    double millis =
        Bench.millis(
            () ->
                LauncherFactory.create()
                    .execute(
                        LauncherDiscoveryRequestBuilder.request()
                            .selectors(DiscoverySelectors.selectClass(tests))
                            .build(),
                        listener));
    Bench.report(
        "suite, %s: %d tests passed in %.1f s, heap %.0f MB",
        variant,
        listener.getSummary().getTestsSucceededCount(),
        millis / 1e3,
        Bench.usedHeap() / 1e6);
  }

  private static Dataset<Row> query(SparkSession spark) {
    return spark.range(10_000).groupBy(expr("id % 8")).count();
  }

  @org.junit.jupiter.params.ParameterizedClass
  @MethodSource("classes")
  abstract static class Classes {
    @org.junit.jupiter.params.Parameter int number;

    static IntStream classes() {
      return IntStream.range(0, Integer.getInteger("classes", CLASSES));
    }
  }

  static class WithExtension extends Classes {
    @Nested
    @SparkPerfTest
    class Tests {
      @RepeatedTest(5)
      void small(SparkSession spark) {
        assertThatRun(spark, () -> assertThat(query(spark).collectAsList()).hasSize(8))
            .hasShufflesAtMost(1);
      }
    }
  }

  static class SharedByHand extends Classes {
    static SparkSession session() {
      SharedContext.prepareJvm();
      return SparkSession.builder()
          .master("local[2]")
          .config("spark.ui.enabled", false)
          .config("spark.driver.host", "127.0.0.1")
          .config("spark.sql.shuffle.partitions", 4)
          .getOrCreate();
    }

    @RepeatedTest(5)
    void small() {
      assertThat(query(session()).collectAsList()).hasSize(8);
    }
  }

  static class ContextPerClass extends SharedByHand {
    @org.junit.jupiter.params.AfterParameterizedClassInvocation
    static void stop() {
      session().stop();
    }
  }
}
