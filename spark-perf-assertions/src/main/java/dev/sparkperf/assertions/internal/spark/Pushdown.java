package dev.sparkperf.assertions.internal.spark;

import static dev.sparkperf.assertions.internal.spark.Scala.is;
import static dev.sparkperf.assertions.internal.spark.Scala.list;
import static dev.sparkperf.assertions.internal.spark.Scala.text;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import dev.sparkperf.assertions.internal.model.Expr;
import dev.sparkperf.assertions.internal.model.Table;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.spark.sql.internal.SQLConf;

/** Tells the filters that let a source skip data from those that it is merely offered. */
final class Pushdown {
  private static final Set<String> COMPARISONS =
      Set.of("=", "<=>", "<", "<=", ">", ">=", "in", "inset", "isnull", "isnotnull");
  private static final Set<String> STRING_TESTS = Set.of("startswith", "endswith", "contains");

  private final Tables tables;
  private final SQLConf conf;

  Pushdown(Tables tables, SQLConf conf) {
    this.tables = tables;
    this.conf = conf;
  }

  /** The columns that a file scan's data filters can skip by. */
  Set<String> ofFiles(Table table, List<Expr> dataFilters) {
    String setting =
        switch (table.format()) {
          case "parquet", "orc" -> "spark.sql." + table.format() + ".filterPushdown";
          case "csv", "json", "avro" -> "spark.sql." + table.format() + ".filterPushdown.enabled";
          default -> "";
        };
    Set<String> columns = new TreeSet<>();
    if (!setting.isEmpty() && Boolean.parseBoolean(conf.getConfString(setting))) {
      dataFilters.stream()
          .filter(filter -> !isInferred(filter))
          .forEach(filter -> columns.addAll(skippableBy(filter, table)));
    }
    return columns;
  }

  /**
   * The columns that partition filters mention. A null guard, even the user's, keeps every value.
   */
  static Set<String> ofPartitions(List<Expr> filters) {
    return filters.stream()
        .flatMap(filter -> filter.conjuncts().stream())
        .filter(filter -> !filter.isCall("isnotnull") && !filter.isCall("atleastnnonnulls"))
        .flatMap(filter -> filter.parts(Expr.Kind.COLUMN).stream())
        .map(Expr::name)
        .collect(toCollection(TreeSet::new));
  }

  /** The columns of connector filters, of the first API or the second, that the source took on. */
  Set<String> ofAccepted(List<Object> filters, List<Expr> output) {
    Set<String> columns = new TreeSet<>();
    for (Object filter : filters) {
      boolean notNull =
          is(filter, "IsNotNull")
              || (is(filter, "Predicate") && text(filter, "name").equals("IS_NOT_NULL"));
      for (Object reference : list(filter, "references")) {
        String column = reference.toString().replace("`", "");
        if (!notNull || isWrittenNotNull(column, output)) {
          columns.add(column);
        }
      }
    }
    return columns;
  }

  boolean isWrittenNotNull(String column, List<Expr> output) {
    return output.stream()
        .anyMatch(out -> out.name().equals(column) && tables.isWrittenNotNull(out.id()));
  }

  private boolean isInferred(Expr filter) {
    return filter.isCall("isnotnull") && !tables.isWrittenNotNull(filter.args().get(0).id());
  }

  private static Set<String> skippableBy(Expr filter, Table table) {
    if (filter.isCall("not")) {
      return skippableBy(filter.args().get(0), table);
    } else if (filter.isCall("and") || filter.isCall("or")) {
      Set<String> left = skippableBy(filter.args().get(0), table);
      Set<String> right = skippableBy(filter.args().get(1), table);
      if (filter.isCall("or") && (left.isEmpty() || right.isEmpty())) {
        return Set.of();
      }
      return Stream.concat(left.stream(), right.stream()).collect(toSet());
    }
    boolean test =
        filter.kind() == Expr.Kind.CALL
            && (COMPARISONS.contains(filter.name())
                || (STRING_TESTS.contains(filter.name()) && !table.format().equals("orc")));
    List<Expr> varying =
        test ? filter.args().stream().filter(arg -> !arg.isConstant()).toList() : List.of(filter);
    if (varying.size() != 1) {
      return Set.of();
    }
    return varying
        .get(0)
        .path()
        .filter(path -> varying.get(0).kind() == Expr.Kind.COLUMN || !table.isText())
        .stream()
        .collect(toSet());
  }
}
