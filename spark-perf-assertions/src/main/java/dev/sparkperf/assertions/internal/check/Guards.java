package dev.sparkperf.assertions.internal.check;

import dev.sparkperf.assertions.internal.model.Action;
import dev.sparkperf.assertions.internal.model.Step;
import dev.sparkperf.assertions.internal.model.Table;
import dev.sparkperf.assertions.internal.model.Text;
import dev.sparkperf.assertions.internal.model.Work;
import dev.sparkperf.assertions.internal.result.Verdict;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** The refusals that keep a check from passing when it could not have failed. */
public final class Guards {
  private Guards() {}

  public static void requireJobs(Work work) {
    if (work.executed()
        && work.userActions().stream().allMatch(action -> action.effects().jobIds().isEmpty())) {
      throw new IllegalArgumentException(
          "The block ran no Spark job, so there is nothing to check. End it with an action, such as"
              + " a write or a collect, over data that Spark cannot evaluate on the driver. To"
              + " assert that a block is lazy, use triggersNoJob().");
    }
  }

  static void requireLimit(long limit) {
    if (limit < 0) {
      throw new IllegalArgumentException("A limit cannot be negative, but was " + limit + ".");
    }
  }

  /** Lets a verdict pass only if the plans show all of the work. A failure stands either way. */
  public static Verdict onWholePlans(Work work, Verdict verdict) {
    if (verdict.holds()) {
      requireWholePlans(work);
    }
    return verdict;
  }

  public static void requireWholePlans(Work work) {
    requireNone(work, EnumSet.allOf(Action.BlindSpot.class));
  }

  /** The same for counts of tasks and stages, which need no plan. */
  static Verdict onWholeWork(Work work, Verdict verdict) {
    if (verdict.holds()) {
      requireNone(work, EnumSet.complementOf(EnumSet.of(Action.BlindSpot.NO_PLAN)));
    }
    return verdict;
  }

  /** Lets a verdict on amounts pass only if some row went through the block. */
  static Verdict onRows(Work work, Verdict verdict) {
    if (verdict.holds()) {
      requireRows(work);
    }
    return verdict;
  }

  /** A limit of zero says that nothing is to move, which a run over no rows can show. */
  static Verdict onRows(Work work, long limit, Verdict verdict) {
    return limit == 0 ? verdict : onRows(work, verdict);
  }

  public static void requireRows(Work work) {
    List<Work.Site> scans = work.measured(Step.Scan.class);
    if (!scans.isEmpty()
        && scans.stream().allMatch(site -> site.operator().rows() == 0)
        && work.measured(Step.Cache.class).stream().allMatch(site -> site.operator().rows() <= 0)
        && work.actions().stream().noneMatch(Guards::readsAnRdd)) {
      throw noRows(names(scans));
    }
  }

  /** Like {@link #onRows}, and a table that is assumed to be large must have given one. */
  public static Verdict onAssumedRows(Work work, Verdict verdict) {
    Predicate<Work.Site> isLarge =
        site ->
            site.step(Step.Scan.class).size().assumed()
                && site.step(Step.Scan.class).size().isLarge();
    List<Work.Site> planned = work.shaped(Step.Scan.class).stream().filter(isLarge).toList();
    if (verdict.holds()
        && !planned.isEmpty()
        && work.measured(Step.Scan.class).stream()
            .filter(isLarge)
            .allMatch(site -> site.operator().rows() == 0)) {
      throw noRows(names(planned));
    }
    return onRows(work, verdict);
  }

  private static boolean readsAnRdd(Action action) {
    return action.kind() == Action.Kind.RDD && action.plan().active(Step.Scan.class).isEmpty();
  }

  private static List<String> names(List<Work.Site> scans) {
    return scans.stream().map(site -> site.operator().table().name()).distinct().toList();
  }

  public static IllegalArgumentException noRows(List<String> tables) {
    return new IllegalArgumentException(
        "The block read no row of "
            + Text.list(tables)
            + ", so its counts say nothing. Give the fixture rows that match the job's filters and"
            + " joins.");
  }

  private static void requireNone(Work work, Set<Action.BlindSpot> fatal) {
    for (Action action : work.actions()) {
      requireNotRemoved(action);
      if (action.blindSpot().filter(fatal::contains).isPresent()) {
        throw new IllegalArgumentException(
            "Cannot judge " + action + ": " + explain(action.blindSpot().get()));
      }
    }
  }

  static void requireNotRemoved(Action action) {
    if (!action.logic().removed().isEmpty()) {
      throw new IllegalArgumentException(
          action.logic().removed()
              + " What is left says nothing about production. Give the fixture rows, and check for"
              + " a filter that is always false.");
    }
  }

  /** For checks on operators that only Datasets have. */
  static void requireQuery(Work work) {
    if (work.userActions().stream()
        .allMatch(
            action ->
                action.plan().all().stream()
                    .allMatch(operator -> operator.is(Step.Shuffle.class)))) {
      throw new IllegalArgumentException(
          "The block ran only RDD jobs, which have no plan to check.");
    }
  }

  private static String explain(Action.BlindSpot spot) {
    return switch (spot) {
      case NO_PLAN ->
          "Spark published no plan for a part of it. That happens to a recursive query, and to a"
              + " Dataset that runs as an RDD: call rdd() inside the block or, on Spark 3.5, check"
              + " the Dataset with assertThatPlan.";
      case RAN_BEFORE ->
          "its Dataset had already run before the block, and Spark reused that work. Build the"
              + " Dataset inside the block.";
      case PLANNED_BEFORE ->
          "it was planned without the assumed size, either earlier or in another session. Build the"
              + " Dataset after assumeSize, in the same session.";
    };
  }

  static IllegalArgumentException unreported(Table table, String what) {
    return new IllegalArgumentException(
        "The source of "
            + table.name()
            + " ("
            + table.format()
            + ") does not report "
            + what
            + ".");
  }
}
