package dev.sparkperf.assertions.internal.spark;

import static dev.sparkperf.assertions.internal.spark.Scala.call;
import static dev.sparkperf.assertions.internal.spark.Scala.is;
import static dev.sparkperf.assertions.internal.spark.Scala.typed;
import static java.util.Objects.requireNonNull;

import dev.sparkperf.assertions.internal.model.Graphs;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.execution.SparkPlan;

/**
 * Finds the plans that Spark hides behind nodes which look like leaves, and where each node lies.
 */
final class PlanWalk {
  /**
   * Where a node lies.
   *
   * @param collected nothing above it runs in tasks, so a limit here gathers rows with no shuffle
   * @param cache the id of the cache that this node fills, or 0
   */
  record Place(boolean collected, boolean adaptive, int cache) {}

  private final boolean finalPlans;
  private final IdentityHashMap<SparkPlan, Place> places = new IdentityHashMap<>();
  private final IdentityHashMap<SparkPlan, List<SparkPlan>> inputs = new IdentityHashMap<>();
  private final IdentityHashMap<SparkPlan, List<SparkPlan>> subqueries = new IdentityHashMap<>();

  /** Walks adaptive plans either as they ended or as they began. */
  PlanWalk(boolean finalPlans) {
    this.finalPlans = finalPlans;
  }

  /** The nodes of a whole query, inputs first. */
  List<SparkPlan> from(SparkPlan root) {
    return from(root, new Place(true, false, 0));
  }

  /** The nodes of a part of a query, inputs first. */
  List<SparkPlan> from(SparkPlan root, Place place) {
    places.putIfAbsent(root, place);
    return Graphs.postOrder(List.of(root), this::enter);
  }

  boolean hasVisited(SparkPlan node) {
    return inputs.containsKey(node);
  }

  Place place(SparkPlan node) {
    return requireNonNull(places.get(node));
  }

  List<SparkPlan> inputs(SparkPlan node) {
    return requireNonNull(inputs.get(node));
  }

  List<SparkPlan> subqueries(SparkPlan node) {
    return requireNonNull(subqueries.get(node));
  }

  /** Whether the node only packages its input for execution. */
  static boolean isWrapper(SparkPlan node) {
    return is(node, "AdaptiveSparkPlanExec")
        || is(node, "QueryStageExec")
        || is(node, "WholeStageCodegenExec")
        || is(node, "InputAdapter")
        || is(node, "ColumnarToRowTransition")
        || is(node, "RowToColumnarTransition")
        || is(node, "WriteFilesExec");
  }

  /** The stages that an adaptive plan has started, also those that it dropped later. */
  static List<SparkPlan> startedStages(SparkPlan adaptive) {
    return typed(SparkPlan.class, call(call(adaptive, "context"), "stageCache"), "values");
  }

  private List<SparkPlan> enter(SparkPlan node) {
    List<SparkPlan> in = inputs.computeIfAbsent(node, this::findInputs);
    // An adaptive pruning filter is a placeholder. It will reuse the join's broadcast, or be
    // dropped.
    List<SparkPlan> sub =
        subqueries.computeIfAbsent(
            node,
            unused ->
                typed(SparkPlan.class, node, "subqueries").stream()
                    .filter(plan -> !is(plan, "SubqueryAdaptiveBroadcastExec"))
                    .toList());
    Place here = place(node);
    Place below =
        is(node, "InMemoryTableScanExec")
            ? new Place(false, false, Caches.id(call(node, "relation")))
            : new Place(
                is(node, "SubqueryExec")
                    || (here.collected && isWrapper(node) && !is(node, "InputAdapter")),
                here.adaptive || is(node, "AdaptiveSparkPlanExec"),
                here.cache);
    in.forEach(input -> places.putIfAbsent(input, below));
    sub.forEach(subquery -> places.putIfAbsent(subquery, here));
    return sub.isEmpty() ? in : Stream.concat(in.stream(), sub.stream()).toList();
  }

  private List<SparkPlan> findInputs(SparkPlan node) {
    if (is(node, "AdaptiveSparkPlanExec")) {
      return List.of((SparkPlan) call(node, finalPlans ? "executedPlan" : "initialPlan"));
    } else if (is(node, "QueryStageExec")) {
      return List.of((SparkPlan) call(node, "plan"));
    } else if (is(node, "ReusedExchangeExec") || is(node, "ReusedSubqueryExec")) {
      return List.of((SparkPlan) call(node, "child"));
    } else if (is(node, "InMemoryTableScanExec")) {
      return List.of((SparkPlan) call(call(node, "relation"), "cachedPlan"));
    }
    return typed(SparkPlan.class, node, "children");
  }
}
