package dev.sparkperf.assertions.internal.baseline;

import static java.util.stream.Collectors.toSet;

import dev.sparkperf.assertions.RefusedException;
import dev.sparkperf.assertions.internal.check.HiddenShuffles;
import dev.sparkperf.assertions.internal.model.Action;
import dev.sparkperf.assertions.internal.model.Bytes;
import dev.sparkperf.assertions.internal.model.Labels;
import dev.sparkperf.assertions.internal.model.Operator;
import dev.sparkperf.assertions.internal.model.Site;
import dev.sparkperf.assertions.internal.model.Step;
import dev.sparkperf.assertions.internal.model.Text;
import dev.sparkperf.assertions.internal.pitfall.Finding;
import dev.sparkperf.assertions.internal.result.CostChange;
import dev.sparkperf.assertions.internal.result.Evidence;
import dev.sparkperf.assertions.internal.result.Verdict;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Words a comparison of costs: the cause and its cost first, and the side effects under them. */
final class Format2Outcome implements Outcome {
  private static final int MOST_FINDINGS = 4;
  private static final int MOST_GUESSES = 2;

  private final String name;
  private final Baseline old;
  private final Measurement job;
  private final Tolerance tolerance;
  private final CostComparison compared;

  Format2Outcome(String name, Baseline old, Measurement job, Tolerance tolerance) {
    this.name = name;
    this.old = old;
    this.job = job;
    this.tolerance = tolerance;
    this.compared = new CostComparison(old, job, tolerance);
  }

  @Override
  public void requireComparable() {
    if (!old.value("subject").equals(now().value("subject"))) {
      throw new RefusedException(
          "The baseline \""
              + name
              + "\" is of a "
              + old.value("subject")
              + ", and this is a "
              + now().value("subject")
              + ". Give it another name, or record it again with "
              + BaselineCheck.update()
              + ".");
    }
    if (main().isPresent() && compared.hasSamePlans() && RddInput.isUncounted(old, now())) {
      throw new RefusedException(
          "The job "
              + main().get().clause()
              + " ("
              + main().get().figures()
              + "), by a larger fixture or by a change inside its functions. Nothing tells which,"
              + " since Spark does not count the rows of an RDD from parallelize. Read the fixture"
              + " from a file or a Dataset. If the rise is meant, record the baseline again with "
              + BaselineCheck.update()
              + ".");
    }
    for (String table : job.job.tables.keySet()) {
      if (FactLines.hasSize(old, table) && !FactLines.hasSize(now(), table)) {
        throw new RefusedException(
            "The baseline \""
                + name
                + "\" was recorded with "
                + size(old, table)
                + " for "
                + table
                + ", which has no production size now, so Spark planned for the fixture. Give it"
                + " its size again, or record the baseline again with "
                + BaselineCheck.update()
                + ".");
      }
    }
  }

  @Override
  public boolean fails() {
    return compared.fails();
  }

  @Override
  public void requireHonestPass() {
    Set<String> cached =
        job.job.work.actions().stream()
            .flatMap(action -> action.planned().roots().stream())
            .flatMap(root -> job.job.tablesUnder(root).stream())
            .collect(toSet());
    for (String table : old.named("table").keySet()) {
      if (!job.job.tables.containsKey(table)) {
        if (cached.contains(table)) {
          throw BaselineCheck.onlyFromCache(table);
        }
      } else if (old.figure("fixture", table, "read") > 0
          && now()
              .line("fixture", table)
              .flatMap(line -> line.number("read"))
              .equals(Optional.of(0L))
          && (!job.sizes.isSized(table) || job.planOnly.guessesAt(table))) {
        throw Evidence.noRows(List.of(table));
      }
    }
    compared
        .windowOfUnknownCost()
        .ifPresent(
            site -> {
              throw new RefusedException(
                  "The key of a window"
                      + site.line().map(line -> " at " + line).orElse("")
                      + " has changed to "
                      + Labels.keys(site.step(Step.Shuffle.class).keys())
                      + ", and nothing says whether that has fewer values than the old one. Give"
                      + " these columns their distinct in the profile, or run the job on a fixture"
                      + " of 1,000 rows. If it has no fewer, record the baseline again with "
                      + BaselineCheck.update()
                      + ".");
            });
    if (RddInput.growth(old, now()).filter(more -> tolerance.isExceeded(1, more, 0)).isPresent()) {
      throw new RefusedException(
          "The job's RDD code reads more records than in its baseline. Nothing tells whether the"
              + " fixture has grown or the job asks for more files. If the rise is meant, record"
              + " the baseline again with "
              + BaselineCheck.update()
              + ".");
    }
    Optional<String> funnel = funnelOfUnknownAge();
    if (funnel.isPresent() && !compared.hasAnotherSetUp()) {
      throw new RefusedException("The job has changed, and " + funnel.get() + ".");
    }
    if (Tally.HIDDEN_SHUFFLES.in(now()) > Tally.HIDDEN_SHUFFLES.in(old)) {
      throw HiddenShuffles.refusal(
          job.counted(Tally.HIDDEN_SHUFFLES).stream().map(Site::operator).toList());
    }
  }

