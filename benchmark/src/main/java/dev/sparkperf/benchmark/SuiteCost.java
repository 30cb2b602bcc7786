package dev.sparkperf.benchmark;

import static dev.sparkperf.assertions.SparkPerfAssertions.assertThatRun;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sparkperf.junit.SparkPerfTest;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * A suite of 20 classes with 5 small tests each, from a cold JVM, under three ways to a session.
 */
final class SuiteCost {
  private static final int CLASSES = 20;
  private static final int ROUNDS = 7;

  private static int classes = CLASSES;

  private SuiteCost() {}

  static void run(String variant) throws Exception {
    switch (variant) {
      case "extension" -> launch(WithExtension.class);
      case "shared" -> launch(SharedByHand.class);
      case "per-class" -> launch(ContextPerClass.class);
      case "tenfold" -> {
        classes = 10 * CLASSES;
        launch(WithExtension.class);
      }
      default -> compare();
    }
  }

  private static void compare() throws Exception {
    Map<String, List<double[]>> runs = new LinkedHashMap<>();
    List<String> order = new ArrayList<>(List.of("shared", "extension", "per-class"));
    for (int round = 0; round < ROUNDS; round++) {
      for (String variant : order) {
        runs.computeIfAbsent(variant, unused -> new ArrayList<>())
            .add(
                Fork.run(
                    "suite",
                    variant,
                    variant.equals("extension") ? List.of() : Bench.flagsByHand()));
      }
      Collections.reverse(order);
      if (round == 2) {
        order.remove("per-class");
      }
    }
    runs.put("tenfold", List.of(Fork.run("suite", "tenfold", List.of())));
    List<double[]> ours = requireNonNull(runs.get("extension"));
    runs.forEach(
        (variant, jvms) ->
            Bench.report(
                "suite, %s: %s s, heap at the end %s MB; the extension takes %s that in its round",
                variant,
                Bench.spread("%.1f", jvms.stream().mapToDouble(jvm -> jvm[0] / 1e3)),
                Bench.spread("%.0f", jvms.stream().mapToDouble(jvm -> jvm[1] / 1e6)),
                Bench.spread(
                    "%.2fx",
                    IntStream.range(0, jvms.size())
                        .mapToDouble(i -> ours.get(i)[0] / jvms.get(i)[0]))));
  }

  private static void launch(Class<?> tests) {
    Fork.answer(Bench.millis(() -> Bench.launch(tests)), (double) Bench.settledHeap());
  }

  private static void job(SparkSession spark) {
    assertThat(Bench.aggregate(spark, 10_000).collectAsList()).hasSize(64);
  }

  /** A parameterized class stands for many: JUnit runs its lifecycle for each argument. */
  @ParameterizedClass
  @MethodSource("numbers")
  abstract static class Classes {
    @Parameter int number;

    static IntStream numbers() {
      return IntStream.range(0, classes);
    }
  }

  static class WithExtension extends Classes {
    @Nested
    @SparkPerfTest
    class Tests {
      @RepeatedTest(5)
      void small(SparkSession spark) {
        assertThatRun(spark, () -> job(spark)).hasShufflesAtMost(1);
      }
    }
  }

  static class SharedByHand extends Classes {
    static SparkSession session() {
      return SparkSession.builder()
          .master("local[2]")
          .config("spark.ui.enabled", false)
          .config("spark.driver.host", "127.0.0.1")
          .config("spark.sql.shuffle.partitions", 4)
          .getOrCreate();
    }

    @RepeatedTest(5)
    void small() {
      job(session());
    }
  }

  static class ContextPerClass extends SharedByHand {
    @AfterParameterizedClassInvocation
    static void stop() {
      session().stop();
    }
  }
}
