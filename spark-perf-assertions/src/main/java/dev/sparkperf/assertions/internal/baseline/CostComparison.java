package dev.sparkperf.assertions.internal.baseline;

import static java.util.stream.Collectors.toSet;

import dev.sparkperf.assertions.Pitfall;
import dev.sparkperf.assertions.internal.model.Action;
import dev.sparkperf.assertions.internal.model.Labels;
import dev.sparkperf.assertions.internal.model.Operator;
import dev.sparkperf.assertions.internal.model.Site;
import dev.sparkperf.assertions.internal.model.Step;
import dev.sparkperf.assertions.internal.model.Text;
import dev.sparkperf.assertions.internal.pitfall.Finding;
import dev.sparkperf.assertions.internal.result.CostChange;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Decides which costs and findings of a job are worse than in a baseline of format 2 or later. */
final class CostComparison {
  /**
   * A cost that has grown this many times more than an earlier one is no side effect of it. Reading
   * this many times as much explains all the rest.
   */
  private static final double LEADS = 3;

  private final Baseline old;
  private final Baseline now;
  private final Measurement job;
  private final Tolerance tolerance;
  private final FixtureChange fixture;
  private final StepCauses causes;
  private final ReadCosts reads;
  private final FunnelChanges funnels;

  /** The code asks for the same work, so only the fixture can have changed a count. */
  private final boolean sameJob;

  /** The main one first. */
  final List<Difference> differences = new ArrayList<>();

  /** The findings that the baseline does not have. */
  final List<Finding> added = new ArrayList<>();

  /** Those that the same job has only since the fixture or the profile tells more. */
  final List<Finding> revealed = new ArrayList<>();

  CostComparison(Baseline old, Measurement job, Tolerance tolerance) {
    this.old = old;
    this.now = job.baseline;
    this.job = job;
    this.tolerance = tolerance;
    fixture = new FixtureChange(old, now);
    causes = new StepCauses(old, job);
    reads = new ReadCosts(old, job, tolerance);
    funnels = new FunnelChanges(old, job, tolerance);
    sameJob =
        hasSamePlans()
            && !Digests.isOpaque(job.job)
            && job.job.tables.keySet().stream()
                .filter(table -> Digests.isQuery(job.job.scan(table)))
                .allMatch(fixture::hasSameFilters);
    compareFindings();
    reads.compare().ifPresent(differences::add);
    for (Cost cost : EnumSet.range(Cost.PAIRS, Cost.ACTIONS)) {
      List<Difference> ways =
          cost == Cost.ACTIONS
              ? List.of(actions())
              : Stream.concat(
                      Stream.of(inProduction(cost), onFixture(cost)),
                      byForm(cost).or(() -> newFunnel(cost)).stream())
                  .toList();
      Difference.mostTelling(ways, job.sizes.hasSizes()).ifPresent(differences::add);
    }
    putTheMainOneFirst();
  }

  boolean fails() {
    return !added.isEmpty() || differences.stream().anyMatch(Difference::fails);
  }

  private void putTheMainOneFirst() {
    differences.sort(Comparator.comparing(difference -> !difference.fails()));
    List<Difference> failing = differences.stream().filter(Difference::fails).toList();
    // What is collected is what all other steps leave, so it is never their cause.
    double most =
        failing.stream()
            .filter(each -> each.inProduction() && each.cost() != Cost.COLLECTS)
            .mapToDouble(Difference::growth)
            .max()
            .orElse(0);
    failing.stream()
        .filter(
            each ->
                LEADS * each.growth() >= most
                    || (each.cost() == Cost.READS && each.growth() >= LEADS))
        .findFirst()
        .ifPresent(
            main -> Collections.rotate(differences.subList(0, differences.indexOf(main) + 1), 1));
  }

