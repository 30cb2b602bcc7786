package dev.sparkperf.assertions.internal.pitfall;

import static java.util.stream.Collectors.joining;

import dev.sparkperf.assertions.Pitfall;
import dev.sparkperf.assertions.RefusedException;
import dev.sparkperf.assertions.internal.check.FixtureSize;
import dev.sparkperf.assertions.internal.model.Site;
import dev.sparkperf.assertions.internal.model.Table;
import dev.sparkperf.assertions.internal.model.Text;
import dev.sparkperf.assertions.internal.model.Workload;
import dev.sparkperf.assertions.internal.result.Check;
import dev.sparkperf.assertions.internal.result.Evidence;
import dev.sparkperf.assertions.internal.result.Result;
import dev.sparkperf.assertions.internal.result.Verdict;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Applies every rule, and reports all findings at once. */
public final class Pitfalls {
  private static final int MOST_DETAILS_PER_PITFALL = 3;
  private static final int MOST_IN_REPORT = 20;

  private static final List<Rule> RULES = Rule.all();
  private static final Set<Evidence> NEEDS =
      EnumSet.of(Evidence.ALL_OPERATORS, Evidence.LARGE_ROWS);

  private Pitfalls() {}

  /** The findings that are decided, the costliest first. */
  public static List<Finding> find(Workload work) {
    return find(work, Rule.EDITION);
  }

  /** The same by the rules of an earlier edition. */
  public static List<Finding> find(Workload work, int edition) {
    return search(work, new Scale(work), edition, UnaryOperator.identity()).stream()
        .filter(finding -> finding.doubt().isEmpty())
        .toList();
  }

  /** With those that are still undecided after {@code deciding}. */
  static List<Finding> search(
      Workload work, Scale scale, int edition, UnaryOperator<Finding> deciding) {
    Workload job =
        work.with(work.actions().stream().filter(action -> !action.origin().isUpkeep()).toList());
    List<Finding> all =
        RULES.stream()
            .filter(rule -> rule.edition() <= edition)
            .flatMap(rule -> rule.find(rule.judgesUpkeep() ? work : job, scale))
            .map(deciding)
            .toList();
    return Causes.distinct(Causes.mendable(all)).stream()
        .sorted(Comparator.comparingDouble(finding -> -finding.bytes()))
        .toList();
  }

  /** The findings that are accepted are listed with their reason, and fail nothing. */
  public static Check check(Accepted accepted, FixtureSize.RowCounter counter) {
    return Check.needing(NEEDS, work -> verdict(work, accepted, counter, true));
  }

  /** The same findings in a verdict that always holds. */
  public static Check list(Accepted accepted, FixtureSize.RowCounter counter) {
    return Check.needing(NEEDS, work -> verdict(work, accepted, counter, false));
  }

  private static Verdict verdict(
      Workload work, Accepted accepted, FixtureSize.RowCounter counter, boolean fail) {
    Scale scale = new Scale(work);
    Function<Finding, Optional<String>> excuse =
        finding -> accepted.reasonFor(finding, work.conditions().caseSensitive());
    List<Finding> searched = search(work, scale, Rule.EDITION, UnaryOperator.identity());
    List<Finding> all = searched.stream().filter(finding -> finding.doubt().isEmpty()).toList();
    List<Finding> counted =
        all.stream().filter(finding -> excuse.apply(finding).isEmpty()).toList();
    Undecided undecided =
        new Undecided(
            work,
            scale,
            searched.stream()
                .filter(finding -> finding.doubt().isPresent() && excuse.apply(finding).isEmpty())
                .toList(),
            counter);
    if (counted.isEmpty() && !accepted.isEverything() && !work.userActions().isEmpty()) {
      undecided
          .refusal()
          .ifPresent(
              cause -> {
                // Where evidence is missing, that is the first cause.
                NEEDS.forEach(evidence -> evidence.require(work));
                throw new RefusedException(cause);
              });
    }
    Verdict verdict =
        fail
            ? Verdict.of(
                counted.isEmpty(),
                "no pitfalls",
                "found " + (counted.isEmpty() ? "none" : counted.size()))
            : Verdict.remark(
                "Found " + Text.count(counted.size(), "pitfall") + " in what the test ran.");
    verdict.restingOnAbsence(counted.isEmpty());
    Stream.concat(all.stream().map(Finding::pitfall), Stream.of(Pitfall.values()))
        .distinct()
        .forEach(
            pitfall -> {
              List<Finding> own =
                  all.stream().filter(finding -> finding.pitfall() == pitfall).toList();
              list(own, excuse, verdict);
              accepted
                  .of(pitfall)
                  .forEach(
                      entry ->
                          verdict.fact(
                              "ignored",
                              pitfall + (own.isEmpty() ? " (not found)" : "") + ": " + entry));
              if (fail) {
                explain(
                    own.stream().filter(finding -> excuse.apply(finding).isEmpty()).toList(),
                    verdict);
              }
            });
    Notes.of(work, scale).stream()
        .limit(MOST_DETAILS_PER_PITFALL)
        .forEach(note -> verdict.closingFact("noted", note));
    mark(counted, scale, verdict);
    undecided.sentences().stream()
        .limit(MOST_IN_REPORT)
        .forEach(sentence -> verdict.closingFact("undecided", sentence));
    return verdict;
  }

