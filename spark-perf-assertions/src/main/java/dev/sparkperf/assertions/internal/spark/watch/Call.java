package dev.sparkperf.assertions.internal.spark.watch;

import static java.util.stream.Collectors.toSet;

import dev.sparkperf.assertions.internal.model.SourceLine;
import dev.sparkperf.assertions.internal.spark.lines.Mark;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.spark.sql.SparkSession;

/**
 * What one call from a test into production code has done so far. Its actions are judged together,
 * so that the rules see work that is repeated.
 */
final class Call {
  /** Enough to show a loop. Each further action would be judged with all before it. */
  private static final int MOST_ACTIONS = 8;

  final SparkSession spark;
  final StandIns standIns = new StandIns();

  private final List<SourceLine> from;
  private final List<JobPart> parts = new ArrayList<>();
  private final List<Replan> plans = new ArrayList<>();
  private final Set<List<Object>> places = new HashSet<>();
  private final Set<String> cached = new HashSet<>();

  /** The lines at which it has built Datasets since its first action. */
  private final Set<SourceLine> builtLater = new HashSet<>();

  Call(SparkSession spark, Authors authors) {
    this.spark = spark;
    from = authors.call();
  }

  boolean hasItsResultUsed() {
    return parts.stream().anyMatch(part -> !part.ranByJob());
  }

  /** Tells that a Dataset is being built, which may be the result of this call. */
  void noteBuilding(Authors authors) {
    if (from.equals(authors.call())) {
      authors.stack().stream().findFirst().ifPresent(builtLater::add);
    }
  }

  /** Whether an action belongs to this call. */
  boolean goesOnWith(JobPart part, List<Object> place, Authors authors) {
    if (hasItsResultUsed() || plans.size() >= MOST_ACTIONS) {
      return false;
    }
    boolean related = parts.stream().anyMatch(part::sharesAStepWith);
    if (part.ranByJob()) {
      // A loop in the job and a loop in the test have the same stack.
      return from.equals(authors.call()) && (related || !places.contains(place));
    }
    // A job that writes its result may return it only for its tests.
    if (parts.stream().anyMatch(JobPart::writes)) {
      return false;
    }
    return related
        || Mark.lineOf(part.root())
            .filter(line -> builtLater.contains(line.inSql(0, 0)))
            .isPresent();
  }

  /** The rules tell the actions of a loop apart by their plans, so each needs one of its own. */
  boolean has(Replan plan) {
    return plans.contains(plan);
  }

  /** Adds an action, and gives all so far. */
  Rehearsed add(Draft draft, Replan plan, List<Object> place, Predicate<SourceLine> isJobs) {
    parts.add(draft.part());
    places.add(place);
    plans.add(plan);
    cached.addAll(draft.cached());
    List<Replan> all = List.copyOf(plans);
    return new Rehearsed(
        () -> plan.get().with(all.stream().flatMap(each -> each.get().actions().stream()).toList()),
        draft.matches(),
        Set.copyOf(cached),
        parts.stream().flatMap(part -> PartitionCounts.derivedIn(part).stream()).collect(toSet()),
        isJobs);
  }
}
