package dev.sparkperf.assertions.internal.check;

import static java.util.stream.Collectors.joining;

import dev.sparkperf.assertions.JoinStrategy;
import dev.sparkperf.assertions.internal.model.Labels;
import dev.sparkperf.assertions.internal.model.Plan;
import dev.sparkperf.assertions.internal.model.Step;
import dev.sparkperf.assertions.internal.model.Text;
import dev.sparkperf.assertions.internal.model.Work;
import dev.sparkperf.assertions.internal.result.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Checks on the operators of a plan or a run. */
public final class ShapeChecks {
  private ShapeChecks() {}

  public static Verdict shufflesAtMost(Work work, int limit) {
    List<Work.Site> shuffles = work.shaped(Step.Shuffle.class);
    Verdict verdict = Advice.onExchanges(atMost(limit, shuffles.size(), "shuffle"), shuffles);
    return Guards.onWholeWork(work, unlessHidden(work, verdict, limit - shuffles.size()));
  }

  public static Verdict broadcastsAtMost(Work work, int limit) {
    Guards.requireQuery(work);
    List<Work.Site> broadcasts = work.shaped(Step.Broadcast.class);
    return Guards.onWholePlans(
        work,
        atMost(limit, broadcasts.size(), "broadcast")
            .facts("exchange", broadcasts.stream().map(Advice::describe).toList())
            .remedy(
                "join each small table once, or hint merge where a side is too large to broadcast")
            .blame(broadcasts));
  }

  public static Verdict sortsAtMost(Work work, int limit) {
    Guards.requireQuery(work);
    List<Work.Site> sorts = work.shaped(Step.Sort.class);
    return Guards.onWholePlans(
        work,
        atMost(limit, sorts.size(), "sort")
            .facts("sort", sorts.stream().map(site -> site.operator().toString()).toList())
            .remedy(
                "broadcast the small side of a sort-merge join, and drop any orderBy that the"
                    + " result does not need")
            .blame(sorts));
  }

  public static Verdict stagesAtMost(Work work, int limit) {
    List<Work.Site> exchanges =
        Stream.concat(
                work.shaped(Step.Shuffle.class).stream(),
                work.shaped(Step.Broadcast.class).stream())
            .toList();
    long stages = work.executed() ? work.stages().size() : plannedStages(work, exchanges);
    Verdict verdict = Advice.onExchanges(atMost(limit, stages, "stage"), exchanges);
    if (work.actions().size() > 1) {
      verdict.facts(
          "stages",
          work.actions().stream()
              .map(action -> action.effects().stages().size() + " in " + action)
              .toList());
    }
    return Guards.onWholeWork(work, unlessHidden(work, verdict, limit - stages));
  }

  /** The result, each exchange, each subquery, and the sample that a range shuffle takes first. */
  private static long plannedStages(Work work, List<Work.Site> exchanges) {
    long samples = exchanges.stream().filter(site -> site.operator().samplesItsInput()).count();
    long subqueries =
        work.shaped(Step.Subquery.class).stream()
            .filter(
                site ->
                    Plan.exchangeFeeding(site.operator().input())
                        .filter(below -> below.is(Step.Broadcast.class))
                        .isEmpty())
            .count();
    return 1 + exchanges.size() + samples + subqueries;
  }

