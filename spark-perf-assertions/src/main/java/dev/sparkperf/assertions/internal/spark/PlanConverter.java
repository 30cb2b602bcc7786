package dev.sparkperf.assertions.internal.spark;

import static dev.sparkperf.assertions.internal.spark.Scala.call;
import static dev.sparkperf.assertions.internal.spark.Scala.flag;
import static dev.sparkperf.assertions.internal.spark.Scala.has;
import static dev.sparkperf.assertions.internal.spark.Scala.is;
import static dev.sparkperf.assertions.internal.spark.Scala.list;
import static dev.sparkperf.assertions.internal.spark.Scala.number;
import static java.util.Objects.requireNonNull;

import dev.sparkperf.assertions.internal.model.Expr;
import dev.sparkperf.assertions.internal.model.Graphs;
import dev.sparkperf.assertions.internal.model.Operator;
import dev.sparkperf.assertions.internal.model.Step;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;

/** Converts the physical plans of one action. Each node of Spark's is converted once. */
final class PlanConverter {
  private final QueryContext context;
  private final Counts counts;
  private final boolean mergeEqualExchanges;
  private final PlanWalk walk;
  private final IdentityHashMap<SparkPlan, Operator> converted = new IdentityHashMap<>();
  private final Set<Operator> counted = new HashSet<>();
  private final Set<SparkPlan> readAdaptively = Graphs.identitySet();
  private final Set<Long> broadcastKeys = new HashSet<>();
  private final EqualExchanges equalExchanges = new EqualExchanges();
  private final List<SparkPlan> nodes = new ArrayList<>();
  private final Predicate<Integer> cacheIsComputed;
  private boolean missedAssumption;

  private PlanConverter(
      QueryContext context,
      Counts counts,
      boolean mergeEqualExchanges,
      Predicate<Integer> cacheIsComputed) {
    this.context = context;
    this.counts = counts;
    this.mergeEqualExchanges = mergeEqualExchanges;
    this.cacheIsComputed = cacheIsComputed;
    this.walk = new PlanWalk(counts.ran());
  }

  /** For plans as they were before anything ran. */
  static PlanConverter planned(
      QueryContext context, boolean exchangeReuse, Predicate<Integer> cacheIsComputed) {
    return new PlanConverter(context, Counts.NOT_RUN, exchangeReuse, cacheIsComputed);
  }

  static PlanConverter executed(QueryContext context, Counts counts) {
    return new PlanConverter(context, counts, false, id -> false);
  }

  Operator convert(SparkPlan root) {
    convert(walk.from(root));
    return operatorOf(root);
  }

  private void convert(List<SparkPlan> inputsFirst) {
    List<SparkPlan> fresh =
        inputsFirst.stream().filter(node -> !converted.containsKey(node)).toList();
    fresh.forEach(this::survey);
    for (SparkPlan node : fresh) {
      converted.put(
          node,
          PlanWalk.isWrapper(node)
              ? operatorOf(walk.inputs(node).get(0))
              : merged(node, build(node)));
    }
    nodes.addAll(fresh);
  }

  /** The stages that ran, and that adaptive execution then dropped because one was empty. */
  List<Operator> convertDroppedStages() {
    List<Operator> dropped = new ArrayList<>();
    Set<Object> adaptiveContexts = Graphs.identitySet();
    for (SparkPlan node : List.copyOf(nodes)) {
      if (is(node, "AdaptiveSparkPlanExec") && adaptiveContexts.add(call(node, "context"))) {
        List<SparkPlan> stages = new ArrayList<>(PlanWalk.startedStages(node));
        stages.sort(Comparator.comparingLong(stage -> -number(stage, "id")));
        for (SparkPlan stage : stages) {
          SparkPlan exchange = (SparkPlan) call(stage, "plan");
          if (!walk.hasVisited(exchange)) {
            convert(walk.from(exchange, new PlanWalk.Place(false, true, walk.place(node).cache())));
            dropped.add(operatorOf(exchange));
          }
        }
      }
    }
    return dropped.stream().filter(counted::contains).toList();
  }

  /** Spark's nodes so far, inputs first. */
  List<SparkPlan> nodes() {
    return nodes;
  }

  Operator operatorOf(SparkPlan node) {
    return requireNonNull(converted.get(node));
  }

  /** Whether a table with an assumed size was planned without it. */
  boolean missedAssumption() {
    return missedAssumption;
  }

  /** Notes what a node has to know about the nodes above it. */
  private void survey(SparkPlan node) {
    if (is(node, "BroadcastHashJoinExec")) {
      Expressions.of(node, "buildKeys")
          .forEach(
              key -> key.parts(Expr.Kind.COLUMN).forEach(column -> broadcastKeys.add(column.id())));
    } else if (is(node, "AQEShuffleReadExec") && has(call(node, "child"), "shuffle")) {
      readAdaptively.add((SparkPlan) call(call(node, "child"), "shuffle"));
    } else if (is(node, "InMemoryTableScanExec")) {
      context.learnCache(call(node, "relation"));
    }
  }

