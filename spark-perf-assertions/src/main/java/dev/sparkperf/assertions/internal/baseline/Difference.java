package dev.sparkperf.assertions.internal.baseline;

import dev.sparkperf.assertions.internal.model.Bytes;
import dev.sparkperf.assertions.internal.model.Site;
import dev.sparkperf.assertions.internal.model.SourceLine;
import dev.sparkperf.assertions.internal.model.Text;
import dev.sparkperf.assertions.internal.profile.Rounding;
import dev.sparkperf.assertions.internal.result.CostChange;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A cost that is not what the baseline has.
 *
 * @param unit {@link CostChange#BYTES}, or what is counted
 * @param trivial the rise that never fails
 */
record Difference(
    Cost cost,
    String unit,
    double before,
    double after,
    double trivial,
    boolean inProduction,
    boolean fails,
    Cause cause) {

  // The units of what only the form of a plan shows.
  static final String KEYS = "window keys";
  static final String LASTING = "unevicted steps";
  static final String SHUFFLES = "shuffles";
  static final String PARTITIONS = "shuffle partitions";
  static final String BOTTLENECKS = "bottlenecks";
  static final String COLLECTS = "unbounded collects";

  /**
   * Why a cost changed.
   *
   * @param remedy empty where it fell
   * @param sites the guilty operators, the main one first
   * @param line the one to change
   */
  record Cause(String text, String remedy, List<Site> sites, Optional<SourceLine> line) {
    static final Cause NONE = new Cause("", "", List.of());

    Cause(String text, String remedy, List<Site> sites) {
      this(text, remedy, sites, sites.stream().flatMap(site -> site.line().stream()).findFirst());
    }
  }

  /**
   * Of several ways to measure one cost, the first that fails, or else the first that has changed
   * noticeably. Beside production's figures, the fixture's are not worth showing.
   */
  static Optional<Difference> mostTelling(List<Difference> ways, boolean sized) {
    return ways.stream()
        .filter(Difference::fails)
        .findFirst()
        .or(
            () ->
                ways.stream()
                    .filter(
                        way ->
                            (way.inProduction || !sized)
                                && Tolerance.isNoticeable(way.before, way.after, way.trivial))
                    .findFirst());
  }

  /** A rise from next to nothing counts as one from a trivial amount. */
  double growth() {
    return after / Math.max(1, Math.max(before, trivial));
  }

  /** Such as "reads 91 times as much". */
  String clause() {
    if (unit.equals(KEYS)) {
      return "has a window with a coarser key";
    } else if (unit.equals(LASTING)) {
      return "keeps state that is no longer evicted";
    } else if (unit.equals(SHUFFLES)) {
      return "has " + text(after);
    } else if (unit.equals(PARTITIONS)) {
      return "shuffles into fewer partitions";
    } else if (unit.equals(BOTTLENECKS)) {
      return "does more of its work in few tasks";
    } else if (unit.equals(COLLECTS)) {
      return "collects rows that it did not collect before";
    } else if (cost == Cost.READS && !inProduction && (before < 1 || after <= before)) {
      return "reads a table of unknown size";
    } else if (before < 1) {
      return cost.anew(text(after));
    }
    double ratio = after / before;
    return cost.times(
        ratio < 10
            ? Rounding.digits(ratio, ratio < 1.1 ? 3 : 2).toPlainString()
            : Text.about(ratio));
  }

  /** Such as "420.0 GiB, was 4.6 GiB". */
  String figures() {
    String basis =
        inProduction
                || Set.of(KEYS, LASTING, SHUFFLES, PARTITIONS, BOTTLENECKS, COLLECTS).contains(unit)
            ? ""
            : cost == Cost.READS && unit.equals(CostChange.BYTES)
                ? " for each million rows of the table"
                : " on the fixture";
    String now = unit.equals(cost.label()) ? number(after) : text(after);
    return now + basis + ", was " + (before < 1 ? "none" : number(before));
  }

  private String number(double amount) {
    if (unit.equals(CostChange.BYTES)) {
      return Bytes.format(Math.round(amount));
    }
    return amount < 1e6 ? Text.number(Math.round(amount)) : Text.about(amount);
  }

  private String text(double amount) {
    return unit.equals(CostChange.BYTES)
        ? number(amount)
        : number(amount)
            + " "
            + (Math.round(amount) == 1 ? unit.substring(0, unit.length() - 1) : unit);
  }

  CostChange toChange(Cause shown) {
    return change(cost.label(), unit, before, after, inProduction, fails, shown);
  }

  static CostChange change(
      String cost,
      String unit,
      double before,
      double after,
      boolean inProduction,
      boolean fails,
      Cause shown) {
    return new CostChange(
        cost,
        unit,
        before,
        after,
        inProduction,
        fails,
        shown.text().lines().findFirst().orElse(""),
        shown.line().orElse(null));
  }
}
