package dev.sparkperf.assertions.internal.pitfall;

import static dev.sparkperf.assertions.internal.model.Exprs.alias;
import static dev.sparkperf.assertions.internal.model.Exprs.call;
import static dev.sparkperf.assertions.internal.model.Exprs.cast;
import static dev.sparkperf.assertions.internal.model.Exprs.column;
import static dev.sparkperf.assertions.internal.model.Exprs.columns;
import static dev.sparkperf.assertions.internal.model.Exprs.field;
import static dev.sparkperf.assertions.internal.model.Exprs.literal;
import static dev.sparkperf.assertions.internal.model.Exprs.typedFilter;
import static dev.sparkperf.assertions.internal.model.Exprs.udfCall;
import static dev.sparkperf.assertions.internal.model.Models.UNKNOWN;
import static dev.sparkperf.assertions.internal.model.Models.action;
import static dev.sparkperf.assertions.internal.model.Models.atProductionSize;
import static dev.sparkperf.assertions.internal.model.Models.count;
import static dev.sparkperf.assertions.internal.model.Models.inference;
import static dev.sparkperf.assertions.internal.model.Models.operator;
import static dev.sparkperf.assertions.internal.model.Models.over;
import static dev.sparkperf.assertions.internal.model.Models.run;
import static dev.sparkperf.assertions.internal.model.Models.runOf;
import static dev.sparkperf.assertions.internal.model.Models.scan;
import static dev.sparkperf.assertions.internal.model.Models.sizedPlan;
import static dev.sparkperf.assertions.internal.model.Models.sizedRun;
import static dev.sparkperf.assertions.internal.model.Models.stage;
import static dev.sparkperf.assertions.internal.model.Plans.broadcastJoin;
import static dev.sparkperf.assertions.internal.model.Plans.derived;
import static dev.sparkperf.assertions.internal.model.Plans.filling;
import static dev.sparkperf.assertions.internal.model.Plans.filter;
import static dev.sparkperf.assertions.internal.model.Plans.generate;
import static dev.sparkperf.assertions.internal.model.Plans.join;
import static dev.sparkperf.assertions.internal.model.Plans.keep;
import static dev.sparkperf.assertions.internal.model.Plans.lambda;
import static dev.sparkperf.assertions.internal.model.Plans.partialSums;
import static dev.sparkperf.assertions.internal.model.Plans.project;
import static dev.sparkperf.assertions.internal.model.Plans.reuse;
import static dev.sparkperf.assertions.internal.model.Plans.select;
import static dev.sparkperf.assertions.internal.model.Plans.shuffle;
import static dev.sparkperf.assertions.internal.model.Plans.sortMergeJoin;
import static dev.sparkperf.assertions.internal.model.Sources.GIB;
import static dev.sparkperf.assertions.internal.model.Sources.assumed;
import static dev.sparkperf.assertions.internal.model.Sources.real;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sparkperf.assertions.JoinStrategy;
import dev.sparkperf.assertions.Pitfall;
import dev.sparkperf.assertions.internal.model.Action;
import dev.sparkperf.assertions.internal.model.Count;
import dev.sparkperf.assertions.internal.model.Expr;
import dev.sparkperf.assertions.internal.model.Extent;
import dev.sparkperf.assertions.internal.model.JoinType;
import dev.sparkperf.assertions.internal.model.Operator;
import dev.sparkperf.assertions.internal.model.ScanBuilder;
import dev.sparkperf.assertions.internal.model.Stage;
import dev.sparkperf.assertions.internal.model.Step;
import dev.sparkperf.assertions.internal.model.Table;
import dev.sparkperf.assertions.internal.model.Workload;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class ScanRulesTest {
  private static final Expr TS = column("ts");
  private static final Expr ID = column("id");

  private static ScanBuilder events() {
    return scan("events", "id", "k", "amount", "ts").withTimes("ts");
  }

  @Nested
  class UnpushedFilters extends ForRule {
    private final Expr byCast = call(">=", cast(TS, "string"), literal(1));

    UnpushedFilters() {
      super(Pitfall.FILTER_NOT_PUSHED);
    }

    private Workload where(Expr condition) {
      return runOf(filter(events().build(), condition, 100));
    }

    private Workload from(ScanBuilder source) {
      return runOf(filter(source.build(), byCast, 100));
    }

    @ParameterizedTest
    @ValueSource(strings = {"=", "<=>", "<", "<=", ">", ">=", "in", "startswith"})
    void aCastHidesTheColumnFromAComparison(String comparison) {
      assertBlamesRoot(where(call(comparison, cast(TS, "string"), literal(1))));
      assertSilent(where(call(comparison, TS, literal(1))));
    }

    @ParameterizedTest
    @ValueSource(strings = {"year", "date_format", "date_trunc", "trunc"})
    void aDateFunctionHidesTheColumn(String function) {
      assertBlamesRoot(where(call("=", call(function, TS, literal(1)), literal(1))));
      assertBlamesRoot(where(call("=", literal(1), call(function, cast(TS, "date")))));
    }

    @Test
    void aUdfHidesTheColumn() {
      assertBlamesRoot(where(udfCall("recent", TS)));
    }

    @Test
    void aLambdaHidesTheColumn() {
      assertBlamesRoot(where(typedFilter("id", "ts")));
    }

    @Test
    void aHashHasNoPushableTwin() {
      assertSilent(where(call("=", call("hash", ID), literal(1))));
    }

    @Test
    void aRegularExpressionHasNoPushableTwin() {
      assertSilent(where(call("rlike", cast(ID, "string"), literal(1))));
    }

    @Test
    void aComparisonOfTwoColumnsHasNoPushableTwin() {
      assertSilent(where(call("=", cast(ID, "string"), column("k"))));
    }

    @Test
    void aCastOfASumHasNoPushableTwin() {
      assertSilent(where(call("=", cast(call("+", ID, column("k")), "string"), literal(1))));
    }

    @Test
    void theYearOfAParsedDateHasNoPushableTwin() {
      assertSilent(where(call("=", call("year", call("to_date", column("k"))), literal(1))));
    }

    @Test
    void aNullCheckIsLeftAlone() {
      assertSilent(where(call("isnotnull", udfCall("normalize", ID))));
    }

    @Test
    void aComparisonWithASubqueryIsLeftAlone() {
      Expr subquery = new Expr(Expr.Kind.SUBQUERY, "subquery", 1, List.of());
      assertSilent(where(call("=", cast(TS, "date"), subquery)));
    }

    @Test
    void eachConditionIsJudgedByItsOwnColumns() {
      Expr both = call("and", call("=", ID, literal(1)), byCast);
      assertBlamesRoot(runOf(filter(events().filteredOn("id").build(), both, 100)));
      assertSilent(runOf(filter(events().filteredOn("id", "ts").build(), both, 100)));
    }

    @Test
    void theFilterMustDropATenth() {
      assertBlamesRoot(runOf(filter(events().build(), byCast, 0)));
      assertBlamesRoot(runOf(filter(events().build(), byCast, 900)));
      assertSilent(runOf(filter(events().build(), byCast, 901)));
    }

    @Test
    void aSmallFixtureSaysNothingOfTheShare() {
      assertBlamesRoot(sizedRun(filter(events().large().rows(12).build(), byCast, 12)));
    }

    @Test
    void theTableMustHaveManyRowsOrMayHaveThem() {
      assertSilent(from(events().rows(999)));
      assertBlamesRoot(sizedPlan(filter(events().large().rows(UNKNOWN).build(), byCast, UNKNOWN)));
      assertBlamesRoot(
          sizedPlan(
              filter(events().large().filteredOn("id").rows(UNKNOWN).build(), byCast, UNKNOWN)));
    }

    @Test
    void aDatabaseCanSkipRows() {
      assertBlamesRoot(from(events().from(Table.Kind.JDBC, "jdbc")));
    }

    @Test
    void textCannotSkipRows() {
      assertSilent(from(events().from(Table.Kind.FILES, "csv")));
    }

    @Test
    void memoryCannotSkipRows() {
      assertSilent(from(events().from(Table.Kind.MEMORY, "rows")));
    }

    @Test
    void aSourceThatIsSilentOnFiltersIsNotJudged() {
      assertSilent(from(events().from(Table.Kind.EXTERNAL, "hive").silentOnFilters()));
    }

    @Test
    void itLooksThroughProjectionsFiltersAndDeserializationOnly() {
      Operator prepared = over(new Step.Deserialize(), project(keep(events().build(), 500)));
      assertBlamesRoot(runOf(filter(prepared, byCast, 100)));
      assertSilent(runOf(filter(filling(events().build()), byCast, 100)));
    }
  }

  @Nested
  class PartitionsReadWhole extends ForRule {
    private final Expr recent = call(">=", TS, literal(1));
    private final Expr lookup = call("=", ID, literal(1));

    PartitionsReadWhole() {
      super(Pitfall.UNPRUNED_PARTITIONS);
    }

    private ScanBuilder by(String partition) {
      return scan("events", "id", "k", "amount", "ts", partition)
          .withTimes("ts")
          .partitionedBy(partition)
          .large();
    }

    private Operator rates() {
      return scan("rates", "rate", "valid").withTimes("valid").rows(10).build();
    }

    private Workload planned(ScanBuilder table, Expr condition) {
      return sizedPlan(filter(table.rows(UNKNOWN).build(), condition, UNKNOWN));
    }

    private Workload keeping(long rows, Expr condition) {
      return sizedRun(filter(by("region").build(), condition, rows));
    }

    private Workload joinKeeping(long rows, JoinType type) {
      Operator sorted =
          over(
              new Step.Sort(columns("k"), false),
              over(new Step.ShuffleRead(1), shuffle(project(by("region").build()), "k")));
      return sizedRun(join(JoinStrategy.SORT_MERGE, type, sorted, shuffle(rates(), "rate"), rows));
    }

    @ParameterizedTest
    @CsvSource({
      "month, true",
      "DT, true",
      "order_date, true",
      "day_utc, true",
      "region, false",
      "holiday, false"
    })
    void aTimeFilterCountsIfThePartitionsAreNamedAfterAPeriod(String partition, boolean found) {
      assertBlamesOnlyIf(found, Step.Scan.class, planned(by(partition), recent));
    }

    @Test
    void aPartitionColumnOfATimeTypeIsAPeriodToo() {
      assertBlamesScanOf("events", planned(by("loaded").withTimes("ts", "loaded"), recent));
    }

    @Test
    void aFilterOnAnotherTypeIsNoTimeFilter() {
      assertSilent(planned(by("month"), lookup));
    }

    @Test
    void aNullCheckIsNoTimeFilter() {
      assertSilent(planned(by("month"), call("isnotnull", TS)));
    }

    @Test
    void aComparisonOfTwoColumnsIsNoTimeFilter() {
      assertSilent(planned(by("month"), call(">", TS, column("k"))));
    }

    @Test
    void aTimeFilterOnAnotherTableDoesNotCount() {
      Operator other = scan("visits", "ts").withTimes("ts").build();
      Operator joined = broadcastJoin(by("month").reading("id", "k").build(), other);
      assertSilent(sizedRun(filter(joined, recent, 500)));
    }

    @Test
    void theTableMustBeLarge() {
      assertBlamesScanOf("events", planned(by("month").size(assumed(GIB)), recent));
      assertSilent(planned(by("month").size(assumed(GIB - 1)), recent));
    }

    @Test
    void aPrunedTableIsNotReadWhole() {
      assertSilent(planned(by("month").prunedOn("month"), recent));
    }

    @Test
    void aSourceThatIsSilentOnFiltersMayHavePruned() {
      assertSilent(planned(by("month").silentOnFilters(), recent));
    }

    @Test
    void aReadOfOnePartitionIsLeftAlone() {
      assertSilent(sizedRun(filter(by("month").opening(2, 1).build(), recent, 10)));
    }

    @Test
    void aTableWithNoPartitionsHasNoneToPrune() {
      assertSilent(sizedRun(filter(events().large().build(), lookup, 10)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"=", "in", "inset"})
    void anEqualityMustKeepAtMostATenth(String test) {
      assertBlamesScanOf("events", keeping(100, call(test, ID, literal(1))));
      assertSilent(keeping(101, call(test, ID, literal(1))));
    }

    @Test
    void aFilterThatKeepsNothingShowsOnlyThatTheFixtureLacksTheKey() {
      assertSilent(keeping(0, lookup));
    }

    @Test
    void aSearchForOutliersHasToLookEverywhere() {
      assertSilent(keeping(5, call(">", column("amount"), literal(1))));
    }

    @Test
    void aSearchForOrphansHasToLookEverywhere() {
      assertSilent(joinKeeping(5, JoinType.LEFT_ANTI));
    }

    @ParameterizedTest
    @EnumSource(names = {"INNER", "LEFT_SEMI"})
    void aJoinMustKeepAtMostAHundredth(JoinType type) {
      assertBlamesScanOf("events", joinKeeping(10, type));
      assertSilent(joinKeeping(11, type));
    }

    @Test
    void anEqualityCountsInsideAnOrButNotUnderANot() {
      assertBlamesScanOf("events", keeping(5, call("or", lookup, call("=", ID, literal(2)))));
      assertSilent(keeping(5, call("not", lookup)));
    }

    @Test
    void aJoinGetsNoCreditForAnEarlierFilter() {
      Operator outliers = filter(by("region").build(), call(">", column("amount"), literal(1)), 5);
      assertSilent(sizedRun(broadcastJoin(outliers, rates())));
    }

    @Test
    void theRightSideOfASemiJoinIsOnlyProbed() {
      assertBlamesScanOf(
          "events", sizedRun(sortMergeJoin(JoinType.INNER, rates(), by("region").build(), 10)));
      assertSilent(sizedRun(sortMergeJoin(JoinType.LEFT_SEMI, rates(), by("region").build(), 10)));
    }

    @Test
    void aFilterAboveAnAggregateNeedsEveryRow() {
      assertSilent(sizedRun(filter(partialSums(by("region").build(), 50), lookup, 1)));
    }

    @Test
    void rowsWithASecondReaderAreNeededWhole() {
      Operator shared = shuffle(by("region").build(), "k");
      assertSilent(
          sizedRun(operator(new Step.Union(), 1_001, filter(shared, lookup, 1), reuse(shared))));
    }
  }

  @Nested
  class UnusedFieldsAndColumns extends ForRule {
    UnusedFieldsAndColumns() {
      super(Pitfall.UNUSED_COLUMNS);
    }

    private ScanBuilder baskets() {
      return scan("baskets", "items.qty", "items.note");
    }

    private Workload quantitiesOf(ScanBuilder table) {
      Operator items =
          generate(
              table.build(), Step.Generate.Kind.EXPLODE, call("explode", column("items")), "i");
      return runOf(select(items, alias(field(column("i"), "qty"), "qty")));
    }

    private String[] names(int count) {
      return IntStream.range(0, count).mapToObj(i -> "c" + i).toArray(String[]::new);
    }

    private Workload mapped(ScanBuilder table, int left) {
      Operator objects = over(new Step.Deserialize(), table.build());
      Operator lambda = operator(lambda(Step.Lambda.Kind.MAP), UNKNOWN, objects);
      Step serialize = new Step.Serialize();
      return runOf(derived(serialize, lambda, columns(names(left)), List.of(), Map.of()));
    }

    @Test
    void aFieldThatIsReadMustBeUsed() {
      Workload work = quantitiesOf(baskets());

      assertBlames(Step.Scan.class, work);
      assertThat(onlyFinding(work).detail())
          .isEqualTo("items.note of baskets is read and not used");
      assertSilent(quantitiesOf(baskets().reading("items.qty")));
    }

    @ParameterizedTest
    @CsvSource({"3, true", "4, false"})
    void withNoExplodeAQuarterOfTheFieldsMustBeUnused(int used, boolean found) {
      String[] paths =
          Stream.of(names(used + 1)).map(name -> "item." + name).toArray(String[]::new);
      Expr[] fields =
          Stream.of(names(used))
              .map(name -> alias(field(column("item"), name), name))
              .toArray(Expr[]::new);

      assertBlamesOnlyIf(
          found, Step.Scan.class, runOf(select(scan("baskets", paths).build(), fields)));
    }

    @Test
    void itTakesManyRows() {
      assertSilent(quantitiesOf(baskets().rows(999)));
    }

    @Test
    void theSourceMustBeAbleToSkipFields() {
      assertSilent(quantitiesOf(baskets().from(Table.Kind.FILES, "json")));
      assertSilent(quantitiesOf(baskets().from(Table.Kind.RDD, "rdd")));
    }

    @ParameterizedTest
    @CsvSource({"6, 1, true", "5, 1, false", "8, 2, true", "7, 2, false"})
    void aLambdaMustTakeSixColumnsAndLeaveAQuarter(int read, int left, boolean found) {
      assertBlamesOnlyIf(found, Step.Scan.class, mapped(scan("wide", names(read)), left));
    }

    @Test
    void columnsThatWereSelectedFirstAreMeant() {
      assertSilent(mapped(scan("wide", names(7)).reading(names(6)), 1));
    }

    @Test
    void partitionColumnsCostNothingToRead() {
      assertBlames(Step.Scan.class, mapped(scan("wide", names(7)).partitionedBy("c6"), 1));
      assertSilent(mapped(scan("wide", names(6)).partitionedBy("c5"), 1));
    }

    @Test
    void aTypedFilterTakesEveryColumnToo() {
      Operator wide = scan("wide", names(8)).build();
      Operator typed = filter(wide, typedFilter(names(8)), 1_000);
      assertBlames(Step.Scan.class, runOf(select(typed, column("c0"))));
      assertSilent(runOf(typed));
      assertSilent(runOf(select(filter(wide, call("f", column("c1")), 1_000), column("c0"))));
    }

    @Test
    void anAggregateMayNeedEveryColumnThatItTakes() {
      Operator typed = filter(scan("wide", names(8)).build(), typedFilter(names(8)), 1_000);
      Step sum = new Step.Aggregate(List.of(), List.of("sum"), true);
      assertSilent(runOf(derived(sum, typed, columns("sum"), columns(names(8)), Map.of())));
    }
  }

  @Nested
  class InferredSchemas extends ForRule {
    InferredSchemas() {
      super(Pitfall.SCHEMA_INFERENCE);
    }

    private ScanBuilder json(String name, long rows) {
      return scan(name).from(Table.Kind.FILES, "json").rows(rows);
    }

    private Workload inferring(long rows, ScanBuilder... tables) {
      Operator[] scans = Stream.of(tables).map(ScanBuilder::build).toArray(Operator[]::new);
      return atProductionSize(run(inference(rows), action(scans).build()));
    }

    @Test
    void withNoSizeAssumedItTakesAThousandRows() {
      assertFoundWithoutSite(run(inference(1_000)));
      assertSilent(run(inference(999)));
    }

    @Test
    void anRddJobInfersNothing() {
      assertSilent(
          run(
              action()
                  .kind(Action.Kind.RDD)
                  .stages(stage(new Stage.Totals(1_000, 0, 0, 0, 0, 0, 0, 0), 1_000))
                  .build()));
    }

    @Test
    void theRowsMustBeThoseOfALargeTextTable() {
      assertFoundWithoutSite(inferring(50, json("orders", 50).size(assumed(GIB))), "orders");
      assertSilent(inferring(49, json("orders", 50).large()));
      assertSilent(inferring(5_000, json("orders", 5_000).size(assumed(GIB - 1))));
      assertSilent(inferring(5_000, json("orders", 50).filteredOn("k").size(assumed(GIB - 1))));
      assertFoundWithoutSite(inferring(5_000, json("orders", 50).size(assumed(GIB - 1))));
      assertSilent(inferring(50, scan("orders").rows(50).large()));
    }

    @Test
    void aSmallTableBehindAFilterMayHaveAnyMoreRows() {
      ScanBuilder orders = json("orders", 150).large();
      assertSilent(inferring(200, orders, json("branches", 20).filteredOn("k")));
      assertFoundWithoutSite(inferring(200, orders, json("branches", 20)));
      assertFoundWithoutSite(
          inferring(150, orders, json("branches", 20).filteredOn("k")), "orders");
      assertFoundWithoutSite(
          inferring(200, orders, json("branches", 20).filteredOn("k").size(real(199))));
      assertSilent(inferring(200, orders, json("branches", 20).filteredOn("k").size(real(200))));
      assertFoundWithoutSite(inferring(200, orders, json("branches", 300).filteredOn("k")));
    }

    @Test
    void rowsThatMatchASmallTableUpToItsHeadersAreTakenToBeItsRows() {
      ScanBuilder orders = json("orders", 50).large();
      ScanBuilder branches = json("branches", 200).opening(2, UNKNOWN);
      assertSilent(inferring(202, orders, branches));
      assertFoundWithoutSite(inferring(203, orders, branches));
      assertFoundWithoutSite(inferring(50, orders, branches), "orders");
    }

    @Test
    void aTableWithASchemaIsNotInferred() {
      assertSilent(sizedRun(json("orders", 0).large().build()));
      assertSilent(sizedPlan(json("orders", UNKNOWN).large().build()));
    }
  }

  @Nested
  class UnsplittableFiles extends ForRule {
    UnsplittableFiles() {
      super(Pitfall.UNSPLITTABLE_FILE);
    }

    private Workload csv(int unsplittable, long bytes) {
      Extent extent =
          new Extent(count(Math.max(1, unsplittable)), Count.UNKNOWN, unsplittable, false, false);
      return runOf(
          scan("orders").from(Table.Kind.FILES, "csv").size(real(bytes)).extent(extent).build());
    }

    @ParameterizedTest
    @CsvSource({"0, false", "1, true", "2, true", "3, false"})
    void oneOrTwoFilesAreTooFew(int unsplittable, boolean found) {
      assertBlamesOnlyIf(found, Step.Scan.class, csv(unsplittable, GIB));
    }

    @Test
    void theTableMustBeLarge() {
      assertSilent(csv(1, GIB - 1));
    }
  }
}
