package dev.sparkperf.assertions.internal.check;

import dev.sparkperf.assertions.internal.model.Action;
import dev.sparkperf.assertions.internal.model.Operator;
import dev.sparkperf.assertions.internal.model.Step;
import dev.sparkperf.assertions.internal.model.Table;
import dev.sparkperf.assertions.internal.model.TableReads;
import dev.sparkperf.assertions.internal.model.Text;
import dev.sparkperf.assertions.internal.model.Work;
import dev.sparkperf.assertions.internal.result.Verdict;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Checks on how a table is read. Each holds for every scan of it. */
public final class ScanChecks {
  private ScanChecks() {}

  public static Verdict filtered(Work work, String name, String column) {
    TableReads reads = storedScans(work, name);
    Table table = reads.table();
    List<String> fields = TableNames.fields(work, table, column);
    List<Work.Site> lacking = new ArrayList<>();
    for (Work.Site site : reads.scans()) {
      Step.Scan scan = site.step(Step.Scan.class);
      if (!TableNames.overlap(work, fields, scan.pruned())
          && !TableNames.overlap(
              work,
              fields,
              scan.filtered().orElseThrow(() -> unreported(table, "the filters that it uses")))) {
        lacking.add(site);
      }
    }
    Verdict verdict =
        onEveryScan(reads, "a filter on " + column + " to reach " + table.name(), lacking);
    verdict.facts(
        "pushed",
        lacking.stream()
            .map(site -> Text.list(site.step(Step.Scan.class).filtered().orElseThrow()))
            .distinct()
            .toList());
    verdict.remedy(
        "compare the bare column with a value, with no cast, function, UDF or lambda on it, and"
            + " keep filter pushdown on");
    if (table.format().equals("parquet")
        && !Collections.disjoint(fields, table.columns().times())) {
      verdict.remedy(
          "write timestamps with spark.sql.parquet.outputTimestampType=TIMESTAMP_MICROS; the"
              + " default, INT96, has no statistics to skip by");
    }
    return Guards.onWholePlans(work, verdict.blame(lacking));
  }

  public static Verdict pruned(Work work, String name, String column) {
    TableReads reads = storedScans(work, name);
    Table table = reads.table();
    List<String> fields = TableNames.fields(work, table, column);
    boolean partitioned = TableNames.overlap(work, fields, table.columns().partitions());
    List<Work.Site> lacking =
        reads.scans().stream()
            .filter(site -> !TableNames.overlap(work, fields, site.step(Step.Scan.class).pruned()))
            .toList();
    if (partitioned
        && lacking.stream().anyMatch(site -> site.step(Step.Scan.class).filtered().isEmpty())) {
      throw unreported(table, "the filters that it uses");
    }
    return Guards.onWholePlans(
        work,
        onEveryScan(
                reads, "the partitions of " + table.name() + " to be pruned on " + column, lacking)
            .fact("partitioned by", Text.list(table.columns().partitions()))
            .remedy(
                partitioned
                    ? "filter on "
                        + column
                        + " itself, or join on it to a filtered table that is broadcast"
                    : "write the table with partitionBy(\"" + column + "\")")
            .blame(lacking));
  }

  public static Verdict onlyColumns(Work work, String name, List<String> columns) {
    TableReads reads = storedScans(work, name);
    Table table = reads.table();
    // Partition values come from folder names, and Spark lists them whether they are used or not.
    List<String> allowed =
        new ArrayList<>(
            table.kind() == Table.Kind.FILES ? table.columns().partitions() : List.of());
    columns.forEach(column -> allowed.addAll(TableNames.fields(work, table, column)));
    List<String> extra =
        reads.columns().stream()
            .filter(read -> !TableNames.overlap(work, List.of(read), allowed))
            .toList();
    return Guards.onWholePlans(
        work,
        Verdict.of(
                extra.isEmpty(),
                table.name() + " to be read for only " + Text.list(columns),
                extra.isEmpty() ? "it is" : "it is also read for " + Text.list(extra))
            .remedy(
                "select the columns before any cache, typed lambda, explode or RDD; filters and"
                    + " join keys count as reads")
            .measure("columns of " + table.name(), "columns", reads.columns().size())
            .blame(
                reads.scans().stream()
                    .filter(
                        site -> !Collections.disjoint(site.step(Step.Scan.class).columns(), extra))
                    .toList()));
  }

  public static Verdict scansAtMost(Work work, String name, int limit) {
    Guards.requireLimit(limit);
    TableReads reads = TableReads.of(TableNames.table(work, name), work.shaped(Step.Scan.class));
    int scans = reads.scans().size();
    return Guards.onWholePlans(
        work,
        Verdict.of(
                scans <= limit,
                "at most " + Text.count(limit, "scan") + " of " + reads.table().name(),
                "found " + scans)
            .remedy("compute the branches in one pass, or cache what they share")
            .measure("scans of " + reads.table().name(), "scans", scans)
            .blame(reads.scans()));
  }

