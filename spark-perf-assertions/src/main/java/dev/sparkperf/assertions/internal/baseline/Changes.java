package dev.sparkperf.assertions.internal.baseline;

import static java.util.stream.Collectors.toCollection;

import dev.sparkperf.assertions.Pitfall;
import dev.sparkperf.assertions.internal.model.Bytes;
import dev.sparkperf.assertions.internal.model.Text;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** How a job differs from its baseline, in the user's terms. */
final class Changes {
  static final String ROWS_SHUFFLED = "rows-shuffled";

  /** Partial aggregates depend on how rows fall into tasks. All other figures are exact. */
  private static final double SHUFFLE_TOLERANCE = 0.1;

  private static final long SHUFFLE_TOLERANCE_ROWS = 100;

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

  final List<String> worse = new ArrayList<>();
  final List<String> better = new ArrayList<>();

  private final Baseline old;
  private final Baseline now;

  Changes(Baseline old, Baseline now) {
    this.old = old;
    this.now = now;
    compareSetUp();
    compareJoins();
    compareTables();
    compareCounts();
    comparePitfalls();
  }

  /** With other sizes, or none, a job can look better than it is. */
  private void compareSetUp() {
    if (!old.value("subject").equals(now.value("subject"))) {
      worse.add(
          "the baseline is of a "
              + old.value("subject")
              + ", and this is a "
              + now.value("subject"));
    }
    Function<Baseline, Set<String>> sizes =
        baseline ->
            baseline.all("assume").keySet().stream()
                .map(line -> line.word(0) + " = " + Bytes.format(Bytes.parse(line.word(1))))
                .collect(toCollection(TreeSet::new));
    if (!sizes.apply(old).equals(sizes.apply(now))) {
      worse.add(
          "the assumed sizes are "
              + Text.list(sizes.apply(now))
              + ", were "
              + Text.list(sizes.apply(old)));
    }
  }

