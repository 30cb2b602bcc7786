package dev.sparkperf.assertions;

/** A mistake that {@link WorkAssert#hasNoPitfalls()} looks for. */
public enum Pitfall {
  /** A cartesian or nested loop join between two sides with many rows. */
  NESTED_LOOP_JOIN(
      "join on an equality; write an OR as a union of two joins, and add a coarse key to a range"),
  /** A large side of a join is broadcast. */
  LARGE_BROADCAST("move the broadcast() hint to the small side, or give that side statistics"),
  /** A large side is shuffled to meet one that is small enough to broadcast. */
  MISSED_BROADCAST("wrap the small side in broadcast(), or give it statistics"),
  /** Spark could not follow a join hint. */
  DROPPED_HINT(
      "change the join type or hint the other side: Spark cannot build on a side whose unmatched"
          + " rows the join keeps"),
  /** A join puts out several times as many rows as either side has. */
  ROW_EXPLOSION("aggregate or deduplicate one side on the key before the join"),
  /** A bucketed table is shuffled for a join on its bucket columns. */
  BUCKETING_LOST(
      "join on exactly the bucket columns, with the same types and number of buckets on both"
          + " sides"),
  /** One partition of a join or window gets far more rows than the others. */
  SKEWED_KEY("handle the hot key apart (it is often null), salt it, or broadcast the other side"),
  /** A cast, date function, UDF or lambda keeps a filter from the source. */
  FILTER_NOT_PUSHED("compare the bare column with a value of its own type"),
  /** All partitions of a large table are read for a small part of its rows. */
  UNPRUNED_PARTITIONS("add a filter on a partition column"),
  /** Columns or nested fields are read and not used. */
  UNUSED_COLUMNS(
      "select the columns and fields that you need before the explode or the typed lambda"),
  /** A table is read once more to find its schema. */
  SCHEMA_INFERENCE("give the reader a schema"),
  /** A large table is in files that cannot be split over tasks. */
  UNSPLITTABLE_FILE(
      "store it as Parquet, uncompressed or bzip2 without multiLine, or in many files"),
  /** Many rows go through one task. */
  SINGLE_PARTITION(
      "keep the work in many partitions: give a window a partitionBy, reduce rows before"
          + " repartition(1) in place of coalesce(1), give a JDBC read a partitionColumn"),
  /** A write makes many more files than it needs. */
  SMALL_FILES(
      "repartition by the columns of partitionBy before the write, or use fewer partitions"),
  /** An RDD shuffles every row, only to reduce them afterwards. */
  UNCOMBINED_SHUFFLE("use reduceByKey or aggregateByKey, which combine before the shuffle"),
  /** Many rows are brought to the driver. */
  LARGE_COLLECT("filter and aggregate in Spark, or write the rows out"),
  /** Several actions compute the same thing. */
  REPEATED_COMPUTATION(
      "drop the extra action, take its figure with observe(), or cache what they share"),
  /** A query reads a table although a cache holds the rows that it needs. */
  CACHE_MISSED("build the query from the cached Dataset itself"),
  /** A cache is filled, and dropped without a second read. */
  CACHE_NEVER_REUSED("drop the cache(): filling it costs time and memory"),
  /** A cache outlives the job. */
  CACHE_LEAKED("call unpersist() in a finally block after the last use"),
  /** A UDF or another costly expression is evaluated more than once for each row. */
  REPEATED_EXPRESSION(
      "mark a UDF asNondeterministic(), or write a built-in as explode(array(call)), so that Spark"
          + " does not copy the call"),
  /** The logical plan is so large that analysing it takes the driver long. */
  BLOATED_PLAN(
      "replace the loop with one select or withColumns, or cut the lineage with localCheckpoint()"),
  /** Generated code is too large for the JIT compiler, or Spark gave up on it. */
  HUGE_GENERATED_CODE(
      "replace a long CASE WHEN with a lookup in a map or a broadcast join, or set"
          + " spark.sql.codegen.hugeMethodLimit=8000");

  private final String remedy;

  Pitfall(String remedy) {
    this.remedy = remedy;
  }

  /**
   * What to try, in one sentence.
   *
   * <pre>{@code
   * assertThat(Pitfall.SCHEMA_INFERENCE.remedy()).contains("schema"); // passes
   * assertThat(Pitfall.SCHEMA_INFERENCE.remedy()).isEmpty(); // fails
   * }</pre>
   */
  public String remedy() {
    return remedy;
  }
}
