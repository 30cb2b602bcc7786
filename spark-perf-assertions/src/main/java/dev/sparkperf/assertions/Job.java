package dev.sparkperf.assertions;

/** A block of code that makes Spark work. Whatever it throws reaches the test unchanged. */
@FunctionalInterface
public interface Job {
  /** Runs the block. */
  void run() throws Exception;
}
