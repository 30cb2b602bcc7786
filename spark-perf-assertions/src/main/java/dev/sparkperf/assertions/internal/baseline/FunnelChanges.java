package dev.sparkperf.assertions.internal.baseline;

import dev.sparkperf.assertions.Pitfall;
import dev.sparkperf.assertions.internal.model.Labels;
import dev.sparkperf.assertions.internal.model.Site;
import dev.sparkperf.assertions.internal.model.Step;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Finds the {@link Funnel funnels} of a job that its baseline does not have. */
record FunnelChanges(Baseline old, Measurement job, Tolerance tolerance) {
  private static final int FIRST_FORMAT = 3;

  /** The worst new one that adds to this cost. */
  Optional<Difference> added(Cost cost) {
    if (old.format() < FIRST_FORMAT) {
      return Optional.empty();
    }
    List<Line> unused = new ArrayList<>();
    old.all(Funnel.KEYWORD)
        .forEach((line, times) -> unused.addAll(Collections.nCopies(times.intValue(), line)));
    // Each takes the mildest line that allows it, which leaves the others for the rest.
    unused.sort(
        Comparator.comparing((Line line) -> line.word(0).equals(Funnel.ROWS))
            .thenComparingDouble(line -> -line.figure("into")));
    List<Funnel> added = new ArrayList<>();
    List<Funnel> all =
        job.funnels.stream()
            .filter(funnel -> funnel.collects() == (cost == Cost.COLLECTS))
            .toList();
    for (Funnel funnel : all) {
      unused.stream()
          .filter(line -> funnel.isAllowedBy(line, tolerance))
          .findFirst()
          .ifPresentOrElse(unused::remove, () -> added.add(funnel));
    }
    return added.stream()
        .findFirst()
        .map(
            funnel ->
                new Difference(
                    cost,
                    funnel.collects() ? Difference.COLLECTS : Difference.BOTTLENECKS,
                    all.size() - added.size(),
                    all.size(),
                    0,
                    false,
                    true,
                    new Difference.Cause(
                        funnel.describe(job.job) + ", which no production size shows to be few",
                        (funnel.collects()
                                ? Pitfall.LARGE_COLLECT.remedy()
                                : "keep the work in many partitions")
                            + "; if the rows are few in production, say so in the profile",
                        List.of(funnel.site()))));
  }

  /** One that a file from before they were listed shows no trace of. It may be new or not. */
  Optional<Funnel> unaccounted() {
    return job.funnels.stream()
        .filter(funnel -> old.format() < FIRST_FORMAT && !leftATrace(funnel))
        .findFirst();
  }

  private boolean leftATrace(Funnel funnel) {
    Site site = funnel.site();
    if (funnel.collects()) {
      String cost = Labels.words(Cost.COLLECTS);
      return !tolerance.isExceeded(
          Amount.in(old, "counted", cost).rows() * new FixtureChange(old, job.baseline).growth(),
          Amount.in(job.baseline, "counted", cost).rows(),
          0);
    } else if (site.operator().is(Step.Coalesce.class) || new StepCauses(old, job).isNew(site)) {
      return false;
    }
    // The file has the same line for the shuffle of a total, and for one of any partitions by key.
    return !(site.operator().step() instanceof Step.Shuffle shuffle)
        || (shuffle.partitioning() == Step.Partitioning.SINGLE
            && !old.lines().containsKey(Line.of("aggregate")));
  }
}
