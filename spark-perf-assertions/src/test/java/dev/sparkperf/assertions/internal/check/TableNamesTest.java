package dev.sparkperf.assertions.internal.check;

import static dev.sparkperf.assertions.Verdicts.assertRefused;
import static dev.sparkperf.assertions.internal.check.CheckFixtures.branches;
import static dev.sparkperf.assertions.internal.check.CheckFixtures.cached;
import static dev.sparkperf.assertions.internal.check.CheckFixtures.orders;
import static dev.sparkperf.assertions.internal.model.Models.action;
import static dev.sparkperf.assertions.internal.model.Models.broadcastJoin;
import static dev.sparkperf.assertions.internal.model.Models.operator;
import static dev.sparkperf.assertions.internal.model.Models.run;
import static dev.sparkperf.assertions.internal.model.Models.runOf;
import static dev.sparkperf.assertions.internal.model.Models.scan;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sparkperf.assertions.internal.model.Action;
import dev.sparkperf.assertions.internal.model.Conditions;
import dev.sparkperf.assertions.internal.model.Step;
import dev.sparkperf.assertions.internal.model.Table;
import dev.sparkperf.assertions.internal.model.Work;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TableNamesTest {
  private final Work work = runOf(broadcastJoin(orders(), branches()), orders());

  @ParameterizedTest
  @ValueSource(strings = {"orders", "ORDERS", "data/orders", "/data/orders/"})
  void findsATableByTheLastSegmentsOfItsPath(String name) {
    assertThat(TableNames.table(work, name).id()).isEqualTo("/data/orders");
  }

  @ParameterizedTest
  @ValueSource(strings = {"order", "rders", "data", "", " "})
  void refusesANameThatMatchesNothing(String name) {
    assertRefused(() -> TableNames.table(work, name), "No table named", "branches", "orders");
  }

  @Test
  void refusesANameThatMatchesTwoTables() {
    Work two = runOf(scan("eu/orders").build(), scan("us/orders").build());
    assertRefused(() -> TableNames.table(two, "orders"), "matches 2 tables");
    assertThat(TableNames.table(two, "us/orders").id()).isEqualTo("/data/us/orders");
  }

  @Test
  void findsATableThatAdaptiveExecutionCutOffOrACacheHides() {
    Work cut = run(action(operator(new Step.Empty(), 0)).shape(orders()).build());
    assertThat(TableNames.table(cut, "orders").name()).isEqualTo("orders");
    assertThat(TableNames.table(runOf(cached(orders())), "orders").name()).isEqualTo("orders");
  }

  @Test
  void blamesAMissingPlanRatherThanTheName() {
    Work blind = run(action().blindSpot(Action.BlindSpot.NO_PLAN).build());
    assertRefused(() -> TableNames.table(blind, "orders"), "published no plan");
  }

  @Test
  void aColumnStandsForAllFieldsWithinIt() {
    Table table = scan("orders", "item", "items.qty", "items.sku").build().table();
    assertThat(TableNames.fields(work, table, "`ITEMS`")).containsExactly("items.qty", "items.sku");
    assertThat(TableNames.fields(work, table, "items.qty")).containsExactly("items.qty");
    assertThat(TableNames.fields(work, table, "item")).containsExactly("item");
    assertRefused(() -> TableNames.fields(work, table, "qty"), "has no column");
  }

  @Test
  void followsTheSessionsLetterCaseRules() {
    Work strict =
        new Work(
            true,
            work.actions(),
            List.of(),
            new Conditions("4.2.0", true, 10L << 20, Map.of(), Map.of()));
    assertRefused(() -> TableNames.table(strict, "ORDERS"), "No table named");
    assertRefused(() -> TableNames.fields(strict, orders().table(), "AMOUNT"), "has no column");
    assertThat(TableNames.overlap(strict, List.of("id", "k"), List.of("K"))).isFalse();
    assertThat(TableNames.overlap(work, List.of("id", "k"), List.of("K"))).isTrue();
  }
}
