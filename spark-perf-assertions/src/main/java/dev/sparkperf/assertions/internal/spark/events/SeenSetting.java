package dev.sparkperf.assertions.internal.spark.events;

import dev.sparkperf.assertions.internal.model.SourceLine;
import java.util.Optional;

/**
 * A change of a setting that shapes plans, on the thread that made it.
 *
 * @param before what the session gave for it until now, or empty if that is unknown
 * @param value empty if it was unset
 * @param line the user's, or empty if a session's builder made the change
 * @param early it came before the session's first Dataset, and the line is only that Dataset's
 */
public record SeenSetting(
    String key,
    Optional<String> before,
    Optional<String> value,
    Optional<SourceLine> line,
    boolean early) {}
