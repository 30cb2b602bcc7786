package dev.sparkperf.assertions.internal.pitfall;

import dev.sparkperf.assertions.Pitfall;
import dev.sparkperf.assertions.internal.model.Expr;
import dev.sparkperf.assertions.internal.model.Lineage;
import dev.sparkperf.assertions.internal.model.Operator;
import dev.sparkperf.assertions.internal.model.Site;
import dev.sparkperf.assertions.internal.model.Step;
import dev.sparkperf.assertions.internal.model.Table;
import dev.sparkperf.assertions.internal.model.Workload;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Only filters that have a pushable twin count. A hash or a regular expression has none. */
final class FilterNotPushed extends Rule {
  static final Set<String> COMPARISONS =
      Set.of("=", "<=>", "<", "<=", ">", ">=", "in", "inset", "startswith");
  private static final Set<String> DATE_FUNCTIONS =
      Set.of("year", "date_format", "date_trunc", "trunc");

  FilterNotPushed() {
    super(
        Pitfall.FILTER_NOT_PUSHED,
        "A cast, date function, UDF or lambda stops Spark from pushing a filter down to the"
            + " source.",
        "The source cannot skip data, so Spark reads rows only to drop them.",
        "compare the bare column with a value of its own type");
  }

  @Override
  Stream<Finding> find(Workload work, Scale scale) {
    List<Finding> findings = new ArrayList<>();
    for (Site site : work.shaped(Step.Filter.class)) {
      Operator filter = site.operator();
      Operator source = sourceOf(filter);
      if (!(source.step() instanceof Step.Scan scan) || !canSkip(scan)) {
        continue;
      }
      for (Expr condition : site.step(Step.Filter.class).condition().conjuncts()) {
        obstacle(condition)
            .filter(
                cause ->
                    !scan.skipsBy()
                        .containsAll(
                            Lineage.of(filter, List.of(condition)).stream()
                                .map(Lineage.Source::column)
                                .toList()))
            .stream()
            .flatMap(
                cause ->
                    given(
                        scale.isMany(source).and(() -> dropsRows(filter, scale)),
                        () ->
                            at(
                                    site,
                                    condition,
                                    cause
                                        + (condition.kind() == Expr.Kind.LAMBDA
                                            ? " keeps its filter"
                                            : " keeps the filter " + condition)
                                        + " from "
                                        + scan.table().name())
                                .advising(advice(condition))
                                .costing(scale.cost(source, "read"))))
            .forEach(findings::add);
      }
    }
    return findings.stream();
  }

  private String advice(Expr condition) {
    if (!condition.parts(Expr.Kind.LAMBDA).isEmpty() || !condition.parts(Expr.Kind.UDF).isEmpty()) {
      return "write the filter with columns and built-in functions, or put such a filter before it";
    }
    return condition.parts(Expr.Kind.CALL).stream()
            .anyMatch(call -> DATE_FUNCTIONS.contains(call.name()))
        ? "compare the bare column with the first and the last moment of the period"
        : remedy();
  }

  private static Operator sourceOf(Operator filter) {
    Operator source = filter.input();
    while (source.is(Step.Project.class)
        || source.is(Step.Filter.class)
        || source.is(Step.Deserialize.class)) {
      source = source.input();
    }
    return source;
  }

  /**
   * A filter is there to drop rows, so it is taken to do so unless facts or counts say otherwise.
   */
  private static Answer dropsRows(Operator filter, Scale scale) {
    return Answer.of(
        !scale.keepsAtMost(filter.input(), filter, Thresholds.KEPT_BY_UNPUSHED_FILTER).isNo());
  }

  private static boolean canSkip(Step.Scan scan) {
    Table table = scan.table();
    return scan.filtered().isPresent() && !table.isText() && table.isStored();
  }

  /** No source skips data for {@code x <> 'bot'}, however it is written. */
  private static boolean onlyExcludesAValue(Expr condition) {
    return condition.isCall("or")
        ? condition.args().stream().anyMatch(FilterNotPushed::onlyExcludesAValue)
        : condition.isCall("not")
            && (condition.args().get(0).isCall("=") || condition.args().get(0).isCall("<=>"));
  }

  private static Optional<String> obstacle(Expr condition) {
    if (condition.isCall("isnotnull") || onlyExcludesAValue(condition)) {
      return Optional.empty();
    } else if (!condition.parts(Expr.Kind.LAMBDA).isEmpty()) {
      return Optional.of("a lambda");
    } else if (!condition.parts(Expr.Kind.UDF).isEmpty()) {
      return Optional.of("a UDF");
    }
    List<Expr> varying = condition.args().stream().filter(arg -> !arg.isConstant()).toList();
    if (!COMPARISONS.contains(condition.name())
        || varying.size() != 1
        || !condition.parts(Expr.Kind.SUBQUERY).isEmpty()) {
      return Optional.empty();
    }
    Expr wrapper = varying.get(0);
    boolean onColumn =
        wrapper.args().stream()
            .filter(arg -> !arg.isConstant())
            .allMatch(
                arg -> (arg.kind() == Expr.Kind.CAST ? arg.args().get(0) : arg).path().isPresent());
    if (onColumn && wrapper.kind() == Expr.Kind.CAST) {
      return Optional.of("a cast");
    }
    return onColumn && wrapper.kind() == Expr.Kind.CALL && DATE_FUNCTIONS.contains(wrapper.name())
        ? Optional.of(wrapper.name() + "()")
        : Optional.empty();
  }
}
