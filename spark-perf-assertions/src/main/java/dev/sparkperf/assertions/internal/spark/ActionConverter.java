package dev.sparkperf.assertions.internal.spark;

import static dev.sparkperf.assertions.internal.spark.Scala.call;
import static dev.sparkperf.assertions.internal.spark.Scala.flag;
import static dev.sparkperf.assertions.internal.spark.Scala.is;
import static dev.sparkperf.assertions.internal.spark.Scala.number;
import static dev.sparkperf.assertions.internal.spark.Scala.option;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.sparkperf.assertions.internal.model.Action;
import dev.sparkperf.assertions.internal.model.Expr;
import dev.sparkperf.assertions.internal.model.Graphs;
import dev.sparkperf.assertions.internal.model.Logic;
import dev.sparkperf.assertions.internal.model.Operator;
import dev.sparkperf.assertions.internal.model.Plan;
import dev.sparkperf.assertions.internal.model.Step;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SparkPlan;

/** Converts the queries and jobs of one action. */
final class ActionConverter {
  private static final Pattern FINDS_SCHEMA =
      Pattern.compile("(DataFrameReader|DataStreamReader)\\..*");
  private static final Pattern MAY_FIND_SCHEMA =
      Pattern.compile(
          "(SparkSession|SQLContext|Catalog|CatalogImpl)\\.(sql|table|createTable|refresh.*)");

  private final QueryContext context;
  private final Logics logics;
  private final Set<SparkPlan> ranInBlock;
  private final List<Activity> activities;
  private final List<Activity> planned;
  private final List<StageTally> stages;
  private final PlanConverter converter;

  /** The plans are those of {@code planned}, which adds the Datasets that were run as RDDs. */
  ActionConverter(
      QueryContext context,
      Logics logics,
      Set<SparkPlan> ranInBlock,
      List<Activity> activities,
      List<Activity> planned) {
    this.context = context;
    this.logics = logics;
    this.ranInBlock = ranInBlock;
    this.activities = activities;
    this.planned = planned;
    this.stages =
        activities.stream()
            .flatMap(activity -> activity.stages.stream())
            .sorted(Comparator.comparingInt(stage -> stage.id))
            .toList();
    this.converter = PlanConverter.executed(context, Counts.of(activities));
  }

  Action convert() {
    Activity first = activities.get(0);
    String name =
        first.name.equals("file listing")
            ? first.name
            : first.entryPoint().replaceFirst(".*\\.", "");
    name =
        name.isEmpty() || first.userLine().isEmpty()
            ? (first.name.isEmpty() ? "job" : first.name)
            : name;
    Action.Kind kind = kind(first);
    if (kind == Action.Kind.METADATA) {
      Plan none = new Plan(List.of());
      return new Action(
          kind,
          name,
          first.userLine(),
          none,
          none,
          Logic.NONE,
          Optional.empty(),
          effects(List.of(), List.of()));
    }

    List<Operator> roots = new ArrayList<>();
    List<Operator> feedsRdd = new ArrayList<>();
    for (Activity activity : planned) {
      Operator root = converter.convert(query(activity).executedPlan());
      roots.add(root);
      if (activity.isLazy()) {
        feedsRdd.add(root);
      }
    }
    List<Operator> dropped = converter.convertDroppedStages();
    Set<Long> claimed =
        converter.nodes().stream()
            .flatMap(node -> Counts.metricIds(node).stream())
            .collect(toSet());
    List<Operator> rddShuffles = rddShuffles(feedsRdd);
    Plan plan = plan(Stream.of(rddShuffles, roots, dropped).flatMap(List::stream).toList());

    Plan shape = plan;
    List<Operator> shapeRoots = roots;
    if (!dropped.isEmpty() || !plan.active(Step.Empty.class).isEmpty() || lostLimitOrSort()) {
      Set<Integer> computed =
          plan.active(Step.Cache.class).stream()
              .map(cache -> cache.step(Step.Cache.class))
              .filter(Step.Cache::computed)
              .map(Step.Cache::id)
              .collect(toSet());
      PlanConverter initial = PlanConverter.planned(context, true, computed::contains);
      shapeRoots =
          planned.stream()
              .map(activity -> initial.convert(query(activity).executedPlan()))
              .toList();
      shape =
          plan(
              Stream.concat(
                      rddShuffles.stream()
                          .map(shuffle -> Operator.of(shuffle.step(), shuffle.rows(), List.of())),
                      shapeRoots.stream())
                  .toList());
    }
    Logic logic = Logic.NONE;
    for (int i = 0; i < planned.size(); i++) {
      logic = logic.plus(logics.of(query(planned.get(i)), shapeRoots.get(i), true));
    }
    return new Action(
        kind,
        name,
        first.userLine(),
        plan,
        shape,
        logic,
        blindSpot(plan, claimed),
        effects(GeneratedCodes.of(converter, plan), feedsRdd));
  }

