package dev.sparkperf.assertions.internal.model;

import java.util.List;
import java.util.Set;

/**
 * A stage that was submitted, summed over its successful tasks.
 *
 * @param rowsPerTask the records that each task read from sources, caches and shuffles
 * @param operations the RDD operations in it, such as {@code groupByKey}
 */
public record Stage(
    int id, int jobId, List<Long> rowsPerTask, Set<String> operations, Totals totals) {
  public record Totals(
      long inputRecords,
      long shuffleRowsRead,
      long shuffleBytesRead,
      long shuffleRowsWritten,
      long shuffleBytesWritten,
      long outputRecords,
      long resultBytes,
      long spilledBytes) {}

  public int tasks() {
    return rowsPerTask.size();
  }
}
