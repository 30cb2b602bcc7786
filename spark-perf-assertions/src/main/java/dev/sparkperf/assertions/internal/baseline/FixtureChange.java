package dev.sparkperf.assertions.internal.baseline;

import dev.sparkperf.assertions.internal.forecast.Fixture;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;

/** How today's fixture relates to the one that a baseline was recorded on. */
record FixtureChange(Baseline old, Baseline now) {

  boolean isNone() {
    return common().allMatch(table -> size(old, table) == size(now, table))
        && RddInput.growth(old, now).orElse(1.0) == 1;
  }

  /** Whether both gave the job enough rows for their ratios to mean something. */
  boolean hasRatios() {
    return Math.min(rowsRead(old), rowsRead(now)) >= Fixture.FEWEST_ROWS;
  }

  /** How many times the rows of before the table has, if that is known. */
  double growth(String table) {
    return ratio(table, "rows");
  }

  /** The same for the rows that the job gets from its main table. */
  double growth() {
    Optional<String> main =
        common().max(Comparator.comparingDouble(table -> old.figure("fixture", table, "read")));
    if (main.isEmpty() || isNone()) {
      return RddInput.growth(old, now).orElse(1.0);
    }
    // Rows may have been added outside the job's filters, or only inside them.
    String table = main.get();
    double scans =
        Math.max(1, now.figure("reads", table, "scans"))
            / Math.max(1, old.figure("reads", table, "scans"));
    return hasSameFilters(table) ? ratio(table, "read") / scans : growth(table);
  }

  boolean hasSameFilters(String table) {
    return filters(old, table).equals(filters(now, table));
  }

  /** The rise of a count that is too small to mean anything. */
  double trivialRows() {
    return Math.max(
        Tolerance.TRIVIAL_FIXTURE_ROWS,
        Tolerance.TRIVIAL_SHARE_OF_FIXTURE * growth() * rowsRead(old));
  }

  private double ratio(String table, String list) {
    double before = old.figure("fixture", table, list);
    double after = now.figure("fixture", table, list);
    return before > 0 && after > 0 ? after / before : 1;
  }

  private Stream<String> common() {
    return old.named("fixture").keySet().stream().filter(now.named("fixture")::containsKey);
  }

  private static Optional<String> filters(Baseline baseline, String table) {
    return baseline.line("fixture", table).flatMap(line -> line.value("filters"));
  }

  private static long size(Baseline baseline, String table) {
    Line line = baseline.line("fixture", table).orElseThrow();
    return line.number("rows").or(() -> line.number("read")).orElse(0L);
  }

  /** Of the table that gave the most. A plan is taken to read all that its tables have. */
  private static double rowsRead(Baseline baseline) {
    return baseline.value("subject").equals("plan")
        ? baseline.all("table").keySet().stream()
            .filter(line -> line.value("size").isEmpty())
            .mapToDouble(line -> line.figure("rows"))
            .max()
            .orElse(0)
        : baseline.all("fixture").keySet().stream()
            .mapToDouble(line -> line.figure("read"))
            .max()
            .orElse(0);
  }
}
