package dev.sparkperf.assertions.internal.spark;

import static dev.sparkperf.assertions.internal.spark.Scala.is;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.sparkperf.assertions.internal.model.Expr;
import dev.sparkperf.assertions.internal.model.Graphs;
import dev.sparkperf.assertions.internal.model.Logic;
import dev.sparkperf.assertions.internal.model.Operator;
import dev.sparkperf.assertions.internal.model.Step;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.QueryExecution;

/** Converts analysed plans. One instance gives equal computations the same id. */
final class Logics {
  /** Comparing subtrees is quadratic, so larger plans are not searched for repeated work. */
  private static final int MOST_NODES_COMPARED = 500;

  private static final List<String> COSTLY =
      List.of(
          "Join",
          "Aggregate",
          "Window",
          "Sort",
          "Distinct",
          "Deduplicate",
          "MapElements",
          "MapPartitions",
          "MapGroups",
          "TypedFilter");

  private final Tables tables;
  private final boolean findComputations;
  private final Map<LogicalPlan, Integer> ids = new HashMap<>();

  Logics(Tables tables, boolean findComputations) {
    this.tables = tables;
    this.findComputations = findComputations;
  }

  /**
   * @param physical the operator that the plan became
   * @param folded whether the optimizer was free to evaluate in-memory rows itself
   */
  Logic of(QueryExecution query, Operator physical, boolean folded) {
    LogicalPlan analyzed = query.analyzed();
    List<LogicalPlan> nodes = LogicalPlans.nodes(analyzed);
    IdentityHashMap<LogicalPlan, Summary> summaries = new IdentityHashMap<>();
    List<Logic.Computation> computations = new ArrayList<>();
    Set<String> foldedUdfs = new TreeSet<>();
    int longestChain = 0;
    int joins = 0;
    String removed = "";
    for (LogicalPlan node : nodes) {
      Summary summary =
          summarize(
              node,
              LogicalPlans.children(node).stream()
                  .map(child -> requireNonNull(summaries.get(child)))
                  .toList());
      summaries.put(node, summary);
      longestChain = Math.max(longestChain, summary.chain);
      if (is(node, "Join")) {
        joins++;
        if (LogicalPlans.children(node).stream()
            .anyMatch(child -> requireNonNull(summaries.get(child)).empty)) {
          removed = "One side of a join has no rows, so Spark dropped the join.";
        }
      }
      if (folded && summary.onDriver) {
        foldedUdfs.addAll(udfs(node));
      }
    }
    if (findComputations && nodes.size() <= MOST_NODES_COMPARED) {
      // What comes from a cache is not computed.
      LogicalPlans.nodes(query.withCachedData())
          .forEach(node -> computation(node).ifPresent(computations::add));
    }
    List<Operator> leaves =
        Graphs.postOrder(List.of(physical), Operator::children).stream()
            .filter(operator -> operator.inputs().isEmpty())
            .toList();
    if (leaves.stream().allMatch(leaf -> leaf.is(Step.Empty.class))
        && !LogicalPlans.isSource(analyzed)
        && !(is(analyzed, "Command") && nodes.size() <= 2)) {
      removed = "The query can have no rows, so Spark replaced it with an empty result.";
    }
    return new Logic(
        requireNonNull(summaries.get(analyzed)).nodes,
        longestChain,
        joins,
        computations,
        foldedUdfs,
        removed);
  }

  private record Summary(long nodes, int chain, boolean empty, boolean onDriver) {}

  private static Summary summarize(LogicalPlan node, List<Summary> children) {
    if (children.isEmpty()) {
      return new Summary(1, 0, LogicalPlans.isEmptyRows(node), is(node, "LocalRelation"));
    }
    long nodes = Math.min(Integer.MAX_VALUE, 1 + children.stream().mapToLong(Summary::nodes).sum());
    boolean link = is(node, "Project") || is(node, "Filter");
    boolean transparent = is(node, "SubqueryAlias") || is(node, "View");
    int chain = link || transparent ? children.get(0).chain + (link ? 1 : 0) : 0;
    boolean onDriver = (link || transparent || is(node, "TypedFilter")) && children.get(0).onDriver;
    return new Summary(
        nodes,
        chain,
        !is(node, "Aggregate") && children.stream().allMatch(Summary::empty),
        onDriver);
  }

  private Optional<Logic.Computation> computation(LogicalPlan node) {
    boolean udf = (is(node, "Project") || is(node, "Filter")) && !udfs(node).isEmpty();
    boolean costly = udf || COSTLY.stream().anyMatch(type -> is(node, type));
    if (!costly && !is(node, "Filter")) {
      return Optional.empty();
    }
    int id = ids.computeIfAbsent(node.canonicalized(), unused -> ids.size());
    Set<String> read =
        LogicalPlans.sources(node).stream().map(leaf -> tables.of(leaf).id()).collect(toSet());
    return Optional.of(
        new Logic.Computation(
            id, udf ? "UDF" : node.nodeName().toLowerCase(Locale.ROOT), costly, read));
  }

  private static List<String> udfs(LogicalPlan node) {
    if (is(node, "TypedFilter")) {
      return List.of("typed filter");
    }
    return Expressions.of(node, "expressions").stream()
        .flatMap(expression -> expression.parts(Expr.Kind.UDF).stream())
        .map(Expr::name)
        .toList();
  }
}
