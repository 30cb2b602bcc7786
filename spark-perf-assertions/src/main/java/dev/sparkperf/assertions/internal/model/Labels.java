package dev.sparkperf.assertions.internal.model;

import static java.util.stream.Collectors.joining;

import dev.sparkperf.assertions.JoinStrategy;
import java.util.List;
import java.util.Locale;

/** The one-line names of operators in messages. */
public final class Labels {
  private Labels() {}

  static String of(Operator operator) {
    Step step = operator.step();
    if (step instanceof Step.Scan scan) {
      return "scan " + scan.table().name();
    } else if (step instanceof Step.Shuffle shuffle) {
      return "shuffle " + partitioning(shuffle);
    } else if (step instanceof Step.ShuffleRead read) {
      return "read as " + Text.count(read.partitions(), "partition");
    } else if (step instanceof Step.Join join) {
      return "join " + of(join.strategy()) + " " + join.type();
    } else if (step instanceof Step.Aggregate aggregate) {
      return (aggregate.partial() ? "partial aggregate" : "aggregate") + by(aggregate.keys());
    } else if (step instanceof Step.Filter filter) {
      List<Expr> written = filter.tests();
      return "filter " + (written.isEmpty() ? filter.condition() : join(written, " and "));
    } else if (step instanceof Step.Sort sort) {
      return "sort" + by(sort.keys());
    } else if (step instanceof Step.Window window) {
      return "window" + (window.keys().isEmpty() ? " over all rows" : by(window.keys()));
    } else if (step instanceof Step.Limit limit) {
      return "limit " + limit.rows() + (limit.global() ? "" : " per partition");
    } else if (step instanceof Step.Coalesce coalesce) {
      return "coalesce " + coalesce.partitions();
    } else if (step instanceof Step.Project && !operator.udfs().isEmpty()) {
      return "project with " + Text.list(operator.udfs());
    } else if (step instanceof Step.Lambda lambda) {
      return lambda.name();
    } else if (operator.isRuntimeFilter()) {
      return "runtime filter";
    } else if (step instanceof Step.Other other) {
      return other.name();
    }
    return step.getClass().getSimpleName().toLowerCase(Locale.ROOT);
  }

  public static String of(JoinStrategy strategy) {
    return words(strategy);
  }

  /** {@code SORT_MERGE} as "sort-merge". */
  public static String words(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  public static String partitioning(Step.Shuffle shuffle) {
    return switch (shuffle.partitioning()) {
      case HASH, RANGE -> words(shuffle.partitioning()) + "(" + keys(shuffle.keys()) + ")";
      case SINGLE -> "to one partition";
      case ROUND_ROBIN -> "round-robin(" + shuffle.partitions() + ")";
      case CUSTOM -> shuffle.keys().isEmpty() ? "custom" : keys(shuffle.keys());
    };
  }

  public static String keys(List<Expr> keys) {
    return join(keys, ", ");
  }

  private static String by(List<Expr> keys) {
    return keys.isEmpty() ? "" : " by " + keys(keys);
  }

  private static String join(List<Expr> parts, String separator) {
    return Text.abbreviate(
        parts.stream().limit(20).map(Expr::toString).collect(joining(separator)), 90);
  }
}
