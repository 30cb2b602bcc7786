package dev.sparkperf.assertions.internal.spark.source;

import static dev.sparkperf.assertions.internal.spark.compat.Views.viewIf;

import dev.sparkperf.assertions.internal.model.Count;
import dev.sparkperf.assertions.internal.model.Extent;
import dev.sparkperf.assertions.internal.model.Table;
import dev.sparkperf.assertions.internal.spark.compat.Source;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** A database table or query, through either of Spark's source APIs. */
final class JdbcSource extends ConnectorSource {
  private static final String IDENTIFIER =
      "(?:[\\p{L}\\p{N}_$#@]++|\"[^\"]++\"|`[^`]++`|\\[[^\\]]++])";

  /** A table's name, with any alias. All else is SQL, which may hold literals. */
  private static final Pattern TABLE =
      Pattern.compile(
          "(" + IDENTIFIER + "(?:\\.++" + IDENTIFIER + ")*+)(?:\\s++(?i:AS\\s++)?\\w++)?");

  @Override
  public boolean reads(LogicalPlan leaf) {
    return options(leaf).isPresent();
  }

  /** The URL and the text of a query may hold secrets, so only their hash is kept. */
  @Override
  public Table describe(LogicalPlan leaf) {
    Source.JdbcOptions options = options(leaf).orElseThrow();
    String source = options.tableOrQuery();
    List<String> names = new ArrayList<>(Relations.names(leaf));
    Matcher table = TABLE.matcher(source);
    if (table.matches()) {
      names.add(table.group(1).replaceAll("[\"`]", ""));
    }
    // A baseline keeps the last word, which leaves out the URL: a test's may change with each run.
    String text = options.prepareQuery() + source.replaceFirst("SPARK_GEN_SUBQ_\\d+$", "");
    String id = "jdbc " + options.url().hashCode() + " " + text.hashCode();
    return Relations.pathless(id, Table.Kind.JDBC, "jdbc", List.copyOf(names), leaf);
  }

  @Override
  public SizeBasis sizeBasis(LogicalPlan leaf) {
    return SizeBasis.NONE;
  }

  @Override
  public ScanReport inspect(PhysicalScan scan) {
    ScanReport report = super.inspect(scan);
    Count tasks =
        viewIf(scan.node(), Source.RowScanExec.class)
            .map(exec -> Count.of(exec.rdd().getNumPartitions()))
            .orElse(Count.UNKNOWN);
    boolean serial = tasks.is(1);
    Extent extent = new Extent(Count.UNKNOWN, Count.UNKNOWN, 0, serial, false).inTasks(tasks);
    // Several tasks with no partition column each have a condition of the user's.
    Source.JdbcOptions options = options(scan.leaf()).orElseThrow();
    boolean complete =
        TABLE.matcher(options.tableOrQuery()).matches()
            && (serial || options.partitionColumn().isPresent())
            && viewIf(scan.node(), Source.RowScanExec.class)
                .filter(JdbcSource::asksForEveryRow)
                .isPresent();
    return new ScanReport(
        report.filtered(),
        report.pruned(),
        complete ? extent.with(Extent.Input.COMPLETE) : extent,
        0);
  }

  private static boolean asksForEveryRow(Source.RowScanExec exec) {
    Source.PushedOperators pushed = exec.pushedDownOperators();
    return exec.handledFilters().isEmpty()
        && pushed.pushedPredicates().isEmpty()
        && Stream.of(pushed.aggregation(), pushed.sample(), pushed.limit(), pushed.offset())
            .allMatch(Optional::isEmpty);
  }

  private static Optional<Source.JdbcOptions> options(LogicalPlan leaf) {
    return Relations.v1(leaf)
        .or(() -> Relations.v2(leaf))
        .flatMap(source -> viewIf(source, Source.Jdbc.class))
        .map(Source.Jdbc::jdbcOptions);
  }
}
