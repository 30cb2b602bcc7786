package dev.sparkperf.assertions.internal.timing;

import dev.sparkperf.assertions.internal.model.Text;
import dev.sparkperf.assertions.internal.result.Result;
import dev.sparkperf.assertions.internal.result.Verdict;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.math3.stat.descriptive.rank.Median;

/**
 * Times that were taken in pairs, and a sequential sign test on them. A pair whose ratio misses the
 * claim is a loss. The test ends when the losses, or the wins, are few enough.
 */
public record Pairs(Claim claim, List<Long> candidateNanos, List<Long> referenceNanos) {
  /**
   * From this many pairs on, 0, 1, 2... outliers are allowed. The error over all looks is 4.93%.
   */
  private static final int[] PAIRS_FOR_OUTLIERS = {6, 10, 13, 15, 18, 21, 23, 26, 29};

  public static final int FEWEST = PAIRS_FOR_OUTLIERS[0];

  public int count() {
    return candidateNanos.size();
  }

  /** The median of the pairs' ratios. */
  public double ratio() {
    return new Median().evaluate(sortedRatios());
  }

  /** With {@link #high}, the factors that the test could not reject. */
  public double low() {
    return sortedRatios()[outliers()];
  }

  public double high() {
    return sortedRatios()[count() - 1 - outliers()];
  }

  public boolean isDecided() {
    return count() >= FEWEST && claim.isMetBy(low()) == claim.isMetBy(high());
  }

  /**
   * Where the test has decided, the median agrees with it. Where it has not, the median decides.
   */
  public boolean holds() {
    return claim.isMetBy(ratio()) && !mayBeNoFaster();
  }

  /** On a busy machine, the median alone calls equal work 1.1 times as fast now and then. */
  private boolean mayBeNoFaster() {
    return claim.speedup() && claim.factor() > 1 && low() <= 1;
  }

  public static double median(List<Long> nanos) {
    return new Median().evaluate(nanos.stream().mapToDouble(value -> value).toArray());
  }

  public Verdict verdict() {
    String direction = claim.speedup() ? " as fast as " : " as slow as ";
    double candidate = median(candidateNanos);
    double reference = median(referenceNanos);
    return Verdict.of(
            holds(),
            claim.candidate()
                + " to be at "
                + (claim.speedup() ? "least " : "most ")
                + Text.ratio(claim.factor())
                + direction
                + claim.reference(),
            "measured "
                + Text.ratio(ratio())
                + (claim.isMetBy(ratio()) && mayBeNoFaster()
                    ? " with so much noise that it may be no faster at all"
                    : ""))
        .fact(
            "medians",
            Text.millis(candidate)
                + " for "
                + claim.candidate()
                + ", "
                + Text.millis(reference)
                + " for "
                + claim.reference())
        .fact(
            "ratio",
            Text.ratio(ratio())
                + ", 95% interval "
                + Text.ratio(low())
                + " to "
                + Text.ratio(high()))
        .fact("pairs", Integer.toString(count()))
        .fact(
            "close call",
            isDecided() ? "no" : "yes: the interval includes " + Text.ratio(claim.factor()))
        .remedy(
            reference < 2e8
                ? "use more rows: under 200 ms, most of a run is planning and scheduling"
                : "compare the two sides' counts with measure(), which shows where the work goes")
        .measure(claim.candidate(), Result.Measure.NANOSECONDS, candidate)
        .measure(claim.reference(), Result.Measure.NANOSECONDS, reference)
        .measure("speedup", Result.Measure.SPEEDUP, claim.speedup() ? ratio() : 1 / ratio())
        .timing(
            new Result.Samples(
                claim.candidate(),
                candidateNanos,
                claim.reference(),
                referenceNanos,
                claim.speedup() ? reference / claim.factor() : reference * claim.factor()));
  }

  private int outliers() {
    return (int)
        Math.max(0, IntStream.of(PAIRS_FOR_OUTLIERS).filter(pairs -> pairs <= count()).count() - 1);
  }

  private double[] sortedRatios() {
    return IntStream.range(0, count())
        .mapToDouble(i -> claim.ratio(candidateNanos.get(i), referenceNanos.get(i)))
        .sorted()
        .toArray();
  }
}
