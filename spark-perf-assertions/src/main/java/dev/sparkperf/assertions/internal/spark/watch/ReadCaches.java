package dev.sparkperf.assertions.internal.spark.watch;

import static java.util.stream.Collectors.groupingBy;

import dev.sparkperf.assertions.internal.model.Graphs;
import dev.sparkperf.assertions.internal.spark.lines.LineTags;
import dev.sparkperf.assertions.internal.spark.session.Caches;
import dev.sparkperf.assertions.internal.spark.tree.LogicalPlans;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** The caches that one action of a job reads. */
final class ReadCaches {
  private final Set<LogicalPlan> belowTheJobs = Graphs.identitySet();
  private boolean read;

  ReadCaches(JobPart part, SparkSession spark, Authors authors) {
    Map<Integer, List<LogicalPlan>> byHash =
        Caches.datasets(spark).stream()
            .map(Caches.Entry::plan)
            .collect(groupingBy(LogicalPlan::semanticHash));
    if (byHash.isEmpty()) {
      return;
    }
    for (LogicalPlan node : part.nodes()) {
      for (LogicalPlan cache : byHash.getOrDefault(node.semanticHash(), List.of())) {
        if (cache.sameResult(node)) {
          read = true;
          if (part.inline() || LineTags.cachedAt(cache).filter(authors::isTest).isEmpty()) {
            belowTheJobs.addAll(LogicalPlans.nodes(node));
          }
        }
      }
    }
  }

  /** Whether there are any, of the test or of the job. */
  boolean areRead() {
    return read;
  }

  /** Whether the job reads this input through a cache of its own. */
  boolean hideFromTheJob(LogicalPlan input) {
    return belowTheJobs.contains(input);
  }
}