  private Optional<String> funnelOfUnknownAge() {
    return compared
        .funnelOfUnknownAge()
        .map(
            funnel ->
                funnel.describe(job.job)
                    + funnel.site().line().map(line -> " at " + line).orElse("")
                    + ". A baseline of format "
                    + old.format()
                    + " does not say whether that is new. If it is meant, record the baseline again"
                    + " with "
                    + BaselineCheck.update());
  }

  @Override
  public Verdict verdict() {
    return fails() ? failure() : pass();
  }

  private Verdict pass() {
    Verdict verdict =
        Verdict.of(true, BaselineCheck.expected(name), "no cost rose by more than " + tolerance)
            .facts("rose", clauses(difference -> difference.after() > difference.before()))
            .facts("better", better());
    compared.revealed.forEach(
        finding ->
            verdict.notice(
                "the job is as it was, but the fixture or the profile now shows "
                    + describe(finding)));
    funnelOfUnknownAge().ifPresent(verdict::notice);
    if (!job.sizes.crossed().isEmpty()) {
      verdict.notice(
          Text.list(job.sizes.crossed())
              + " has crossed the broadcast threshold, so Spark plans its join differently. That is"
              + " not counted until you record again with "
              + BaselineCheck.update());
    }
    for (String table : job.job.tables.keySet()) {
      if (job.sizes.isNew(table) && !job.sizes.isSized(table) && job.sizes.hasSizes()) {
        verdict.notice(
            table + " is new and has no production size, so it is taken for a small lookup table");
      } else if (!job.sizes.isSized(table)
          && now().figure("table", table, "size") >= Step.Size.LARGE_BYTES) {
        verdict.notice(
            table
                + " has a production size now; to compare by it, record again with "
                + BaselineCheck.update());
      }
    }
    boolean gained =
        !compared.mended().isEmpty()
            || compared.differences.stream()
                .anyMatch(
                    each ->
                        tolerance.isExceeded(
                            /* before= */ each.after(),
                            /* after= */ each.before(),
                            each.trivial()));
    return gained
        ? verdict.notice("the baseline can be tightened with " + BaselineCheck.update())
        : verdict;
  }

  private Verdict failure() {
    Optional<Difference> main = main();
    Optional<Finding> leading = leadingFinding();
    Difference.Cause cause = cause();
    Verdict verdict =
        Verdict.of(
            false,
            BaselineCheck.expected(name),
            "it "
                + main.map(Difference::clause)
                    .orElseGet(() -> "has a new pitfall, " + leading.orElseThrow().pitfall()));
    main.ifPresent(difference -> verdict.fact(difference.cost().label(), difference.figures()));
    if (main.isEmpty()) {
      leading
          .flatMap(Finding::cost)
          .filter(cost -> cost.bytes() >= 1)
          .ifPresent(cost -> verdict.fact("cost", cost.toString()));
    }
    verdict.fact("because", cause.text());
    // Only the cause is marked, so that its line is the one that is named.
    verdict.blameLines(cause.line().stream()).blame(cause.sites(), site -> Optional.empty());
    if (cause.sites().isEmpty()) {
      leading.ifPresent(
          finding ->
              verdict.facts(
                  "action",
                  finding.actions().stream().map(Action::toString).distinct().limit(3).toList()));
    }
    List<String> effects = sideEffects(main, leading);
    if (!effects.isEmpty()) {
      verdict.fact("with it", String.join("\n", effects));
    }
    if (!cause.remedy().isEmpty()) {
      verdict.remedy(cause.remedy());
    }
    verdict.fact("accept", BaselineCheck.update());
    main.ifPresent(unused -> verdict.closingFact("allowed", "a rise of " + tolerance));
    main.filter(Difference::inProduction).stream()
        .flatMap(difference -> difference.cause().sites().stream().limit(1))
        .flatMap(site -> job.guessesBehind(site).stream())
        .limit(MOST_GUESSES)
        .forEach(guess -> verdict.closingFact("guessed", guess.toString()));
    List<String> resized =
        job.job.tables.keySet().stream()
            .filter(table -> FactLines.hasSize(old, table))
            .filter(
                table ->
                    Tolerance.isNoticeable(
                        old.figure("table", table, "size"),
                        now().figure("table", table, "size"),
                        Tolerance.TRIVIAL_BYTES))
            .map(table -> table + " had " + size(old, table) + ", and has " + size(now(), table))
            .toList();
    return resized.isEmpty()
        ? verdict
        : verdict.closingFact("sizes", "as when it was recorded: " + String.join("; ", resized));
  }

