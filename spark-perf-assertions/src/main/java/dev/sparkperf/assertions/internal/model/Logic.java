package dev.sparkperf.assertions.internal.model;

import static java.util.stream.Collectors.toCollection;

import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * What the query said before Spark optimized it.
 *
 * @param longestChain the most projections and filters stacked on each other
 * @param foldedUdfs UDFs over in-memory rows, which the optimizer may evaluate itself
 * @param removed why the optimizer dropped the work that a check would look at, or empty
 */
public record Logic(
    long nodes,
    int longestChain,
    int joins,
    List<Computation> computations,
    Set<String> foldedUdfs,
    String removed) {
  public static final Logic NONE = new Logic(0, 0, 0, List.of(), Set.of(), "");

  /**
   * A step and all below it.
   *
   * @param id equal where two actions hold the same computation
   * @param costly more than a filter
   */
  public record Computation(int id, String name, boolean costly, Set<String> tableIds) {}

  public Logic plus(Logic other) {
    return new Logic(
        Math.max(nodes, other.nodes),
        Math.max(longestChain, other.longestChain),
        joins + other.joins,
        Stream.concat(computations.stream(), other.computations.stream()).toList(),
        Stream.concat(foldedUdfs.stream(), other.foldedUdfs.stream())
            .collect(toCollection(TreeSet::new)),
        removed.isEmpty() ? other.removed : removed);
  }
}
