package dev.sparkperf.assertions.internal.spark;

import static dev.sparkperf.assertions.internal.spark.Scala.call;
import static dev.sparkperf.assertions.internal.spark.Scala.is;
import static dev.sparkperf.assertions.internal.spark.Scala.number;

import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.jspecify.annotations.Nullable;

/**
 * Counts the rows in each partition of a shuffle by reading its files, with no job. Once partitions
 * are coalesced Spark reports only compressed sizes, and a hot key compresses to almost nothing.
 */
final class ShuffleFiles implements Supplier<List<Long>> {
  /** Spark deletes the files when this becomes unreachable. */
  private final ShuffleDependency<?, ?, ?> dependency;

  private final int partitions;
  private @Nullable List<Long> rows;

  ShuffleFiles(Object dependency, int partitions) {
    this.dependency = (ShuffleDependency<?, ?, ?>) dependency;
    this.partitions = partitions;
  }

  /** Empty if the files are gone. */
  @Override
  public synchronized List<Long> get() {
    if (rows == null) {
      try {
        rows =
            dependency.rdd().context().isStopped()
                ? List.of()
                : IntStream.range(0, partitions).mapToObj(this::count).toList();
      } catch (Exception e) {
        if (!is(e, "FetchFailedException")) {
          throw e;
        }
        rows = List.of();
      }
    }
    return rows;
  }

  private long count(int partition) {
    TaskContext task = (TaskContext) call(Scala.singleton(TaskContext.class.getName()), "empty");
    Object reader =
        call(
            call(SparkEnv.get(), "shuffleManager"),
            "getReader",
            dependency.shuffleHandle(),
            partition,
            partition + 1,
            task,
            call(task.taskMetrics(), "createTempShuffleReadMetrics"));
    try {
      return number(call(reader, "read"), "size");
    } finally {
      call(task, "markTaskCompleted", scala.Option.empty());
    }
  }
}
