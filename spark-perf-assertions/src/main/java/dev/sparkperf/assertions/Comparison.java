package dev.sparkperf.assertions;

import dev.sparkperf.assertions.internal.model.Text;
import dev.sparkperf.assertions.internal.timing.Pairs;
import java.time.Duration;
import java.util.List;

/**
 * What a timed assertion measured. The candidate is the cached, built-in or first side. In the
 * examples, it takes about 100 ms and the reference 300.
 *
 * <pre>{@code
 * Comparison times = assertSpeedupAtLeast(candidate, reference, 1.5);
 * }</pre>
 */
public final class Comparison {
  private final Pairs pairs;

  Comparison(Pairs pairs) {
    this.pairs = pairs;
  }

  /**
   * The median wall time of the candidate.
   *
   * <pre>{@code
   * assertThat(times.candidateMedian()).isLessThan(times.referenceMedian()); // passes
   * assertThat(times.candidateMedian()).isZero(); // fails
   * }</pre>
   */
  public Duration candidateMedian() {
    return Duration.ofNanos((long) Pairs.median(pairs.candidateNanos()));
  }

  /**
   * The median wall time of the reference.
   *
   * <pre>{@code
   * assertThat(times.referenceMedian()).isGreaterThan(times.candidateMedian()); // passes
   * assertThat(times.referenceMedian()).isZero(); // fails
   * }</pre>
   */
  public Duration referenceMedian() {
    return Duration.ofNanos((long) Pairs.median(pairs.referenceNanos()));
  }

  /**
   * The median speedup over the pairs; for {@code assertSlowdownAtMost}, the median slowdown.
   *
   * <pre>{@code
   * assertThat(times.ratio()).isGreaterThan(2); // passes
   * assertThat(times.ratio()).isGreaterThan(10); // fails
   * }</pre>
   */
  public double ratio() {
    return pairs.ratio();
  }

  /**
   * The lower end of the ratio's 95% interval.
   *
   * <pre>{@code
   * assertThat(times.ratioLow()).isGreaterThan(1.5); // passes
   * assertThat(times.ratioLow()).isGreaterThan(times.ratio()); // fails
   * }</pre>
   */
  public double ratioLow() {
    return pairs.low();
  }

  /**
   * The upper end of the ratio's 95% interval.
   *
   * <pre>{@code
   * assertThat(times.ratioHigh()).isLessThan(10); // passes
   * assertThat(times.ratioHigh()).isLessThan(times.ratio()); // fails
   * }</pre>
   */
  public double ratioHigh() {
    return pairs.high();
  }

  /**
   * Whether the interval includes the claimed factor, so that another run could fail.
   *
   * <pre>{@code
   * assertThat(times.isCloseCall()).isFalse(); // passes
   * assertThat(times.isCloseCall()).isTrue(); // fails
   * }</pre>
   */
  public boolean isCloseCall() {
    return !pairs.isDecided();
  }

  /**
   * The candidate's time in each pair, without the warm-up.
   *
   * <pre>{@code
   * assertThat(times.candidateSamples()).hasSizeBetween(6, 30); // passes
   * assertThat(times.candidateSamples()).hasSize(1); // fails
   * }</pre>
   */
  public List<Duration> candidateSamples() {
    return pairs.candidateNanos().stream().map(Duration::ofNanos).toList();
  }

  /**
   * The reference's time in each pair, without the warm-up.
   *
   * <pre>{@code
   * assertThat(times.referenceSamples()).hasSameSizeAs(times.candidateSamples()); // passes
   * assertThat(times.referenceSamples()).hasSize(1); // fails
   * }</pre>
   */
  public List<Duration> referenceSamples() {
    return pairs.referenceNanos().stream().map(Duration::ofNanos).toList();
  }

  @Override
  public String toString() {
    return Text.ratio(ratio())
        + " ("
        + Text.ratio(ratioLow())
        + " to "
        + Text.ratio(ratioHigh())
        + ") over "
        + pairs.count()
        + " pairs: "
        + Text.millis(Pairs.median(pairs.candidateNanos()))
        + " against "
        + Text.millis(Pairs.median(pairs.referenceNanos()));
  }
}
