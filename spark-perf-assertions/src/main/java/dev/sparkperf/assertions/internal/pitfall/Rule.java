package dev.sparkperf.assertions.internal.pitfall;

import dev.sparkperf.assertions.Pitfall;
import dev.sparkperf.assertions.internal.model.Work;
import java.util.stream.Stream;

/**
 * Looks for one {@link Pitfall}. A false alarm costs more than a miss, so a rule in doubt is
 * silent.
 */
interface Rule {
  Stream<Finding> find(Work work, Volume volume);
}
