package dev.sparkperf.assertions.internal.pitfall;

import dev.sparkperf.assertions.Pitfall;
import dev.sparkperf.assertions.internal.model.Work;
import java.util.Optional;

/**
 * One occurrence of a pitfall.
 *
 * @param site the guilty operator, if the pitfall lies in one
 */
public record Finding(Pitfall pitfall, String detail, Optional<Work.Site> site) {
  static Finding at(Pitfall pitfall, Work.Site site, String detail) {
    return new Finding(pitfall, detail, Optional.of(site));
  }

  static Finding of(Pitfall pitfall, String detail) {
    return new Finding(pitfall, detail, Optional.empty());
  }
}
