package dev.sparkperf.assertions.internal.spark;

import static dev.sparkperf.assertions.internal.spark.Scala.call;
import static dev.sparkperf.assertions.internal.spark.Scala.flag;
import static dev.sparkperf.assertions.internal.spark.Scala.has;
import static dev.sparkperf.assertions.internal.spark.Scala.is;
import static dev.sparkperf.assertions.internal.spark.Scala.list;
import static dev.sparkperf.assertions.internal.spark.Scala.number;
import static dev.sparkperf.assertions.internal.spark.Scala.option;
import static dev.sparkperf.assertions.internal.spark.Scala.text;

import dev.sparkperf.assertions.JoinStrategy;
import dev.sparkperf.assertions.internal.model.Expr;
import dev.sparkperf.assertions.internal.model.Step;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.execution.SparkPlan;

/** Converts the physical operators whose meaning needs no counts and no context. */
final class Steps {
  private Steps() {}

  static Step of(SparkPlan node) {
    if (is(node, "BaseJoinExec")) {
      return join(node);
    } else if (is(node, "BaseAggregateExec")) {
      List<String> functions =
          Expressions.of(node, "aggregateExpressions").stream().map(Expr::name).toList();
      return new Step.Aggregate(
          Expressions.of(node, "groupingExpressions"),
          functions,
          option(node, "requiredChildDistributionExpressions").isEmpty());
    } else if (is(node, "FilterExec")) {
      return new Step.Filter(Expressions.of(call(node, "condition")));
    } else if (is(node, "ProjectExec")) {
      return new Step.Project();
    } else if (is(node, "SortExec")) {
      return new Step.Sort(Expressions.of(node, "sortOrder"), flag(node, "global"));
    } else if (is(node, "WindowExecBase")) {
      return new Step.Window(Expressions.of(node, "partitionSpec"));
    } else if (is(node, "LimitExec") || is(node, "TakeOrderedAndProjectExec")) {
      return new Step.Limit((int) number(node, "limit"), !is(node, "LocalLimitExec"));
    } else if (is(node, "CoalesceExec")) {
      return new Step.Coalesce((int) number(node, "numPartitions"));
    } else if (is(node, "UnionExec")) {
      return new Step.Union();
    } else if (is(node, "AQEShuffleReadExec")) {
      return new Step.ShuffleRead(list(node, "partitionSpecs").size());
    } else if (is(node, "DeserializeToObjectExec")) {
      return new Step.Deserialize();
    } else if (is(node, "SerializeFromObjectExec")) {
      return new Step.Serialize();
    } else if (has(node, "func")) {
      return new Step.Lambda("typed " + words(node).replace(" elements", ""));
    } else if (is(node, "DataWritingCommandExec")
        || is(node, "V2TableWriteExec")
        || is(node, "V1FallbackWriters")) {
      return write(node);
    } else if (is(node, "ExecutedCommandExec")
        && is(call(node, "cmd"), "SaveIntoDataSourceCommand")) {
      return new Step.Write("", List.of(), false);
    }
    return new Step.Other(words(node));
  }

  static Step.Shuffle shuffle(SparkPlan exchange, Step.Traffic traffic) {
    Object partitioning = exchange.outputPartitioning();
    int partitions = exchange.outputPartitioning().numPartitions();
    Step.Cause cause =
        text(exchange, "shuffleOrigin").startsWith("REPARTITION")
                || text(exchange, "shuffleOrigin").startsWith("REBALANCE")
            ? Step.Cause.REPARTITION
            : Step.Cause.REQUIRED;
    Step.Partitioning kind = Step.Partitioning.CUSTOM;
    if (is(partitioning, "HashPartitioning")) {
      kind = Step.Partitioning.HASH;
    } else if (is(partitioning, "RangePartitioning")) {
      kind = Step.Partitioning.RANGE;
    } else if (is(partitioning, "SinglePartition$")) {
      kind = Step.Partitioning.SINGLE;
    } else if (is(partitioning, "RoundRobinPartitioning")) {
      kind = Step.Partitioning.ROUND_ROBIN;
    }
    List<Expr> keys =
        is(partitioning, "Expression") ? Expressions.of(partitioning, "children") : List.of();
    return new Step.Shuffle(kind, keys, partitions, cause, traffic);
  }

