package dev.sparkperf.assertions.internal.baseline;

import static java.util.stream.Collectors.toSet;

import dev.sparkperf.assertions.Pitfall;
import dev.sparkperf.assertions.internal.model.Operator;
import dev.sparkperf.assertions.internal.model.Site;
import dev.sparkperf.assertions.internal.model.Step;
import dev.sparkperf.assertions.internal.model.Text;
import dev.sparkperf.assertions.internal.model.Workload;
import dev.sparkperf.assertions.internal.pitfall.Accepted;
import dev.sparkperf.assertions.internal.pitfall.Finding;
import dev.sparkperf.assertions.internal.result.CostChange;
import dev.sparkperf.assertions.internal.result.Evidence;
import dev.sparkperf.assertions.internal.result.Verdict;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/**
 * Holds a job to a baseline of format 1: to the fixture's exact counts, and the form of its plans.
 */
final class Format1Outcome implements Outcome {
  private final String name;
  private final BaselineFile file;
  private final Baseline old;
  private final Workload work;
  private final TableNames names;
  private final Baseline now;

  /** By the rules that the baseline was recorded with, so that a new rule cannot fail it. */
  private final List<Finding> findings;

  private final Changes changes;

  Format1Outcome(String name, BaselineFile file, Baseline old, Workload work, Accepted ignored) {
    this.name = name;
    this.file = file;
    this.old = old;
    this.work = work;
    names = TableNames.asIn(old, work);
    findings = BaselineText.findings(work, old.edition(), ignored);
    now = Baseline.parse(new HiddenNames(work).in(Format1Text.of(work, findings, names)));
    changes = new Changes(old, now);
  }

  /** Another set-up is among the things that are worse. */
  @Override
  public void requireComparable() {}

  @Override
  public boolean fails() {
    return !worse().isEmpty();
  }

  /** A cached fixture, or a filter that matches none of it, would look like a gain. */
  @Override
  public void requireHonestPass() {
    Optional<String> repeated = old.repeatedStep();
    if (repeated.isPresent()) {
      throw file.refusal(repeated.get());
    }
    Set<String> inPlans =
        work.actions().stream()
            .flatMap(action -> action.plan().all().stream())
            .filter(operator -> operator.is(Step.Scan.class))
            .map(scan -> names.name(scan.table()))
            .collect(toSet());
    Map<String, Line> tables = now.named("table");
    old.named("table")
        .forEach(
            (table, was) -> {
              Line is = tables.get(table);
              if (is == null && inPlans.contains(table)) {
                throw BaselineCheck.onlyFromCache(table);
              } else if (is != null
                  && is.number("rows").equals(Optional.of(0L))
                  && was.number("rows").orElse(0L) > 0) {
                throw Evidence.noRows(List.of(table));
              }
            });
  }

  @Override
  public Verdict verdict() {
    if (fails()) {
      return failure();
    }
    Verdict verdict =
        Verdict.of(true, BaselineCheck.expected(name), "nothing is worse")
            .facts("better", better());
    TableNames apart = TableNames.of(work);
    if (now.named("table").size()
        < work.shaped(Step.Scan.class).stream()
            .map(scan -> apart.name(scan.operator().table()))
            .distinct()
            .count()) {
      verdict.notice(
          "the baseline has one name for several tables, so it cannot tell which is broadcast;"
              + " record it again with "
              + BaselineCheck.update());
    }
    return better().isEmpty()
        ? verdict
        : verdict.notice("the baseline can be tightened with " + BaselineCheck.update());
  }

  @Override
  public List<String> worse() {
    return changes.worse();
  }

  @Override
  public List<String> better() {
    return changes.better();
  }

  @Override
  public List<CostChange> changes() {
    List<CostChange> all = new ArrayList<>();
    BiConsumer<List<String>, ToDoubleFunction<Baseline>> add =
        (label, figure) -> {
          double before = figure.applyAsDouble(old);
          double after = figure.applyAsDouble(now);
          boolean fails = fails() && after > before;
          if (Tolerance.isNoticeable(before, after, 0)) {
            all.add(
                new CostChange(
                    label.get(0),
                    label.get(1),
                    before,
                    after,
                    false,
                    fails,
                    fails ? worse().get(0) : "",
                    null));
          }
        };
    add.accept(
        List.of(Cost.READS.label(), "rows"),
        each -> each.all("table").keySet().stream().mapToDouble(line -> line.figure("rows")).sum());
    add.accept(
        List.of(Cost.SHUFFLES.label(), "rows"), each -> (double) each.count(Changes.ROWS_SHUFFLED));
    add.accept(List.of(Cost.ACTIONS.label(), "actions"), each -> (double) each.count("actions"));
    all.sort(Comparator.comparing(change -> !change.fails()));
    return all;
  }

  @Override
  public Baseline now() {
    return now;
  }

  private Verdict failure() {
    List<String> worse = worse();
    Verdict verdict =
        Verdict.of(
                false,
                BaselineCheck.expected(name),
                Text.count(worse.size(), "thing") + (worse.size() == 1 ? " is" : " are") + " worse")
            .facts("worse", worse)
            .facts("better", better())
            .closingFact(
                "format",
                "this baseline holds exact counts of the fixture; once recorded again, it holds"
                    + " costs");
    List<Finding> added =
        findings.stream()
            .filter(
                finding ->
                    changes.isWorse(Change.Subject.PITFALL, Optional.of(finding.pitfall().name())))
            .toList();
    verdict.facts(
        "pitfall",
        added.stream()
            .map(finding -> finding.pitfall() + ": " + finding.detail())
            .distinct()
            .toList());
    added.forEach(finding -> verdict.remedy(finding.remedy()));
    if (changes.isWorse(Change.Subject.LOST_BROADCAST, Optional.empty())) {
      verdict.remedy(Pitfall.MISSED_BROADCAST.remedy());
    }
    // A finding's cause may lie in another line than the one that built its operator.
    List<Site> found = added.stream().flatMap(finding -> finding.site().stream()).toList();
    Set<Integer> explained = found.stream().map(site -> site.operator().id()).collect(toSet());
    return verdict
        .fact("accept", BaselineCheck.update())
        .blameLines(added.stream().flatMap(finding -> finding.at().stream()))
        .blame(
            Stream.concat(
                    found.stream(),
                    work.shaped(Step.class).stream().filter(site -> isWorse(site.operator())))
                .toList(),
            site -> site.line().filter(unused -> !explained.contains(site.operator().id())));
  }

  /**
   * A join, shuffle or UDF that the baseline does not have, or a scan of a table that got worse.
   */
  private boolean isWorse(Operator operator) {
    if (operator.is(Step.Scan.class)) {
      return changes.isWorse(Change.Subject.TABLE, Optional.of(names.name(operator.table())));
    }
    return BaselineText.lines(operator, names).stream()
        .anyMatch(
            line ->
                Set.of("join", "shuffle", "udf").contains(line.keyword())
                    && !old.lines().containsKey(line));
  }
}
