package dev.sparkperf.assertions.internal.spark;

import static dev.sparkperf.assertions.internal.spark.Scala.call;
import static dev.sparkperf.assertions.internal.spark.Scala.has;
import static dev.sparkperf.assertions.internal.spark.Scala.is;
import static dev.sparkperf.assertions.internal.spark.Scala.list;
import static dev.sparkperf.assertions.internal.spark.Scala.number;
import static dev.sparkperf.assertions.internal.spark.Scala.option;

import dev.sparkperf.assertions.internal.model.Expr;
import dev.sparkperf.assertions.internal.model.Operator;
import dev.sparkperf.assertions.internal.model.Step;
import dev.sparkperf.assertions.internal.model.Table;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.StructType;

/** Converts the physical scans of every kind of source. */
final class Scans {
  private final SparkSession spark;
  private final Tables tables;
  private final Pushdown pushdown;

  Scans(SparkSession spark, Tables tables) {
    this.spark = spark;
    this.tables = tables;
    this.pushdown = new Pushdown(tables, Sessions.conf(spark));
  }

  /**
   * @param ran whether Spark has listed the scan's files; asking earlier would run subqueries
   * @param willPrune whether a dynamic filter that is only planned will be applied
   */
  Step.Scan convert(
      SparkPlan node,
      LogicalPlan leaf,
      Optional<Assumption> assumed,
      boolean ran,
      Predicate<Object> willPrune) {
    Table table = tables.of(leaf);
    Object scan = has(node, "scan") ? call(node, "scan") : node;
    StructType read = node.schema();
    Optional<Set<String>> filtered = Optional.empty();
    List<Object> partitionFilters =
        new ArrayList<>(has(node, "runtimeFilters") ? list(node, "runtimeFilters") : List.of());
    Set<String> pruned = new TreeSet<>();
    Step.Extent extent = Step.Extent.UNKNOWN;
    Optional<FileScan> files = FileScan.of(spark, node, table);
    if (files.isPresent()) {
      partitionFilters.addAll(files.get().partitionFilters());
      filtered = Optional.of(files.get().filteredColumns(pushdown));

    } else if (is(node, "RowDataSourceScanExec")) {
      List<Object> accepted = new ArrayList<>(list(node, "handledFilters"));
      accepted.addAll(list(call(node, "pushedDownOperators"), "pushedPredicates"));
      filtered =
          Optional.of(pushdown.ofAccepted(accepted, Expressions.of(unscanned(leaf), "output")));
      boolean serial =
          table.kind() == Table.Kind.JDBC && number(call(node, "rdd"), "getNumPartitions") == 1;
      extent = new Step.Extent(Operator.UNKNOWN, Operator.UNKNOWN, 0, serial, false);
    } else if (Iceberg.isScan(scan)) {
      List<Expr> output = Expressions.of(unscanned(leaf), "output");
      filtered =
          Optional.of(
              Iceberg.filteredColumns(scan, column -> pushdown.isWrittenNotNull(column, output)));
      Iceberg.filteredColumns(scan, column -> false).stream()
          .filter(table.columns().partitions()::contains)
          .forEach(pruned::add);
      extent = ran ? Iceberg.extent(scan, table) : extent;
    } else if (is(node, "HiveTableScanExec")) {
      partitionFilters.addAll(list(node, "partitionPruningPred"));
    } else if (!table.isStored()) {
      filtered = Optional.of(Set.of());
    }
    pruned.addAll(
        Pushdown.ofPartitions(
            partitionFilters.stream().filter(willPrune).map(Expressions::of).toList()));

    if (files.isPresent()) {
      extent = files.get().extent(ran, !pruned.isEmpty());
    }
    Set<Long> origin = new HashSet<>(Expressions.outputIds(unscanned(leaf)));
    boolean prePartitioned =
        is(node, "RangeExec")
            || (is(node.outputPartitioning(), "SinglePartition$") && !is(leaf, "OneRowRelation"));
    List<String> columns =
        Sources.leafFields(read).keySet().stream()
            .filter(column -> !column.startsWith("_metadata."))
            .toList();
    return new Step.Scan(
        table,
        columns,
        filtered,
        pruned,
        extent,
        size(leaf, table, assumed, files),
        origin,
        prePartitioned);
  }

  private static LogicalPlan unscanned(LogicalPlan leaf) {
    return is(leaf, "DataSourceV2ScanRelation") ? (LogicalPlan) call(leaf, "relation") : leaf;
  }

  private Step.Size size(
      LogicalPlan leaf, Table table, Optional<Assumption> assumed, Optional<FileScan> files) {
    if (assumed.isPresent()) {
      return new Step.Size(assumed.get().bytes(), true, Operator.UNKNOWN);
    }
    Object stats = call(leaf, "stats");
    double reported = ((Number) call(stats, "sizeInBytes")).doubleValue();
    if (reported >= Sessions.conf(spark).defaultSizeInBytes()) {
      return new Step.Size(Operator.UNKNOWN, false, Operator.UNKNOWN);
    }
    long bytes = (long) reported;
    // A rough guess for plans, which have no counts: 1 KiB a file is metadata, a value takes 4
    // bytes.
    long guess =
        Math.max(0, bytes - 1024L * files.map(scan -> scan.listedFiles().size()).orElse(0))
            / (4L * Math.max(1, table.columns().all().size()));
    long rows =
        option(stats, "rowCount")
            .or(() -> option(leaf, "maxRows"))
            .map(count -> ((Number) count).longValue())
            .orElse(guess);
    return new Step.Size(bytes, false, rows);
  }
}
