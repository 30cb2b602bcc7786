package dev.sparkperf.assertions.internal.pitfall;

import static java.util.stream.Collectors.joining;

import dev.sparkperf.assertions.JoinStrategy;
import dev.sparkperf.assertions.Pitfall;
import dev.sparkperf.assertions.internal.model.Operator;
import dev.sparkperf.assertions.internal.model.Step;
import dev.sparkperf.assertions.internal.model.Work;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Comparing every pair is fine against one row or a short list, and hopeless beyond that. */
final class NestedLoopJoin implements Rule {
  private static final long SHORT_LIST = 100;
  private static final long MANY_PAIRS = 100_000;

  @Override
  public Stream<Finding> find(Work work, Volume volume) {
    return work.measured(Step.Join.class).stream()
        .filter(
            site ->
                Set.of(JoinStrategy.NESTED_LOOP, JoinStrategy.CARTESIAN)
                    .contains(site.step(Step.Join.class).strategy()))
        .filter(site -> hasManyPairs(site.operator().inputs(), volume))
        .map(
            site ->
                Finding.at(
                    Pitfall.NESTED_LOOP_JOIN,
                    site,
                    "every row of "
                        + site.operator().inputs().stream()
                            .map(volume::describe)
                            .collect(joining(" is compared with every row of "))));
  }

  private static boolean hasManyPairs(List<Operator> sides, Volume volume) {
    if (!sides.stream().allMatch(side -> volume.isLarge(side) || volume.rows(side) > SHORT_LIST)) {
      return sides.stream().allMatch(volume::mayBeLarge)
          && sides.stream().anyMatch(volume::isLarge);
    }
    return sides.stream().anyMatch(volume::isLarge)
        || (!volume.sizesAssumed()
            && (double) volume.rows(sides.get(0)) * volume.rows(sides.get(1)) >= MANY_PAIRS);
  }
}
