package dev.sparkperf.assertions;

import dev.sparkperf.assertions.internal.timing.Pairs;
import java.time.Duration;

/** How long a timed assertion may try. Instances are immutable. */
public final class Timing {
  private final int warmUpPairs;
  private final int minPairs;
  private final int maxPairs;
  private final Duration budget;

  private Timing(int warmUpPairs, int minPairs, int maxPairs, Duration budget) {
    if (warmUpPairs < 0 || budget.isNegative() || budget.isZero()) {
      throw new IllegalArgumentException(
          "The warm-up cannot be negative and the budget must be positive, but they are "
              + warmUpPairs
              + " and "
              + budget
              + ".");
    }
    if (minPairs < Pairs.FEWEST || maxPairs < minPairs) {
      throw new IllegalArgumentException(
          "A verdict needs at least "
              + Pairs.FEWEST
              + " pairs, and the maximum cannot be below the minimum, but they are "
              + minPairs
              + " and "
              + maxPairs
              + ".");
    }
    this.warmUpPairs = warmUpPairs;
    this.minPairs = minPairs;
    this.maxPairs = maxPairs;
    this.budget = budget;
  }

  /**
   * One warm-up pair, then 6 to 30 pairs, within two minutes.
   *
   * <pre>{@code
   * assertSpeedupAtLeast(fast, slow, 1.5, Timing.defaults()); // passes
   * assertSpeedupAtLeast(slow, fast, 1.5, Timing.defaults()); // fails
   * }</pre>
   */
  public static Timing defaults() {
    return new Timing(1, Pairs.FEWEST, 30, Duration.ofMinutes(2));
  }

  /**
   * Runs this many pairs first, and discards their times.
   *
   * <pre>{@code
   * Timing.defaults().withWarmUpPairs(0); // passes
   * Timing.defaults().withWarmUpPairs(-1); // is refused
   * }</pre>
   */
  public Timing withWarmUpPairs(int pairs) {
    return new Timing(pairs, minPairs, maxPairs, budget);
  }

  /**
   * Takes at least {@code min} pairs, which must be 6 or more, and at most {@code max}.
   *
   * <pre>{@code
   * Timing.defaults().withPairs(10, 50); // passes
   * Timing.defaults().withPairs(3, 5); // is refused
   * }</pre>
   */
  public Timing withPairs(int min, int max) {
    return new Timing(warmUpPairs, min, max, budget);
  }

  /**
   * Starts no further pair after this time, once the minimum has been taken.
   *
   * <pre>{@code
   * Timing.defaults().withBudget(Duration.ofMinutes(5)); // passes
   * Timing.defaults().withBudget(Duration.ZERO); // is refused
   * }</pre>
   */
  public Timing withBudget(Duration time) {
    return new Timing(warmUpPairs, minPairs, maxPairs, time);
  }

  /**
   * The pairs whose times are discarded.
   *
   * <pre>{@code
   * assertThat(Timing.defaults().warmUpPairs()).isEqualTo(1); // passes
   * assertThat(Timing.defaults().warmUpPairs()).isZero(); // fails
   * }</pre>
   */
  public int warmUpPairs() {
    return warmUpPairs;
  }

  /**
   * The pairs that are always taken.
   *
   * <pre>{@code
   * assertThat(Timing.defaults().minPairs()).isEqualTo(6); // passes
   * assertThat(Timing.defaults().minPairs()).isEqualTo(1); // fails
   * }</pre>
   */
  public int minPairs() {
    return minPairs;
  }

  /**
   * The pairs after which the median decides.
   *
   * <pre>{@code
   * assertThat(Timing.defaults().maxPairs()).isEqualTo(30); // passes
   * assertThat(Timing.defaults().maxPairs()).isEqualTo(6); // fails
   * }</pre>
   */
  public int maxPairs() {
    return maxPairs;
  }

  /**
   * The time after which the median decides.
   *
   * <pre>{@code
   * assertThat(Timing.defaults().budget()).hasMinutes(2); // passes
   * assertThat(Timing.defaults().budget()).isZero(); // fails
   * }</pre>
   */
  public Duration budget() {
    return budget;
  }
}