  /**
   * A forecast that goes by the fixture's ratios is the better one. Where the fixture has changed,
   * the one without them decides too, since no edit can move it.
   */
  private Difference inProduction(Cost cost) {
    double trivial = trivial(cost);
    Amount before = Amount.in(old, "cost", Labels.words(cost));
    Amount after = Amount.in(now, "cost", Labels.words(cost));
    boolean fails = isExceeded(cost, before, after, trivial);
    if (sameJob || !fixture.isNone()) {
      fails &= !sameJob && fixture.hasRatios();
      if (!fails) {
        Amount bareBefore = planOnly(old, cost);
        Amount bareAfter = planOnly(now, cost);
        fails = isExceeded(cost, bareBefore, bareAfter, trivial);
        if (fails || sameJob || !fixture.hasRatios()) {
          before = bareBefore;
          after = bareAfter;
        }
      }
    }
    return cost == Cost.PAIRS
        ? difference(cost, "pairs", before.rows(), after.rows(), trivial, true, fails)
        : difference(cost, CostChange.BYTES, before.bytes(), after.bytes(), trivial, true, fails);
  }

  private static Amount planOnly(Baseline baseline, Cost cost) {
    String name = Labels.words(cost);
    return Amount.in(
        baseline, baseline.line("plan-only", name).isPresent() ? "plan-only" : "cost", name);
  }

  private double trivial(Cost cost) {
    return switch (cost) {
      case PAIRS -> Math.max(Tolerance.TRIVIAL_PAIRS, reads.total().rows());
      case LARGEST_TASK -> Tolerance.TRIVIAL_TASK_BYTES;
      case SHUFFLES ->
          Math.max(
              Tolerance.TRIVIAL_BYTES, Tolerance.TRIVIAL_SHARE_SHUFFLED * reads.total().bytes());
      default -> Tolerance.TRIVIAL_BYTES;
    };
  }

  private boolean isExceeded(Cost cost, Amount before, Amount after, double trivial) {
    return cost == Cost.PAIRS
        ? tolerance.isExceeded(before.rows(), after.rows(), trivial)
        : tolerance.isExceeded(before, after, trivial, narrowBytes());
  }

  private double narrowBytes() {
    boolean looksUp =
        job.job.tables.keySet().stream()
            .anyMatch(table -> job.sizes.isNew(table) && !job.sizes.isLarge(table));
    return looksUp ? Tolerance.LOOKUP_BYTES : Tolerance.NARROW_BYTES;
  }

  private Difference onFixture(Cost cost) {
    Amount after = Amount.in(now, "counted", Labels.words(cost));
    Amount before =
        Amount.in(old, "counted", Labels.words(cost))
            .times(job.job.work.executed() ? fixture.growth() : 1);
    double trivial = fixture.trivialRows();
    boolean sent = cost == Cost.BROADCASTS || cost == Cost.COLLECTS;
    if (sent && job.parts(cost, false).stream().noneMatch(part -> causes.isNew(part.site()))) {
      trivial = Math.max(trivial, Tolerance.TRIVIAL_FIXTURE_ROWS_SENT);
    }
    // The ratios of a small fixture mean nothing, but with no size there is nothing else to go by.
    boolean counts =
        !sameJob && (fixture.hasRatios() || (!job.sizes.hasSizes() && cost != Cost.LARGEST_TASK));
    String unit = cost == Cost.PAIRS ? "pairs" : "rows";
    if (!counts) {
      return difference(cost, unit, 0, 0, trivial, false, false);
    }
    boolean more = tolerance.isExceeded(before.rows(), after.rows(), trivial);
    boolean wider =
        after.rows() > trivial
            && before.bytes() > 0
            && tolerance.isExceeded(
                before, after, trivial * after.bytes() / after.rows(), narrowBytes());
    return wider && !more
        ? difference(cost, CostChange.BYTES, before.bytes(), after.bytes(), 0, false, true)
        : difference(cost, unit, before.rows(), after.rows(), trivial, false, more);
  }

