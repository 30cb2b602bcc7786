package dev.sparkperf.assertions.internal.spark;

import static dev.sparkperf.assertions.internal.spark.Scala.call;
import static dev.sparkperf.assertions.internal.spark.Scala.is;
import static dev.sparkperf.assertions.internal.spark.Scala.text;

import java.util.List;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** Recognises Delta Lake's own bookkeeping, which runs as Spark queries but is not the user's. */
final class DeltaLake {
  private DeltaLake() {}

  /** Whether an RDD's name is that of a cached snapshot of the log. */
  static boolean isOwn(String rddName) {
    return rddName.startsWith("Delta ") && rddName.contains("_delta_log");
  }

  static boolean isLog(LogicalPlan leaf) {
    if (is(leaf, "LogicalRDD")) {
      return isOwn(text(call(leaf, "rdd"), "name"));
    }
    return is(leaf, "LogicalRelation")
        && is(call(leaf, "relation"), "HadoopFsRelation")
        && is(call(call(leaf, "relation"), "location"), "DeltaLogFileIndex");
  }

  /** Whether a query reads the log and no table. */
  static boolean isBookkeeping(LogicalPlan analyzed) {
    List<LogicalPlan> sources = LogicalPlans.sources(analyzed);
    return sources.stream().anyMatch(DeltaLake::isLog)
        && sources.stream().allMatch(leaf -> isLog(leaf) || LogicalPlans.isInMemory(leaf));
  }
}
