package dev.sparkperf.assertions.internal.pitfall;

import dev.sparkperf.assertions.Pitfall;
import dev.sparkperf.assertions.internal.model.Action;
import dev.sparkperf.assertions.internal.model.Bytes;
import dev.sparkperf.assertions.internal.model.Stage;
import dev.sparkperf.assertions.internal.model.Work;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Tests collect small results all the time, so without an assumed size the bar is high. */
final class LargeCollect implements Rule {
  private static final Set<String> COLLECTS = Set.of("collect", "collectAsList", "collectAsMap");
  private static final long MANY_ROWS = 10_000;
  private static final long MANY_BYTES = 1L << 20;

  @Override
  public Stream<Finding> find(Work work, Volume volume) {
    List<Finding> findings = new ArrayList<>();
    for (Action action : work.userActions()) {
      if (!COLLECTS.contains(action.name())) {
        continue;
      }
      long bytes = action.effects().stages().stream().mapToLong(Stage::bytesToDriver).sum();
      if (action.kind() == Action.Kind.RDD && bytes >= MANY_BYTES) {
        findings.add(
            Finding.of(
                Pitfall.LARGE_COLLECT,
                action + " brings " + Bytes.format(bytes) + " to the driver"));
      } else if (action.kind() == Action.Kind.QUERY) {
        action.plan().roots().stream()
            .limit(1)
            .filter(
                root ->
                    volume.isLarge(root) || (!volume.sizesAssumed() && root.rows() >= MANY_ROWS))
            .forEach(
                root ->
                    findings.add(
                        Finding.at(
                            Pitfall.LARGE_COLLECT,
                            new Work.Site(action, action.plan(), root),
                            action + " brings " + volume.describe(root) + " to the driver")));
      }
    }
    return findings.stream();
  }
}
