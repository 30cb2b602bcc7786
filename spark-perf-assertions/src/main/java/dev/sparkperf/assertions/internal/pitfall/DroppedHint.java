package dev.sparkperf.assertions.internal.pitfall;

import dev.sparkperf.assertions.Pitfall;
import dev.sparkperf.assertions.internal.model.Plan;
import dev.sparkperf.assertions.internal.model.Step;
import dev.sparkperf.assertions.internal.model.Text;
import dev.sparkperf.assertions.internal.model.Work;
import java.util.stream.Stream;

/** Spark only logs a hint that it cannot follow. */
final class DroppedHint implements Rule {
  @Override
  public Stream<Finding> find(Work work, Volume volume) {
    return work.measured(Step.Join.class).stream()
        .filter(site -> !site.step(Step.Join.class).droppedHint().isEmpty())
        .map(
            site ->
                Finding.at(
                    Pitfall.DROPPED_HINT,
                    site,
                    "the "
                        + site.step(Step.Join.class).droppedHint()
                        + " hint has no effect on the "
                        + site.step(Step.Join.class).type()
                        + " join of "
                        + Text.list(Plan.tablesUnder(site.operator()))));
  }
}
