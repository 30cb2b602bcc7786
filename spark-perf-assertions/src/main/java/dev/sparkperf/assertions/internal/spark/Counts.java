package dev.sparkperf.assertions.internal.spark;

import static dev.sparkperf.assertions.internal.spark.Scala.call;
import static dev.sparkperf.assertions.internal.spark.Scala.is;
import static dev.sparkperf.assertions.internal.spark.Scala.option;
import static dev.sparkperf.assertions.internal.spark.Scala.typed;

import dev.sparkperf.assertions.internal.model.Operator;
import dev.sparkperf.assertions.internal.model.Step;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;

/**
 * The SQL metrics of one action, from its events. A plan's own metrics will not do: the next action
 * on the same Dataset resets them, and a recomputed task adds to them twice.
 */
final class Counts {
  static final Counts NOT_RUN = new Counts(false, List.of());

  private final boolean ran;
  private final Map<Long, Long> sums = new HashMap<>();
  private final Map<Long, StageTally> lastStage = new HashMap<>();

  private Counts(boolean ran, List<Activity> activities) {
    this.ran = ran;
    for (Activity activity : activities) {
      sums.putAll(activity.driverMetrics);
      for (StageTally stage : activity.stages) {
        stage.metrics.forEach((id, value) -> sums.merge(id, value, Long::sum));
        stage.metrics.keySet().forEach(id -> lastStage.put(id, stage));
      }
    }
  }

  static Counts of(List<Activity> activities) {
    return new Counts(true, activities);
  }

  static List<Long> metricIds(SparkPlan node) {
    return typed(SQLMetric.class, call(node, "metrics"), "values").stream()
        .map(SQLMetric::id)
        .toList();
  }

  boolean ran() {
    return ran;
  }

  /**
   * Whether the node did work. A shuffle's metrics also count the reading of its earlier output.
   */
  boolean hasAny(SparkPlan node) {
    if (is(node, "ShuffleExchangeLike")) {
      return id(node, "shuffleWriteTime").filter(sums::containsKey).isPresent();
    }
    return ran && metricIds(node).stream().anyMatch(sums::containsKey);
  }

  /** Tasks report no metric that stayed at zero. */
  long sum(SparkPlan node, String metric) {
    return id(node, metric).map(id -> sums.getOrDefault(id, 0L)).orElse(Operator.UNKNOWN);
  }

  Step.Traffic traffic(SparkPlan shuffle, int partitions, boolean readAdaptively) {
    if (!ran) {
      return Step.Traffic.UNKNOWN;
    }
    long rows = sum(shuffle, "shuffleRecordsWritten");
    Optional<StageTally> reader = id(shuffle, "recordsRead").map(lastStage::get);
    List<Long> rowsRead = perTask(reader, shuffle, "recordsRead");
    List<Long> local = perTask(reader, shuffle, "localBytesRead");
    List<Long> remote = perTask(reader, shuffle, "remoteBytesRead");
    List<Long> bytesRead =
        IntStream.range(0, local.size()).mapToObj(i -> local.get(i) + remote.get(i)).toList();
    Supplier<List<Long>> byPartition;
    if (partitions == 1 || rows == 0) {
      byPartition = () -> Collections.nCopies(partitions, rows);
    } else if (!readAdaptively
        && rowsRead.size() == partitions
        && rowsRead.stream().mapToLong(count -> count).sum() == rows) {
      byPartition = () -> rowsRead;
    } else {
      byPartition = new ShuffleFiles(call(shuffle, "shuffleDependency"), partitions);
    }
    return new Step.Traffic(
        sum(shuffle, "shuffleBytesWritten"), sum(shuffle, "dataSize"), bytesRead, byPartition);
  }

  private List<Long> perTask(Optional<StageTally> stage, SparkPlan node, String metric) {
    return stage.flatMap(found -> id(node, metric).map(found::perTask)).orElse(List.of());
  }

  private Optional<Long> id(SparkPlan node, String metric) {
    return ran
        ? option(call(node, "metrics"), "get", metric).map(found -> ((SQLMetric) found).id())
        : Optional.empty();
  }
}
