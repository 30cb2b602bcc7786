package dev.sparkperf.assertions.internal.model;

import dev.sparkperf.assertions.JoinStrategy;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** What an {@link Operator} does. Counts that are not known are {@link Operator#UNKNOWN}. */
public sealed interface Step {

  /**
   * A read of a table.
   *
   * @param columns the columns and nested fields read
   * @param filtered columns with a filter that lets the source skip data, if the source tells
   * @param pruned partition columns with such a filter
   * @param origin Spark's ids of all of the table's columns in this read
   * @param prePartitioned the source has one partition or is a range, so Spark omits shuffles
   */
  record Scan(
      Table table,
      List<String> columns,
      Optional<Set<String>> filtered,
      Set<String> pruned,
      Extent extent,
      Size size,
      Set<Long> origin,
      boolean prePartitioned)
      implements Step {
    /** The columns by which the source is known to skip data. */
    public List<String> skipsBy() {
      return Stream.concat(pruned.stream(), filtered.orElse(Set.of()).stream()).distinct().toList();
    }
  }

  /**
   * How much of a table a scan opened, and how far it can be spread over tasks.
   *
   * @param unsplittableFiles the number of files if none can be split, else 0
   * @param serial the source is read by one task however large it is
   * @param onlyPartition it read, with no filter on it, the one partition that the table has
   */
  record Extent(
      long files, long partitions, int unsplittableFiles, boolean serial, boolean onlyPartition) {
    public static final Extent UNKNOWN =
        new Extent(Operator.UNKNOWN, Operator.UNKNOWN, 0, false, false);
  }

  /** A table's size as the planner saw it. */
  record Size(long bytes, boolean assumed, long estimatedRows) {
    public static final long LARGE_BYTES = 1L << 30;

    public boolean isLarge() {
      return bytes >= LARGE_BYTES;
    }
  }

  /**
   * A read from the cache. The input is the plan that fills it.
   *
   * @param computed the input ran here, or would have to
   */
  record Cache(int id, boolean computed) implements Step {}

  /** A second use of the exchange or subquery that is the input. */
  record Reuse() implements Step {}

  /** The input yields a value for another operator's expression. */
  record Subquery(boolean runtimeFilter) implements Step {}

  record Shuffle(
      Partitioning partitioning, List<Expr> keys, int partitions, Cause cause, Traffic traffic)
      implements Step {}

  enum Partitioning {
    HASH,
    RANGE,
    SINGLE,
    ROUND_ROBIN,
    /** A partitioner of an RDD or a connector. */
    CUSTOM
  }

  enum Cause {
    /** The operator above needs it. */
    REQUIRED,
    /** The user asked for it. */
    REPARTITION,
    /** A limit gathers rows, with no exchange in Spark's plan. */
    LIMIT,
    RDD
  }

  /**
   * What a shuffle moved.
   *
   * @param rowBytes the rows' size before compression
   * @param bytesRead by each task that read the shuffle
   * @param rowsByPartition before adaptive coalescing; may read the shuffle's files
   */
  record Traffic(
      long bytesWritten,
      long rowBytes,
      List<Long> bytesRead,
      Supplier<List<Long>> rowsByPartition) {
    public static final Traffic UNKNOWN =
        new Traffic(Operator.UNKNOWN, Operator.UNKNOWN, List.of(), List::of);
  }

  /** Adaptive execution reads the shuffle below in this many partitions. */
  record ShuffleRead(int partitions) implements Step {}

  record Broadcast(long bytes) implements Step {}

  /**
   * A join of two inputs.
   *
   * @param buildSide the input that is broadcast or hashed, or -1
   * @param keys the key expressions of each input
   * @param droppedHint the hint that Spark could not follow, or empty
   */
  record Join(
      JoinStrategy strategy, String type, int buildSide, List<List<Expr>> keys, String droppedHint)
      implements Step {
    public boolean broadcasts(int side) {
      return strategy == JoinStrategy.BROADCAST_HASH && buildSide == side;
    }
  }

  /** A partial aggregate shrinks each partition before a shuffle. */
  record Aggregate(List<Expr> keys, List<String> functions, boolean partial) implements Step {}

  record Filter(Expr condition) implements Step {
    /** The conditions without null checks, which Spark adds to nearly every plan. */
    public List<Expr> tests() {
      return condition.conjuncts().stream().filter(part -> !part.isCall("isnotnull")).toList();
    }
  }

  record Project() implements Step {}

  record Sort(List<Expr> keys, boolean global) implements Step {}

  record Window(List<Expr> keys) implements Step {}

  record Limit(int rows, boolean global) implements Step {}

  record Coalesce(int partitions) implements Step {}

  record Union() implements Step {}

  /** Turns rows into objects for a typed operation, which may use any of their columns. */
  record Deserialize() implements Step {}

  /** A typed map, flatMap or mapGroups. */
  record Lambda(String name) implements Step {
    public boolean keepsRows() {
      return name.equals("typed map");
    }

    public boolean groups() {
      return name.contains("group");
    }
  }

  /** The target is a path or a table's name; the columns are those it is partitioned by. */
  record Write(String target, List<Expr> partitionColumns, boolean reportsFiles) implements Step {}

  /** Stands for a part of the query that Spark knows to have no rows. */
  record Empty() implements Step {}

  /** Turns the objects of a typed operation back into rows. */
  record Serialize() implements Step {}

  record Other(String name) implements Step {}
}
