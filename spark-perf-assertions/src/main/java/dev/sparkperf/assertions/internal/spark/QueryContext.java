package dev.sparkperf.assertions.internal.spark;

import dev.sparkperf.assertions.internal.model.Conditions;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.jspecify.annotations.Nullable;

/** What the conversions of one assertion share: the session's names and assumed sizes. */
final class QueryContext {
  private final SparkSession spark;
  private final Tables tables;
  private final Scans scans;
  private final List<Assumption> due;
  private final Set<Assumption> seen = new LinkedHashSet<>();
  private final Set<Integer> learnedCaches = new HashSet<>();
  private @Nullable SizeMatcher matcher;

  /** The assumptions in {@code due} should have been applied to every plan. */
  QueryContext(SparkSession spark, List<Assumption> due) {
    this.spark = spark;
    this.tables = new Tables(spark);
    this.scans = new Scans(spark, tables);
    this.due = due;
    seen.addAll(due);
  }

  Tables tables() {
    return tables;
  }

  Scans scans() {
    return scans;
  }

  void learnCache(Object inMemoryRelation) {
    if (learnedCaches.add(Caches.id(inMemoryRelation))) {
      Caches.logicalPlan(spark, inMemoryRelation).ifPresent(tables::learn);
    }
  }

  Optional<Assumption> appliedTo(LogicalPlan leaf) {
    Optional<Assumption> applied = SizeRules.appliedTo(leaf);
    applied.ifPresent(seen::add);
    return applied;
  }

  Optional<Assumption> dueTo(LogicalPlan leaf) {
    if (due.isEmpty() || leaf.isStreaming()) {
      return Optional.empty();
    }
    if (matcher == null) {
      matcher = new SizeMatcher(spark, due);
    }
    return matcher.assumptionFor(leaf);
  }

  Conditions conditions() {
    return Sessions.conditions(spark, seen);
  }
}
