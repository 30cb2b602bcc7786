package dev.sparkperf.assertions.internal.pitfall;

import static java.util.stream.Collectors.joining;

import dev.sparkperf.assertions.Pitfall;
import dev.sparkperf.assertions.internal.model.Labels;
import dev.sparkperf.assertions.internal.model.Step;
import dev.sparkperf.assertions.internal.model.Text;
import dev.sparkperf.assertions.internal.model.Work;
import java.util.stream.Stream;

/** A key that repeats on both sides multiplies rows. One-to-many never exceeds the larger side. */
final class RowExplosion implements Rule {
  private static final int FACTOR = 4;

  @Override
  public Stream<Finding> find(Work work, Volume volume) {
    return work.measured(Step.Join.class).stream()
        .filter(
            site ->
                !site.step(Step.Join.class).keys().get(0).isEmpty()
                    && volume.isMany(site.operator()))
        .filter(
            site ->
                site.operator().inputs().stream()
                    .allMatch(
                        input ->
                            input.rows() > 0 && site.operator().rows() >= FACTOR * input.rows()))
        .map(
            site ->
                Finding.at(
                    Pitfall.ROW_EXPLOSION,
                    site,
                    "the join on "
                        + Labels.keys(site.step(Step.Join.class).keys().get(0))
                        + " makes "
                        + Text.count(site.operator().rows(), "row")
                        + " out of "
                        + site.operator().inputs().stream()
                            .map(input -> Text.number(input.rows()))
                            .collect(joining(" and "))));
  }
}
