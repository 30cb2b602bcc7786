package dev.sparkperf.assertions;

/** How Spark executes a join. */
public enum JoinStrategy {
  /** One side is sent whole to every executor. The other stays in place. */
  BROADCAST_HASH,
  /** Both sides are shuffled by key, and one is hashed. */
  SHUFFLED_HASH,
  /** Both sides are shuffled by key and sorted. */
  SORT_MERGE,
  /** One side is broadcast, and every pair of rows is compared. */
  NESTED_LOOP,
  /** Every partition of one side meets every partition of the other. */
  CARTESIAN
}
