package dev.sparkperf.assertions.internal.model;

import java.util.List;
import java.util.Map;

/**
 * How much of a table a scan opened, and how far it can be spread over tasks.
 *
 * @param unsplittableFiles the number of files if none can be split, else 0
 * @param serial the source is read by one task however large it is
 * @param onlyPartition it read, with no filter on it, the one partition that the table has
 * @param givenTasks the number of connections to a database, which the code names
 */
public record Extent(
    Count files,
    Count partitions,
    int unsplittableFiles,
    boolean serial,
    boolean onlyPartition,
    Input input,
    Whole whole,
    Skipping skipping,
    Count givenTasks) {
  public static final Extent UNKNOWN = new Extent(Count.UNKNOWN, Count.UNKNOWN, 0, false, false);

  public Extent(
      Count files, Count partitions, int unsplittableFiles, boolean serial, boolean onlyPartition) {
    this(
        files,
        partitions,
        unsplittableFiles,
        serial,
        onlyPartition,
        Input.UNKNOWN,
        Whole.UNKNOWN,
        Skipping.PLAIN,
        Count.UNKNOWN);
  }

  /**
   * What a scan was given.
   *
   * @param locations of its files, in the form of {@link Table#paths()}
   * @param complete it is the whole table, and the source leaves out no row
   * @param inferredByFile to infer a schema, its reader takes each file as one record
   */
  public record Input(List<String> locations, boolean complete, boolean inferredByFile) {
    public static final Input UNKNOWN = new Input(List.of(), false, false);
    public static final Input COMPLETE = new Input(List.of(), true, false);
  }

  /**
   * What the fixture holds of the table, whatever the scan read.
   *
   * @param countable the local files whose rows can be counted, where the source keeps no total
   */
  public record Whole(Count files, Count partitions, Count rows, List<String> countable) {
    public static final Whole UNKNOWN =
        new Whole(Count.UNKNOWN, Count.UNKNOWN, Count.UNKNOWN, List.of());
  }

  /**
   * What the columns that a scan filters and prunes by do not tell.
   *
   * @param keptValues for each partition column whose filters leave out nothing, its number of
   *     values
   * @param obstacles by column, why the source cannot use a filter on it
   * @param followsSearch it opens only the files in which another scan of its operation found rows
   */
  public record Skipping(
      Map<String, Long> keptValues, Map<String, String> obstacles, boolean followsSearch) {
    public static final Skipping PLAIN = new Skipping(Map.of(), Map.of(), false);
  }

  public Extent with(Input input) {
    return with(input, whole, skipping, givenTasks);
  }

  public Extent with(Whole whole) {
    return with(input, whole, skipping, givenTasks);
  }

  public Extent with(Skipping skipping) {
    return with(input, whole, skipping, givenTasks);
  }

  private Extent with(Input input, Whole whole, Skipping skipping, Count tasks) {
    return new Extent(
        files, partitions, unsplittableFiles, serial, onlyPartition, input, whole, skipping, tasks);
  }

  public Extent inTasks(Count tasks) {
    return with(input, whole, skipping, tasks);
  }
}
