package dev.sparkperf.junit;

import static dev.sparkperf.assertions.SparkPerfAssertions.assertThatPlan;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What only a JVM of its own can show. */
class OtherJvmTest {
  @TempDir Path folder;

  /** Runs the named fixture class, and prints its failures. */
  public static void main(String[] args) throws ClassNotFoundException {
    Launch.of(Path.of(args[0]), Map.of("sparkperf.runId", "one"), Class.forName(args[1]))
        .failures()
        .forEach(failure -> System.out.println(failure.getMessage()));
  }

  private String run(Class<?> fixture, String... flags) throws Exception {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Djava.io.tmpdir=" + folder));
    command.addAll(List.of(flags));
    command.addAll(List.of(OtherJvmTest.class.getName(), folder.toString(), fixture.getName()));
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
    return new String(builder.start().getInputStream().readAllBytes(), UTF_8);
  }

  @Test
  void printsTheFlagsWhereAgentsAreForbidden() throws Exception {
    String output = run(SettingsTest.Plain.class, "-XX:+DisableAttachMechanism");
    assertThat(output)
        .contains(
            "Start the tests with these JVM flags", "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED");

    String flags =
        output.lines().filter(line -> line.startsWith("--add-opens")).findFirst().orElseThrow();
    assertThat(
            run(SettingsTest.Plain.class, (flags + " -XX:+DisableAttachMechanism").split(" ", -1)))
        .contains("1 test: 1 passed")
        .doesNotContain("INFO", "WARN ");
  }

  @SparkPerfTest
  static class Killed {
    @Test
    void a_passes(SparkSession spark) {
      assertThatPlan(spark.range(1)).hasNoShuffle();
    }

    @Test
    void b_dies() {
      Runtime.getRuntime().halt(9);
    }
  }

  @Test
  void aKilledForkLeavesNoOldReportAndSpoilsNoOther() throws Exception {
    Launch.of(folder, SettingsTest.Plain.class).passes(1);
    run(Killed.class);
    assertThat(folder.resolve("report/index.html")).doesNotExist();

    try (Stream<Path> files = Files.walk(folder.resolve("report"))) {
      Path journal =
          files.filter(file -> file.toString().endsWith(".jsonl")).findFirst().orElseThrow();
      Files.writeString(journal, "{\"id\":\"cut off in the mid", StandardOpenOption.APPEND);
    }
    Launch next =
        Launch.of(folder, Map.of("sparkperf.runId", "one"), SettingsTest.Plain.class).passes(1);
    assertThat(next.file("summary.md")).contains("3 tests: 1 unfinished, 2 passed", "b\\_dies");
  }
}
