package dev.sparkperf.assertions.internal.baseline;

import dev.sparkperf.assertions.RefusedException;
import dev.sparkperf.assertions.internal.profile.Rounding;

/**
 * When a rise is too much. {@code docs/baselines.md} states these figures.
 *
 * @param share by which a cost may rise, such as 0.25
 */
public record Tolerance(double share) {
  public static final Tolerance DEFAULT = new Tolerance(0.25);

  /** A rise of no more bytes in production is trivial. */
  static final double TRIVIAL_BYTES = 100L << 20;

  /** Spark aims at tasks of 128 MiB, so a task may change by two of those. */
  static final double TRIVIAL_TASK_BYTES = 256L << 20;

  static final double TRIVIAL_PAIRS = 1e8;

  /** Of all that the job reads, what one table may add. */
  static final double TRIVIAL_SHARE_OF_ONE_TABLE = 0.05;

  /** Of all that the job reads, what its shuffles may add. */
  static final double TRIVIAL_SHARE_SHUFFLED = 0.01;

  /** Of the rows that the job reads from the fixture, what a count may add. */
  static final double TRIVIAL_SHARE_OF_FIXTURE = 0.1;

  static final double TRIVIAL_FIXTURE_ROWS = 5;

  /** Tests collect small results all the time, and a small table is there to be broadcast. */
  static final double TRIVIAL_FIXTURE_ROWS_SENT = 1_000;

  /** Actions on small tables only. */
  static final int TRIVIAL_ACTIONS = 4;

  /** What one more sum or average adds to a row in memory. */
  static final double NARROW_BYTES = 16;

  /** What the name or the code from a new lookup table adds to it. */
  static final double LOOKUP_BYTES = 64;

  /** How many partitions a shuffle has if nothing says otherwise. */
  static final long SPARKS_PARTITIONS = 200;

  /** A smaller change is not worth showing. */
  private static final double NOTICEABLE = 0.05;

  public Tolerance {
    if (!Double.isFinite(share) || share < 0) {
      throw new RefusedException(
          "A baseline's tolerance is a finite percentage of 0 or more, but got "
              + 100 * share
              + ".");
    }
  }

  boolean isExceeded(double before, double after, double trivial) {
    return after > before * (1 + share) && after - before > trivial;
  }

  /** The same for bytes. As many rows as before may each take some more. */
  boolean isExceeded(Amount before, Amount after, double trivial, double bytesForEachRow) {
    double allowed =
        isExceeded(before.rows(), after.rows(), 0) ? 0 : bytesForEachRow * after.rows();
    return isExceeded(before.bytes(), after.bytes() - allowed, trivial);
  }

  static boolean isNoticeable(double before, double after, double trivial) {
    return Math.abs(after - before)
        > Math.max(NOTICEABLE * trivial, NOTICEABLE * Math.min(before, after));
  }

  @Override
  public String toString() {
    return Rounding.digits(100 * share, 4).toPlainString() + "%";
  }
}