  private Optional<Difference> main() {
    return compared.differences.stream().filter(Difference::fails).findFirst();
  }

  /**
   * A new finding is the cause, unless it lies in a step that merely gets more rows than before.
   */
  private Optional<Finding> leadingFinding() {
    boolean moreRows =
        main().filter(main -> main.cost() == Cost.READS).isPresent()
            && old.all("reads").keySet().stream()
                .allMatch(
                    line -> now().figure("reads", line.word(0), "scans") <= line.figure("scans"));
    StepCauses steps = new StepCauses(old, job);
    return compared.added.stream()
        .filter(
            finding ->
                !moreRows
                    || job.siteOf(finding)
                        .filter(
                            site ->
                                !site.operator().is(Step.Scan.class)
                                    && !site.operator().is(Step.Filter.class)
                                    && !site.operator().is(Step.Generate.class))
                        .filter(site -> !steps.isNew(site))
                        .isEmpty())
        .findFirst();
  }

  private Difference.Cause cause() {
    Difference.Cause ofCost = main().map(Difference::cause).orElse(Difference.Cause.NONE);
    return leadingFinding()
        .map(
            finding ->
                new Difference.Cause(
                    describe(finding)
                        + (addsToFinding(ofCost, finding) ? "\n" + ofCost.text() : ""),
                    finding.remedy(),
                    job.siteOf(finding).map(List::of).orElse(ofCost.sites()),
                    finding.at().or(ofCost::line)))
        .orElse(ofCost);
  }

  /** What is read is always worth saying. A step is if the finding lies elsewhere in the job. */
  private boolean addsToFinding(Difference.Cause ofCost, Finding finding) {
    return ofCost.sites().stream()
        .limit(1)
        .anyMatch(
            site ->
                main().filter(main -> main.cost() == Cost.READS).isPresent()
                    || job.siteOf(finding)
                        .map(own -> own.operator().id())
                        .filter(
                            id ->
                                id != site.operator().id()
                                    && !site.plan()
                                        .servedBy(site.operator())
                                        .map(Operator::id)
                                        .equals(Optional.of(id)))
                        .isPresent());
  }

  private List<String> sideEffects(Optional<Difference> main, Optional<Finding> leading) {
    List<String> effects = new ArrayList<>();
    for (Difference other : compared.differences) {
      if (other.fails() && !main.equals(Optional.of(other))) {
        // A step that has changed too is a cause of its own.
        boolean own =
            other.cause().sites().stream().anyMatch(new StepCauses(old, job)::isNew)
                && Collections.disjoint(other.cause().sites(), main.orElseThrow().cause().sites());
        effects.add(clause(other) + (own ? " (" + other.cause().text() + ")" : ""));
      }
    }
    List<String> findings =
        compared.added.stream()
            .map(Format2Outcome::describe)
            .distinct()
            .filter(text -> !leading.map(Format2Outcome::describe).equals(Optional.of(text)))
            .toList();
    effects.addAll(findings.stream().limit(MOST_FINDINGS).toList());
    if (findings.size() > MOST_FINDINGS) {
      effects.add("and " + Text.count(findings.size() - MOST_FINDINGS, "more finding"));
    }
    return effects;
  }

  @Override
  public List<String> worse() {
    return Stream.concat(
            clauses(Difference::fails).stream(),
            compared.added.stream()
                .map(finding -> "the pitfall " + finding.pitfall() + " is new")
                .distinct())
        .toList();
  }

  @Override
  public List<String> better() {
    return Stream.concat(
            clauses(difference -> !difference.fails() && difference.after() < difference.before())
                .stream(),
            compared.mended().stream().map(pitfall -> "a finding of " + pitfall + " is gone"))
        .toList();
  }

  private List<String> clauses(Predicate<Difference> which) {
    return compared.differences.stream().filter(which).map(Format2Outcome::clause).toList();
  }

  private static String clause(Difference difference) {
    return difference.cost().label() + ": " + difference.figures();
  }

  @Override
  public List<CostChange> changes() {
    List<CostChange> changes = new ArrayList<>();
    if (main().isEmpty() && fails()) {
      double before =
          old.all("finding").keySet().stream()
              .mapToDouble(line -> Double.parseDouble(line.word(2)))
              .sum();
      changes.add(
          Difference.change(
              "pitfalls", "findings", before, job.findings.size(), true, true, cause()));
    }
    for (Difference difference : compared.differences) {
      changes.add(
          difference.toChange(
              main().equals(Optional.of(difference)) ? cause() : difference.cause()));
    }
    return changes;
  }

  @Override
  public Baseline now() {
    return job.baseline;
  }

  private static String describe(Finding finding) {
    return finding.pitfall() + ": " + finding.detail();
  }

  private static String size(Baseline baseline, String table) {
    return Bytes.format(Math.round(baseline.figure("table", table, "size")));
  }
}
