package dev.sparkperf.assertions.internal.spark;

import static java.util.stream.Collectors.joining;

import dev.sparkperf.assertions.internal.model.Action;
import dev.sparkperf.assertions.internal.model.Logic;
import dev.sparkperf.assertions.internal.model.Operator;
import dev.sparkperf.assertions.internal.model.Plan;
import dev.sparkperf.assertions.internal.model.Selection;
import dev.sparkperf.assertions.internal.model.Work;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.internal.SQLConf;

/** Plans a Dataset afresh, and runs nothing. */
public final class Planner {
  /** These rules work with the number of in-memory rows, which says nothing about production. */
  private static final List<String> FIXTURE_RULES =
      List.of("ConvertToLocalRelation", "OptimizeOneRowPlan", "EliminateLimits");

  static final String EXCLUDED_RULES = "spark.sql.optimizer.excludedRules";

  /** A query's plan, the plan of a Dataset within it, and where that Dataset lies. */
  public record Nested(Work query, Work part, Selection selection) {}

  private Planner() {}

  public static Work plan(Dataset<?> query) {
    SparkSession spark = Sessions.of(query);
    return plan(
        spark,
        query.queryExecution().analyzed(),
        new QueryContext(spark, AssumedSizes.openIn(spark)),
        true);
  }

  /** Exchanges are not reused here, so that each use of {@code part} has a path of its own. */
  public static Nested plan(Dataset<?> query, String queryName, Dataset<?> part, String partName) {
    SparkSession spark = Sessions.of(query);
    Sessions.of(part);
    LogicalPlan whole = query.queryExecution().analyzed();
    LogicalPlan inner = part.queryExecution().analyzed();
    if (query.equals(part)) {
      throw new IllegalArgumentException(
          "The same Dataset was passed as "
              + partName
              + " and as "
              + queryName
              + ", so nothing lies between them.");
    } else if (Occurrences.find(whole, inner).isEmpty()) {
      throw new IllegalArgumentException(
          Occurrences.find(inner, whole).isEmpty()
              ? "The Datasets are unrelated: "
                  + queryName
                  + " is not built from "
                  + partName
                  + ". A checkpoint, an RDD or a write in between cuts the link."
              : "The arguments look swapped: " + partName + " is built from " + queryName + ".");
    }
    QueryContext context = new QueryContext(spark, AssumedSizes.openIn(spark));
    Work outerWork = plan(spark, whole, context, false);
    return new Nested(
        outerWork,
        plan(spark, inner, context, false),
        Occurrences.select(spark, whole, inner, context.tables()));
  }

  private static Work plan(
      SparkSession spark, LogicalPlan analyzed, QueryContext context, boolean reuse) {
    SQLConf conf = Sessions.conf(spark).clone();
    if (!reuse) {
      conf.setConfString("spark.sql.exchange.reuse", "false");
      conf.setConfString("spark.sql.execution.reuseSubquery", "false");
    }
    if (LogicalPlans.nodes(analyzed).stream().anyMatch(LogicalPlans::isInMemory)) {
      conf.setConfString(EXCLUDED_RULES, excluding(conf, FIXTURE_RULES));
    }
    QueryExecution execution =
        Sessions.state(spark).executePlan(analyzed, CommandExecutionMode.SKIP());
    SparkPlan physical = SQLConf.withExistingConf(conf, execution::executedPlan);
    context.tables().learn(analyzed);
    Operator root =
        PlanConverter.planned(context, conf.exchangeReuseEnabled(), id -> true).convert(physical);
    Logic logic = new Logics(context.tables(), false).of(execution, root, false);
    return new Work(
        false,
        List.of(Action.planned(new Plan(List.of(root)), logic)),
        List.of(),
        context.conditions());
  }

  /** The value of {@link #EXCLUDED_RULES} with more rules. */
  static String excluding(SQLConf conf, List<String> rules) {
    return Stream.concat(
            Stream.of(conf.getConfString(EXCLUDED_RULES, "")),
            rules.stream().map(rule -> "org.apache.spark.sql.catalyst.optimizer." + rule))
        .filter(rule -> !rule.isBlank())
        .collect(joining(","));
  }
}
