package dev.sparkperf.assertions.internal.model;

import java.util.List;
import java.util.Optional;

/**
 * One thing that made Spark work, or one query that was only planned.
 *
 * @param name the Spark method that the user called
 * @param line the user's file and line, or empty
 * @param plan as it ran, with row counts
 * @param shape the same plan, unless adaptive execution cut parts off because the fixture left them
 *     empty: then the plan as it was before
 * @param blindSpot why the plan does not show all that this action stands for, if it does not
 */
public record Action(
    Kind kind,
    String name,
    String line,
    Plan plan,
    Plan shape,
    Logic logic,
    Optional<BlindSpot> blindSpot,
    Effects effects) {

  public enum Kind {
    QUERY,
    RDD,
    /** Listing files or finding a schema. It has jobs, but is not counted as an action. */
    METADATA
  }

  public enum BlindSpot {
    /** A Dataset was run as an RDD, and Spark published no plan for it. */
    NO_PLAN,
    /** The Dataset had run before the block, and kept its exchanges' output. */
    RAN_BEFORE,
    /** The Dataset was planned before a size was assumed. */
    PLANNED_BEFORE
  }

  /**
   * What running the action did.
   *
   * @param foldersWritten partition folders
   * @param unpersistsBefore how many caches the block had used and dropped when this action began
   * @param feedsRdd the operators whose rows went on to RDD code
   */
  public record Effects(
      List<Integer> jobIds,
      List<Stage> stages,
      long filesWritten,
      long foldersWritten,
      List<GeneratedCode> code,
      int unpersistsBefore,
      List<Operator> feedsRdd) {
    public static final Effects NONE =
        new Effects(List.of(), List.of(), 0, 0, List.of(), 0, List.of());
  }

  /** The code of a large whole-stage, which ends at {@code top}. */
  public record GeneratedCode(Operator top, int largestMethodBytes, boolean fellBack) {}

  public static Action planned(Plan plan, Logic logic) {
    return new Action(Kind.QUERY, "plan", "", plan, plan, logic, Optional.empty(), Effects.NONE);
  }

  /** The rows that were read to infer a schema. Taking a CSV file's header is not inference. */
  public long rowsInferred() {
    return kind != Kind.METADATA
        ? 0
        : effects.stages().stream()
            .mapToLong(stage -> stage.totals().inputRecords())
            .filter(rows -> rows > 1)
            .sum();
  }

  @Override
  public String toString() {
    return line.isEmpty() ? name : name + " at " + line;
  }
}
