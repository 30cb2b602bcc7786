package dev.sparkperf.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.DoubleStream;

/** Runs a part, or one variant of it, in a new JVM. */
final class Fork {
  private static final String ANSWER = "ANSWER ";

  private Fork() {}

  /** Gives what the new JVM passed to {@link #answer}. */
  static double[] run(String part, String variant, List<String> flags)
      throws IOException, InterruptedException {
    List<String> command =
        new ArrayList<>(
            List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString(), "-Xmx4g"));
    command.addAll(flags);
    command.addAll(List.of(Main.class.getName(), part, variant));
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT);
    builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
    Process java = builder.start();
    DoubleStream.Builder answer = DoubleStream.builder();
    java.inputReader(UTF_8)
        .lines()
        .forEach(
            line -> {
              if (line.startsWith(ANSWER)) {
                answer.add(Double.parseDouble(line.substring(ANSWER.length())));
              } else if (line.startsWith(Bench.RESULT)) {
                System.out.println(line);
              }
            });
    if (java.waitFor() != 0) {
      throw new IllegalStateException("The part " + part + " failed.");
    }
    return answer.build().toArray();
  }

  static void answer(double... values) {
    DoubleStream.of(values).forEach(value -> System.out.println(ANSWER + value));
  }
}
