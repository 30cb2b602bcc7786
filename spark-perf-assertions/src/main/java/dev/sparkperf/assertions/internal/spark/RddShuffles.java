package dev.sparkperf.assertions.internal.spark;

import static dev.sparkperf.assertions.internal.spark.Scala.call;
import static dev.sparkperf.assertions.internal.spark.Scala.number;
import static dev.sparkperf.assertions.internal.spark.Scala.option;

import dev.sparkperf.assertions.internal.model.Expr;
import dev.sparkperf.assertions.internal.model.Graphs;
import dev.sparkperf.assertions.internal.model.Operator;
import dev.sparkperf.assertions.internal.model.Step;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.execution.SparkPlan;

/** Finds the shuffles that ran in an action, and that are no exchange of any plan. */
final class RddShuffles {
  private RddShuffles() {}

  /**
   * @param feedsRdd the plans whose rows went on to RDD code
   */
  static List<Operator> of(
      List<StageTally> stages, PlanConverter converter, List<Operator> feedsRdd) {
    Set<Long> exchangeMetrics = new HashSet<>();
    Map<Operator, Set<Long>> feederMetrics = new HashMap<>();
    for (SparkPlan node : converter.nodes()) {
      Operator operator = converter.operatorOf(node);
      if (!PlanWalk.isWrapper(node)
          && (operator.is(Step.Shuffle.class)
              || (operator.is(Step.Limit.class) && operator.input().is(Step.Shuffle.class)))) {
        option(call(node, "metrics"), "get", "shuffleWriteTime")
            .ifPresent(metric -> exchangeMetrics.add(number(metric, "id")));
      }
      feederMetrics
          .computeIfAbsent(operator, unused -> new HashSet<>())
          .addAll(Counts.metricIds(node));
    }
    Map<Integer, Operator> shuffles = new LinkedHashMap<>();
    for (StageTally stage : stages) {
      if (stage.shuffleId.isEmpty()
          || !Collections.disjoint(exchangeMetrics, stage.metrics.keySet())
          || (stage.shuffleRowsWritten() == 0 && !converter.nodes().isEmpty())) {
        continue;
      }
      List<Operator> inputs = new ArrayList<>();
      stage.parentShuffleIds.stream()
          .sorted()
          .filter(shuffles::containsKey)
          .map(shuffles::get)
          .forEach(inputs::add);
      feedsRdd.stream()
          .filter(
              root ->
                  Graphs.postOrder(List.of(root), Operator::inputs).stream()
                      .anyMatch(
                          operator ->
                              !Collections.disjoint(
                                  feederMetrics.getOrDefault(operator, Set.of()),
                                  stage.metrics.keySet())))
          .forEach(inputs::add);
      shuffles.put(
          stage.shuffleId.get(),
          Operator.of(step(stage, stages), stage.shuffleRowsWritten(), inputs));
    }
    return List.copyOf(shuffles.values());
  }

  private static Step.Shuffle step(StageTally writer, List<StageTally> stages) {
    Optional<StageTally> reader =
        stages.stream()
            .filter(stage -> stage.parentShuffleIds.contains(writer.shuffleId.orElseThrow()))
            .reduce((earlier, later) -> later);
    String operation =
        reader.map(stage -> stage.shuffleOperation).filter(name -> !name.isEmpty()).orElse("rdd");
    List<Long> rows = reader.map(StageTally::shuffleRowsPerTask).orElse(List.of());
    int partitions = Math.max(rows.size(), reader.map(stage -> stage.shufflePartitions).orElse(0));
    Step.Traffic traffic =
        new Step.Traffic(
            writer.shuffleBytesWritten,
            Operator.UNKNOWN,
            reader.map(StageTally::shuffleBytesPerTask).orElse(List.of()),
            () -> rows.size() == partitions ? rows : List.of());
    return new Step.Shuffle(
        Step.Partitioning.CUSTOM,
        List.of(Expr.call(operation, List.of())),
        partitions,
        Step.Cause.RDD,
        traffic);
  }
}
