package dev.sparkperf.benchmark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;

/**
 * Each feature through its public call, on a small input and on one at least ten times as large.
 */
final class Features {
  private static final List<String> ALL =
      List.of("profile", "report", "gate", "forecast", "baseline", "stream", "capture", "merge");

  private Features() {}

  /** Times the features named, with commas between them, or else all. */
  static void run(String names) throws Exception {
    Path top = Files.createTempDirectory("spark-perf-features");
    try {
      for (String name : names.isEmpty() ? ALL : List.of(names.split(",", -1))) {
        run(name, Files.createDirectory(top.resolve(name)));
      }
    } finally {
      FileUtils.deleteQuietly(top.toFile());
    }
  }

  private static void run(String name, Path folder) throws IOException {
    switch (name) {
      case "profile" -> ProfileFileCost.run(folder);
      case "report" -> ReportCost.run(folder);
      case "gate" -> GateCost.run(folder);
      case "forecast" -> ForecastCost.run(folder);
      case "baseline" -> BaselineCost.run(folder);
      case "stream" -> StreamCost.run(folder);
      case "merge" -> MergeCost.run(folder);
      case "capture" -> CaptureCost.run(folder);
      default -> throw new IllegalArgumentException("The features are " + ALL + ".");
    }
  }

  /** Reports the median time of a call at both sizes. Making the call for a size is not timed. */
  static void time(String what, int small, int large, IntFunction<Runnable> call) {
    report(
        what,
        small,
        large,
        size -> {
          Runnable work = call.apply(size);
          return Bench.median(
              IntStream.range(0, size == small ? 11 : 4)
                  .mapToDouble(round -> Bench.millis(work))
                  .skip(size == small ? 4 : 1));
        });
  }

  /** The large size comes first, so that the JVM is no colder for the small one. */
  static void report(String what, int small, int large, IntToDoubleFunction millis) {
    double slow = millis.applyAsDouble(large);
    double quick = millis.applyAsDouble(small);
    Bench.report(
        "%s, %,d and %,d (%.0fx): %,.1f ms and %,.1f ms (%.1fx)",
        what, small, large, (double) large / small, quick, slow, slow / quick);
  }
}
