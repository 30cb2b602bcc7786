package dev.sparkperf.assertions.internal.baseline;

import static java.util.stream.Collectors.toSet;

import dev.sparkperf.assertions.Pitfall;
import dev.sparkperf.assertions.internal.check.Guards;
import dev.sparkperf.assertions.internal.model.Operator;
import dev.sparkperf.assertions.internal.model.Step;
import dev.sparkperf.assertions.internal.model.Text;
import dev.sparkperf.assertions.internal.model.Work;
import dev.sparkperf.assertions.internal.pitfall.Finding;
import dev.sparkperf.assertions.internal.pitfall.Pitfalls;
import dev.sparkperf.assertions.internal.result.Host;
import dev.sparkperf.assertions.internal.result.Settings;
import dev.sparkperf.assertions.internal.result.Verdict;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Compares work with its committed baseline, or records it if the user asked for that. */
public final class BaselineCheck {
  private static final String UPDATE = "mvn test -Dsparkperf.update=true";

  private BaselineCheck() {}

  public static Verdict check(Work work, String name, Set<Pitfall> ignored, Host host) {
    Settings settings = Settings.from(host::setting);
    BaselineFile file = BaselineFile.named(settings.baselineDir(), name);
    Optional<Baseline> stored = file.read();
    Baseline now = Baseline.parse(BaselineText.of(work, ignored));
    String expected = "nothing to be worse than in the baseline \"" + name + "\"";
    if (stored.isEmpty() && !settings.update()) {
      return Verdict.of(false, expected, "there is no such file")
          .fact("file", file.path().toString())
          .remedy("record it with " + UPDATE + ", and commit it")
          .baseline("", now.text());
    }
    Baseline old = stored.orElse(now);
    Changes changes = new Changes(old, now);
    Verdict verdict;
    if (changes.worse.isEmpty() || settings.update()) {
      Guards.requireWholePlans(work);
      if (settings.update()) {
        Guards.requireRows(work);
      } else {
        requireSameInput(work, old, now);
      }
      Optional<String> other = host.claim(file.path(), now.text());
      if (other.isPresent()) {
        throw new IllegalArgumentException(
            "The baseline \""
                + name
                + "\" is also used by "
                + other.get()
                + ", for a different job. Give each job a name of its own.");
      }
      verdict =
          settings.update()
              ? record(file, expected, stored, now, changes)
              : passed(expected, changes);
    } else {
      verdict = failed(work, file, expected, old, changes);
    }
    now.named("count")
        .forEach(
            (figure, line) ->
                verdict.measure(
                    figure.replace('-', ' '), "count", (double) Long.parseLong(line.word(1))));
    now.named("table")
        .forEach(
            (table, line) ->
                line.number("rows")
                    .ifPresent(
                        rows -> verdict.measure("rows read of " + table, "rows", (double) rows)));
    return verdict.baseline(stored.map(Baseline::text).orElse(""), now.text());
  }

  /** A cached fixture, or a filter that matches none of it, would look like a gain. */
  private static void requireSameInput(Work work, Baseline old, Baseline now) {
    Set<String> inPlans =
        work.actions().stream()
            .flatMap(action -> action.plan().all().stream())
            .filter(operator -> operator.is(Step.Scan.class))
            .map(scan -> BaselineText.name(scan.table()))
            .collect(toSet());
    Map<String, Line> tables = now.named("table");
    old.named("table")
        .forEach(
            (table, was) -> {
              Line is = tables.get(table);
              if (is == null && inPlans.contains(table)) {
                throw new IllegalArgumentException(
                    "The baseline scans "
                        + table
                        + ", which now came only from a cache that was filled earlier. Leave the"
                        + " fixture uncached. If the cache is meant, record the baseline again with"
                        + " "
                        + UPDATE
                        + ".");
              } else if (is != null
                  && is.number("rows").equals(Optional.of(0L))
                  && was.number("rows").orElse(0L) > 0) {
                throw Guards.noRows(List.of(table));
              }
            });
  }

  private static Verdict passed(String expected, Changes changes) {
    Verdict verdict = Verdict.of(true, expected, "nothing is").facts("better", changes.better);
    return changes.better.isEmpty()
        ? verdict
        : verdict.notice("the baseline can be tightened with " + UPDATE);
  }

  private static Verdict failed(
      Work work, BaselineFile file, String expected, Baseline old, Changes changes) {
    Verdict verdict =
        Verdict.of(
                false,
                expected,
                Text.count(changes.worse.size(), "thing")
                    + (changes.worse.size() == 1 ? " is" : " are"))
            .facts("worse", changes.worse)
            .facts("better", changes.better);
    if (!old.value("spark").equals(work.conditions().sparkVersion())) {
      verdict.fact(
          "version",
          "the baseline came from Spark "
              + old.value("spark")
              + " and this is Spark "
              + work.conditions().sparkVersion()
              + ", which may plan the same code differently");
    }
    List<Finding> fresh =
        Pitfalls.find(work).stream()
            .filter(
                finding ->
                    changes.worse.stream()
                        .anyMatch(change -> change.contains(finding.pitfall().name())))
            .toList();
    verdict.facts(
        "pitfall",
        fresh.stream()
            .map(finding -> finding.pitfall() + ": " + finding.detail())
            .distinct()
            .toList());
    fresh.stream().map(finding -> finding.pitfall().remedy()).distinct().forEach(verdict::remedy);
    if (changes.worse.stream().anyMatch(change -> change.contains(JoinChanges.LOST_BROADCAST))) {
      verdict.remedy(Pitfall.MISSED_BROADCAST.remedy());
    }
    return verdict
        .remedy("if the change is meant, accept it with " + UPDATE)
        .fact("file", file.path().toString())
        .blame(
            Stream.concat(
                    fresh.stream().flatMap(finding -> finding.site().stream()),
                    work.shaped(Step.class).stream()
                        .filter(site -> isWorse(site.operator(), old, changes)))
                .toList());
  }

  /** A join or shuffle that the baseline does not have, or a scan of a table that got worse. */
  private static boolean isWorse(Operator operator, Baseline old, Changes changes) {
    return BaselineText.lines(operator).stream()
        .anyMatch(
            line ->
                line.keyword().equals("scan")
                    ? changes.worse.stream()
                        .anyMatch(change -> change.startsWith(line.word(0) + ": "))
                    : Set.of("join", "shuffle", "udf").contains(line.keyword())
                        && !old.lines().containsKey(line));
  }

  private static Verdict record(
      BaselineFile file,
      String expected,
      Optional<Baseline> stored,
      Baseline now,
      Changes changes) {
    if (stored.filter(old -> old.lines().equals(now.lines())).isPresent()) {
      return Verdict.of(true, expected, "nothing changed");
    }
    file.write(now.text());
    List<String> all = Stream.concat(changes.worse.stream(), changes.better.stream()).toList();
    String what =
        stored.isEmpty()
            ? "created " + file.path()
            : "updated "
                + file.path()
                + ": "
                + (all.isEmpty() ? "no cost changed" : String.join("; ", all));
    return Verdict.of(true, expected, "it was recorded")
        .facts("worse", changes.worse)
        .facts("better", changes.better)
        .notice(what);
  }
}
