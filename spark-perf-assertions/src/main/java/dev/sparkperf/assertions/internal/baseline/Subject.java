package dev.sparkperf.assertions.internal.baseline;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toCollection;

import dev.sparkperf.assertions.internal.check.FixtureSize;
import dev.sparkperf.assertions.internal.forecast.Fixture;
import dev.sparkperf.assertions.internal.forecast.Projection;
import dev.sparkperf.assertions.internal.model.Action;
import dev.sparkperf.assertions.internal.model.Count;
import dev.sparkperf.assertions.internal.model.Operator;
import dev.sparkperf.assertions.internal.model.Plan;
import dev.sparkperf.assertions.internal.model.Site;
import dev.sparkperf.assertions.internal.model.Step;
import dev.sparkperf.assertions.internal.model.Table;
import dev.sparkperf.assertions.internal.model.Workload;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * The work that a baseline is about, with its tables under the names that the file has for them.
 */
final class Subject {
  final Workload work;

  /** The same with one micro-batch of each stream. */
  final Workload once;

  final TableNames names;
  final HiddenNames hidden;

  /** The working operators of {@link #once}, as they were planned. */
  final List<Site> sites;

  /** The scans among them, by table. */
  final Map<String, List<Site>> tables = new TreeMap<>();

  private final Map<String, Count> fixtureRows = new HashMap<>();
  private final Map<String, List<Site>> measured;
  private final FixtureSize.RowCounter counter;

  Subject(Workload work, TableNames names, FixtureSize.RowCounter counter) {
    this.work = work;
    this.once = work.oneBatchEach();
    this.names = names;
    this.hidden = new HiddenNames(work);
    this.counter = counter;
    this.sites = sitesOf(once);
    this.measured =
        sitesOf(work).stream()
            .filter(site -> site.operator().is(Step.Scan.class))
            .flatMap(
                site ->
                    asRun(site)
                        .map(ran -> new Site(site.action(), site.action().plan(), ran))
                        .stream())
            .collect(groupingBy(site -> name(site.operator().table())));
    boolean sized = Projection.isPossible(work);
    for (Site site : sites) {
      if (site.operator().step() instanceof Step.Scan scan && isTable(scan, sized)) {
        tables.computeIfAbsent(name(scan.table()), unused -> new ArrayList<>()).add(site);
      }
    }
  }

  /**
   * Leaves out the copies that Spark makes for runtime filters, which come and go with the sizes of
   * tables. Iceberg searches for the files to change with such a filter, so there they stay.
   */
  static List<Site> sitesOf(Workload work) {
    List<Site> sites = new ArrayList<>();
    for (Action action : work.userActions()) {
      Plan plan = action.planned();
      Set<Operator> own = plan.withoutRuntimeFilters();
      plan.active().stream()
          .filter(operator -> own.contains(operator) || action.effects().rewrite().isPresent())
          .forEach(operator -> sites.add(new Site(action, plan, operator)));
    }
    return sites;
  }

  /**
   * A checkpoint has the rows of its plan, and a bare range beside real tables is the job's code.
   */
  private static boolean isTable(Step.Scan scan, boolean besideSizedTables) {
    Table table = scan.table();
    return scan.size().assumed()
        || !(scan.size().fromPlan()
            || (besideSizedTables && table.format().equals("range") && table.views().isEmpty()));
  }

  String name(Table table) {
    return hidden.name(names.name(table));
  }

  List<Site> scans(String table) {
    return tables.getOrDefault(table, List.of());
  }

  /** The first scan of a table. */
  Step.Scan scan(String table) {
    return scans(table).get(0).step(Step.Scan.class);
  }

  /** The names of the tables that an operator's rows come from. */
  Set<String> tablesUnder(Operator operator) {
    return Plan.scansUnder(operator).stream()
        .map(scan -> name(scan.table()))
        .collect(toCollection(TreeSet::new));
  }

  /** The operator as it ran, with its counts. */
  static Optional<Operator> asRun(Site planned) {
    Plan ran = planned.action().plan();
    return ran.withId(planned.operator().id()).filter(ran.active()::contains);
  }

  /** The scans of a table that ran, in all micro-batches. */
  List<Site> measuredScans(String table) {
    return measured.getOrDefault(table, List.of());
  }

  /** All that the fixture has, whatever the job read. */
  Count fixtureRows(String table) {
    return fixtureRows.computeIfAbsent(table, this::countFixture);
  }

  private Count countFixture(String table) {
    List<Site> scans = measuredScans(table);
    if (scan(table).size().intake().isPresent()) {
      Map<Object, Long> byBatch = new HashMap<>();
      scans.forEach(
          site ->
              byBatch.merge(
                  site.action().origin().batch(), site.operator().rows().orElse(0), Math::max));
      return Count.of(byBatch.values().stream().mapToLong(rows -> rows).sum());
    }
    return scans.stream()
        .map(
            site ->
                site.operator().table().isStored()
                    ? FixtureSize.rows(site, Long.MAX_VALUE, counter)
                    : rowsInMemory(site))
        .filter(Count::isKnown)
        .findFirst()
        .orElse(Count.UNKNOWN);
  }

  /** An RDD has no estimate, but its scan skips no row unless something stops or repeats it. */
  private static Count rowsInMemory(Site scan) {
    Count estimate = scan.step(Step.Scan.class).size().estimatedRows();
    boolean readWhole =
        scan.operator().table().kind() == Table.Kind.RDD
            && scan.action().kind() == Action.Kind.QUERY
            && scan.plan().active(Step.Limit.class).isEmpty()
            && scan.plan().active(Step.Shuffle.class).stream()
                .noneMatch(
                    shuffle ->
                        shuffle.step(Step.Shuffle.class).partitioning() == Step.Partitioning.RANGE);
    return !estimate.isKnown() && readWhole ? scan.operator().rows() : estimate;
  }

  /** The same, or the best guess at it. */
  long likelyFixtureRows(String table) {
    long mostRead =
        measuredScans(table).stream()
            .mapToLong(site -> site.operator().rows().orElse(0))
            .max()
            .orElse(0);
    return Math.max(
        1,
        fixtureRows(table)
            .orElse(
                mostRead > 0
                    ? mostRead
                    : scan(table).size().estimatedRows().orElse(Fixture.FEWEST_ROWS)));
  }
}
