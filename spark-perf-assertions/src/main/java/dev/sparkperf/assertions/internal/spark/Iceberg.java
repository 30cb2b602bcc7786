package dev.sparkperf.assertions.internal.spark;

import static dev.sparkperf.assertions.internal.spark.Scala.call;
import static dev.sparkperf.assertions.internal.spark.Scala.has;
import static dev.sparkperf.assertions.internal.spark.Scala.list;
import static dev.sparkperf.assertions.internal.spark.Scala.text;

import dev.sparkperf.assertions.internal.model.Graphs;
import dev.sparkperf.assertions.internal.model.Operator;
import dev.sparkperf.assertions.internal.model.Step;
import dev.sparkperf.assertions.internal.model.Table;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Reads an Iceberg scan, which tells Spark neither its filters nor its files. */
final class Iceberg {
  private Iceberg() {}

  static boolean isScan(Object scan) {
    return scan.getClass().getName().startsWith("org.apache.iceberg.") && has(scan, "tasks");
  }

  /** The columns that it filters on. Null checks count only where {@code notNullCounts} says so. */
  static Set<String> filteredColumns(Object scan, Predicate<String> notNullCounts) {
    Set<String> columns = new TreeSet<>();
    for (Object part :
        Graphs.postOrder(
            list(scan, has(scan, "filters") ? "filters" : "filterExpressions"),
            Iceberg::operands)) {
      if (has(part, "ref")) {
        String column = text(call(part, "ref"), "name");
        if (!text(part, "op").equals("NOT_NULL") || notNullCounts.test(column)) {
          columns.add(column);
        }
      }
    }
    return columns;
  }

  private static List<Object> operands(Object expression) {
    return Stream.of("left", "right", "child")
        .filter(name -> has(expression, name))
        .map(name -> call(expression, name))
        .toList();
  }

  static Step.Extent extent(Object scan, Table table) {
    List<Object> tasks = list(scan, "tasks");
    if (!tasks.stream().allMatch(task -> has(task, "file"))) {
      return Step.Extent.UNKNOWN;
    }
    long files = tasks.stream().map(task -> text(call(task, "file"), "path")).distinct().count();
    long partitions =
        tasks.stream()
            .map(task -> call(call(task, "spec"), "partitionToPath", call(task, "partition")))
            .distinct()
            .count();
    return new Step.Extent(
        files,
        table.columns().partitions().isEmpty() ? Operator.UNKNOWN : partitions,
        0,
        false,
        false);
  }
}
