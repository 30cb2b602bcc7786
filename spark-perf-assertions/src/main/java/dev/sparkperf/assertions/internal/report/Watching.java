package dev.sparkperf.assertions.internal.report;

import dev.sparkperf.assertions.internal.model.Text;
import dev.sparkperf.assertions.internal.result.Result;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** All that the forks of a run have told the journal about watching. */
record Watching(List<Watcher> watchers, List<WatchedTest> parts, Watched sum) {
  static Watching read(Journal journal) throws IOException {
    // In this order, a fork that is done has all its parts among those read.
    List<Watcher> watchers = journal.readWatchers();
    List<WatchedTest> parts = new ArrayList<>();
    Map<Place, Double> costliest = new HashMap<>();
    journal.readWatched(part -> parts.add(slim(part, costliest)));
    return new Watching(watchers, parts, Watched.of(parts));
  }

  /** Only the costliest example of a finding needs its plans, which are most of a part. */
  private static WatchedTest slim(WatchedTest part, Map<Place, Double> costliest) {
    Result result = part.result();
    if (result == null) {
      return part;
    }
    boolean isExample = false;
    for (Result.Finding finding : result.pitfalls()) {
      if (finding.bytes() > costliest.getOrDefault(Place.of(finding), -1.0)) {
        costliest.put(Place.of(finding), finding.bytes());
        isExample = true;
      }
    }
    return isExample
        ? part
        : new WatchedTest(
            part.test(),
            part.queries(),
            part.notJudged(),
            part.fault(),
            Result.bare(result.check(), result.outcome(), "", result.pitfalls()),
            part.withdrawn(),
            part.fixtures());
  }

  /** Whether the rules that need sizes had nothing at all to go by. */
  boolean hadNothingToGoBy() {
    return parts.stream().noneMatch(part -> part.queries() > 0 && part.notJudged().isEmpty())
        && sum.fixtures().stream().allMatch(fixture -> fixture.table().isEmpty());
  }

  boolean hadProfile() {
    return watchers.stream().anyMatch(watcher -> watcher.code().hadProfile());
  }

  /** Why the run may have had queries that are not among the parts. */
  List<String> gaps() {
    List<String> gaps = new ArrayList<>();
    long unfinished = watchers.stream().filter(watcher -> !watcher.done()).count();
    if (unfinished > 0) {
      gaps.add(
          Text.count(unfinished, "test JVM")
              + " of "
              + watchers.size()
              + " did not hand in all findings. Such a JVM was killed, is still running, or could"
              + " not write the report.");
    }
    if (parts.size() < watchers.stream().mapToLong(Watcher::entries).sum()) {
      gaps.add("Some of what the tests wrote to the report's folder is lost or damaged.");
    }
    sum.faults().forEach(fault -> gaps.add("An error left queries unwatched: " + fault));
    return gaps;
  }
}
