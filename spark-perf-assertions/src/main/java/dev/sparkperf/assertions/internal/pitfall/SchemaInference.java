package dev.sparkperf.assertions.internal.pitfall;

import dev.sparkperf.assertions.Pitfall;
import dev.sparkperf.assertions.internal.model.Action;
import dev.sparkperf.assertions.internal.model.Operator;
import dev.sparkperf.assertions.internal.model.Step;
import dev.sparkperf.assertions.internal.model.Text;
import dev.sparkperf.assertions.internal.model.Work;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Spark does not say which table it inferred, so a large one has to match by its rows. */
final class SchemaInference implements Rule {
  @Override
  public Stream<Finding> find(Work work, Volume volume) {
    List<Operator> texts =
        work.measured(Step.Scan.class).stream()
            .map(Work.Site::operator)
            .filter(scan -> scan.table().isText())
            .toList();
    List<Finding> findings = new ArrayList<>();
    for (Action action : work.actions()) {
      long rows = action.rowsInferred();
      if (rows > 0
          && (isOfALargeTable(rows, texts, volume)
              || (!volume.sizesAssumed() && rows >= Volume.MANY_ROWS))) {
        findings.add(
            Finding.of(
                Pitfall.SCHEMA_INFERENCE,
                action + " reads " + Text.count(rows, "row") + " to find the schema"));
      }
    }
    return findings.stream();
  }

  private static boolean isOfALargeTable(long rows, List<Operator> scans, Volume volume) {
    List<Operator> large = scans.stream().filter(scan -> !volume.isSmall(scan)).toList();
    List<Operator> small = scans.stream().filter(volume::isSmall).toList();
    return small.stream().noneMatch(scan -> matches(scan, rows))
        && large.stream().anyMatch(scan -> rows >= scan.rows())
        && (large.stream().anyMatch(scan -> matches(scan, rows))
            || small.stream().noneMatch(scan -> mayHaveDropped(scan, rows)));
  }

  /** Each file may have a header. */
  private static boolean matches(Operator scan, long rows) {
    return Math.abs(scan.rows() - rows) <= scan.step(Step.Scan.class).extent().files();
  }

  /** A filter leaves a scan fewer rows than its table has. A row takes at least a byte. */
  private static boolean mayHaveDropped(Operator operator, long rows) {
    Step.Scan scan = operator.step(Step.Scan.class);
    return !scan.skipsBy().isEmpty() && operator.rows() < rows && rows <= scan.size().bytes();
  }
}
