package dev.sparkperf.assertions.internal.baseline;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparkperf.assertions.RefusedException;
import dev.sparkperf.assertions.internal.gate.RunningTest;
import dev.sparkperf.assertions.internal.model.Models;
import dev.sparkperf.assertions.internal.model.Sources;
import dev.sparkperf.assertions.internal.model.Workload;
import dev.sparkperf.assertions.internal.report.Report;
import dev.sparkperf.assertions.internal.result.Settings;
import dev.sparkperf.assertions.internal.result.TestContext;
import dev.sparkperf.assertions.internal.result.TestId;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An update by several JVMs at once. */
class ForksTest {
  private static final int FORKS = 2;
  private static final int ROUNDS = 15;

  /** Records a baseline of its own, some that all forks agree on, and some that they do not. */
  public static void main(String[] args) {
    int fork = Integer.parseInt(args[1]);
    Settings settings = new Recorder(Path.of(args[0])).settings(true);
    try (Report report = new Report(settings)) {
      TestId id = new TestId("fork " + fork, "fork " + fork);
      TestContext test =
          new TestContext(
              id,
              () -> settings,
              RunningTest.container(id, () -> settings, report, Optional.empty()));
      Workload own = Models.runOf(Models.scan("table" + fork).large().build());
      for (int round = 0; round < ROUNDS; round++) {
        Recorder.judged(own, "team/fork" + fork, test);
        Recorder.judged(Models.runOf(Sources.large(10)), "shared" + round, test);
        try {
          Recorder.judged(own, "contested" + round, test);
          System.out.println("won contested" + round);
        } catch (RefusedException lost) {
          System.out.println(lost.getMessage());
        }
      }
    }
  }

  @Test
  void eachFileIsWholeAndHasOneJobAndThoseThatNoForkUsedAreListed(@TempDir Path top)
      throws Exception {
    Path folder = top.resolve("baselines");
    Path old =
        Files.writeString(
            Files.createDirectories(folder.resolve("team")).resolve("renamed.baseline"), "kept");
    Files.writeString(folder.resolve("notes.txt"), "no baseline");
    List<Process> forks = new ArrayList<>();
    for (int fork = 0; fork < FORKS; fork++) {
      forks.add(
          new ProcessBuilder(
                  Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                  "-XX:TieredStopAtLevel=1",
                  "-cp",
                  System.getProperty("java.class.path"),
                  ForksTest.class.getName(),
                  folder.toString(),
                  String.valueOf(fork))
              .redirectErrorStream(true)
              .redirectOutput(top.resolve(fork + ".log").toFile())
              .start());
    }
    List<String> said = new ArrayList<>();
    for (int fork = 0; fork < FORKS; fork++) {
      int exit = forks.get(fork).waitFor();
      said.add(Files.readString(top.resolve(fork + ".log")));
      assertThat(exit).as(said.get(fork)).isZero();
    }

    for (int round = 0; round < ROUNDS; round++) {
      String name = "contested" + round;
      int[] winners =
          IntStream.range(0, FORKS)
              .filter(fork -> said.get(fork).lines().anyMatch(("won " + name)::equals))
              .toArray();
      assertThat(winners).hasSize(1);
      assertThat(BaselineFile.named(folder, name).read().orElseThrow().named("table"))
          .containsOnlyKeys("data/table" + winners[0]);
      assertThat(BaselineFile.named(folder, "shared" + round).read()).isPresent();
    }
    assertThat(folder.toFile().list()).hasSize(2 * ROUNDS + 2);
    assertThat(old).hasContent("kept");
    for (String log : said) {
      assertThat(log)
          .contains("no test of this run has used 1 baseline in", "\n    team/renamed.baseline");
    }
  }
}
