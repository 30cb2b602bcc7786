package dev.sparkperf.assertions.internal.model;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Follows an expression back to the table columns that it is made from, through any alias. */
public final class Lineage {
  private Lineage() {}

  public record Source(Operator scan, String column) {
    public Table table() {
      return scan.table();
    }
  }

  /** A column in the output of an operator. */
  private record Wanted(Operator operator, long id, String name) {}

  /** The sources of expressions that {@code operator} evaluates on its inputs. */
  public static Set<Source> of(Operator operator, List<Expr> expressions) {
    Set<Source> sources = new LinkedHashSet<>();
    Set<Wanted> seen = new HashSet<>();
    Deque<Wanted> open = new ArrayDeque<>();
    expressions.forEach(expression -> askInputs(operator, expression, open));
    while (!open.isEmpty()) {
      Wanted wanted = open.poll();
      if (!seen.add(wanted)) {
        continue;
      }
      Operator at = wanted.operator;
      if (at.is(Step.Scan.class)) {
        if (at.schema().outputs().contains(wanted.id)) {
          sources.add(new Source(at, wanted.name));
        }
      } else {
        askInputs(
            at,
            at.schema().definitions().getOrDefault(wanted.id, Expr.column(wanted.name, wanted.id)),
            open);
      }
    }
    return sources;
  }

  private static void askInputs(Operator operator, Expr expression, Deque<Wanted> open) {
    for (Expr column : expression.parts(Expr.Kind.COLUMN)) {
      List<Operator> holders =
          operator.inputs().stream()
              .filter(input -> input.schema().outputs().contains(column.id()))
              .toList();
      // A final aggregate names columns that only the input of its partial aggregate has.
      for (Operator input : holders.isEmpty() ? operator.inputs() : holders) {
        open.add(new Wanted(input, column.id(), column.name()));
      }
    }
  }
}
