package dev.sparkperf.assertions.internal.baseline;

import static dev.sparkperf.assertions.Verdicts.assertRefused;
import static dev.sparkperf.assertions.internal.model.Exprs.column;
import static dev.sparkperf.assertions.internal.model.Exprs.udfCall;
import static dev.sparkperf.assertions.internal.model.Models.UNKNOWN;
import static dev.sparkperf.assertions.internal.model.Models.action;
import static dev.sparkperf.assertions.internal.model.Models.builtAt;
import static dev.sparkperf.assertions.internal.model.Models.operator;
import static dev.sparkperf.assertions.internal.model.Models.over;
import static dev.sparkperf.assertions.internal.model.Models.run;
import static dev.sparkperf.assertions.internal.model.Models.runOf;
import static dev.sparkperf.assertions.internal.model.Models.scan;
import static dev.sparkperf.assertions.internal.model.Plans.broadcastJoin;
import static dev.sparkperf.assertions.internal.model.Plans.filter;
import static dev.sparkperf.assertions.internal.model.Plans.repartition;
import static dev.sparkperf.assertions.internal.model.Plans.sortMergeJoin;
import static dev.sparkperf.assertions.internal.model.Sources.branches;
import static dev.sparkperf.assertions.internal.model.Sources.orders;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sparkperf.assertions.Pitfall;
import dev.sparkperf.assertions.internal.model.Operator;
import dev.sparkperf.assertions.internal.model.SourceLine;
import dev.sparkperf.assertions.internal.model.Step;
import dev.sparkperf.assertions.internal.model.Workload;
import dev.sparkperf.assertions.internal.pitfall.Pitfalls;
import dev.sparkperf.assertions.internal.result.CostChange;
import dev.sparkperf.assertions.internal.result.Result;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class Format1OutcomeTest {
  private final Recorder baseline;

  Format1OutcomeTest(@TempDir Path folder) {
    baseline = new Recorder(folder);
  }

  private Result regression(Operator before, Operator after) {
    return regression(runOf(before), runOf(after));
  }

  private Result regression(Workload old, Workload now) {
    TableNames names = TableNames.asIn(Baseline.parse("format 1\nspark 4\nsubject run\nend"), old);
    try {
      Files.writeString(baseline.file(), Format1Text.of(old, Pitfalls.find(old), names));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Result result = baseline.judged(now, false);
    assertThat(result.outcome()).isEqualTo(Result.Outcome.FAILED);
    return result;
  }

  private static List<String> blamed(Result result) {
    return result.plan().stream()
        .filter(Result.PlanLine::guilty)
        .map(Result.PlanLine::text)
        .toList();
  }

  private static List<String> remedies(Result result) {
    return result.facts().stream()
        .filter(fact -> fact.key().equals("try"))
        .map(Result.Fact::value)
        .toList();
  }

  private static Operator both(Operator one, Operator other) {
    return operator(new Step.Union(), UNKNOWN, one, other);
  }

  private static Operator table(String name, long rows) {
    return scan(name).rows(rows).build();
  }

  @Test
  void blamesTheScanOfTheTableThatGotWorseAndNotOfOneThatGotBetter() {
    Result result =
        regression(
            both(table("orders", 10), table("rates", 10)),
            both(table("orders", 11), table("rates", 9)));

    assertThat(blamed(result)).singleElement().asString().startsWith("scan orders");
    assertThat(remedies(result)).isEmpty();
  }

  @Test
  void givesItsCountsToThePullRequest() {
    assertThat(regression(table("orders", 10), table("orders", 30)).baseline().changes())
        .containsExactly(
            new CostChange(
                "reads", "rows", 10, 30, false, true, "orders: 30 rows read, was 10", null));
  }

  @Test
  void aScanThatIsListedTwiceLeavesNoRoomForAnother() throws IOException {
    regression(table("orders", 10), table("orders", 30));
    Files.writeString(
        baseline.file(), Files.readString(baseline.file()).replaceFirst(" *scan .*\n", "$0$0"));
    assertRefused(
        () -> baseline.judged(runOf(table("orders", 10)), false), "has 2 scans of orders");
  }

  @Test
  void aTableNamedLikeACountIsNotBlamedForThatCount() {
    Operator shuffles = table("shuffles", 10);

    assertThat(blamed(regression(shuffles, repartition(shuffles, 4))))
        .singleElement()
        .asString()
        .startsWith("shuffle round-robin");
  }

  @Test
  void aLostBroadcastBringsItsRemedyAndBlamesNoScan() {
    Result result =
        regression(
            broadcastJoin(table("orders", 10), branches()),
            sortMergeJoin(table("orders", 10), branches()));

    assertThat(remedies(result)).hasSize(1).startsWith(Pitfall.MISSED_BROADCAST.remedy());
    assertThat(blamed(result))
        .anyMatch(line -> line.startsWith("join sort-merge"))
        .noneMatch(line -> line.startsWith("scan"));
  }

  @Test
  void aNewJoinHasLostNoBroadcast() {
    Result result =
        regression(
            both(table("orders", 10), branches()), sortMergeJoin(table("orders", 10), branches()));

    assertThat(remedies(result)).doesNotContain(Pitfall.MISSED_BROADCAST.remedy());
  }

  @Test
  void onlyANewPitfallBringsItsRemedyAndItsOperator() {
    Operator accepted = filter(orders(), udfCall("recent", column("k")), 100);
    Result result = regression(accepted, over(new Step.Coalesce(1), accepted));

    assertThat(remedies(result)).hasSize(1).first().asString().startsWith("use repartition(1)");
    assertThat(blamed(result)).containsExactly("coalesce 1");
  }

  @Test
  void namesTheLineOfANewFindingAndNotOfItsOperator() {
    Operator rows =
        builtAt(new SourceLine("shop", "Tables.java", 7, 0, 0), scan("orders").large().build());
    Result result =
        regression(
            run(action(rows).named("save").build()),
            run(action(rows).named("collect").atLine(31).build()));
    assertThat(result.message()).contains("LARGE_COLLECT");
    assertThat(result.at()).extracting(SourceLine::line).containsExactly(31);
    assertThat(blamed(result)).singleElement().asString().startsWith("scan orders");
  }

  @Test
  void nothingIsRecordedWhereEvidenceIsMissing() {
    Workload blind = runOf(over(new Step.Unknown("Mystery", false), orders()));

    assertRefused(() -> baseline.judged(blind, true), "operator Mystery");
    assertThat(baseline.folder()).isEmptyDirectory();
  }

  @Test
  void anUnknownOperatorMayHideARegressionButCannotExcuseOne() {
    Step unknown = new Step.Unknown("Mystery", false);

    assertThat(blamed(regression(table("orders", 10), over(unknown, table("orders", 11)))))
        .singleElement()
        .asString()
        .startsWith("scan orders");
    assertRefused(
        () -> baseline.judged(runOf(over(unknown, table("orders", 10))), false),
        "operator Mystery");
  }
}
