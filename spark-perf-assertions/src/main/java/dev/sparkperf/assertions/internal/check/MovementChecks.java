package dev.sparkperf.assertions.internal.check;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.sparkperf.assertions.JoinStrategy;
import dev.sparkperf.assertions.internal.model.Action;
import dev.sparkperf.assertions.internal.model.Graphs;
import dev.sparkperf.assertions.internal.model.Lineage;
import dev.sparkperf.assertions.internal.model.Operator;
import dev.sparkperf.assertions.internal.model.Plan;
import dev.sparkperf.assertions.internal.model.Selection;
import dev.sparkperf.assertions.internal.model.Step;
import dev.sparkperf.assertions.internal.model.Table;
import dev.sparkperf.assertions.internal.model.Work;
import dev.sparkperf.assertions.internal.result.Verdict;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Checks on whether the rows of one table, or one Dataset, are shuffled or broadcast. */
public final class MovementChecks {
  private MovementChecks() {}

  /** The first join that some rows meet, and the input that they come in by. */
  private record Meeting(Work.Site join, int side) {
    boolean isBroadcast() {
      return join.step(Step.Join.class).broadcasts(side) && !Plan.isLateBroadcast(join.operator());
    }
  }

  public static Verdict notShuffled(Work work, String name) {
    Table table = TableNames.table(work, name);
    Verdict verdict =
        notMoved(work, table, "shuffled", operator -> operator.is(Step.Shuffle.class));
    for (Action action : work.actions()) {
      List<Operator> hidden = HiddenShuffles.above(action.shape(), scansOf(action.shape(), table));
      hidden.removeIf(MovementChecks::summarizes);
      if (verdict.holds() && !hidden.isEmpty()) {
        throw HiddenShuffles.refusal(hidden);
      }
    }
    return verdict;
  }

  public static Verdict notBroadcast(Work work, String name) {
    return notMoved(
        work,
        TableNames.table(work, name),
        "broadcast",
        operator -> operator.is(Step.Broadcast.class) || couldBroadcastEither(work, operator));
  }

  /** When both shuffles are small, the one that ends first is broadcast. That must not decide. */
  private static boolean couldBroadcastEither(Work work, Operator operator) {
    return Plan.isLateBroadcast(operator)
        && operator.step(Step.Join.class).type().equals("inner")
        && Plan.exchangeFeeding(
                operator.inputs().get(1 - operator.step(Step.Join.class).buildSide()))
            .filter(
                streamed ->
                    streamed.step() instanceof Step.Shuffle shuffle
                        && shuffle.traffic().rowBytes()
                            <= Math.max(10 << 20, work.conditions().broadcastThreshold()))
            .isPresent();
  }

  private static Verdict notMoved(Work work, Table table, String moved, Predicate<Operator> moves) {
    List<Work.Site> found = new ArrayList<>();

    boolean leavesAsRdd = false;
    for (Action action : work.actions()) {
      Plan plan = action.shape();
      List<Operator> own = scansOf(plan, table);

      Set<Operator> carriers = carriers(plan, own);
      leavesAsRdd |= !Collections.disjoint(carriers, action.effects().feedsRdd());
      plan.active().stream()
          .filter(carriers::contains)
          .filter(moves)
          .forEach(operator -> found.add(new Work.Site(action, plan, operator)));
    }
    if (found.isEmpty() && leavesAsRdd && movesAnRdd(work, moves)) {
      throw new IllegalArgumentException(
          "The rows of "
              + table.name()
              + " pass through RDD code, and an RDD is "
              + moved
              + " later. Spark does not tell whether these are the same rows.");
    }
    Verdict verdict =
        Verdict.of(
            found.isEmpty(),
            table.name() + " not to be " + moved,
            found.isEmpty() ? "it is not" : "it is");
    if (found.stream().anyMatch(site -> site.operator().is(Step.Join.class))) {
      verdict
          .fact("join", "adaptive execution broadcasts whichever small side is shuffled first")
          .remedy("hint broadcast() on the other side, or assume this table's production size")
          .blame(found);
    } else {
      Advice.onExchanges(verdict, found);
    }
    return Guards.onWholePlans(work, verdict);
  }

  private static boolean movesAnRdd(Work work, Predicate<Operator> moves) {
    return work.shaped(Step.Scan.class).stream()
        .filter(site -> site.step(Step.Scan.class).table().kind() == Table.Kind.RDD)
        .anyMatch(site -> carriers(site.plan(), List.of(site.operator())).stream().anyMatch(moves));
  }

  /** The operators that put out the scans' own rows, as opposed to aggregates of them. */
  private static Set<Operator> carriers(Plan plan, Collection<Operator> scans) {
    Set<Operator> carriers = new HashSet<>(scans);
    for (Operator operator : plan.all()) {
      List<Operator> passed =
          operator.step() instanceof Step.Join join
                  && join.type().matches("left semi|left anti|existence")
                  && !Plan.isLateBroadcast(operator)
              ? List.of(operator.input())
              : operator.inputs();
      if (!summarizes(operator) && passed.stream().anyMatch(carriers::contains)) {
        carriers.add(operator);
      }
    }
    return carriers;
  }

