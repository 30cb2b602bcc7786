package dev.sparkperf.assertions.internal.spark;

import static dev.sparkperf.assertions.internal.spark.Scala.call;
import static dev.sparkperf.assertions.internal.spark.Scala.is;
import static dev.sparkperf.assertions.internal.spark.Scala.list;
import static dev.sparkperf.assertions.internal.spark.Scala.number;
import static dev.sparkperf.assertions.internal.spark.Scala.text;

import dev.sparkperf.assertions.internal.model.Expr;
import dev.sparkperf.assertions.internal.model.Expr.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BinaryOperator;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Converts Catalyst expressions. */
final class Expressions {
  private Expressions() {}

  /** The expressions that a method returns. */
  static List<Expr> of(Object owner, String method) {
    List<Expr> converted = new ArrayList<>();
    for (Object expression : list(owner, method)) {
      converted.add(of(expression));
    }
    return converted;
  }

  static Expr of(Object catalyst) {
    Expression expression = (Expression) catalyst;
    if (expression instanceof Attribute attribute) {
      return Expr.column(attribute.name(), id(attribute));
    } else if (expression instanceof Literal literal) {
      return new Expr(
          Kind.LITERAL, literalText(literal), Objects.hashCode(literal.value()), List.of());
    } else if (is(expression, "SortOrder")) {
      return of(call(expression, "child"));
    }
    List<Expr> args = of(expression, "children");
    if (expression instanceof Alias alias) {
      return new Expr(Kind.ALIAS, alias.name(), id(alias), args);
    } else if (expression instanceof Cast) {
      return new Expr(Kind.CAST, expression.dataType().simpleString(), 0, args);
    } else if (expression instanceof BinaryOperator operator) {
      return Expr.call(operator.sqlOperator().toLowerCase(Locale.ROOT), args);
    } else if (is(expression, "GetStructField")) {
      StructType struct = (StructType) call(expression, "childSchema");
      return new Expr(
          Kind.FIELD, struct.fields()[(int) number(expression, "ordinal")].name(), 0, args);
    } else if (is(expression, "GetArrayStructFields")) {
      return new Expr(Kind.FIELD, ((StructField) call(expression, "field")).name(), 0, args);
    } else if (is(expression, "AggregateExpression")) {
      // After the shuffle Spark still lists the function's arguments, but only merges buffers.
      boolean merges = Set.of("Final", "PartialMerge").contains(text(expression, "mode"));
      Expr function =
          merges ? Expr.call(args.get(0).name(), args.get(0).parts(Kind.COLUMN)) : args.get(0);
      return new Expr(
          Kind.ALIAS,
          function.name(),
          number(call(expression, "resultId"), "id"),
          Stream.concat(Stream.of(function), args.stream().skip(1)).toList());
    } else if (is(expression, "PlanExpression")) {
      return new Expr(Kind.SUBQUERY, "subquery", number(call(expression, "exprId"), "id"), args);
    } else if (is(expression, "UserDefinedExpression")) {
      long identity =
          is(expression, "ScalaUDF") ? System.identityHashCode(call(expression, "function")) : 0;
      return new Expr(Kind.UDF, text(expression, "name"), identity, args);
    } else if (is(expression, "Invoke") || is(expression, "StaticInvoke")) {
      return invocation(expression, args);
    }
    return Expr.call(expression.prettyName(), args);
  }

  static long id(Object namedExpression) {
    return ((NamedExpression) namedExpression).exprId().id();
  }

  static List<Long> outputIds(Object plan) {
    return list(plan, "output").stream().map(Expressions::id).toList();
  }

  /** Typed filters and many built-in functions both end as calls of a method on an object. */
  private static Expr invocation(Expression expression, List<Expr> args) {
    String method = text(expression, "functionName");
    if (is(expression, "Invoke")
        && call(expression, "targetObject") instanceof Literal target
        && target.value() != null) {
      List<Expr> arguments = args.subList(1, args.size());
      return method.equals("call") || method.equals("apply")
          ? new Expr(
              Kind.LAMBDA, "typed filter", System.identityHashCode(target.value()), arguments)
          : Expr.call(
              target.value().getClass().getSimpleName().replace("Evaluator", ""), arguments);
    }
    return Expr.call(method, args);
  }

  /** Strings and binaries may be keys or passwords, so they are never shown. */
  private static String literalText(Literal literal) {
    Object value = literal.value();
    if (value == null) {
      return "null";
    }
    return value instanceof Number || value instanceof Boolean || is(value, "Decimal")
        ? literal.toString()
        : "'...'";
  }
}
