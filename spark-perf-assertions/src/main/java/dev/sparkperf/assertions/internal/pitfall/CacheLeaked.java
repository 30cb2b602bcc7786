package dev.sparkperf.assertions.internal.pitfall;

import dev.sparkperf.assertions.Pitfall;
import dev.sparkperf.assertions.internal.model.Work;
import java.util.stream.Stream;

/** A cache holds its memory until the application ends. */
final class CacheLeaked implements Rule {
  @Override
  public Stream<Finding> find(Work work, Volume volume) {
    return work.leakedCaches().stream()
        .map(cached -> Finding.of(Pitfall.CACHE_LEAKED, cached + " is still cached at the end"));
  }
}
