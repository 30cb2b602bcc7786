package dev.sparkperf.assertions;

/** A size that Spark's planner assumes until this is closed. */
public interface AssumedSize extends AutoCloseable {
  /**
   * Restores the real size, and the settings that were changed for it.
   *
   * @throws IllegalArgumentException if the name was never read and is no table or view, or if it
   *     named two tables
   */
  @Override
  void close();
}
