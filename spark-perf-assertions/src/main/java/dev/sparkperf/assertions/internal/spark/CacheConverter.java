package dev.sparkperf.assertions.internal.spark;

import static dev.sparkperf.assertions.internal.spark.Scala.call;
import static dev.sparkperf.assertions.internal.spark.Scala.text;
import static java.util.stream.Collectors.toSet;

import dev.sparkperf.assertions.internal.model.Operator;
import dev.sparkperf.assertions.internal.model.Plan;
import dev.sparkperf.assertions.internal.model.Text;
import dev.sparkperf.assertions.internal.model.Work;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.execution.SparkPlan;

/** Describes the caches that existed before a block or after it. */
final class CacheConverter {
  private CacheConverter() {}

  static List<Work.Cached> since(Caches.Snapshot before, QueryContext queries) {
    Caches.Snapshot after = Caches.snapshot(before.spark());
    Set<Integer> remaining = ids(after.datasets());
    Set<Integer> leaked = ids(after.datasetsNotIn(before));
    List<Work.Cached> caches = new ArrayList<>();
    for (Caches.Entry entry : before.datasets()) {
      if (!remaining.contains(entry.id())) {
        caches.add(new Work.Cached(entry.id(), "a dropped Dataset", Optional.empty(), false));
      }
    }
    for (Caches.Entry entry : after.datasets()) {
      queries.tables().learn(entry.plan());
      Operator plan =
          PlanConverter.planned(queries, false, id -> true)
              .convert((SparkPlan) call(entry.relation(), "cachedPlan"));
      caches.add(
          new Work.Cached(
              entry.id(),
              "a Dataset over " + Text.list(Plan.tablesUnder(plan)),
              Optional.of(plan),
              leaked.contains(entry.id())));
    }
    for (RDD<?> rdd : after.cachedRddsNotIn(before)) {
      caches.add(
          new Work.Cached(
              rdd.id(), "the RDD from " + text(rdd, "getCreationSite"), Optional.empty(), true));
    }
    return caches;
  }

  private static Set<Integer> ids(List<Caches.Entry> entries) {
    return entries.stream().map(Caches.Entry::id).collect(toSet());
  }
}
