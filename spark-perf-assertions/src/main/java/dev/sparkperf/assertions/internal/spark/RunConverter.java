package dev.sparkperf.assertions.internal.spark;

import static dev.sparkperf.assertions.internal.spark.Scala.is;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.sparkperf.assertions.internal.model.Action;
import dev.sparkperf.assertions.internal.model.Graphs;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SparkPlan;

/** Groups what a listener saw into the user's actions, and converts each. */
final class RunConverter {
  private final QueryContext context;

  /** The exchanges that have run in this block. */
  private final Set<SparkPlan> ranHere = Graphs.identitySet();

  RunConverter(QueryContext context) {
    this.context = context;
  }

  List<Action> convert(List<Activity> all) {
    List<Activity> activities =
        all.stream()
            .filter(
                activity ->
                    activity.query == null || !DeltaLake.isBookkeeping(activity.query.analyzed()))
            .toList();
    Map<Activity, Set<Long>> lazyPlans = new LinkedHashMap<>();
    Map<String, List<Activity>> groups = new LinkedHashMap<>();
    for (Activity activity : activities) {
      groups.computeIfAbsent(activity.rootKey, unused -> new ArrayList<>()).add(activity);
      if (activity.query != null) {
        context.tables().learn(activity.query.analyzed());
        if (activity.isLazy()) {
          lazyPlans.put(activity, metricIds(activity.query));
        }
      }
    }
    groups.values().removeIf(group -> !isWork(group));

    Logics logics = new Logics(context.tables(), groups.size() > 1);
    List<Action> actions = new ArrayList<>();
    Set<Activity> claimed = new HashSet<>();
    IdentityHashMap<List<Activity>, List<Activity>> feeders = new IdentityHashMap<>();
    for (List<Activity> group : groups.values()) {
      List<Activity> feeding =
          lazyPlans.keySet().stream()
              .filter(
                  lazy ->
                      !group.contains(lazy) && counted(group, requireNonNull(lazyPlans.get(lazy))))
              .toList();
      feeders.put(group, feeding);
      // Making the RDD ran the plan's adaptive stages. They are part of its first action.
      feeding.stream()
          .filter(lazy -> List.of(lazy).equals(groups.get(lazy.rootKey)) && claimed.add(lazy))
          .forEach(group::add);
    }
    for (List<Activity> group : groups.values()) {
      if (!claimed.contains(group.get(0))) {
        List<Activity> planned =
            Stream.concat(group.stream(), requireNonNull(feeders.get(group)).stream())
                .distinct()
                .filter(activity -> activity.query != null)
                .toList();
        actions.add(new ActionConverter(context, logics, ranHere, group, planned).convert());
      }
    }
    return actions;
  }

  /** Creating a view or setting an option is a SQL execution too, but no action. */
  private static boolean isWork(List<Activity> group) {
    return group.stream()
        .anyMatch(
            activity ->
                !activity.jobIds.isEmpty()
                    || (activity.query != null
                        && !activity.isLazy()
                        && !isCommand(activity.query)));
  }

  private static boolean isCommand(QueryExecution query) {
    return is(query.analyzed(), "Command") || is(query.executedPlan(), "CommandResultExec");
  }

  private static boolean counted(List<Activity> group, Set<Long> metricIds) {
    return group.stream()
        .flatMap(activity -> activity.stages.stream())
        .anyMatch(stage -> !Collections.disjoint(metricIds, stage.metrics.keySet()));
  }

  private static Set<Long> metricIds(QueryExecution query) {
    return new PlanWalk(true)
        .from(query.executedPlan()).stream()
            .filter(node -> !PlanWalk.isWrapper(node) || is(node, "WholeStageCodegenExec"))
            .flatMap(node -> Counts.metricIds(node).stream())
            .collect(toSet());
  }
}