  public static Verdict onlyJoins(Work work, Set<JoinStrategy> allowed) {
    if (allowed.isEmpty()) {
      throw new IllegalArgumentException("Name at least one join strategy.");
    }
    List<Work.Site> joins = work.shaped(Step.Join.class);
    if (joins.isEmpty()) {
      work.actions().forEach(Guards::requireNotRemoved);
      throw new IllegalArgumentException(
          "There is no join to check. If the query has one, the optimizer removed it, or it was"
              + " read from a filled cache.");
    }
    List<Work.Site> others =
        joins.stream()
            .filter(site -> !allowed.contains(site.step(Step.Join.class).strategy()))
            .toList();
    String expected =
        "only " + allowed.stream().sorted().map(Labels::of).collect(joining(" or ")) + " joins";
    Verdict verdict =
        Verdict.of(
            others.isEmpty(),
            expected,
            others.isEmpty()
                ? "found " + joins.size()
                : others.size()
                    + " of "
                    + joins.size()
                    + (others.size() == 1 ? " is not" : " are not"));
    verdict.facts(
        "join", others.stream().map(site -> Advice.describeJoin(site.operator())).toList());
    others.stream()
        .map(
            site ->
                allowed.contains(JoinStrategy.BROADCAST_HASH)
                        || site.step(Step.Join.class).keys().get(0).isEmpty()
                    ? Advice.towardsBroadcast(site.operator())
                    : "hint the strategy, as in hint(\"merge\"), or assume the tables' production"
                        + " sizes")
        .distinct()
        .forEach(verdict::remedy);
    return Guards.onWholePlans(work, verdict.blame(others));
  }

  public static Verdict allJoinsBroadcast(Work work) {
    if (work.actions().stream()
        .allMatch(
            action ->
                action.logic().joins() == 0
                    && action.logic().removed().isEmpty()
                    && action.shape().active(Step.Join.class).isEmpty())) {
      return Verdict.of(false, "a broadcast hash join", "the query has no join")
          .remedy("pass the Dataset that comes after the join");
    }
    return onlyJoins(work, Set.of(JoinStrategy.BROADCAST_HASH));
  }

  public static Verdict readsFromCache(Work work) {
    Guards.requireQuery(work);
    List<Work.Site> caches = work.measured(Step.Cache.class);
    long reads =
        caches.stream()
            .filter(site -> !work.executed() || !site.step(Step.Cache.class).computed())
            .count();
    String found =
        reads > 0 ? "found " + reads : caches.isEmpty() ? "found none" : "the block only filled it";
    return Verdict.of(reads > 0, "a read from the cache", found)
        .remedy(
            caches.isEmpty()
                ? "build the query from the very Dataset that was cached, after cache(); one that"
                    + " is only equivalent does not match"
                : "run an action on the cached Dataset first, or drop a cache that is read once")
        .blame(caches.isEmpty() ? work.measured(Step.Scan.class) : caches);
  }

  public static Verdict noUdf(Work work) {
    Guards.requireQuery(work);
    List<Work.Site> callers =
        work.shaped(Step.class).stream().filter(site -> !site.operator().udfs().isEmpty()).toList();
    List<String> udfs =
        new ArrayList<>(
            callers.stream()
                .flatMap(
                    site ->
                        site.operator().udfs().stream()
                            .map(name -> name + ", in " + site.operator()))
                .toList());
    if (udfs.isEmpty()) {
      work.actions()
          .forEach(
              action ->
                  action
                      .logic()
                      .foldedUdfs()
                      .forEach(name -> udfs.add(name + ", over in-memory rows, in " + action)));
    }
    return Guards.onWholePlans(
        work,
        atMost(0, udfs.size(), "UDF")
            .facts("udf", udfs)
            .remedy(
                "use built-in functions: Spark cannot push down or prune through a UDF or a typed"
                    + " lambda")
            .blame(callers));
  }

  static Verdict atMost(long limit, long found, String noun) {
    Guards.requireLimit(limit);
    return Verdict.of(
            found <= limit,
            limit == 0 ? "no " + noun : "at most " + Text.count(limit, noun),
            "found " + (found == 0 ? "none" : Text.number(found)))
        .measure(noun + "s", noun + "s", (double) found);
  }

  private static Verdict unlessHidden(Work work, Verdict verdict, long room) {
    if (verdict.holds() && HiddenShuffles.atMost(work) > room) {
      throw HiddenShuffles.refusal(HiddenShuffles.in(work));
    }
    return verdict;
  }
}