  private Difference difference(
      Cost cost,
      String unit,
      double before,
      double after,
      double trivial,
      boolean inProduction,
      boolean fails) {
    boolean rose = fails || (after > before && Tolerance.isNoticeable(before, after, trivial));
    return new Difference(
        cost,
        unit,
        before,
        after,
        trivial,
        inProduction,
        fails,
        rose ? causes.of(cost, job.parts(cost, inProduction)) : Difference.Cause.NONE);
  }

  /** What is worse by the form of the plan, where neither a size nor the fixture can weigh it. */
  private Optional<Difference> byForm(Cost cost) {
    boolean weighed = isWeighed();
    if (sameJob) {
      return Optional.empty();
    } else if (cost == Cost.STATE && Tally.EVICTED_STATES.in(now) < Tally.EVICTED_STATES.in(old)) {
      return risen(
          Tally.LASTING_STATES, cost, Difference.LASTING, sites -> causes.ofState(sites.get(0)));
    } else if (cost == Cost.SHUFFLES && !weighed) {
      return risen(
          Tally.UNSIZED_SHUFFLES,
          cost,
          Difference.SHUFFLES,
          sites ->
              causes.of(
                  cost, sites.stream().map(site -> new Amount.Part(site, Amount.NONE)).toList()));
    } else if (cost == Cost.LARGEST_TASK) {
      return largeShuffles()
          .flatMap(
              site ->
                  fewerPartitions(site)
                      .or(() -> weighed ? Optional.empty() : coarserWindow(site))
                      .stream())
          .findFirst();
    }
    return Optional.empty();
  }

  boolean hasSamePlans() {
    return old.all("job").equals(now.all("job"));
  }

  /** A new finding about the same says more. */
  private Optional<Difference> newFunnel(Cost cost) {
    Pitfall same = cost == Cost.COLLECTS ? Pitfall.LARGE_COLLECT : Pitfall.SINGLE_PARTITION;
    return (cost == Cost.COLLECTS || cost == Cost.LARGEST_TASK)
            && !hasSamePlans()
            && !isWeighed()
            && added.stream().noneMatch(finding -> finding.pitfall() == same)
        ? funnels.added(cost)
        : Optional.empty();
  }

  /** A funnel in a changed job, of which an older file cannot tell whether it is new. */
  Optional<Funnel> funnelOfUnknownAge() {
    return hasSamePlans() || isWeighed() ? Optional.empty() : funnels.unaccounted();
  }

  /** Whether Spark may plan the same code differently than it did for the baseline. */
  boolean hasAnotherSetUp() {
    return !fixture.isNone() || !old.value("spark").equals(now.value("spark"));
  }

  private Optional<Difference> risen(
      Tally tally, Cost cost, String unit, Function<List<Site>, Difference.Cause> cause) {
    return Optional.of(tally)
        .filter(
            count ->
                tolerance.isExceeded((double) count.in(old), (double) count.in(now), 0)
                    || (cost == Cost.STATE && count.in(now) > count.in(old)))
        .map(
            count ->
                new Difference(
                    cost,
                    unit,
                    (double) count.in(old),
                    (double) count.in(now),
                    0,
                    false,
                    true,
                    cause.apply(job.counted(count))));
  }

  /** With no size, a shuffle of whole rows is taken to be large. */
  private Optional<Difference> fewerPartitions(Site site) {
    double after = causes.line(site.operator()).figure("into");
    if (after == 0
        || job.sizes.isSized(site.operator())
        || !causes.isNew(site)
        || !FixtureCounts.movesWholeRows(site)) {
      return Optional.empty();
    }
    return causes
        .earlier(site)
        .map(line -> line.number("into").orElse(Tolerance.SPARKS_PARTITIONS))
        .filter(before -> tolerance.isExceeded(after, (double) before, 0))
        .map(
            before ->
                new Difference(
                    Cost.LARGEST_TASK,
                    Difference.PARTITIONS,
                    (double) before,
                    after,
                    0,
                    false,
                    true,
                    causes.ofTask(site)));
  }

