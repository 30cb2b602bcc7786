package dev.sparkperf.assertions.internal.pitfall;

import dev.sparkperf.assertions.Pitfall;
import dev.sparkperf.assertions.internal.model.Expr;
import dev.sparkperf.assertions.internal.model.Graphs;
import dev.sparkperf.assertions.internal.model.Lineage;
import dev.sparkperf.assertions.internal.model.Operator;
import dev.sparkperf.assertions.internal.model.Step;
import dev.sparkperf.assertions.internal.model.Table;
import dev.sparkperf.assertions.internal.model.Text;
import dev.sparkperf.assertions.internal.model.Work;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Reading every partition is right for a job that needs them. It is suspect if few rows are kept.
 */
final class UnprunedPartitions implements Rule {
  private static final double MOST_KEPT_BY_FILTER = 0.1;

  /** Lower, since a join with a filtered dimension is how reports over all history are written. */
  private static final double MOST_KEPT_BY_JOIN = 0.01;

  private static final Pattern PERIOD =
      Pattern.compile("(?i)(.*_)?(date|dt|ds|day|week|month|year|hour)(_.*)?");

  @Override
  public Stream<Finding> find(Work work, Volume volume) {
    List<Finding> findings = new ArrayList<>();
    for (Work.Site site : work.measured(Step.Scan.class)) {
      Step.Scan scan = site.step(Step.Scan.class);
      List<String> partitions = scan.table().columns().partitions();
      if (partitions.isEmpty()
          || !scan.pruned().isEmpty()
          || scan.filtered().isEmpty()
          || scan.extent().partitions() == 1
          || !scan.size().isLarge()) {
        continue;
      }
      evidence(site, scan)
          .ifPresent(
              why ->
                  findings.add(
                      Finding.at(
                          Pitfall.UNPRUNED_PARTITIONS,
                          site,
                          scan.table().name()
                              + " is partitioned by "
                              + Text.list(partitions)
                              + " and read whole, "
                              + why)));
    }
    return findings.stream();
  }

  /** A lookup knows where its rows are. A search for orphans or outliers has to look everywhere. */
  private static boolean picksByKey(Operator operator) {
    if (operator.step() instanceof Step.Filter filter) {
      return Graphs.<Expr>postOrder(
              filter.tests(),
              part -> part.isCall("and") || part.isCall("or") ? part.args() : List.of())
          .stream()
          .anyMatch(part -> part.isCall("=") || part.isCall("in") || part.isCall("inset"));
    }
    return Set.of("inner", "left semi").contains(operator.step(Step.Join.class).type());
  }

  private static Optional<String> evidence(Work.Site site, Step.Scan scan) {
    Table.Columns columns = scan.table().columns();
    boolean byPeriod =
        columns.partitions().stream()
            .anyMatch(
                column -> columns.times().contains(column) || PERIOD.matcher(column).matches());
    long scanned = site.operator().rows();
    long entering = scanned;
    Operator at = site.operator();
    while (site.plan().consumers(at).size() == 1) {
      Operator below = at;
      at = site.plan().consumers(at).get(0);
      if (at.step() instanceof Step.Join join
          && join.type().startsWith("left")
          && !at.input().equals(below)) {
        break;
      }
      if (at.step() instanceof Step.Filter filter && byPeriod) {
        List<Expr> written =
            filter.tests().stream()
                .filter(part -> part.parts(Expr.Kind.COLUMN).size() == 1)
                .toList();
        for (Lineage.Source source : Lineage.of(at, written)) {
          if (source.scan().equals(site.operator()) && columns.times().contains(source.column())) {
            return Optional.of("although it is filtered on " + source.column());
          }
        }
      }
      if (at.is(Step.Filter.class) || at.is(Step.Join.class)) {
        if (picksByKey(at)
            && at.rows() > 0
            && at.rows()
                <= (at.is(Step.Join.class) ? MOST_KEPT_BY_JOIN : MOST_KEPT_BY_FILTER) * entering) {
          return Optional.of(
              "to keep " + Text.number(at.rows()) + " of " + Text.count(scanned, "row"));
        }
        entering = at.rows();
      } else if (!(at.is(Step.Project.class)
          || at.is(Step.Sort.class)
          || at.is(Step.ShuffleRead.class)
          || at.isExchange())) {
        break;
      }
    }
    return Optional.empty();
  }
}