  private Operator build(SparkPlan node) {
    List<Operator> inputs = walk.inputs(node).stream().map(this::operatorOf).toList();
    List<Operator> subqueries = walk.subqueries(node).stream().map(this::operatorOf).toList();
    boolean hasCounts = counts.hasAny(node) || inputs.stream().anyMatch(counted::contains);
    Step step = step(node, inputs);
    Set<Operator.Trait> traits = EnumSet.noneOf(Operator.Trait.class);
    if (list(node, "requiredChildDistribution").stream()
        .anyMatch(
            need -> !is(need, "UnspecifiedDistribution$") && !is(need, "BroadcastDistribution"))) {
      traits.add(Operator.Trait.WIDE);
    }
    if (is(node, "Exchange") && counts.ran() && !hasCounts) {
      traits.add(Operator.Trait.IDLE);
    }
    if ((is(node, "CollectLimitExec") || is(node, "TakeOrderedAndProjectExec"))
        && !walk.place(node).collected()) {
      traits.add(Operator.Trait.WIDE);
      if (!is(walk.inputs(node).get(0).outputPartitioning(), "SinglePartition$")) {
        inputs = List.of(limitShuffle(node, inputs.get(0)));
      }
    }
    Operator operator =
        new Operator(
            step,
            inputs,
            subqueries,
            Schemas.of(node, step, walk.inputs(node)),
            rows(node, step, inputs),
            traits);
    if (hasCounts) {
      counted.add(operator);
    }
    return operator;
  }

  private Step step(SparkPlan node, List<Operator> inputs) {
    if (is(node, "ShuffleExchangeLike")) {
      return Steps.shuffle(
          node,
          counts.traffic(
              node, node.outputPartitioning().numPartitions(), readAdaptively.contains(node)));
    } else if (is(node, "BroadcastExchangeLike")) {
      return new Step.Broadcast(counts.ran() ? Broadcasts.bytesSent(node) : Operator.UNKNOWN);
    } else if (is(node, "ReusedExchangeExec") || is(node, "ReusedSubqueryExec")) {
      return new Step.Reuse();
    } else if (is(node, "BaseSubqueryExec")) {
      Operator top = inputs.get(0);
      boolean bloom =
          top.step() instanceof Step.Aggregate aggregate
              && aggregate.functions().contains("bloom_filter_agg");
      return new Step.Subquery(bloom || is(node, "SubqueryBroadcastExec"));
    } else if (is(node, "InMemoryTableScanExec")) {
      int id = Caches.id(call(node, "relation"));
      return new Step.Cache(id, counted.contains(inputs.get(0)) || cacheIsComputed.test(id));
    } else if (is(node, "EmptyRelationExec")
        || (is(node, "LocalTableScanExec") && flag(call(node, "rows"), "isEmpty"))) {
      return new Step.Empty();
    }
    List<LogicalPlan> sources =
        inputs.isEmpty()
            ? LogicalPlans.behind(node).map(LogicalPlans::sources).orElse(List.of())
            : List.of();
    if (sources.size() == 1
        && !is(node, "V2CommandExec")
        && !is(node, "ExecutedCommandExec")
        && !is(node, "CommandResultExec")) {
      return scan(node, sources.get(0));
    }
    return Steps.of(node);
  }

  private Step.Scan scan(SparkPlan node, LogicalPlan leaf) {
    Optional<Assumption> assumed = context.appliedTo(leaf);
    if (assumed.isEmpty()) {
      // A cached plan keeps the sizes that it was made with. Its readers see the assumed ones.
      assumed = context.dueTo(leaf);
      missedAssumption |= assumed.isPresent() && walk.place(node).cache() == 0;
    }
    boolean listed = counts.ran() && (counts.hasAny(node) || !is(node, "FileSourceScanExec"));
    return context.scans().convert(node, leaf, assumed, listed, this::willPrune);
  }

  /** An adaptive pruning filter falls back to true unless its join is a broadcast. */
  private boolean willPrune(Object filter) {
    Object inner = is(filter, "DynamicPruningExpression") ? call(filter, "child") : filter;
    if (!is(inner, "InSubqueryExec") || !is(call(inner, "plan"), "SubqueryAdaptiveBroadcastExec")) {
      return true;
    }
    Object placeholder = call(inner, "plan");
    return !flag(placeholder, "onlyInBroadcast")
        || Expressions.of(placeholder, "buildKeys").stream()
            .flatMap(key -> key.parts(Expr.Kind.COLUMN).stream())
            .allMatch(column -> broadcastKeys.contains(column.id()));
  }

  private Operator limitShuffle(SparkPlan limit, Operator input) {
    Step.Shuffle step =
        new Step.Shuffle(
            Step.Partitioning.SINGLE,
            List.of(),
            1,
            Step.Cause.LIMIT,
            counts.traffic(limit, 1, false));
    Operator.Schema schema = new Operator.Schema(input.schema().outputs(), List.of(), Map.of());
    return new Operator(
        step,
        List.of(input),
        List.of(),
        schema,
        counts.sum(limit, "shuffleRecordsWritten"),
        Set.of());
  }

  private long rows(SparkPlan node, Step step, List<Operator> inputs) {
    if (step instanceof Step.Shuffle) {
      return counts.sum(node, "shuffleRecordsWritten");
    } else if (counts.ran() && is(node, "LocalTableScanExec") && !counts.hasAny(node)) {
      return number(call(node, "rows"), "size"); // Collected on the driver, with no task.
    }
    long own = counts.sum(node, "numOutputRows");
    if (own != Operator.UNKNOWN
        || inputs.isEmpty()
        || (step instanceof Step.Lambda lambda && !lambda.keepsRows())
        || inputs.stream().anyMatch(input -> input.rows() == Operator.UNKNOWN)) {
      return own;
    }
    long in = inputs.stream().mapToLong(Operator::rows).sum();
    if (step instanceof Step.Limit limit) {
      return limit.rows() < 0 ? in : Math.min(in, limit.rows());
    }
    return step instanceof Step.Other ? Operator.UNKNOWN : in;
  }

  private Operator merged(SparkPlan node, Operator operator) {
    return mergeEqualExchanges ? equalExchanges.merge(node, walk.place(node), operator) : operator;
  }
}