  /**
   * The keys of the baseline's windows that are gone, if this shuffle is for a new one of unknown
   * cost.
   */
  private Stream<List<String>> replacedWindows(Site site) {
    Operator shuffle = site.operator();
    if (site.plan()
            .servedBy(shuffle)
            .filter(user -> user.is(Step.Window.class) || user.is(Step.WindowLimit.class))
            .isEmpty()
        || causes.earlier(site).isPresent()
        || (job.planOnly.knowsKeys(site) && job.sizes.isSized(shuffle))) {
      return Stream.empty();
    }
    return old.surplusOver(now, "window").keySet().stream().map(window -> window.list("by"));
  }

  /** The shuffle of a window whose key was swapped for one that may be coarser. */
  Optional<Site> windowOfUnknownCost() {
    return largeShuffles()
        .filter(site -> !sameJob && !isWeighed())
        .filter(
            site -> {
              List<List<String>> before = replacedWindows(site).toList();
              return !before.isEmpty()
                  && before.stream()
                      .noneMatch(causes.line(site.operator()).list("by")::containsAll);
            })
        .findFirst();
  }

  private Stream<Site> largeShuffles() {
    return job.job.sites.stream()
        .filter(
            site -> site.operator().is(Step.Shuffle.class) && job.sizes.isLarge(site.operator()));
  }

  private boolean isWeighed() {
    return job.job.work.executed() && fixture.hasRatios();
  }

  /** A window that has lost a key gathers more rows in one task, even if nothing says how many. */
  private Optional<Difference> coarserWindow(Site site) {
    List<String> keys = causes.line(site.operator()).list("by");
    return replacedWindows(site)
        .filter(before -> before.containsAll(keys) && before.size() > keys.size())
        .findFirst()
        .map(
            before ->
                new Difference(
                    Cost.LARGEST_TASK,
                    Difference.KEYS,
                    before.size(),
                    keys.size(),
                    0,
                    false,
                    true,
                    causes.ofTask(site)));
  }

  private Difference actions() {
    double before = (double) Tally.ACTIONS.in(old);
    double after = (double) Tally.ACTIONS.in(now);
    boolean large =
        after > before
            && tolerance.isExceeded(
                (double) Tally.LARGE_ACTIONS.in(old), (double) Tally.LARGE_ACTIONS.in(now), 0);
    Stream<Action> actions =
        large
            ? job.counted(Tally.LARGE_ACTIONS).stream().map(Site::action)
            : job.job.once.userActions().stream();
    return new Difference(
        Cost.ACTIONS,
        "actions",
        before,
        after,
        0,
        true,
        large || tolerance.isExceeded(before, after, Tolerance.TRIVIAL_ACTIONS),
        after > before
            ? new Difference.Cause(
                "it runs " + Text.list(actions.map(Action::toString).distinct().limit(5).toList()),
                "drop the extra action, or get its result from the same pass, as with observe",
                List.of())
            : Difference.Cause.NONE);
  }

  private void compareFindings() {
    Map<List<String>, Long> allowed = new HashMap<>();
    old.all("finding")
        .keySet()
        .forEach(line -> allowed.put(line.words().subList(0, 2), Long.valueOf(line.word(2))));
    boolean toldMore =
        !fixture.isNone()
            || Stream.of("table", "column")
                .anyMatch(keyword -> !old.all(keyword).equals(now.all(keyword)));
    for (Finding finding : job.findings) {
      if (allowed.merge(List.of(finding.pitfall().name(), finding.fingerprint()), -1L, Long::sum)
          < 0) {
        (sameJob && toldMore ? revealed : added).add(finding);
      }
    }
  }

  /** The pitfalls of which the baseline has a finding that is gone. */
  List<String> mended() {
    Set<String> left = job.findings.stream().map(Finding::fingerprint).collect(toSet());
    return old.all("finding").keySet().stream()
        .filter(line -> !left.contains(line.word(1)))
        .map(line -> line.word(0))
        .distinct()
        .toList();
  }
}
