package dev.sparkperf.assertions.internal.result;

import dev.sparkperf.assertions.Pitfall;
import java.nio.file.Path;
import java.util.Optional;

/**
 * What the assertions need from whatever runs them. Without a test framework, the defaults apply.
 */
public interface Host {
  /** Takes each result, before a failure is thrown. */
  default void record(Result result) {}

  /** Tells that a test accepts a pitfall. */
  default void ignore(Pitfall pitfall, String reason) {}

  default Optional<String> setting(String key) {
    return Optional.ofNullable(System.getProperty(key));
  }

  /**
   * Notes that the running test uses a baseline file for the job with this text.
   *
   * @return another test that used the file for another job, if there is one
   */
  Optional<String> claim(Path baseline, String text);
}
