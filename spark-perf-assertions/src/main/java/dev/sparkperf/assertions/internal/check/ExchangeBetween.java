package dev.sparkperf.assertions.internal.check;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.sparkperf.assertions.internal.model.Action;
import dev.sparkperf.assertions.internal.model.Graphs;
import dev.sparkperf.assertions.internal.model.Lineage;
import dev.sparkperf.assertions.internal.model.Operator;
import dev.sparkperf.assertions.internal.model.Plan;
import dev.sparkperf.assertions.internal.model.Selection;
import dev.sparkperf.assertions.internal.model.Step;
import dev.sparkperf.assertions.internal.model.Work;
import dev.sparkperf.assertions.internal.result.Verdict;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Finds the exchanges that the rows of one Dataset cross within the plan of another. Counting is
 * not enough, since the optimizer may swap one of upstream's own exchanges for a new one. So each
 * exchange on the way has to match one in upstream's own plan, by its kind and by the source
 * columns of its keys.
 */
public final class ExchangeBetween {
  private record Signature(Step.Partitioning partitioning, int partitions, Set<String> columns) {}

  /**
   * Spark may pick the other side of a join, or broadcast what it had shuffled. That is no news.
   */
  private record OwnJoin(List<String> tableIds, boolean shuffles) {}

  private final Plan plan;
  private final Set<Operator> scans;
  private final Map<Signature, Integer> budget = new HashMap<>();
  private final Map<OwnJoin, Integer> joinBudget = new HashMap<>();

  private ExchangeBetween(Plan plan, Set<Operator> scans, Plan upstream) {
    this.plan = plan;
    this.scans = scans;
    for (Operator operator : upstream.all()) {
      if (operator.is(Step.Shuffle.class)) {
        budget.merge(signature(operator), 1, Integer::sum);
      } else if (operator.step() instanceof Step.Limit limit
          && limit.global()
          && upstream.roots().contains(operator)
          && Plan.exchangeFeeding(operator.input()).isEmpty()) {
        // At the root it would gather rows on the driver. Below other steps it has to shuffle.
        budget.merge(new Signature(Step.Partitioning.SINGLE, 1, Set.of()), 1, Integer::sum);
      }
      if (operator.isExchange()) {
        upstream
            .servedBy(operator)
            .filter(user -> user.is(Step.Join.class))
            .ifPresent(
                join ->
                    joinBudget.merge(
                        ownJoin(join, operator.is(Step.Shuffle.class)), 1, Integer::sum));
      }
    }
  }

  public static Verdict check(Work downstream, Work upstream, Selection selection) {
    Action action = downstream.actions().get(0);
    Plan plan = action.shape();
    Plan own = upstream.actions().get(0).shape();
    Set<Operator> scans = selection.scansIn(plan);
    if (scans.isEmpty()) {
      throw new IllegalArgumentException(
          "The optimizer removed upstream's source from the plan, so no row is on its way. Give the"
              + " fixture rows, and check for a filter that is always false.");
    }
    List<Work.Site> found =
        new ExchangeBetween(plan, scans, own)
            .newExchanges().stream()
                .map(operator -> new Work.Site(action, plan, operator))
                .toList();
    List<Operator> hidden = HiddenShuffles.above(plan, scans);
    if (found.isEmpty()
        && !hidden.isEmpty()
        && wideSteps(plan, scans) > wideSteps(own, own.active(Step.Scan.class))) {
      throw HiddenShuffles.refusal(hidden);
    }
    Verdict verdict =
        Verdict.of(
            found.isEmpty(),
            "no exchange between the two Datasets",
            "found " + (found.isEmpty() ? "none" : found.size()));
    return Guards.onWholePlans(
        downstream, Advice.onExchanges(verdict, found).note(scans, "upstream"));
  }

  /** The wide steps that the scans' rows reach with no shuffle just before them. */
  private static long wideSteps(Plan plan, Collection<Operator> scans) {
    return Graphs.<Operator>postOrder(scans, plan::consumers).stream()
        .filter(
            operator ->
                operator.has(Operator.Trait.WIDE)
                    && operator.inputs().stream()
                        .anyMatch(input -> Plan.exchangeFeeding(input).isEmpty()))
        .count();
  }

  /** Walks up from the scans, and tracks how much of the budget the costliest path has spent. */
  private List<Operator> newExchanges() {
    List<Operator> found = new ArrayList<>();
    Map<Operator, Map<Object, Integer>> spent = new HashMap<>();
    scans.forEach(scan -> spent.put(scan, Map.of()));
    for (Operator operator : plan.all()) {
      List<Map<Object, Integer>> below =
          operator.inputs().stream()
              .filter(spent::containsKey)
              .map(input -> requireNonNull(spent.get(input)))
              .toList();
      if (below.isEmpty()) {
        continue;
      }
      Map<Object, Integer> here = below.get(0);
      if (below.size() > 1 || operator.isExchange()) {
        Map<Object, Integer> merged = new HashMap<>();
        below.forEach(path -> path.forEach((item, count) -> merged.merge(item, count, Math::max)));
        if (operator.isExchange() && !isUpstreams(operator, merged)) {
          found.add(operator);
        }
        here = merged;
      }
      spent.put(operator, here);
    }
    return found;
  }

  private boolean isUpstreams(Operator exchange, Map<Object, Integer> spent) {
    if (exchange.is(Step.Shuffle.class)
        && scans.containsAll(Plan.scansUnder(exchange))
        && spend(signature(exchange), budget, spent)) {
      return true;
    }
    Optional<Operator> join =
        plan.servedBy(exchange)
            .filter(user -> user.is(Step.Join.class) && scans.containsAll(Plan.scansUnder(user)));
    boolean required =
        !(exchange.step() instanceof Step.Shuffle shuffle)
            || shuffle.cause() == Step.Cause.REQUIRED;
    return join.isPresent()
        && required
        && (spend(ownJoin(join.get(), true), joinBudget, spent)
            || (exchange.is(Step.Broadcast.class)
                && spend(ownJoin(join.get(), false), joinBudget, spent)));
  }

  private static <K> boolean spend(K item, Map<K, Integer> budget, Map<Object, Integer> spent) {
    return spent.merge(item, 1, Integer::sum) <= budget.getOrDefault(item, 0);
  }

  private static Signature signature(Operator operator) {
    Step.Shuffle shuffle = operator.step(Step.Shuffle.class);
    Set<String> columns =
        Lineage.of(operator, shuffle.keys()).stream()
            .map(source -> source.table().id() + " " + source.column().toLowerCase(Locale.ROOT))
            .collect(toSet());
    return new Signature(shuffle.partitioning(), shuffle.partitions(), columns);
  }

  private static OwnJoin ownJoin(Operator join, boolean shuffles) {
    return new OwnJoin(
        Plan.scansUnder(join).stream()
            .map(scan -> scan.step(Step.Scan.class).table().id())
            .sorted()
            .toList(),
        shuffles);
  }
}
