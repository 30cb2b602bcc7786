package dev.sparkperf.assertions.internal.pitfall;

import dev.sparkperf.assertions.Pitfall;
import dev.sparkperf.assertions.internal.model.Action;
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
    List<Work.Site> texts =
        work.measured(Step.Scan.class).stream()
            .filter(site -> site.step(Step.Scan.class).table().isText())
            .toList();
    List<Finding> findings = new ArrayList<>();
    for (Action action : work.actions()) {
      long rows = action.rowsInferred();
      boolean ofLargeTable =
          texts.stream()
                  .anyMatch(
                      site ->
                          site.step(Step.Scan.class).size().bytes() >= Volume.LARGE_BYTES
                              && rows >= site.operator().rows())
              && texts.stream()
                  .noneMatch(site -> volume.isSmall(site.operator()) && couldHave(site, rows));
      if (rows > 0 && (ofLargeTable || (!volume.sizesAssumed() && rows >= Volume.MANY_ROWS))) {
        findings.add(
            Finding.of(
                Pitfall.SCHEMA_INFERENCE,
                action + " reads " + Text.count(rows, "row") + " to find the schema"));
      }
    }
    return findings.stream();
  }

  /** A filter leaves a scan fewer rows than its table has, and each file may have a header. */
  private static boolean couldHave(Work.Site site, long rows) {
    Step.Scan scan = site.step(Step.Scan.class);
    long missing = rows - site.operator().rows();
    return Math.abs(missing) <= scan.extent().files() || (missing > 0 && !scan.skipsBy().isEmpty());
  }
}