  /** Collecting values into lists, or dropping duplicates of whole rows, still moves the rows. */
  private static boolean summarizes(Operator operator) {
    if (!(operator.step() instanceof Step.Aggregate aggregate)
        || aggregate.functions().contains("collect_list")) {
      return false;
    } else if (!aggregate.functions().stream().allMatch("first"::equals)) {
      return true;
    }
    return Lineage.of(operator, operator.schema().expressions()).stream()
        .collect(
            groupingBy(Lineage.Source::table, Collectors.mapping(Lineage.Source::column, toSet())))
        .entrySet()
        .stream()
        .noneMatch(
            kept ->
                kept.getValue().size() > 1
                    && kept.getKey().columns().all().stream()
                        .allMatch(
                            field ->
                                kept.getValue().contains(field)
                                    || kept.getValue().contains(field.replaceFirst("\\..*", ""))));
  }

  public static Verdict broadcast(Work work, String name) {
    Table table = TableNames.table(work, name);
    List<Meeting> meetings = new ArrayList<>();
    List<Work.Site> unjoined = new ArrayList<>();

    for (Action action : work.actions()) {
      for (Operator scan : scansOf(action.shape(), table)) {
        List<Meeting> own = meetings(action, List.of(scan), join -> false);
        if (own.isEmpty()
            && action.shape().active().contains(scan)
            && !onlyFeedsFilters(action.shape(), scan)
            && !fillsCache(action.shape(), scan)) {
          unjoined.add(new Work.Site(action, action.shape(), scan));
        }
        meetings.addAll(own);
      }
    }
    return Guards.onWholePlans(work, asBroadcastInput(table.name(), meetings, unjoined));
  }

  /**
   * For the Dataset that {@code selection} finds in {@code query}, whose own plan is {@code side}.
   */
  public static Verdict broadcast(Work query, Work side, Selection selection) {
    Action action = query.actions().get(0);
    Set<Operator> scans = selection.scansIn(action.shape());
    Guards.requireNotRemoved(action);
    if (scans.isEmpty()) {
      throw new IllegalArgumentException(
          "The optimizer removed the side from the query, so there is no join to check.");
    }
    boolean sideHasJoins = !side.shaped(Step.Join.class).isEmpty();
    List<Meeting> meetings =
        meetings(action, scans, join -> sideHasJoins && scans.containsAll(Plan.scansUnder(join)));
    return asBroadcastInput("the side", meetings, List.of()).note(scans, "side");
  }

  private static Verdict asBroadcastInput(
      String subject, List<Meeting> meetings, List<Work.Site> unjoined) {
    String expected = subject + " to be the broadcast input of a hash join";
    List<Work.Site> wrong =
        meetings.stream()
            .filter(meeting -> !meeting.isBroadcast())
            .map(Meeting::join)
            .distinct()
            .toList();
    if (!wrong.isEmpty()) {
      Operator first = wrong.get(0).operator();
      boolean otherSide =
          first.step(Step.Join.class).strategy() == JoinStrategy.BROADCAST_HASH
              && !Plan.isLateBroadcast(first);
      return Verdict.of(false, expected, otherSide ? "the other side is" : "it is not")
          .facts("join", wrong.stream().map(site -> Advice.describeJoin(site.operator())).toList())
          .remedy(Advice.towardsBroadcast(first))
          .blame(wrong);
    } else if (meetings.isEmpty() || !unjoined.isEmpty()) {
      return Verdict.of(
              false,
              expected,
              meetings.isEmpty() ? "it is in no join" : "it is also read outside any join")
          .remedy("check the query that holds the join, and nothing else")
          .blame(unjoined);
    }
    return Verdict.of(true, expected, "it is");
  }

  private static List<Meeting> meetings(
      Action action, Collection<Operator> scans, Predicate<Operator> isOwnJoin) {
    Plan plan = action.shape();
    Predicate<Operator> stops =
        operator ->
            operator.is(Step.Subquery.class)
                || (operator.is(Step.Join.class) && !isOwnJoin.test(operator));
    List<Meeting> meetings = new ArrayList<>();
    for (Operator below :
        Graphs.<Operator>postOrder(
            scans, operator -> plan.consumers(operator).stream().filter(stops.negate()).toList())) {
      for (Operator join : plan.consumers(below)) {
        if (join.is(Step.Join.class) && stops.test(join) && plan.active().contains(join)) {
          meetings.add(
              new Meeting(new Work.Site(action, plan, join), join.inputs().indexOf(below)));
        }
      }
    }
    return meetings;
  }

  private static boolean fillsCache(Plan plan, Operator scan) {
    return Graphs.<Operator>postOrder(List.of(scan), plan::consumers).stream()
        .anyMatch(above -> above.is(Step.Cache.class));
  }

  private static boolean onlyFeedsFilters(Plan plan, Operator scan) {
    return !plan.withoutRuntimeFilters().contains(scan);
  }

  private static List<Operator> scansOf(Plan plan, Table table) {
    return plan.all().stream()
        .filter(
            operator ->
                operator.step() instanceof Step.Scan scan && scan.table().id().equals(table.id()))
        .toList();
  }
}
