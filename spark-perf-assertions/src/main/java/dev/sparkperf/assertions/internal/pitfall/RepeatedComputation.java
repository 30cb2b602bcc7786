package dev.sparkperf.assertions.internal.pitfall;

import static java.util.stream.Collectors.toSet;

import dev.sparkperf.assertions.Pitfall;
import dev.sparkperf.assertions.internal.model.Action;
import dev.sparkperf.assertions.internal.model.Logic;
import dev.sparkperf.assertions.internal.model.Operator;
import dev.sparkperf.assertions.internal.model.Step;
import dev.sparkperf.assertions.internal.model.Table;
import dev.sparkperf.assertions.internal.model.Text;
import dev.sparkperf.assertions.internal.model.Work;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Compares analysed plans, since Spark prunes the same Dataset differently for a count and a write.
 * Two reads of one filtered table are often cheaper than a cache, so they count only beside a
 * count().
 */
final class RepeatedComputation implements Rule {
  @Override
  public Stream<Finding> find(Work work, Volume volume) {
    Map<Integer, Action> computedBy = new HashMap<>();
    Map<Integer, Set<String>> tablesOf = new HashMap<>();
    List<Finding> findings = new ArrayList<>();
    for (Action action : work.userActions()) {
      Set<String> scanned =
          action
              .plan()
              .uncachedScans()
              .filter(volume::isMany)
              .map(scan -> scan.table().id())
              .collect(toSet());
      Optional<Finding> outermost = Optional.empty();
      for (Logic.Computation computation : action.logic().computations()) {
        if (Collections.disjoint(computation.tableIds(), scanned)) {
          continue;
        }
        tablesOf.put(computation.id(), computation.tableIds());
        Action first = computedBy.computeIfAbsent(computation.id(), unused -> action);
        if (!first.plan().equals(action.plan())
            && (computation.costly()
                || first.name().equals("count")
                || action.name().equals("count"))) {
          outermost =
              Optional.of(
                  Finding.of(
                      Pitfall.REPEATED_COMPUTATION,
                      first
                          + " and "
                          + action
                          + " both compute the same "
                          + computation.name()
                          + " over "
                          + Text.list(
                              action
                                  .plan()
                                  .uncachedScans()
                                  .map(Operator::table)
                                  .filter(table -> computation.tableIds().contains(table.id()))
                                  .map(Table::name)
                                  .distinct()
                                  .toList())));
        }
      }
      outermost.ifPresent(findings::add);
      // After a write, the same query has another result.
      action
          .plan()
          .active(Step.Write.class)
          .forEach(
              write ->
                  computedBy
                      .keySet()
                      .removeIf(
                          id ->
                              tablesOf
                                  .getOrDefault(id, Set.of())
                                  .contains(write.step(Step.Write.class).target())));
    }
    return findings.stream();
  }
}
