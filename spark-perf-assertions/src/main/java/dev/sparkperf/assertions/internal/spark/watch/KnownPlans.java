package dev.sparkperf.assertions.internal.spark.watch;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/** The latest jobs that were planned, by their {@link Shape}. */
public final class KnownPlans {
  private static final int MOST = 128;

  private final Map<UUID, Replan> plans = new LinkedHashMap<>(MOST, 1, true);

  synchronized Optional<Replan> get(UUID shape) {
    return Optional.ofNullable(plans.get(shape));
  }

  synchronized void put(UUID shape, Replan plan) {
    plans.put(shape, plan);
    if (plans.size() > MOST) {
      plans.remove(plans.keySet().iterator().next());
    }
  }
}