  public static Verdict rowsAtMost(Work work, String name, long limit) {
    TableReads reads = measured(work, name);
    long inferred = rowsInferred(work, reads, limit);
    long rows = known(reads, reads.rows(), "rows");
    if (rows == 0
        && !reads.scans().isEmpty()
        && reads.scans().stream()
            .map(site -> site.step(Step.Scan.class))
            .allMatch(
                scan -> scan.pruned().isEmpty() && scan.filtered().orElse(Set.of()).isEmpty())) {
      throw new IllegalArgumentException(
          reads.table().name()
              + " has no rows, so no limit could be exceeded. Give the fixture rows.");
    }
    Verdict verdict = readAtMost(work, reads, limit, rows + inferred, "row");
    return inferred == 0
        ? verdict
        : verdict
            .fact("inference", Text.number(inferred) + " of them to infer the schema")
            .remedy("give the reader a schema");
  }

  /** Schema inference reads outside any plan, and Spark does not say which table. */
  private static long rowsInferred(Work work, TableReads reads, long limit) {
    long inferred = work.actions().stream().mapToLong(Action::rowsInferred).sum();
    if (!reads.table().isText() || inferred == 0) {
      return 0;
    } else if (TableReads.all(work).stream().filter(other -> other.table().isText()).count() == 1) {
      return inferred;
    } else if (reads.rows() <= limit && reads.rows() + inferred > limit) {
      throw new IllegalArgumentException(
          "Schema inference read "
              + Text.count(inferred, "row")
              + ", and Spark does not say whether they were rows of "
              + reads.table().name()
              + ". Give each reader a schema.");
    }
    return 0;
  }

  public static Verdict filesAtMost(Work work, String name, long limit) {
    TableReads reads = measured(work, name);
    return readAtMost(work, reads, limit, known(reads, reads.files(), "files"), "file");
  }

  public static Verdict partitionsAtMost(Work work, String name, long limit) {
    TableReads reads = measured(work, name);
    if (reads.table().columns().partitions().isEmpty()) {
      throw new IllegalArgumentException(
          reads.table().name() + " is not partitioned, so it has no partitions to count.");
    }
    Verdict verdict =
        readAtMost(work, reads, limit, known(reads, reads.partitions(), "partitions"), "partition");
    if (verdict.holds()
        && reads.table().kind() == Table.Kind.FILES
        && reads.scans().stream()
            .map(site -> site.step(Step.Scan.class))
            .anyMatch(
                scan ->
                    scan.pruned().isEmpty()
                        && scan.filtered().orElse(Set.of()).isEmpty()
                        && scan.extent().partitions() == 1)
        && reads.scans().size() == 1) {
      throw new IllegalArgumentException(
          "All of "
              + reads.table().name()
              + " was read, and it has only one partition. Give the fixture several, so that a"
              + " missing filter shows.");
    }
    return verdict;
  }

  private static Verdict readAtMost(
      Work work, TableReads reads, long limit, long found, String noun) {
    Guards.requireLimit(limit);
    Table table = reads.table();
    Verdict verdict =
        Verdict.of(
            found <= limit,
            "at most " + Text.count(limit, noun) + " of " + table.name() + " to be read",
            Text.number(found) + (found == 1 ? " was" : " were"));
    verdict.fact("scans", Text.number(reads.scans().size()));
    verdict.facts(
        "skipping by",
        reads.scans().stream()
            .map(site -> site.step(Step.Scan.class))
            .map(
                scan ->
                    Text.list(
                        Stream.concat(
                                scan.pruned().stream(), scan.filtered().orElse(Set.of()).stream())
                            .distinct()
                            .toList()))
            .distinct()
            .toList());
    if (!table.columns().partitions().isEmpty()) {
      verdict.remedy("filter on a partition column: " + Text.list(table.columns().partitions()));
    } else {
      verdict.remedy(
          "filter on a bare column that the files are sorted by, or partition the table");
    }
    if (reads.scans().size() > 1) {
      verdict.remedy("read the table once: drop the extra action, or cache what is shared");
    }
    return Guards.onWholePlans(
        work,
        verdict
            .measure(noun + "s read of " + table.name(), noun + "s", (double) found)
            .blame(reads.scans()));
  }

  public static TableReads measured(Work work, String name) {
    return TableReads.of(TableNames.table(work, name), work.measured(Step.Scan.class));
  }

  public static long known(TableReads reads, long count, String what) {
    if (count == Operator.UNKNOWN) {
      throw unreported(reads.table(), "how many " + what + " it read");
    }
    return count;
  }

  private static IllegalArgumentException unreported(Table table, String what) {
    return new IllegalArgumentException(
        "The source of "
            + table.name()
            + " ("
            + table.format()
            + ") does not report "
            + what
            + ".");
  }

  private static Verdict onEveryScan(TableReads reads, String expected, List<Work.Site> lacking) {
    int scans = reads.scans().size();
    String found =
        lacking.isEmpty()
            ? "every scan has that"
            : scans == 1
                ? "its scan lacks that"
                : lacking.size() + " of its " + scans + " scans lack that";
    return Verdict.of(lacking.isEmpty(), expected, found);
  }

  private static TableReads storedScans(Work work, String name) {
    TableReads reads = TableReads.of(TableNames.table(work, name), work.shaped(Step.Scan.class));
    Table table = reads.table();
    if (table.kind() == Table.Kind.MEMORY || table.kind() == Table.Kind.RDD) {
      throw new IllegalArgumentException(
          table.name()
              + " is held in memory ("
              + table.format()
              + "), where Spark pushes down no filter or column. Write the fixture in the"
              + " production format.");
    } else if (reads.scans().isEmpty()) {
      throw new IllegalArgumentException(
          table.name() + " was read only from a filled cache, so there is no scan to check.");
    }
    return reads;
  }
}
