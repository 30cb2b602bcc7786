package dev.sparkperf.assertions.internal.baseline;

import dev.sparkperf.assertions.internal.model.Labels;

/** What the {@code count} lines count from format 2 on. A stream counts with one micro-batch. */
enum Tally {
  ACTIONS,
  /** The actions whose rows come from a large table. */
  LARGE_ACTIONS,
  /** The shuffles of a main table that has no production size. */
  UNSIZED_SHUFFLES,
  /** The steps that need no shuffle only because of how the fixture is made. */
  HIDDEN_SHUFFLES,
  /** The stateful steps from which something removes old rows. */
  EVICTED_STATES,
  /** The other stateful steps. */
  LASTING_STATES;

  long in(Baseline baseline) {
    return baseline.count(Labels.words(this));
  }
}
