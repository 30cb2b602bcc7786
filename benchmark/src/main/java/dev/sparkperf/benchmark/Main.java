package dev.sparkperf.benchmark;

import java.util.List;

/** Runs each part of the benchmark in a JVM of its own, one after the other. */
public final class Main {
  private static final List<String> PARTS =
      List.of(
          "verdicts",
          "wait",
          "ratio",
          "recording",
          "planning",
          "tpch",
          "tpcds",
          "growth",
          "startup",
          "mixed",
          "parquet",
          "suite",
          "tenfold",
          "watch",
          "watch1000",
          "features");

  private Main() {}

  public static void main(String[] args) throws Exception {
    if (args.length == 1) {
      for (String part : args[0].equals("all") ? PARTS : List.of(args[0].split(",", -1))) {
        // Without the first flag, a full collection leaves some garbage in place.
        Fork.run(
            part,
            "",
            List.of(
                part.equals("growth")
                    ? "-XX:MarkSweepDeadRatio=0"
                    : "-Drounds=" + ColdSuites.ROUNDS));
      }
      return;
    }
    switch (args[0]) {
      case "verdicts" -> Verdicts.run(args[1]);
      case "wait" -> VerdictTime.run();
      case "ratio" -> Ratio.run();
      case "recording" -> RecordingCost.run();
      case "planning" -> PlanningCost.run();
      case "tpch" -> ForecastAccuracy.tpch();
      case "tpcds" -> ForecastAccuracy.tpcds();
      case "growth" -> Growth.run();
      case "startup" -> StartUp.run(args[1]);
      case "mixed" -> PipelineCost.mixed(args[1]);
      case "parquet" -> PipelineCost.parquet(args[1]);
      case "suite" -> SuiteCost.run(args[1]);
      case "tenfold" -> SuiteCost.tenfold();
      case "watch" -> WatchCost.run(args[1]);
      case "watch1000" -> WatchCost.tenfold();
      case "features" -> Features.run(args[1]);
      case "features-fork" -> ReportCost.inFork(args[1]);
      default -> throw new IllegalArgumentException("The parts are " + PARTS + ".");
    }
    System.exit(0);
  }
}
