package dev.sparkperf.assertions.internal.pitfall;

import dev.sparkperf.assertions.Pitfall;
import dev.sparkperf.assertions.internal.model.Text;
import dev.sparkperf.assertions.internal.model.Work;
import java.util.stream.Stream;

/**
 * Each call on a Dataset analyses the whole plan again, so a loop takes quadratic time or worse.
 */
final class BloatedPlan implements Rule {
  private static final int LONG_CHAIN = 50;
  private static final int MANY_NODES = 1_000;

  @Override
  public Stream<Finding> find(Work work, Volume volume) {
    return work.userActions().stream()
        .filter(
            action ->
                action.logic().longestChain() >= LONG_CHAIN || action.logic().nodes() >= MANY_NODES)
        .map(
            action ->
                Finding.of(
                    Pitfall.BLOATED_PLAN,
                    (work.executed() ? "the query of " + action : "the query")
                        + " has "
                        + Text.count(action.logic().nodes(), "logical operator")
                        + ", with "
                        + action.logic().longestChain()
                        + " projections and filters in a row"));
  }
}
