package dev.sparkperf.assertions.internal.baseline;

import dev.sparkperf.assertions.internal.model.Text;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;

/** Pairs each new join with one that is gone, and compares their strategies. */
final class JoinChanges {
  private static final Map<String, Integer> JOIN_COST =
      Map.of(
          "broadcast-hash",
          0,
          "shuffled-hash",
          1,
          "sort-merge",
          1,
          "nested-loop",
          2,
          "cartesian",
          3);

  private JoinChanges() {}

  static void compare(Baseline old, Baseline now, Changes changes) {
    Map<Line, Long> gone = old.surplusOver(now, "join");
    Map<Line, Long> added = now.surplusOver(old, "join");
    int costliestGone = gone.keySet().stream().mapToInt(JoinChanges::cost).max().orElse(-1);
    added.forEach(
        (join, times) -> {
          String name =
              "the join"
                  + (join.list("on").isEmpty()
                      ? " with no key"
                      : " on " + Text.list(join.list("on")));
          Optional<Line> match =
              gone.keySet().stream()
                  .filter(earlier -> gone.getOrDefault(earlier, 0L) >= times)
                  .min(
                      Comparator.comparing(earlier -> !earlier.list("on").equals(join.list("on"))));
          if (match.isEmpty()) {
            (cost(join) < costliestGone ? changes.better : changes.worse)
                .add(name + " is new, and is " + join.word(0));
            return;
          }
          Line earlier = match.get();
          gone.merge(earlier, -times, Long::sum);
          if (cost(join) > cost(earlier)) {
            changes.worse.add(
                name
                    + (cost(earlier) == 0
                        ? " lost its broadcast, and is " + join.word(0)
                        : " is " + join.word(0) + ", was " + earlier.word(0)));
          } else if (cost(join) < cost(earlier)) {
            changes.better.add(name + " is " + join.word(0) + ", was " + earlier.word(0));
          } else if (!earlier.list("broadcasts").containsAll(join.list("broadcasts"))) {
            changes.worse.add(
                name
                    + " broadcasts "
                    + Text.list(join.list("broadcasts"))
                    + ", was "
                    + Text.list(earlier.list("broadcasts")));
          }
        });
    gone.forEach(
        (join, times) -> {
          if (times > 0) {
            changes.better.add("a " + join.word(0) + " join is gone");
          }
        });
  }

  private static int cost(Line join) {
    return JOIN_COST.getOrDefault(join.word(0), 0);
  }
}