  private static Step.Join join(SparkPlan node) {
    JoinStrategy strategy = JoinStrategy.CARTESIAN;
    if (is(node, "BroadcastHashJoinExec")) {
      strategy = JoinStrategy.BROADCAST_HASH;
    } else if (is(node, "ShuffledHashJoinExec")) {
      strategy = JoinStrategy.SHUFFLED_HASH;
    } else if (is(node, "SortMergeJoinExec")) {
      strategy = JoinStrategy.SORT_MERGE;
    } else if (is(node, "BroadcastNestedLoopJoinExec")) {
      strategy = JoinStrategy.NESTED_LOOP;
    }
    int buildSide =
        has(node, "buildSide") ? (is(call(node, "buildSide"), "BuildLeft$") ? 0 : 1) : -1;
    String type = spaced(text(call(node, "joinType"), "productPrefix")).replace(" join", "");
    List<List<Expr>> keys =
        List.of(Expressions.of(node, "leftKeys"), Expressions.of(node, "rightKeys"));
    return new Step.Join(strategy, type, buildSide, keys, droppedHint(node, strategy, buildSide));
  }

  /** A hint counts as dropped only if Spark followed neither side's. */
  private static String droppedHint(SparkPlan node, JoinStrategy strategy, int buildSide) {
    Optional<Object> hints =
        LogicalPlans.behind(node)
            .filter(logical -> is(logical, "Join"))
            .map(join -> call(join, "hint"));
    String dropped = "";
    for (int side = 0; side < 2; side++) {
      String accessor = side == 0 ? "leftHint" : "rightHint";
      String hint =
          hints
              .flatMap(both -> option(both, accessor))
              .flatMap(info -> option(info, "strategy"))
              .map(Object::toString)
              .orElse("");
      Set<JoinStrategy> wanted =
          switch (hint) {
            case "broadcast" -> Set.of(JoinStrategy.BROADCAST_HASH, JoinStrategy.NESTED_LOOP);
            case "merge" -> Set.of(JoinStrategy.SORT_MERGE);
            case "shuffle_hash" -> Set.of(JoinStrategy.SHUFFLED_HASH);
            case "shuffle_replicate_nl" -> Set.of(JoinStrategy.CARTESIAN);
            default -> Set.of();
          };
      if (wanted.contains(strategy) && (buildSide == side || buildSide < 0)) {
        return "";
      } else if (!wanted.isEmpty()) {
        dropped = hint;
      }
    }
    return dropped;
  }

  private static Step.Write write(SparkPlan node) {
    if (has(node, "cmd") && is(call(node, "cmd"), "InsertIntoHadoopFsRelationCommand")) {
      Object command = call(node, "cmd");
      String path = Sources.pathOf(((Path) call(command, "outputPath")).toUri());
      return new Step.Write(path, Expressions.of(command, "partitionColumns"), true);
    }
    boolean noop =
        has(node, "write") && call(node, "write").getClass().getName().contains(".noop.");
    return new Step.Write("", List.of(), noop || has(node, "cmd"));
  }

  private static String words(SparkPlan node) {
    Object named = is(node, "ExecutedCommandExec") ? call(node, "cmd") : node;
    return spaced(named.getClass().getSimpleName().replaceFirst("(Exec|Command)\\$?$", ""));
  }

  private static String spaced(String camelCase) {
    return camelCase.replaceAll("(?<=[a-z])(?=[A-Z])", " ").toLowerCase(Locale.ROOT);
  }
}