  /** A verdict that holds, and shows these findings. */
  static Verdict listing(List<Finding> findings, Scale scale) {
    Verdict verdict =
        Verdict.remark(
            "Found " + Text.count(findings.size(), "pitfall") + " in what the test ran.");
    findings.forEach(finding -> list(List.of(finding), unused -> Optional.empty(), verdict));
    mark(findings, scale, verdict);
    return verdict;
  }

  private static void mark(List<Finding> counted, Scale scale, Verdict verdict) {
    scale
        .guessesBehind(
            counted.stream()
                .flatMap(finding -> finding.site().stream())
                .map(Site::operator)
                .toList())
        .stream()
        .limit(MOST_DETAILS_PER_PITFALL)
        .forEach(guess -> verdict.closingFact("guessed", guess.toString()));
    counted.forEach(
        finding ->
            verdict.note(
                Marks.of(finding).stream().map(Site::operator).toList(), finding.pitfall().name()));
    verdict
        .measure("pitfalls", "findings", counted.size())
        .mark(counted.stream().flatMap(finding -> Marks.of(finding).stream()).toList());
  }

  private static List<Finding> differing(List<Finding> findings) {
    Map<String, Finding> byDetail = new LinkedHashMap<>();
    findings.forEach(finding -> byDetail.putIfAbsent(finding.detail(), finding));
    return List.copyOf(byDetail.values());
  }

  /** For the report. */
  private static void list(
      List<Finding> findings, Function<Finding, Optional<String>> excuse, Verdict verdict) {
    differing(findings).stream()
        .limit(MOST_IN_REPORT)
        .forEach(
            finding ->
                verdict.pitfall(
                    new Result.Finding(
                        finding.pitfall(),
                        finding.detail() + finding.cost().map(cost -> ": " + cost).orElse(""),
                        finding.rule().reason(),
                        finding.remedy(),
                        excuse.apply(finding).orElse(""),
                        finding.tables().stream().map(Table::name).distinct().toList(),
                        finding.fingerprint(),
                        finding.at().orElse(null),
                        finding.bytes())));
  }

  /** For the message, the findings of one pitfall. */
  private static void explain(List<Finding> findings, Verdict verdict) {
    List<Finding> all = differing(findings);
    if (all.isEmpty()) {
      return;
    }
    List<Finding> shown = all.stream().limit(MOST_DETAILS_PER_PITFALL).toList();
    int more = all.size() - shown.size();
    verdict.fact(
        "pitfall",
        all.get(0).pitfall()
            + ": "
            + shown.stream().map(Finding::detail).collect(joining("\n"))
            + (more > 0 ? "\nand " + more + " more" : ""));
    if (shown.stream().anyMatch(finding -> finding.at().isPresent())) {
      List<String> lines =
          shown.stream()
              .map(finding -> finding.at().map(Object::toString).orElse("not known"))
              .toList();
      verdict.fact("at", Set.copyOf(lines).size() == 1 ? lines.get(0) : String.join("\n", lines));
    }
    shown.stream()
        .flatMap(finding -> finding.cost().stream())
        .map(Finding.Cost::toString)
        .reduce((a, b) -> a + "\n" + b)
        .ifPresent(costs -> verdict.fact("cost", costs));
    verdict.fact("why", all.get(0).rule().reason());
    shown.forEach(finding -> verdict.remedy(finding.remedy()));
  }
}
