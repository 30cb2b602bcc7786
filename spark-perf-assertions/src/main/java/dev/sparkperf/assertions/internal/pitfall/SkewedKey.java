package dev.sparkperf.assertions.internal.pitfall;

import dev.sparkperf.assertions.Pitfall;
import dev.sparkperf.assertions.internal.model.Labels;
import dev.sparkperf.assertions.internal.model.Operator;
import dev.sparkperf.assertions.internal.model.Step;
import dev.sparkperf.assertions.internal.model.Text;
import dev.sparkperf.assertions.internal.model.Work;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Judges shuffles of whole rows. Partial aggregates have flattened a hot key already. */
final class SkewedKey implements Rule {
  private static final int TIMES_THE_OTHERS = 4;

  /** With fewer rows, chance alone makes partitions uneven. */
  private static final long FEWEST_ROWS = 200;

  @Override
  public Stream<Finding> find(Work work, Volume volume) {
    List<Finding> findings = new ArrayList<>();
    for (Work.Site site : work.measured(Step.Shuffle.class)) {
      Step.Shuffle shuffle = site.step(Step.Shuffle.class);
      Operator operator = site.operator();
      if (shuffle.cause() != Step.Cause.REQUIRED
          || shuffle.partitioning() != Step.Partitioning.HASH
          || shuffle.partitions() < 2
          || operator.rows() < FEWEST_ROWS
          || !volume.isMany(operator)
          || operator.input().is(Step.Aggregate.class)) {
        continue;
      }
      List<Long> filled =
          shuffle.traffic().rowsByPartition().get().stream().filter(rows -> rows > 0).toList();
      long largest = filled.stream().mapToLong(rows -> rows).max().orElse(0);
      if (largest >= operator.rows() / 10
          && (filled.size() == 1
              || largest * (filled.size() - 1) >= TIMES_THE_OTHERS * (operator.rows() - largest))) {
        findings.add(
            Finding.at(
                Pitfall.SKEWED_KEY,
                site,
                "the shuffle by "
                    + Labels.keys(shuffle.keys())
                    + " puts "
                    + Text.number(largest)
                    + " of "
                    + Text.count(operator.rows(), "row")
                    + " into one of "
                    + shuffle.partitions()
                    + " partitions"));
      }
    }
    return findings.stream();
  }
}
