package dev.sparkperf.assertions.internal.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sparkperf.assertions.internal.result.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What other tools need of the report's files, and of its folder. */
class ReportFilesTest {
  @TempDir Path folder;

  static TestEntry test(String id, Result.Measure... measures) {
    Result result =
        new Result(
            "check",
            Result.Outcome.PASSED,
            "",
            List.of(),
            List.of(),
            List.of(),
            List.of(measures),
            List.of(),
            List.of(),
            null,
            null,
            null,
            List.of(),
            List.of(),
            null);
    return new TestEntry(id, id, TestEntry.Outcome.PASSED, "", 1, 1, List.of(result));
  }

  private void write(TestEntry... tests) throws IOException {
    ReportFiles.write(Suite.of(List.of(tests)), folder);
  }

  private JsonNode json(String name) throws IOException {
    return ReportFiles.JSON.readTree(folder.resolve(name).toFile());
  }

  @Test
  void writesBothVersionsOfBenchersFormat() throws IOException {
    write(
        test(
            "T.job",
            new Result.Measure("shuffles", "shuffles", 2),
            new Result.Measure("skew", "ratio", Double.POSITIVE_INFINITY)));

    assertThat(json("bencher.json"))
        .hasToString("{\"T.job: shuffles\":[{\"measures\":{\"shuffles\":{\"value\":2.0}}}]}");
    assertThat(json("bencher-v0.json"))
        .hasToString("{\"T.job: shuffles\":{\"shuffles\":{\"value\":2.0}}}");
  }

  @Test
  void longNamesFitBencherAndStayApart() throws IOException {
    Result.Measure measure = new Result.Measure("shuffles", "shuffles", 2);
    write(test("ü".repeat(600) + 1, measure), test("ü".repeat(600) + 2, measure));

    assertThat(json("bencher.json").fieldNames())
        .toIterable()
        .hasSize(2)
        .allMatch(name -> name.getBytes(UTF_8).length <= 1024);
  }

  @Test
  void aTrendWithNoEntriesHasNoFile() throws IOException {
    write(test("T.job", new Result.Measure("job", Result.Measure.NANOSECONDS, 2e6)));
    assertThat(json("trend-times.json")).hasSize(1);

    write(test("T.job", new Result.Measure("shuffles", "shuffles", 2)));
    assertThat(json("trend-counts.json")).hasSize(1);
    assertThat(List.of("trend-times.json", "trend-speedups.json"))
        .noneMatch(name -> Files.exists(folder.resolve(name)));
  }

  private List<String> run(RunId id, String test) throws IOException {
    Journal journal = new Journal(folder);
    journal.join(() -> id, ReportFiles.NAMES);
    journal.append(test(test));
    return journal.read().stream().map(TestEntry::id).toList();
  }

  @Test
  void integrationTestsAddToTheReport() throws IOException {
    run(new RunId("1", false), "unit");
    write(test("unit"));
    assertThat(run(new RunId("2", true), "it")).containsExactlyInAnyOrder("unit", "it");
    assertThat(folder.resolve("index.html")).exists();

    assertThat(run(new RunId("3", true), "next it")).containsExactlyInAnyOrder("unit", "next it");
    assertThat(run(new RunId("4", false), "next unit")).containsExactly("next unit");
  }

  private RunId forkOf(String plugin) throws IOException {
    Path temporary = Files.createDirectories(folder.resolve("a project/target/surefire"));
    Files.writeString(temporary.resolve("settings"), "pluginName=" + plugin);
    String key = "sun.java.command";
    String before =
        System.setProperty(
            key,
            temporary + "/booter.jar " + temporary + " 2026-03-03T10-00-00_000-jvmRun1 settings");
    try {
      return RunId.detect();
    } finally {
      System.setProperty(key, before);
    }
  }

  @Test
  void gradlesForksShareARunUntilItEmptiesTheTasksResults() throws IOException {
    Path results = Files.createDirectories(folder.resolve("build/test-results/test/binary"));
    Optional<Path> task = Optional.of(folder.resolve("build/tmp/test"));
    RunId first = RunId.ofGradle(task);
    assertThat(RunId.ofGradle(task)).isEqualTo(first).returns(false, RunId::integration);

    FileUtils.cleanDirectory(results.toFile());
    assertThat(RunId.ofGradle(task)).isNotEqualTo(first);

    Optional<Path> moved = Optional.of(folder.resolve("build/tmp/integrationTest"));
    assertThat(RunId.ofGradle(moved))
        .isEqualTo(RunId.ofGradle(moved))
        .returns(true, RunId::integration);
  }

  @Test
  void tellsFailsafeFromSurefire() throws IOException {
    assertThat(forkOf("failsafe").integration()).isTrue();
    assertThat(forkOf("surefire").integration()).isFalse();
  }
}
