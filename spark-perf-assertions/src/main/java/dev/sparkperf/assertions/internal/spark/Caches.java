package dev.sparkperf.assertions.internal.spark;

import static dev.sparkperf.assertions.internal.spark.Scala.call;
import static dev.sparkperf.assertions.internal.spark.Scala.flag;
import static dev.sparkperf.assertions.internal.spark.Scala.has;
import static dev.sparkperf.assertions.internal.spark.Scala.list;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.sparkperf.assertions.internal.model.Graphs;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** What a SparkContext has cached. */
final class Caches {
  /** A cached Dataset: its analysed plan, and Spark's {@code InMemoryRelation}. */
  record Entry(LogicalPlan plan, Object relation) {
    int id() {
      return Caches.id(relation);
    }
  }

  /**
   * What was cached at one moment. A write to a cached table replaces its entry with an equal one.
   */
  record Snapshot(SparkSession spark, List<Entry> datasets, List<RDD<?>> rdds) {
    List<Entry> datasetsNotIn(Snapshot other) {
      Set<Integer> known = other.datasets.stream().map(Entry::id).collect(toSet());
      return datasets.stream()
          .filter(
              entry ->
                  !known.contains(entry.id())
                      && other.datasets.stream().noneMatch(old -> old.plan.sameResult(entry.plan)))
          .toList();
    }

    List<RDD<?>> rddsNotIn(Snapshot other) {
      return rdds.stream().filter(rdd -> !other.rdds.contains(rdd)).toList();
    }

    /**
     * Without local checkpoints, which a user cannot release, and Spark does once they are
     * unreachable.
     */
    List<RDD<?>> cachedRddsNotIn(Snapshot other) {
      return rddsNotIn(other).stream().filter(rdd -> !flag(rdd, "isLocallyCheckpointed")).toList();
    }

    void dropNewer() {
      Snapshot now = snapshot(spark);
      now.datasetsNotIn(this)
          .forEach(entry -> call(manager(spark), "uncacheQuery", spark, entry.plan, false, true));
      now.cachedRddsNotIn(this).forEach(rdd -> rdd.unpersist(true));
    }

    void recacheDropped() {
      for (Entry dropped : datasetsNotIn(snapshot(spark))) {
        Object builder = call(dropped.relation, "cacheBuilder");
        call(
            manager(spark),
            "cacheQuery",
            spark,
            dropped.plan,
            call(builder, "tableName"),
            call(builder, "storageLevel"));
      }
    }
  }

  private Caches() {}

  static Snapshot snapshot(SparkSession spark) {
    List<Entry> datasets = datasets(spark);
    return new Snapshot(spark, datasets, rdds(spark, datasets));
  }

  static Object manager(SparkSession spark) {
    return call(call(spark, "sharedState"), "cacheManager");
  }

  static List<Entry> datasets(SparkSession spark) {
    return list(manager(spark), "cachedData").stream()
        .map(
            data -> new Entry((LogicalPlan) call(data, "plan"), call(data, "cachedRepresentation")))
        .toList();
  }

  /** The persisted RDDs, without those that hold a Dataset's cache or a table format's metadata. */
  private static List<RDD<?>> rdds(SparkSession spark, List<Entry> datasets) {
    Set<Object> ofDatasets = Graphs.identitySet();
    datasets.forEach(
        entry ->
            ofDatasets.add(call(call(entry.relation, "cacheBuilder"), "_cachedColumnBuffers")));
    List<RDD<?>> rdds = new ArrayList<>();
    for (Object value : Scala.map(spark.sparkContext(), "getPersistentRDDs").values()) {
      RDD<?> rdd = (RDD<?>) value;
      if (!ofDatasets.contains(rdd) && !DeltaLake.isOwn(requireNonNullElse(rdd.name(), ""))) {
        rdds.add(rdd);
      }
    }
    return rdds;
  }

  static int id(Object inMemoryRelation) {
    return System.identityHashCode(call(inMemoryRelation, "cacheBuilder"));
  }

  static Optional<LogicalPlan> logicalPlan(SparkSession spark, Object inMemoryRelation) {
    Object builder = call(inMemoryRelation, "cacheBuilder");
    if (has(builder, "logicalPlan")) {
      return Optional.of((LogicalPlan) call(builder, "logicalPlan"));
    }
    return datasets(spark).stream()
        .filter(entry -> entry.id() == id(inMemoryRelation))
        .map(Entry::plan)
        .findFirst();
  }
}