  private void compareJoins() {
    Map<Line, Long> gone = surplus(old, now, "join");
    Map<Line, Long> added = surplus(now, old, "join");
    int costliestGone = gone.keySet().stream().mapToInt(Changes::cost).max().orElse(-1);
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
            (cost(join) < costliestGone ? better : worse)
                .add(name + " is new, and is " + join.word(0));
            return;
          }
          Line earlier = match.get();
          gone.merge(earlier, -times, Long::sum);
          if (cost(join) > cost(earlier)) {
            worse.add(
                name
                    + (cost(earlier) == 0
                        ? " lost its broadcast, and is " + join.word(0)
                        : " is " + join.word(0) + ", was " + earlier.word(0)));
          } else if (cost(join) < cost(earlier)) {
            better.add(name + " is " + join.word(0) + ", was " + earlier.word(0));
          } else if (!earlier.list("broadcasts").containsAll(join.list("broadcasts"))) {
            worse.add(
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
            better.add("a " + join.word(0) + " join is gone");
          }
        });
  }

  private static int cost(Line join) {
    return JOIN_COST.getOrDefault(join.word(0), 0);
  }

  private void compareTables() {
    Map<String, Line> before = old.named("table");
    before.keySet().stream()
        .filter(table -> !now.named("table").containsKey(table))
        .forEach(table -> better.add(table + ": no longer read"));
    now.named("table")
        .forEach(
            (table, reads) -> {
              Line earlier = before.get(table);
              if (earlier == null) {
                worse.add(table + ": read, and was not");
                return;
              }
              for (String figure : List.of("scans", "partitions", "files", "rows")) {
                String noun = figure.substring(0, figure.length() - 1);
                earlier
                    .number(figure)
                    .ifPresent(
                        was ->
                            reads
                                .number(figure)
                                .ifPresentOrElse(
                                    is ->
                                        compare(
                                            is,
                                            was,
                                            0,
                                            table
                                                + ": "
                                                + Text.count(is, noun)
                                                + (figure.equals("scans") ? "" : " read")),
                                    () ->
                                        worse.add(
                                            table
                                                + ": no count of "
                                                + figure
                                                + " any more, was "
                                                + Text.number(was))));
              }
              compareScans(table);
            });
  }

  private void compareScans(String table) {
    for (String list : List.of("columns", "filtered", "pruned")) {
      boolean moreIsWorse = list.equals("columns");
      Set<String> columns =
          Stream.of(old, now)
              .flatMap(baseline -> scans(baseline, table).keySet().stream())
              .flatMap(scan -> scan.list(list).stream())
              .collect(toCollection(TreeSet::new));
      List<String> lost = new ArrayList<>();
      List<String> gained = new ArrayList<>();
      for (String column : columns) {
        // The scans that read the column, or that lack the filter on it.
        ToLongFunction<Baseline> costly =
            baseline ->
                scans(baseline, table).entrySet().stream()
                    .filter(scan -> scan.getKey().list(list).contains(column) == moreIsWorse)
                    .mapToLong(Map.Entry::getValue)
                    .sum();
        Predicate<Baseline> has =
            baseline ->
                scans(baseline, table).keySet().stream()
                    .anyMatch(scan -> scan.list(list).contains(column));
        long change = costly.applyAsLong(now) - costly.applyAsLong(old);
        // A scan more or less is reported as that, and not again for each of its columns.
        boolean ofItsOwn =
            has.test(old) != has.test(now) || scanCount(old, table) == scanCount(now, table);
        if (change > 0 && (moreIsWorse ? ofItsOwn : has.test(old))) {
          lost.add(column);
        } else if (change < 0 && (moreIsWorse ? ofItsOwn : has.test(now))) {
          gained.add(column);
        }
      }
      String what = list.equals("pruned") ? "partition pruning on " : "the pushed filter on ";
      if (!lost.isEmpty()) {
        worse.add(table + ": " + (moreIsWorse ? "also reads " : "lost " + what) + Text.list(lost));
      }
      if (!gained.isEmpty()) {
        better.add(
            table
                + ": "
                + (moreIsWorse ? "no longer reads " : "gained " + what)
                + Text.list(gained));
      }
    }
  }

  private static long scanCount(Baseline baseline, String table) {
    return scans(baseline, table).values().stream().mapToLong(times -> times).sum();
  }

  private static Map<Line, Long> scans(Baseline baseline, String table) {
    Map<Line, Long> scans = baseline.all("scan");
    scans.keySet().removeIf(scan -> !scan.word(0).equals(table));
    return scans;
  }

  private void compareCounts() {
    Map<String, Line> before = old.named("count");
    now.named("count")
        .forEach(
            (name, count) -> {
              long is = Long.parseLong(count.word(1));
              long was = figure(before, name);
              String added =
                  Text.list(
                      surplus(
                              now,
                              old,
                              name.equals("shuffles")
                                  ? "shuffle"
                                  : name.equals("udf-calls") ? "udf" : "")
                          .keySet());
              long tolerance =
                  name.equals(ROWS_SHUFFLED)
                      ? Math.max(SHUFFLE_TOLERANCE_ROWS, (long) (SHUFFLE_TOLERANCE * was))
                      : 0;
              compare(
                  is,
                  was,
                  tolerance,
                  name.replace('-', ' ').replace("udf", "UDF")
                      + ": "
                      + Text.number(is)
                      + (is > was && !added.equals("none") ? " (new: " + added + ")" : ""));
            });
  }

  private void comparePitfalls() {
    for (Pitfall pitfall : Pitfall.values()) {
      long is = figure(now.named("pitfall"), pitfall.name());
      long was = figure(old.named("pitfall"), pitfall.name());
      if (is > was) {
        worse.add(
            "the pitfall "
                + pitfall
                + (was == 0 ? " is new" : " occurs " + is + " times, was " + was));
      } else if (is < was) {
        better.add("the pitfall " + pitfall + (is == 0 ? " is gone" : " is rarer"));
      }
    }
  }

  private static long figure(Map<String, Line> lines, String name) {
    return Optional.ofNullable(lines.get(name))
        .map(line -> Long.parseLong(line.word(1)))
        .orElse(0L);
  }

  private void compare(long is, long was, long tolerance, String what) {
    if (Math.abs(is - was) > tolerance) {
      (is > was ? worse : better).add(what + ", was " + Text.number(was));
    }
  }

  /** The lines that {@code one} has more often than {@code other}. */
  private static Map<Line, Long> surplus(Baseline one, Baseline other, String keyword) {
    Map<Line, Long> lines = one.all(keyword);
    lines.replaceAll((line, times) -> times - other.lines().getOrDefault(line, 0L));
    lines.values().removeIf(times -> times <= 0);
    return lines;
  }
}
