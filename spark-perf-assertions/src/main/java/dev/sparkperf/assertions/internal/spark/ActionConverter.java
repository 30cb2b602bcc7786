package dev.sparkperf.assertions.internal.spark;

import static dev.sparkperf.assertions.internal.spark.Scala.call;
import static dev.sparkperf.assertions.internal.spark.Scala.flag;
import static dev.sparkperf.assertions.internal.spark.Scala.is;
import static dev.sparkperf.assertions.internal.spark.Scala.number;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.sparkperf.assertions.internal.model.Action;
import dev.sparkperf.assertions.internal.model.Logic;
import dev.sparkperf.assertions.internal.model.Operator;
import dev.sparkperf.assertions.internal.model.Plan;
import dev.sparkperf.assertions.internal.model.Step;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SparkPlan;

/** Converts the queries and jobs of one action. */
final class ActionConverter {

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
    String name = first.title();
    Action.Kind kind = first.kind();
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

    List<Operator> rddShuffles = RddShuffles.of(stages, converter, feedsRdd);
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
        blindSpot(plan),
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
            .flatMap(activity -> initial.from(query(activity).executedPlan()).stream())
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

  private Optional<Action.BlindSpot> blindSpot(Plan plan) {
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
    Set<Long> claimed =
        converter.nodes().stream()
            .flatMap(node -> Counts.metricIds(node).stream())
            .collect(toSet());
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
