package dev.sparkperf.assertions;

import dev.sparkperf.assertions.internal.check.ReadChecks;
import dev.sparkperf.assertions.internal.model.Stage;
import dev.sparkperf.assertions.internal.model.Step;
import dev.sparkperf.assertions.internal.model.TableReads;
import dev.sparkperf.assertions.internal.model.Work;
import dev.sparkperf.assertions.internal.result.RunText;
import java.util.List;
import java.util.function.ToLongFunction;

/**
 * All that a block made Spark do. Print it to choose a first budget, then check it with {@link
 * SparkPerfAssertions#assertThatRun(SparkRun)}. Tables are named as in {@link WorkAssert}. In the
 * examples, {@code orders} has 24,000 rows with 3 statuses, in 24 monthly partitions of one file
 * each.
 *
 * <pre>{@code
 * SparkRun run = measure(spark, () -> orders.where("month = '2026-01'").groupBy("status").count().collect());
 * }</pre>
 */
public final class SparkRun {
  private final Work work;

  SparkRun(Work work) {
    this.work = work;
  }

  Work work() {
    return work;
  }

  /**
   * The root SQL executions and RDD actions. Listing files and finding a schema are none.
   *
   * <pre>{@code
   * assertThat(run.actions()).isEqualTo(1); // passes
   * assertThat(run.actions()).isZero(); // fails
   * }</pre>
   */
  public int actions() {
    return work.userActions().size();
  }

  /**
   * All jobs, also those that list files or find a schema.
   *
   * <pre>{@code
   * assertThat(run.jobs()).isEqualTo(2); // passes
   * assertThat(run.jobs()).isEqualTo(1); // fails
   * }</pre>
   */
  public int jobs() {
    return work.jobs();
  }

  /**
   * The stages that were submitted, without skipped ones.
   *
   * <pre>{@code
   * assertThat(run.stages()).isEqualTo(2); // passes
   * assertThat(run.stages()).isEqualTo(1); // fails
   * }</pre>
   */
  public int stages() {
    return work.stages().size();
  }

  /**
   * The tasks that succeeded. A retried task counts once.
   *
   * <pre>{@code
   * assertThat(run.tasks()).isEqualTo(2); // passes
   * assertThat(run.tasks()).isEqualTo(24); // fails
   * }</pre>
   */
  public long tasks() {
    return work.tasks();
  }

  /**
   * For each stage in order, the records that each of its tasks read.
   *
   * <pre>{@code
   * assertThat(run.rowsPerTask().get(0)).containsExactly(1000L); // passes
   * assertThat(run.rowsPerTask().get(0)).hasSize(24); // fails
   * }</pre>
   */
  public List<List<Long>> rowsPerTask() {
    return work.stages().stream().map(Stage::rowsPerTask).toList();
  }

  /**
   * The shuffles. One that is reused counts once.
   *
   * <pre>{@code
   * assertThat(run.shuffles()).isEqualTo(1); // passes
   * assertThat(run.shuffles()).isZero(); // fails
   * }</pre>
   */
  public int shuffles() {
    return work.shaped(Step.Shuffle.class).size();
  }

  /**
   * The rows written to all shuffles.
   *
   * <pre>{@code
   * assertThat(run.shuffledRows()).isEqualTo(3); // passes
   * assertThat(run.shuffledRows()).isEqualTo(1000); // fails
   * }</pre>
   */
  public long shuffledRows() {
    return work.shuffledRows();
  }

  /**
   * The bytes written to all shuffles, after compression.
   *
   * <pre>{@code
   * assertThat(run.shuffledBytes()).isLessThan(1024); // passes
   * assertThat(run.shuffledBytes()).isZero(); // fails
   * }</pre>
   */
  public long shuffledBytes() {
    return work.shuffledBytes();
  }

  /**
   * The rows that all scans of a table put out.
   *
   * <pre>{@code
   * assertThat(run.rowsRead("orders")).isEqualTo(1000); // passes
   * assertThat(run.rowsRead("orders")).isEqualTo(24_000); // fails
   * }</pre>
   *
   * @throws IllegalArgumentException if no such table was read, or its source does not tell
   */
  public long rowsRead(String table) {
    return read(table, TableReads::rows, "rows");
  }

  /**
   * The files that all scans of a table were given.
   *
   * <pre>{@code
   * assertThat(run.filesRead("orders")).isEqualTo(1); // passes
   * assertThat(run.filesRead("orders")).isEqualTo(24); // fails
   * }</pre>
   *
   * @throws IllegalArgumentException if no such table was read, or its source does not tell
   */
  public long filesRead(String table) {
    return read(table, TableReads::files, "files");
  }

  /**
   * The partitions that all scans of a table opened.
   *
   * <pre>{@code
   * assertThat(run.partitionsRead("orders")).isEqualTo(1); // passes
   * assertThat(run.partitionsRead("orders")).isEqualTo(24); // fails
   * }</pre>
   *
   * @throws IllegalArgumentException if no such table was read, or its source does not tell
   */
  public long partitionsRead(String table) {
    return read(table, TableReads::partitions, "partitions");
  }

  private long read(String table, ToLongFunction<TableReads> count, String what) {
    TableReads reads = ReadChecks.measured(work, table);
    return ReadChecks.known(reads, count.applyAsLong(reads), what);
  }

  /** The actions with their lines, jobs and stages, and each table, shuffle and broadcast. */
  @Override
  public String toString() {
    return RunText.of(work);
  }
}
