package dev.sparkperf.assertions.internal.pitfall;

import dev.sparkperf.assertions.Pitfall;
import dev.sparkperf.assertions.internal.model.Stage;
import dev.sparkperf.assertions.internal.model.Step;
import dev.sparkperf.assertions.internal.model.Text;
import dev.sparkperf.assertions.internal.model.Work;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Grouping is right if the groups are needed whole. It is not if little comes out of the next
 * stage.
 */
final class UncombinedShuffle implements Rule {
  private static final Set<String> NO_COMBINING = Set.of("groupByKey", "groupBy");
  private static final int REDUCTION = 10;

  @Override
  public Stream<Finding> find(Work work, Volume volume) {
    List<Finding> findings = new ArrayList<>();
    for (Work.Site site : work.measured(Step.Shuffle.class)) {
      Step.Shuffle shuffle = site.step(Step.Shuffle.class);
      long rows = site.operator().rows();
      if (shuffle.cause() != Step.Cause.RDD
          || !(volume.isLarge(site.operator()) || rows >= Volume.MANY_ROWS)) {
        continue;
      }
      String operation = shuffle.keys().get(0).name();
      boolean reduced =
          site.action().effects().stages().stream()
              .anyMatch(
                  stage ->
                      stage.totals().shuffleRowsRead() == rows
                          && stage.operations().contains(operation)
                          && reduces(stage, operation));
      if (reduced) {
        findings.add(
            Finding.at(
                Pitfall.UNCOMBINED_SHUFFLE,
                site,
                operation
                    + " shuffles "
                    + Text.count(rows, "row")
                    + " that are reduced right afterwards"));
      }
    }
    return findings.stream();
  }

  private static boolean reduces(Stage stage, String operation) {
    Stage.Totals totals = stage.totals();
    if (!NO_COMBINING.contains(operation)) {
      return operation.equals("partitionBy")
          && !Collections.disjoint(
              stage.operations(), Set.of("reduceByKey", "aggregateByKey", "foldByKey"));
    }
    return Collections.disjoint(stage.operations(), Set.of("flatMap", "flatMapValues"))
        && !Collections.disjoint(stage.operations(), Set.of("map", "mapValues"))
        && REDUCTION * (totals.shuffleRowsWritten() + totals.outputRecords())
            <= totals.shuffleRowsRead()
        && REDUCTION * stage.bytesToDriver() <= totals.shuffleBytesRead();
  }
}
