package dev.sparkperf.assertions.internal.spark.capture;

import dev.sparkperf.assertions.internal.spark.session.Sessions;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.spark.internal.config.ConfigEntry;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.internal.SQLConf;

/** The settings that shape a plan. Each is a number, a size or a switch, so none holds a secret. */
public final class PlannerSettings {
  private static final List<String> KEYS =
      List.of(
          "spark.sql.adaptive.advisoryPartitionSizeInBytes",
          "spark.sql.adaptive.autoBroadcastJoinThreshold",
          "spark.sql.adaptive.coalescePartitions.enabled",
          "spark.sql.adaptive.coalescePartitions.initialPartitionNum",
          "spark.sql.adaptive.coalescePartitions.minPartitionSize",
          "spark.sql.adaptive.coalescePartitions.parallelismFirst",
          "spark.sql.adaptive.enabled",
          "spark.sql.adaptive.forceOptimizeSkewedJoin",
          "spark.sql.adaptive.maxShuffledHashJoinLocalMapThreshold",
          "spark.sql.adaptive.skewJoin.enabled",
          "spark.sql.adaptive.skewJoin.skewedPartitionFactor",
          "spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes",
          "spark.sql.autoBroadcastJoinThreshold",
          "spark.sql.cbo.enabled",
          "spark.sql.cbo.joinReorder.enabled",
          "spark.sql.cbo.planStats.enabled",
          "spark.sql.cbo.starSchemaDetection",
          "spark.sql.files.maxPartitionBytes",
          "spark.sql.files.maxPartitionNum",
          "spark.sql.files.minPartitionNum",
          "spark.sql.files.openCostInBytes",
          "spark.sql.join.preferSortMergeJoin",
          "spark.sql.optimizer.dynamicPartitionPruning.enabled",
          "spark.sql.optimizer.runtime.bloomFilter.enabled",
          "spark.sql.shuffle.partitions",
          "spark.sql.sources.bucketing.enabled",
          "spark.sql.sources.fileCompressionFactor",
          "spark.sql.sources.v2.bucketing.enabled",
          "spark.sql.statistics.fallBackToHdfs");

  private PlannerSettings() {}

  public static boolean shapesPlans(String key) {
    return KEYS.contains(key);
  }

  /** Those that differ from Spark's defaults. They are compared as values: 10MB is 10485760. */
  public static Map<String, String> of(SparkSession spark) {
    SQLConf conf = Sessions.conf(spark);
    SQLConf defaults = new SQLConf();
    Map<String, String> changed = new TreeMap<>();
    for (String key : KEYS) {
      ConfigEntry<?> entry = ConfigEntry.findEntry(key);
      if (entry != null && !Objects.equals(conf.getConf(entry), defaults.getConf(entry))) {
        // A setting may take its value from an older one, and then has no text of its own.
        changed.put(
            key,
            conf.contains(key) ? conf.getConfString(key) : String.valueOf(conf.getConf(entry)));
      }
    }
    return changed;
  }
}
