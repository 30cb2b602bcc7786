package dev.sparkperf.benchmark;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Runs each part of the benchmark in a JVM of its own, one after the other. */
public final class Main {
  private static final List<String> PARTS =
      List.of("verdicts", "ratio", "recording", "planning", "suite");

  private Main() {}

  public static void main(String[] args) throws Exception {
    if (args.length == 1) {
      for (String part : args[0].equals("all") ? PARTS : List.of(args[0].split(",", -1))) {
        fork(part, "");
      }
      return;
    }
    switch (args[0]) {
      case "verdicts" -> Verdicts.run();
      case "ratio" -> Ratio.run();
      case "recording" -> RecordingCost.run();
      case "planning" -> PlanningCost.run();
      case "suite" -> SuiteCost.run(args[1]);
      default -> throw new IllegalArgumentException("The parts are " + PARTS + ".");
    }
    System.exit(0);
  }

  static void fork(String part, String argument) throws IOException, InterruptedException {
    ProcessBuilder java =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx4g",
                Main.class.getName(),
                part,
                argument)
            .inheritIO();
    java.environment().put("CLASSPATH", System.getProperty("java.class.path"));
    if (java.start().waitFor() != 0) {
      throw new IllegalStateException("The part " + part + " failed.");
    }
  }
}
