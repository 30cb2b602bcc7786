package dev.sparkperf.assertions.internal.check;

import dev.sparkperf.assertions.internal.model.Operator;
import dev.sparkperf.assertions.internal.model.Step;
import dev.sparkperf.assertions.internal.model.Table;
import dev.sparkperf.assertions.internal.model.TableReads;
import dev.sparkperf.assertions.internal.model.Text;
import dev.sparkperf.assertions.internal.model.Work;
import dev.sparkperf.assertions.internal.result.Verdict;
import java.util.List;

/** Checks on how much of a table is read, summed over its scans. */
public final class ReadChecks {
  private ReadChecks() {}

  public static Verdict scansAtMost(Work work, String name, int limit) {
    Guards.requireLimit(limit);
    TableReads reads = TableReads.shaped(work, TableNames.table(work, name));
    requireRead(work, reads, limit);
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
            .allMatch(scan -> scan.skipsBy().isEmpty())) {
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
    long inferred = work.rowsInferred();
    if (!reads.table().isText()) {
      return 0;
    } else if (TableReads.all(work).stream()
        .map(TableReads::table)
        .filter(Table::isText)
        .allMatch(text -> text.id().equals(reads.table().id()))) {
      return inferred;
    } else if (reads.rows() <= limit && reads.rows() + inferred > limit) {
      throw inferenceUnclear(work, reads);
    }
    return 0;
  }

  public static Verdict filesAtMost(Work work, String name, long limit) {
    TableReads reads = measured(work, name);
    return withoutInference(
        work, reads, readAtMost(work, reads, limit, known(reads, reads.files(), "files"), "file"));
  }

  /** Inference opens every file, whatever the query prunes afterwards. */
  private static Verdict withoutInference(Work work, TableReads reads, Verdict verdict) {
    if (verdict.holds()
        && reads.table().isText()
        && work.rowsInferred() > 0
        && reads.scans().stream()
            .anyMatch(site -> !site.step(Step.Scan.class).pruned().isEmpty())) {
      throw inferenceUnclear(work, reads);
    }
    return verdict;
  }

  private static IllegalArgumentException inferenceUnclear(Work work, TableReads reads) {
    return new IllegalArgumentException(
        "Schema inference read "
            + Text.count(work.rowsInferred(), "row")
            + ", and Spark does not say from which files, so they may be any of "
            + reads.table().name()
            + ". Give each reader a schema.");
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
        && reads.scans().stream()
            .anyMatch(site -> site.step(Step.Scan.class).extent().onlyPartition())) {
      throw new IllegalArgumentException(
          "All of "
              + reads.table().name()
              + " was read, and it has only one partition. Give the fixture several, so that a"
              + " missing filter shows.");
    }
    return withoutInference(work, reads, verdict);
  }

  private static Verdict readAtMost(
      Work work, TableReads reads, long limit, long found, String noun) {
    Guards.requireLimit(limit);
    requireRead(work, reads, limit);
    Table table = reads.table();
    if (limit > 0 && found <= limit && reads.files() == 0) {
      throw new IllegalArgumentException(
          "No file of "
              + table.name()
              + " was read, so no limit could be exceeded. Give the fixture rows that match the"
              + " filter. To assert that nothing is read, use a limit of 0.");
    }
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
            .map(scan -> Text.list(scan.skipsBy()))
            .distinct()
            .toList());
    if (reads.scans().size() > 1) {
      verdict.remedy("read the table once: drop the extra action, or cache what is shared");
    }
    if (table.columns().partitions().isEmpty()) {
      verdict.remedy(
          "filter on a bare column that the files are sorted by, or partition the table");
    } else if (reads.scans().stream()
        .anyMatch(site -> site.step(Step.Scan.class).pruned().isEmpty())) {
      verdict.remedy("filter on a partition column: " + Text.list(table.columns().partitions()));
    } else {
      verdict.remedy("narrow the filter on " + Text.list(table.columns().partitions()));
    }
    return Guards.onWholePlans(
        work,
        verdict
            .measure(noun + "s read of " + table.name(), noun + "s", (double) found)
            .blame(reads.scans()));
  }

  public static TableReads measured(Work work, String name) {
    return TableReads.measured(work, TableNames.table(work, name));
  }

  public static long known(TableReads reads, long count, String what) {
    if (count == Operator.UNKNOWN) {
      throw Guards.unreported(reads.table(), "how many " + what + " it read");
    }
    return count;
  }

  /** A limit of zero says that the table is not to be read. Any other is about a read. */
  private static void requireRead(Work work, TableReads reads, long limit) {
    if (limit > 0 && reads.scans().isEmpty()) {
      Guards.requireWholePlans(work);
      if (!TableReads.shaped(work, reads.table()).scans().isEmpty()) {
        // Adaptive execution dropped the scan, since what it was joined to had no rows.
        throw Guards.noRows(List.of(reads.table().name()));
      }
      throw new IllegalArgumentException(
          reads.table().name()
              + " was read only from a cache that was filled earlier, so no limit could be"
              + " exceeded. Check the code that fills the cache, or leave the fixture uncached. To"
              + " assert that the table is not read, use a limit of 0.");
    }
  }
}
