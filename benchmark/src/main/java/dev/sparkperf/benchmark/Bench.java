package dev.sparkperf.benchmark;

import static java.util.stream.Collectors.toCollection;

import dev.sparkperf.junit.internal.session.SessionSpec;
import dev.sparkperf.junit.internal.session.SharedContext;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Random;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.apache.commons.math3.stat.descriptive.rank.Median;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.SparkSession;

/** What the parts share. */
final class Bench {
  private Bench() {}

  static SparkSession session() {
    SharedContext.prepareJvm();
    return SharedContext.newSession(SessionSpec.parse(Optional.empty(), List.of()));
  }

  static void drain(Dataset<?> query) {
    query.write().format("noop").mode("overwrite").save();
  }

  static double millis(Runnable work) {
    long start = System.nanoTime();
    work.run();
    return (System.nanoTime() - start) / 1e6;
  }

  static double median(DoubleStream values) {
    return new Median().evaluate(values.toArray());
  }

  /**
   * Runs all sides in random order in each round. Gives the first's median time, then the others'
   * median ratio to it.
   */
  static double[] sideBySide(int warmUps, int rounds, Runnable... sides) {
    Random random = new Random(1);
    List<Integer> order =
        IntStream.range(0, sides.length).boxed().collect(toCollection(ArrayList::new));
    List<double[]> times = new ArrayList<>();
    for (int round = 0; round < warmUps + rounds; round++) {
      Collections.shuffle(order, random);
      double[] time = new double[sides.length];
      order.forEach(side -> time[side] = millis(sides[side]));
      times.add(time);
    }
    return IntStream.range(0, sides.length)
        .mapToDouble(
            side ->
                median(
                    times.stream()
                        .skip(warmUps)
                        .mapToDouble(time -> side == 0 ? time[0] : time[side] / time[0])))
        .toArray();
  }

  static long usedHeap() {
    Runtime runtime = Runtime.getRuntime();
    for (int i = 0; i < 3; i++) {
      runtime.gc();
    }
    return runtime.totalMemory() - runtime.freeMemory();
  }

  @com.google.errorprone.annotations.FormatMethod
  static void report(String format, Object... values) {
    System.out.println("RESULT " + String.format(Locale.ROOT, format, values));
  }
}
