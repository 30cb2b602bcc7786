package dev.sparkperf.assertions.internal.spark;

import static dev.sparkperf.assertions.internal.spark.Scala.call;
import static dev.sparkperf.assertions.internal.spark.Scala.flag;
import static dev.sparkperf.assertions.internal.spark.Scala.is;
import static dev.sparkperf.assertions.internal.spark.Scala.option;
import static dev.sparkperf.assertions.internal.spark.Scala.typed;

import dev.sparkperf.assertions.internal.model.Graphs;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;

/** Walks over logical plans. */
final class LogicalPlans {
  private LogicalPlans() {}

  static List<LogicalPlan> children(LogicalPlan plan) {
    return typed(LogicalPlan.class, plan, "children");
  }

  static List<LogicalPlan> childrenAndSubqueries(LogicalPlan plan) {
    List<LogicalPlan> next = new ArrayList<>(children(plan));
    next.addAll(typed(LogicalPlan.class, plan, "subqueries"));
    return next;
  }

  /** Every node, those of subqueries too, inputs first. */
  static List<LogicalPlan> nodes(LogicalPlan root) {
    return Graphs.postOrder(List.of(root), LogicalPlans::childrenAndSubqueries);
  }

  /** The sources, without those of subqueries. */
  static List<LogicalPlan> sources(LogicalPlan root) {
    return Graphs.postOrder(List.of(root), LogicalPlans::children).stream()
        .filter(LogicalPlans::isSource)
        .toList();
  }

  static boolean isSource(LogicalPlan node) {
    return is(node, "LeafNode") && !is(node, "CTERelationRef") && !is(node, "LogicalQueryStage");
  }

  /** Rows on the driver, or a range: the optimizer knows how many there are, and uses that. */
  static boolean isInMemory(LogicalPlan node) {
    return is(node, "LocalRelation") || is(node, "Range");
  }

  static boolean isEmptyRows(LogicalPlan node) {
    return is(node, "LocalRelation") && flag(call(node, "data"), "isEmpty");
  }

  /** The logical node that a physical one was planned from. */
  static Optional<LogicalPlan> behind(SparkPlan node) {
    return option(node, "logicalLink").map(LogicalPlan.class::cast);
  }
}
