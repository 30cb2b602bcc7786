package dev.sparkperf.assertions;

/** A job that builds its own input. */
@FunctionalInterface
public interface SizedJob {
  /** Runs the job over an input of this many rows. */
  void run(long rows) throws Exception;
}