  /** Adaptive execution drops a limit that the fixture stays under, and a sort of one row. */
  private boolean lostLimitOrSort() {
    Predicate<SparkPlan> droppable =
        node ->
            is(node, "GlobalLimitExec")
                || is(node, "CollectLimitExec")
                || is(node, "TakeOrderedAndProjectExec")
                || (is(node, "SortExec") && flag(node, "global"));
    PlanWalk initial = new PlanWalk(false);
    long before =
        planned.stream()
            .flatMap(
                activity ->
                    initial
                        .from(query(activity).executedPlan(), new PlanWalk.Place(true, false, 0))
                        .stream())
            .filter(droppable)
            .count();
    return before > converter.nodes().stream().filter(droppable).count();
  }

  private static QueryExecution query(Activity activity) {
    return requireNonNull(activity.query);
  }

  /** Keeps as roots only the operators that nothing consumes. */
  private static Plan plan(List<Operator> candidates) {
    Plan all = new Plan(candidates);
    List<Operator> roots =
        candidates.stream().distinct().filter(root -> all.consumers(root).isEmpty()).toList();
    return roots.size() == candidates.size() ? all : new Plan(roots);
  }

  private static Action.Kind kind(Activity first) {
    boolean metadata =
        first.name.equals("file listing")
            || FINDS_SCHEMA.matcher(first.entryPoint()).matches()
            || (!first.sql && MAY_FIND_SCHEMA.matcher(first.entryPoint()).matches());
    if (metadata) {
      return Action.Kind.METADATA;
    }
    return first.sql ? Action.Kind.QUERY : Action.Kind.RDD;
  }

  /** The shuffles that ran, and that are no exchange of any plan. */
  private List<Operator> rddShuffles(List<Operator> feedsRdd) {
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
          || (stage.shuffleRowsWritten() == 0 && !planned.isEmpty())) {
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
          Operator.of(rddShuffle(stage), stage.shuffleRowsWritten(), inputs));
    }
    return List.copyOf(shuffles.values());
  }

  private Step.Shuffle rddShuffle(StageTally writer) {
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

  private Optional<Action.BlindSpot> blindSpot(Plan plan, Set<Long> claimed) {
    boolean ranBefore = false;
    for (SparkPlan node : converter.nodes()) {
      Operator operator = converter.operatorOf(node);
      if (is(node, "Exchange") && !operator.has(Operator.Trait.IDLE)) {
        ranInBlock.add(node);
      } else if (is(node, "Exchange") && !ranInBlock.contains(node)) {
        ranBefore |=
            plan.consumers(operator).stream()
                    .anyMatch(
                        consumer ->
                            plan.active().contains(consumer) && !consumer.is(Step.Cache.class))
                && hasOutput(node);
      }
    }
    if (ranBefore) {
      return Optional.of(Action.BlindSpot.RAN_BEFORE);
    } else if (converter.missedAssumption()) {
      return Optional.of(Action.BlindSpot.PLANNED_BEFORE);
    }
    return stages.stream().allMatch(stage -> claimed.containsAll(stage.rowMetrics))
        ? Optional.empty()
        : Optional.of(Action.BlindSpot.NO_PLAN);
  }

  /** Tells an exchange that had run from one that was cancelled, or had nothing to read. */
  private boolean hasOutput(SparkPlan exchange) {
    if (is(exchange, "BroadcastExchangeLike")) {
      return planned.stream().noneMatch(activity -> activity.isLazy() || activity.failed);
    }
    Set<Integer> needed =
        activities.stream().flatMap(activity -> activity.shuffleIds.stream()).collect(toSet());
    return planned.stream().noneMatch(activity -> activity.failed)
        && needed.contains((int) number(call(exchange, "shuffleDependency"), "shuffleId"));
  }

  private Action.Effects effects(List<Action.GeneratedCode> code, List<Operator> feedsRdd) {
    return new Action.Effects(
        activities.stream().flatMap(activity -> activity.jobIds.stream()).sorted().toList(),
        stages.stream().map(StageTally::toStage).toList(),
        activities.stream().mapToLong(activity -> activity.filesWritten).sum(),
        activities.stream().mapToLong(activity -> activity.foldersWritten).sum(),
        code,
        activities.get(0).unpersistsBefore,
        feedsRdd);
  }
}
