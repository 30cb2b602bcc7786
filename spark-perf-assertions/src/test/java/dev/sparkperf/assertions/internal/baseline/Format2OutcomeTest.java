package dev.sparkperf.assertions.internal.baseline;

import static dev.sparkperf.assertions.Verdicts.assertRefused;
import static dev.sparkperf.assertions.internal.model.Models.UNKNOWN;
import static dev.sparkperf.assertions.internal.model.Models.operator;
import static dev.sparkperf.assertions.internal.model.Models.over;
import static dev.sparkperf.assertions.internal.model.Models.runOf;
import static dev.sparkperf.assertions.internal.model.Models.scan;
import static dev.sparkperf.assertions.internal.model.Plans.repartition;
import static dev.sparkperf.assertions.internal.model.Sources.orders;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sparkperf.assertions.internal.model.Action;
import dev.sparkperf.assertions.internal.model.Models;
import dev.sparkperf.assertions.internal.model.Operator;
import dev.sparkperf.assertions.internal.model.Plans;
import dev.sparkperf.assertions.internal.model.Sources;
import dev.sparkperf.assertions.internal.model.Step;
import dev.sparkperf.assertions.internal.model.Table;
import dev.sparkperf.assertions.internal.model.Workload;
import dev.sparkperf.assertions.internal.result.CostChange;
import dev.sparkperf.assertions.internal.result.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class Format2OutcomeTest {
  private final Recorder baseline;

  Format2OutcomeTest(@TempDir Path folder) {
    baseline = new Recorder(folder);
  }

  private static Operator orders(String... columns) {
    return scan("orders", "id", "k", "amount", "tax").reading(columns).large().build();
  }

  private static Operator sized(String name, long mebibytes) {
    return scan(name).size(Sources.assumed(mebibytes << 20)).build();
  }

  private Result compared(Workload before, Workload after) {
    baseline.judged(before, true);
    return baseline.judged(after, false);
  }

  private static void assertPasses(Result result) {
    assertThat(result.outcome()).as(result.message()).isEqualTo(Result.Outcome.PASSED);
  }

  @Test
  void givesTheChangedCostsWhetherItFailsPassesOrRecords() {
    Workload narrow = runOf(orders("k"));
    Workload wide = runOf(repartition(orders("k", "id", "amount"), 5000));
    Result.Diff failed = compared(narrow, wide).baseline();
    assertThat(failed.name()).isEqualTo("job");
    assertThat(failed.changes()).extracting(CostChange::cost).startsWith("reads", "shuffles");
    assertThat(failed.changes().get(0))
        .isEqualTo(
            new CostChange(
                "reads",
                CostChange.BYTES,
                0x1p39,
                3 * 0x1p39,
                true,
                true,
                "data/orders: also reads amount, id",
                null));
    assertThat(baseline.judged(wide, true).baseline().changes()).isEqualTo(failed.changes());
    assertThat(baseline.judged(wide, false).baseline().changes()).isEmpty();

    Result better = baseline.judged(narrow, false);
    assertPasses(better);
    assertThat(better.message()).contains("can be tightened");
    assertThat(better.baseline().changes())
        .isNotEmpty()
        .allMatch(change -> change.after() < change.before() && !change.fails());
    assertThat(compared(narrow, runOf(orders("k", "tax"))).baseline().changes())
        .first()
        .matches(change -> change.after() == 2 * change.before() && !change.fails());
  }

  @Test
  void aTrivialAmountNeverFails() {
    IntFunction<Workload> twice =
        size ->
            runOf(operator(new Step.Union(), UNKNOWN, sized("rates", size), sized("rates", size)));
    assertPasses(compared(runOf(sized("rates", 90)), twice.apply(90)));
    assertThat(compared(runOf(sized("rates", 110)), twice.apply(110)).message())
        .contains("reads 2 times as much");
  }

  @Test
  void oneTableCannotHideBehindAnother() {
    Operator both =
        operator(new Step.Union(), UNKNOWN, sized("events", 900_000), sized("users", 90_000));
    Operator twice =
        operator(
            new Step.Union(),
            UNKNOWN,
            sized("events", 900_000),
            sized("users", 90_000),
            sized("users", 90_000));
    assertThat(compared(runOf(both), runOf(twice)).message())
        .contains("because : data/users: 2 scans, was 1");
  }

  @Test
  void aRenamedTableIsWeighedAgainstTheOneThatItReplaces() {
    assertPasses(compared(runOf(sized("sales", 9_000)), runOf(sized("sales_v2", 9_900))));
    assertThat(baseline.judged(runOf(sized("sales_raw", 27_000)), false).message())
        .contains("reads 3 times as much", "in place of data/sales");
  }

  @Test
  void aFewMoreActionsOnSmallTablesPass() {
    IntFunction<Workload> job =
        checks ->
            runOf(
                Stream.concat(
                        Stream.of(orders("k")), Stream.generate(Sources::branches).limit(checks))
                    .toArray(Operator[]::new));
    assertPasses(compared(job.apply(0), job.apply(4)));
    assertThat(baseline.judged(job.apply(5), false).message())
        .contains("runs 6 times as many actions", "actions : 6, was 1");
  }

  @Test
  void failsMoreRowsOnTheDriver() {
    Function<Operator, Workload> collect =
        rows -> Models.run(Models.action(rows).named("collect").build());
    assertThat(
            compared(
                    collect.apply(Plans.limit(orders("k"), 10)),
                    collect.apply(Plans.limit(orders("k"), 20_000_000)))
                .message())
        .contains("but it collects");
  }

  @Test
  void aFindingThatOnlyALargerFixtureShowsFailsOnlyAJobThatChanged() {
    LongFunction<Operator> rows = count -> scan("orders").rows(count).build();
    Result same =
        compared(
            runOf(over(new Step.Coalesce(1), rows.apply(12))),
            runOf(over(new Step.Coalesce(1), rows.apply(5_000))));
    assertPasses(same);
    assertThat(same.message()).contains("now shows SINGLE_PARTITION");
    assertThat(
            compared(runOf(rows.apply(12)), runOf(over(new Step.Coalesce(1), rows.apply(5_000))))
                .message())
        .contains("has a new pitfall, SINGLE_PARTITION");
  }

  @Test
  void rddCodeIsHeldToTheRowsThatItShuffles() {
    LongFunction<Workload> job =
        rows ->
            Models.run(
                Models.action(Plans.rddShuffle("reduceByKey", rows)).kind(Action.Kind.RDD).build());
    assertPasses(compared(job.apply(100), job.apply(120)));
    assertRefused(() -> baseline.judged(job.apply(900), false), "900 rows on the fixture, was 100");
  }

  @Test
  void aDatabasesQueryIsHeldToItsRowsOnlyIfTheFileLacksItsHash() throws IOException {
    LongFunction<Workload> job =
        rows -> runOf(scan("ledger").from(Table.Kind.JDBC, "jdbc").large().rows(rows).build());
    assertPasses(compared(job.apply(70), job.apply(900)));
    Files.writeString(
        baseline.file(),
        Files.readString(baseline.file())
            .replace("format 3", "format 2")
            .replaceFirst("filters\\(\\w+\\)", "filters(unseen)"));
    assertPasses(baseline.judged(job.apply(80), false));
    assertThat(baseline.judged(job.apply(900), false).message())
        .contains("900 rows on the fixture, was 70");
  }

  @Test
  void withNoSizeFewerPartitionsFail() {
    Operator rows = scan("orders").build();
    assertThat(
            compared(runOf(repartition(rows, 400, "k")), runOf(repartition(rows, 4, "k")))
                .message())
        .contains("shuffles into fewer partitions", "has 4 partitions, was 400");
    assertPasses(baseline.judged(runOf(repartition(rows, 800, "k")), false));
  }

  @Test
  void aFixtureThatHidesAShuffleIsNoGain() {
    baseline.judged(runOf(Plans.windowed(Plans.shuffle(orders("k"), "k"))), true);
    Operator onePartition =
        scan("orders", "id", "k", "amount", "tax").reading("k").large().prePartitioned().build();
    assertRefused(
        () -> baseline.judged(runOf(Plans.windowed(onePartition)), false),
        "The fixture hides a shuffle");
  }
}
