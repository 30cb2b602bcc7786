package dev.sparkperf.assertions.internal.baseline;

import dev.sparkperf.assertions.internal.model.Count;
import dev.sparkperf.assertions.internal.model.Stage;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;

/** The fixture of a job that has no table, because RDD code reads or makes its rows. */
final class RddInput {
  static final String KEYWORD = "rdd-input";

  private RddInput() {}

  /** A hash of the stages' operations, and the most records that one stage read from files. */
  static Optional<Line> line(Subject job) {
    List<Stage> stages =
        job.once.userActions().stream()
            .flatMap(action -> action.effects().stages().stream())
            .toList();
    long read = stages.stream().mapToLong(stage -> stage.totals().inputRecords()).max().orElse(0);
    if (!job.tables.isEmpty() || stages.isEmpty()) {
      return Optional.empty();
    }
    List<String> operations =
        stages.stream()
            .map(stage -> new TreeSet<>(stage.operations()).toString())
            .sorted()
            .toList();
    return Optional.of(
        Line.of(KEYWORD, Digests.hash(operations))
            .with("read", read > 0 ? Count.of(read) : Count.UNKNOWN));
  }

  /** Whether the same operations ran on rows that Spark does not count, as from parallelize. */
  static boolean isUncounted(Baseline old, Baseline now) {
    return now.all(KEYWORD).keySet().stream()
        .anyMatch(line -> line.number("read").isEmpty() && old.lines().containsKey(line));
  }

  /** Known only for the same operations, since others may read more of the same fixture. */
  static Optional<Double> growth(Baseline old, Baseline now) {
    return now.named(KEYWORD).values().stream()
        .filter(line -> old.figure(KEYWORD, line.word(0), "read") > 0)
        .filter(line -> line.figure("read") > 0)
        .map(line -> line.figure("read") / old.figure(KEYWORD, line.word(0), "read"))
        .findFirst();
  }
}
