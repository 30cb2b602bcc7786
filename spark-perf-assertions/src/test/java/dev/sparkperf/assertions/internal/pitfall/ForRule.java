package dev.sparkperf.assertions.internal.pitfall;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparkperf.assertions.Pitfall;
import dev.sparkperf.assertions.internal.model.Operator;
import dev.sparkperf.assertions.internal.model.Plan;
import dev.sparkperf.assertions.internal.model.Site;
import dev.sparkperf.assertions.internal.model.Step;
import dev.sparkperf.assertions.internal.model.Table;
import dev.sparkperf.assertions.internal.model.Workload;
import java.util.List;
import java.util.function.UnaryOperator;

/** The tests of one rule. They go through {@link Pitfalls}, so a rule left out there fails. */
abstract class ForRule {
  private final Pitfall pitfall;

  ForRule(Pitfall pitfall) {
    this.pitfall = pitfall;
  }

  /** There is one finding, and it lies in this very operator. */
  final void assertBlames(Operator guilty, Workload work) {
    assertThat(onlyFinding(work).site().map(Site::operator))
        .as("the blamed operator")
        .containsSame(guilty);
  }

  /** The same for the one operator of this type in the last action. */
  final void assertBlames(Class<? extends Step> type, Workload work) {
    assertBlames(only(lastPlan(work).active(type)), work);
  }

  final void assertBlamesScanOf(String table, Workload work) {
    assertBlames(
        only(
            lastPlan(work).active(Step.Scan.class).stream()
                .filter(scan -> scan.table().name().equals(table))
                .toList()),
        work);
  }

  final void assertBlamesRoot(Workload work) {
    assertBlames(only(lastPlan(work).roots()), work);
  }

  /** For a table of cases, of which some are found and the others are not. */
  final void assertBlamesOnlyIf(boolean found, Class<? extends Step> type, Workload work) {
    if (found) {
      assertBlames(type, work);
    } else {
      assertSilent(work);
    }
  }

  /** There is one finding, which lies in no operator and names just these tables. */
  final void assertFoundWithoutSite(Workload work, String... tables) {
    Finding finding = onlyFinding(work);
    assertThat(finding.site()).as("the blamed operator").isEmpty();
    assertThat(finding.tables()).extracting(Table::name).containsExactly(tables);
  }

  final void assertSilent(Workload work) {
    assertThat(findings(work)).as(pitfall.name()).isEmpty();
  }

  final void assertUndecided(Workload work) {
    assertThat(Pitfalls.search(work, new Scale(work), Rule.EDITION, UnaryOperator.identity()))
        .filteredOn(finding -> finding.pitfall() == pitfall)
        .as(pitfall.name())
        .singleElement()
        .matches(finding -> finding.doubt().isPresent(), "undecided");
  }

  final Finding onlyFinding(Workload work) {
    List<Finding> findings = findings(work);
    assertThat(findings).as(pitfall.name()).hasSize(1);
    return findings.get(0);
  }

  final List<Finding> findings(Workload work) {
    return Pitfalls.find(work).stream().filter(finding -> finding.pitfall() == pitfall).toList();
  }

  private static Plan lastPlan(Workload work) {
    return work.actions().get(work.actions().size() - 1).plan();
  }

  private static Operator only(List<Operator> operators) {
    assertThat(operators).as("the operators that the test may mean").hasSize(1);
    return operators.get(0);
  }
}
