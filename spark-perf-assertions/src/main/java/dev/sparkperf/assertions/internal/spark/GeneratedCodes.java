package dev.sparkperf.assertions.internal.spark;

import static dev.sparkperf.assertions.internal.spark.Scala.call;
import static dev.sparkperf.assertions.internal.spark.Scala.is;
import static dev.sparkperf.assertions.internal.spark.Scala.number;
import static dev.sparkperf.assertions.internal.spark.Scala.typed;

import dev.sparkperf.assertions.internal.model.Action;
import dev.sparkperf.assertions.internal.model.Expr;
import dev.sparkperf.assertions.internal.model.Graphs;
import dev.sparkperf.assertions.internal.model.Operator;
import dev.sparkperf.assertions.internal.model.Plan;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.internal.SQLConf;

/** Measures the code that Spark generated for the stages of a plan that has run. */
final class GeneratedCodes {
  /** Generating the code again takes milliseconds, and a smaller stage is far from any limit. */
  private static final int FEWEST_EXPRESSIONS = 150;

  private GeneratedCodes() {}

  static List<Action.GeneratedCode> of(PlanConverter converter, Plan plan) {
    List<Action.GeneratedCode> code = new ArrayList<>();
    for (SparkPlan node : converter.nodes()) {
      if (is(node, "WholeStageCodegenExec")
          && plan.active().contains(converter.operatorOf(node))
          && expressions(node, converter) >= FEWEST_EXPRESSIONS) {
        code.add(
            SQLConf.withExistingConf(node.conf(), () -> compile(node, converter.operatorOf(node))));
      }
    }
    return code;
  }

  private static long expressions(SparkPlan stage, PlanConverter converter) {
    return Graphs.postOrder(
            List.of(stage),
            node ->
                is(node, "InputAdapter")
                    ? List.<SparkPlan>of()
                    : typed(SparkPlan.class, node, "children"))
        .stream()
        .filter(node -> !PlanWalk.isWrapper(node))
        .flatMap(node -> converter.operatorOf(node).schema().expressions().stream())
        .flatMap(expression -> expression.parts().stream())
        .filter(part -> part.kind() != Expr.Kind.COLUMN)
        .count();
  }

  private static Action.GeneratedCode compile(SparkPlan stage, Operator top) {
    Object source = call(call(stage, "doCodeGen"), "_2");
    try {
      Object compiled =
          call(
              Scala.singleton("org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator"),
              "compile",
              source);
      int bytes = (int) number(call(compiled, "_2"), "maxMethodCodeSize");
      return new Action.GeneratedCode(top, bytes, bytes > stage.conf().hugeMethodLimit());
    } catch (Exception tooLargeToCompile) {
      return new Action.GeneratedCode(top, 0, true);
    }
  }
}
