package dev.sparkperf.assertions.internal.spark.watch;

import static java.util.Objects.requireNonNull;

import dev.sparkperf.assertions.internal.model.Workload;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The second planning of one action. It happens once, on the thread that first asks for it. */
final class Replan {
  private @Nullable Supplier<Workload> planning;
  private @Nullable Workload work;

  Replan(Supplier<Workload> planning) {
    this.planning = planning;
  }

  synchronized Workload get() {
    if (work == null) {
      work = requireNonNull(planning).get();
      // It holds Spark's plan, and with that the session.
      planning = null;
    }
    return work;
  }
}
