package dev.sparkperf.assertions.internal.spark.watch;

import static dev.sparkperf.assertions.internal.spark.compat.Views.view;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sparkperf.assertions.internal.model.SourceLine;
import dev.sparkperf.assertions.internal.spark.compat.Logical;
import dev.sparkperf.assertions.internal.spark.compat.Scala;
import dev.sparkperf.assertions.internal.spark.lines.Mark;
import dev.sparkperf.assertions.internal.spark.source.SourceAdapters;
import dev.sparkperf.assertions.internal.spark.tree.LogicalPlans;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreeNode;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * A digest of all in a job that decides its plan. Many tests of a suite build the same job over
 * other rows, and Spark's own comparison cannot see that: it takes each UDF for a new one.
 */
final class Shape {
  private static final Pattern OF_PLANS =
      Pattern.compile(
          "org\\.apache\\.spark\\.sql\\.catalyst\\.(plans|expressions|catalog\\.BucketSpec)");

  private final StringBuilder text = new StringBuilder();
  private final Map<Long, Integer> columns = new HashMap<>();
  private final IdentityHashMap<Object, Integer> numbers = new IdentityHashMap<>();

  private Shape() {}

  /** The sources give a text for each input, which stands for all below it. */
  static UUID of(JobPart job, IdentityHashMap<LogicalPlan, String> sources, Object circumstances) {
    Shape shape = new Shape();
    shape.text.append(circumstances);
    for (LogicalPlan node : job.nodes()) {
      shape
          .text
          .append('\n')
          .append(
              Mark.lineOf(node).filter(unused -> !job.fixtures().contains(node)).map(Shape::whole));
      if (LogicalPlans.isSource(node) || sources.containsKey(node)) {
        shape.text.append(
            sources.containsKey(node) ? sources.get(node) : SourceAdapters.describe(node).id());
        shape.add(view(node, Logical.AnyPlan.class).output());
      } else {
        shape.addFields(node);
      }
      shape.numbers.put(node, shape.numbers.size());
    }
    return UUID.nameUUIDFromBytes(shape.text.toString().getBytes(UTF_8));
  }

  private static String whole(SourceLine line) {
    return line.folder() + "/" + line;
  }

  private void addFields(scala.Product product) {
    text.append(product.getClass().getName()).append('(');
    for (int i = 0; i < product.productArity(); i++) {
      add(product.productElement(i));
    }
    text.append(')');
  }

  private void add(@Nullable Object value) {
    if (numbers.containsKey(value)) {
      text.append('#').append(numbers.get(value));
    } else if (value instanceof ExprId id) {
      text.append('c').append(columns.computeIfAbsent(id.id(), unused -> columns.size()));
    } else if (value instanceof AttributeReference column) {
      text.append(column.name()).append(column.dataType()).append(column.nullable());
      add(column.exprId());
    } else if (value instanceof Alias alias) {
      text.append(alias.name());
      add(alias.exprId());
      add(alias.child());
    } else if (value instanceof Literal literal) {
      text.append(literal.dataType()).append(literal);
    } else if (value instanceof scala.collection.Iterable<?> || value instanceof Iterable<?>) {
      text.append('[');
      Scala.elements(value).forEach(this::add);
      text.append(']');
    } else if (value instanceof scala.Product product && isPartOfAPlan(product)) {
      addFields(product);
    } else if (value == null
        || value instanceof String
        || value instanceof Number
        || value instanceof Boolean
        || value instanceof Enum<?>
        || value instanceof UTF8String
        || value instanceof DataType) {
      text.append(value);
    } else {
      // A function or an encoder, which its line and its columns stand for.
      text.append('?');
    }
    text.append(',');
  }

  private static boolean isPartOfAPlan(scala.Product value) {
    return value instanceof scala.Option<?>
        || value instanceof scala.Tuple2<?, ?>
        || value instanceof TreeNode<?>
        || OF_PLANS.matcher(value.getClass().getName()).lookingAt();
  }
}
