package dev.sparkperf.assertions.internal.check;

import static java.util.stream.Collectors.joining;

import dev.sparkperf.assertions.Pitfall;
import dev.sparkperf.assertions.internal.model.Action;
import dev.sparkperf.assertions.internal.model.Bytes;
import dev.sparkperf.assertions.internal.model.Operator;
import dev.sparkperf.assertions.internal.model.Step;
import dev.sparkperf.assertions.internal.model.Text;
import dev.sparkperf.assertions.internal.model.Work;
import dev.sparkperf.assertions.internal.result.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/** Checks on the totals of a run. */
public final class RunChecks {
  private RunChecks() {}

  public static Verdict noJob(Work work) {
    return withActions(
            // Spark answers an action on in-memory rows on the driver. In production that is a job.
            work.jobs() == 0 && !work.actions().isEmpty()
                ? Verdict.of(
                    false,
                    "no job",
                    "an action ran, which needed none only because its rows are on the driver")
                : ShapeChecks.atMost(0, work.jobs(), "job"),
            work.actions(),
            action -> "")
        .remedy(
            work.userActions().isEmpty()
                ? "give the reader a schema, so that it need not open the files"
                : "return the Dataset, and leave the action to the caller");
  }

  public static Verdict actionsAtMost(Work work, int limit) {
    return withActions(
            ShapeChecks.atMost(limit, work.userActions().size(), "action"),
            work.userActions(),
            action -> "")
        .remedy(
            "drop any count() or show() that is only for logs, or take the figure with observe();"
                + " each action computes its Dataset again");
  }

  public static Verdict jobsAtMost(Work work, int limit) {
    return Guards.onWholeWork(
        work,
        withActions(
                ShapeChecks.atMost(limit, work.jobs(), "job"),
                work.actions(),
                action -> ": " + Text.count(action.effects().jobIds().size(), "job"))
            .remedy(
                "drop an action or an exchange; with adaptive execution each shuffle and broadcast"
                    + " is a job of its own"));
  }

  public static Verdict tasksAtMost(Work work, long limit) {
    return Guards.onWholeWork(
        work,
        withActions(
                ShapeChecks.atMost(limit, work.tasks(), "task"),
                work.actions(),
                action ->
                    ": "
                        + action.effects().stages().stream()
                            .limit(20)
                            .map(stage -> Text.number(stage.tasks()))
                            .collect(joining(" + "))
                        + " tasks")
            .remedy("use fewer shuffle partitions, or let adaptive execution coalesce them"));
  }

  public static Verdict noSpill(Work work) {
    ToLongFunction<Action> spilled =
        action ->
            action.effects().stages().stream()
                .mapToLong(stage -> stage.totals().spilledBytes())
                .sum();
    long total = work.actions().stream().mapToLong(spilled).sum();
    Verdict verdict =
        Verdict.of(
            total == 0,
            "no spill",
            total == 0 ? "there was none" : Bytes.format(total) + " spilled");
    Guards.onRows(work, verdict);
    return Guards.onWholeWork(
        work,
        withActions(
                verdict,
                work.actions().stream().filter(action -> spilled.applyAsLong(action) > 0).toList(),
                action -> ": " + Bytes.format(spilled.applyAsLong(action)))
            .remedy(
                "use more shuffle partitions, drop columns before the sort or aggregate, or spread"
                    + " a skewed key")
            .measure("spilled bytes", "bytes", (double) total));
  }

  public static Verdict filesWrittenAtMost(Work work, long limit) {
    List<Action> writers = new ArrayList<>();
    for (Action action : work.userActions()) {
      List<Operator> writes = action.plan().active(Step.Write.class);
      boolean output =
          action.effects().stages().stream().anyMatch(stage -> stage.totals().outputRecords() > 0);
      boolean silent =
          writes.isEmpty()
              ? output
              : writes.stream().noneMatch(write -> write.step(Step.Write.class).reportsFiles());
      if (silent && action.effects().filesWritten() == 0) {
        throw new IllegalArgumentException(
            "The writer of " + action + " does not report how many files it wrote.");
      } else if (!writes.isEmpty() || action.effects().filesWritten() > 0) {
        writers.add(action);
      }
    }
    if (writers.isEmpty() && limit > 0) {
      throw new IllegalArgumentException(
          "The block wrote nothing, so there are no files to count.");
    }
    Guards.requireLimit(limit);
    long files = work.filesWritten();
    Verdict verdict =
        Verdict.of(
            files <= limit,
            "at most " + Text.count(limit, "file") + " to be written",
            Text.number(files) + (files == 1 ? " was" : " were"));
    Guards.onRows(work, limit, verdict);
    return Guards.onWholeWork(
        work,
        withActions(
                verdict,
                writers,
                action -> ": " + Text.count(action.effects().filesWritten(), "file"))
            .remedy(
                "repartition by the columns of partitionBy before the write; each task writes a"
                    + " file into every folder that it has rows for")
            .measure("files written", "files", (double) files));
  }

  public static Verdict nothingCached(Work work) {
    List<String> left = work.leakedCaches();
    return Verdict.of(
            left.isEmpty(),
            "nothing to be left cached",
            "found " + (left.isEmpty() ? "nothing" : left.size()))
        .facts("cached", left)
        .remedy(Pitfall.CACHE_LEAKED.remedy());
  }

  private static Verdict withActions(
      Verdict verdict, List<Action> actions, Function<Action, String> detail) {
    return verdict.facts(
        "action", actions.stream().map(action -> action + detail.apply(action)).toList());
  }
}
