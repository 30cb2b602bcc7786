package dev.sparkperf.benchmark;

import static java.util.Objects.requireNonNull;

import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Times the same tests on several kinds of session, each in a new JVM, in random order. */
final class ColdSuites {
  static final int ROUNDS = Integer.getInteger("rounds", 3);

  record Side(String name, Class<?> tests, List<String> flags) {
    static Side extension(String name, Class<?> tests, String... settings) {
      return new Side(name, tests, properties(settings).toList());
    }

    static Side byHand(String name, Class<?> tests, String... settings) {
      return new Side(
          name, tests, Stream.concat(Bench.flagsByHand().stream(), properties(settings)).toList());
    }

    private static Stream<String> properties(String... settings) {
      return Stream.of(settings).map(setting -> "-D" + setting);
    }
  }

  private ColdSuites() {}

  /** Compares the first side with the others. In a new JVM, the variant is the class to run. */
  static void run(String part, String variant, Side... sides) throws Exception {
    if (variant.isEmpty()) {
      compare(part, ROUNDS, sides);
      return;
    }
    Class<?> tests = Class.forName(variant);
    double millis = Bench.millis(() -> Bench.launch(tests));
    long end = System.nanoTime();
    Fork.answer(
        millis,
        (double) ProcessHandle.current().info().totalCpuDuration().orElseThrow().toMillis(),
        ManagementFactory.getThreadMXBean().getThreadCount(),
        (double) Bench.settledHeap(),
        (System.nanoTime() - end) / 1e6);
  }

  static void compare(String part, int rounds, Side... sides) throws Exception {
    Map<Side, List<double[]>> runs = new LinkedHashMap<>();
    Stream.of(sides).forEach(side -> runs.put(side, new ArrayList<>()));
    List<Side> order = new ArrayList<>(List.of(sides));
    for (int round = 0; round < rounds; round++) {
      Collections.shuffle(order);
      for (Side side : order) {
        long start = System.nanoTime();
        double[] answer = Fork.run(part, side.tests.getName(), side.flags);
        // A watched suite is judged to its end, and reported, as its JVM ends. Weighing the heap is
        // no part of it.
        if (part.equals("watch")) {
          answer[0] = (System.nanoTime() - start) / 1e6 - answer[4];
        }
        requireNonNull(runs.get(side)).add(answer);
      }
    }
    List<double[]> first = requireNonNull(runs.get(sides[0]));
    runs.forEach(
        (side, jvms) ->
            Bench.report(
                "%s, %s: %s s, CPU %s s, at the end %s threads and %s MB; the first takes %s that"
                    + " in its round",
                part,
                side.name,
                Bench.spread("%.1f", jvms.stream().mapToDouble(jvm -> jvm[0] / 1e3)),
                Bench.spread("%.1f", jvms.stream().mapToDouble(jvm -> jvm[1] / 1e3)),
                Bench.spread("%.0f", jvms.stream().mapToDouble(jvm -> jvm[2])),
                Bench.spread("%.0f", jvms.stream().mapToDouble(jvm -> jvm[3] / 1e6)),
                Bench.spread(
                    "%.2fx",
                    IntStream.range(0, rounds)
                        .mapToDouble(i -> first.get(i)[0] / jvms.get(i)[0]))));
  }
}
