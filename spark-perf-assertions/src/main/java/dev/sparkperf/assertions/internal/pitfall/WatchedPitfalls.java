package dev.sparkperf.assertions.internal.pitfall;

import dev.sparkperf.assertions.Pitfall;
import dev.sparkperf.assertions.internal.model.Graphs;
import dev.sparkperf.assertions.internal.model.Operator;
import dev.sparkperf.assertions.internal.model.Site;
import dev.sparkperf.assertions.internal.model.SourceLine;
import dev.sparkperf.assertions.internal.model.Step;
import dev.sparkperf.assertions.internal.model.Workload;
import dev.sparkperf.assertions.internal.result.Verdict;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The rules over the plans of a watched job, without what only the test's way of running it causes.
 */
public final class WatchedPitfalls {
  /** A cache may be what mends these, and the plans leave caches out. */
  private static final Set<Pitfall> MENDED_BY_A_CACHE =
      EnumSet.of(
          Pitfall.REPEATED_COMPUTATION,
          Pitfall.REPEATED_SCAN,
          Pitfall.REPEATED_EXPRESSION,
          Pitfall.EXTRA_PASS,
          Pitfall.CACHE_MISSED);

  /** These may mark a read, but lie in how the job uses it, whoever wrote the read. */
  private static final Set<Pitfall> IN_THE_USE_OF_A_READ =
      EnumSet.of(
          Pitfall.REPEATED_COMPUTATION,
          Pitfall.REPEATED_SCAN,
          Pitfall.EXTRA_PASS,
          Pitfall.LARGE_COLLECT,
          Pitfall.UNUSED_COLUMNS,
          Pitfall.FILTER_NOT_PUSHED,
          Pitfall.UNPRUNED_PARTITIONS);

  /** These take a table with no size to be small, or its keys to be few. */
  private static final Set<Pitfall> NEED_EVERY_SIZE =
      EnumSet.of(
          Pitfall.MISSED_BROADCAST,
          Pitfall.NEEDLESS_SHUFFLE,
          Pitfall.ROW_EXPLOSION,
          Pitfall.REJECTED_PAIRS,
          Pitfall.SKEWED_KEY,
          Pitfall.LARGE_TASK);

  private static final Set<Pitfall> OF_FEW_PARTITIONS =
      EnumSet.of(Pitfall.SINGLE_PARTITION, Pitfall.LARGE_TASK);

  private final Scale scale;
  private final Predicate<SourceLine> isJobs;
  private final List<Finding> findings;

  /**
   * Applies the rules.
   *
   * @param isJobs whether a line is the job's, and not the test's
   * @param cached the names of the tables that the job reads through a cache
   * @param derivedCounts the lines whose number of partitions follows the test's session or rows
   * @param unsized the names of the fixtures that have no size
   */
  public WatchedPitfalls(
      Workload work,
      Predicate<SourceLine> isJobs,
      Set<String> cached,
      Set<SourceLine> derivedCounts,
      Set<String> unsized) {
    this.isJobs = isJobs;
    scale = new Scale(work);
    boolean stream = !work.microBatches().isEmpty();
    findings =
        Pitfalls.search(work, scale, Rule.EDITION, finding -> WideMargin.decide(finding, scale))
            .stream()
            .filter(finding -> !stream || isSureOfState(finding))
            .filter(
                finding ->
                    !MENDED_BY_A_CACHE.contains(finding.pitfall()) || !mayRead(finding, cached))
            .filter(
                finding -> !NEED_EVERY_SIZE.contains(finding.pitfall()) || !reads(finding, unsized))
            .filter(
                finding ->
                    !OF_FEW_PARTITIONS.contains(finding.pitfall())
                        || finding.at().filter(derivedCounts::contains).isEmpty())
            .flatMap(finding -> inTheJob(finding).stream())
            .toList();
  }

  private static boolean mayRead(Finding finding, Set<String> tables) {
    return !tables.isEmpty() && (finding.tables().isEmpty() || reads(finding, tables));
  }

  private static boolean reads(Finding finding, Set<String> tables) {
    return finding.tables().stream()
        .anyMatch(table -> !Collections.disjoint(table.names(), tables));
  }

  /**
   * A stream was planned at the fixture's size. A function may remove its state as it runs, and an
   * aggregate that has a watermark is kept whole only by the test's output mode.
   */
  private static boolean isSureOfState(Finding finding) {
    return finding.pitfall() == Pitfall.UNBOUNDED_STATE
        && finding.site().stream()
            .map(Site::operator)
            .noneMatch(
                operator ->
                    operator.is(Step.Lambda.class)
                        || (operator.step() instanceof Step.Stateful stateful
                            && switch (stateful.kind()) {
                              case TRANSFORM -> true;
                              case AGGREGATE, SESSION_WINDOW -> hasWatermark(operator);
                              case DEDUPLICATE, LIMIT -> false;
                            }));
  }

  private static boolean hasWatermark(Operator operator) {
    return Graphs.postOrder(List.of(operator), Operator::inputs).stream()
        .anyMatch(below -> below.step().equals(new Step.Other(Step.Other.Kind.WATERMARK)));
  }

  /** The finding at a line of the job's, or nothing if the test caused it. */
  private Optional<Finding> inTheJob(Finding finding) {
    if (finding.at().filter(isJobs).isPresent()) {
      return Optional.of(finding);
    } else if (finding.at().isPresent() && !IN_THE_USE_OF_A_READ.contains(finding.pitfall())) {
      return Optional.empty();
    }
    return Optional.of(
        finding.causedAt(
            Stream.of(
                    finding.site().stream().flatMap(WatchedPitfalls::upwards).map(Operator::line),
                    finding.actions().stream().map(action -> action.origin().line()),
                    finding.actions().stream()
                        .flatMap(action -> action.plan().roots().stream())
                        .map(Operator::line))
                .flatMap(lines -> lines)
                .flatMap(Optional::stream)
                .filter(isJobs)
                .findFirst()));
  }

  private static Stream<Operator> upwards(Site site) {
    return Stream.iterate(
            Optional.of(site.operator()),
            Optional::isPresent,
            below -> site.plan().consumers(below.orElseThrow()).stream().findFirst())
        .flatMap(Optional::stream);
  }

  /** The costliest first. */
  public List<Finding> decided() {
    return findings.stream().filter(finding -> finding.doubt().isEmpty()).toList();
  }

  /** What the profile would have to say for the rules to decide all. */
  public Optional<String> undecided() {
    return findings.stream()
        .filter(finding -> finding.doubt().isPresent())
        .findFirst()
        .map(
            open ->
                "The rules cannot decide on "
                    + open.pitfall()
                    + open.at().map(line -> " at " + line).orElse("")
                    + Undecided.hangingOn(open)
                    + ".");
  }

  /** A verdict that holds, and lists some of the findings. */
  public Verdict verdict(List<Finding> shown) {
    return Pitfalls.listing(shown, scale);
  }
}
