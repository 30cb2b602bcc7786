package dev.sparkperf.assertions.internal.result;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.sparkperf.assertions.Pitfall;
import dev.sparkperf.assertions.internal.model.Conditions;
import dev.sparkperf.assertions.internal.model.SourceLine;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one check found. The failure message and every report file are rendered from this.
 *
 * @param check the call, such as {@code hasShufflesAtMost(1)}
 * @param at the lines that built the guilty operators, the main one first
 * @param plan the part of the plans that a message shows
 * @param plans the whole plans of the actions that the check marks, or else of the first actions
 * @param tables every name of the tables that were read
 * @param cost null if no table that was read has a production size
 */
public record Result(
    String check,
    Outcome outcome,
    String headline,
    List<Fact> facts,
    List<SourceLine> at,
    List<PlanLine> plan,
    List<Measure> measures,
    List<TaskRows> taskRows,
    List<Finding> pitfalls,
    @Nullable Samples timing,
    @Nullable Diff baseline,
    @Nullable Conditions conditions,
    List<ActionPlan> plans,
    List<String> tables,
    @Nullable Cost cost) {

  /** The key of facts that are printed although the check passed. */
  public static final String NOTICE = "note";

  /** The check that stands for the pitfall rules over all that a test ran. */
  public static final String GATE = "sparkperf.pitfalls";

  public enum Outcome {
    PASSED,
    FAILED,
    REFUSED
  }

  public record Fact(String key, String value) {}

  /**
   * One operator of a plan, below the nearest earlier line with a smaller depth.
   *
   * @param rows counted in the test; {@link #NO_ROWS} if unknown, as in the report's JSON
   * @param production null where the forecast would only repeat the fixture
   * @param at the user's line that built it
   */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record PlanLine(
      int depth,
      String text,
      long rows,
      boolean guilty,
      String note,
      Role role,
      @Nullable Volume production,
      @Nullable String at) {
    public static final long NO_ROWS = -1;

    public PlanLine(int depth, String text, long rows, boolean guilty, String note, Role role) {
      this(depth, text, rows, guilty, note, role, null, null);
    }

    public enum Role {
      SOURCE,
      EXCHANGE,
      OTHER
    }

    /** A line that stands for operators which are left out. */
    static PlanLine remark(int depth, String text) {
      return new PlanLine(depth, text, NO_ROWS, false, "", Role.OTHER);
    }

    PlanLine atDepth(int other) {
      return new PlanLine(other, text, rows, guilty, note, role, production, at);
    }
  }

  /**
   * What an operator is likely to put out in production.
   *
   * @param bytes that a scan reads, a shuffle writes or a broadcast holds; null for other operators
   * @param partitions those that a scan opens, such as "91 of 1,095 partitions"
   */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record Volume(long rows, @Nullable Long bytes, @Nullable String partitions) {}

  /**
   * The whole plan of one action.
   *
   * @param action such as {@code save at Gold.java:40}
   * @param size its number of operators
   * @param operators empty if the result leaves them out, to stay small
   */
  public record ActionPlan(String action, int size, List<PlanLine> operators) {}

  /**
   * What a job is likely to cost in production.
   *
   * @param job names its actions
   * @param unsizedTables those with no production size, which add nothing to the figures
   * @param workHidden some of the work has no plan that could be forecast
   */
  public record Cost(
      String job,
      long bytesRead,
      long bytesShuffled,
      long bytesBroadcast,
      long largestTaskBytes,
      List<String> unsizedTables,
      boolean workHidden) {}

  /** A figure to follow over time. Smaller is better, unless the unit is {@link #SPEEDUP}. */
  public record Measure(String name, String unit, double value) {
    public static final String NANOSECONDS = "ns";
    public static final String SPEEDUP = "times as fast";
  }

  /** The rows that the tasks of a stage read. For many tasks, the largest of each run of them. */
  public record TaskRows(String stage, int tasks, List<Long> rows) {}

  /**
   * A pitfall that was found.
   *
   * @param reason why it hurts
   * @param ignoredBecause empty if it counts
   * @param fingerprint the same after edits elsewhere in the job
   * @param at the line that built the guilty operator
   * @param bytes what it concerns in production, or 0 if that is unknown
   */
  public record Finding(
      Pitfall pitfall,
      String detail,
      String reason,
      String remedy,
      String ignoredBecause,
      List<String> tables,
      String fingerprint,
      @Nullable SourceLine at,
      double bytes) {}

  /**
   * The times of a timed check.
   *
   * @param thresholdNanos the time that the candidate's median had to stay under
   */
  public record Samples(
      String candidate,
      List<Long> candidateNanos,
      String reference,
      List<Long> referenceNanos,
      double thresholdNanos) {}

  /**
   * A job beside its baseline.
   *
   * @param changes the main one first
   */
  public record Diff(String name, String expected, String actual, List<CostChange> changes) {}

  public static Result refusal(String check, String cause) {
    return bare(check, Outcome.REFUSED, cause, List.of());
  }

  /** A result with no facts, plans or figures. */
  public static Result bare(
      String check, Outcome outcome, String headline, List<Finding> pitfalls) {
    return new Result(
        check, outcome, headline, List.of(), List.of(), List.of(), List.of(), List.of(), pitfalls,
        null, null, null, List.of(), List.of(), null);
  }

  /** Whether this says that the rules could not judge a test. That fails no test. */
  public boolean leavesTestUnjudged() {
    return outcome == Outcome.REFUSED && check.equals(GATE);
  }

  /** The text of a failure. */
  public String message() {
    return MessageText.of(this);
  }
}
