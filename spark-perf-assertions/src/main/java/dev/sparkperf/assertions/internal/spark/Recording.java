package dev.sparkperf.assertions.internal.spark;

import static java.util.Objects.requireNonNull;

import dev.sparkperf.assertions.Job;
import dev.sparkperf.assertions.internal.model.Action;
import dev.sparkperf.assertions.internal.model.Work;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.spark.MapOutputTrackerMaster;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.SparkSession;

/** Records all that a SparkContext runs from {@link #start} to {@link #finish}. */
public final class Recording implements AutoCloseable {

  private static final Map<SparkContext, Thread> MEASURING = new ConcurrentHashMap<>();

  private final SparkSession spark;
  private final List<Assumption> assumed;
  private final Caches.Snapshot cachedBefore;
  private final EventWindow window;
  private List<Activity> activities = List.of();

  private Recording(SparkSession spark, boolean watching) {
    this.spark = Sessions.usable(spark);
    assumed = AssumedSizes.openIn(spark);
    cachedBefore = Caches.snapshot(spark);
    window = new EventWindow(spark.sparkContext(), watching);
  }

  /**
   * Starts to watch a test's body. It overlaps any other recording, and skips {@link #unwatched}.
   */
  public static Recording start(SparkSession spark) {
    return new Recording(spark, true);
  }

  /** Runs the block once, and gives what it made Spark do. */
  public static Work of(SparkSession spark, Job block) {
    requireNonNull(block, "job");
    return alone(
        spark,
        recording -> {
          block.run();
          return recording.finish();
        });
  }

  interface Use<T> {
    T of(Recording recording) throws Exception;
  }

  /** Opens a recording that no other thread's may overlap. */
  static <T> T alone(SparkSession spark, Use<T> use) {
    SparkContext context = Sessions.usable(spark).sparkContext();
    Thread owner = MEASURING.putIfAbsent(context, Thread.currentThread());
    if (owner != null && !owner.equals(Thread.currentThread())) {
      throw new IllegalArgumentException(
          "The thread \""
              + owner.getName()
              + "\" is measuring a block on the same SparkContext, and their work cannot be told"
              + " apart. Measure one block at a time.");
    }
    try (Recording recording = new Recording(spark, false)) {
      return use.of(recording);
    } catch (Exception thrown) {
      throw Failures.<RuntimeException>rethrow(thrown);
    } finally {
      if (owner == null) {
        MEASURING.remove(context);
      }
    }
  }

  /** Runs the library's own jobs, which are no part of what a test's body did. */
  public static <T> T unwatched(SparkSession spark, Supplier<T> work) {
    return EventWindow.muted(Sessions.usable(spark).sparkContext(), work);
  }

  /** Waits for the work that has begun, and converts it. */
  public Work finish() {
    boolean interrupted = Thread.interrupted();
    try {
      activities = window.finish();
      QueryContext queries =
          new QueryContext(
              spark, assumed.stream().filter(AssumedSizes.openIn(spark)::contains).toList());
      List<Action> actions = new RunConverter(queries).convert(activities);
      return new Work(
          true, actions, CacheConverter.since(cachedBefore, queries), queries.conditions());
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /**
   * Drops the shuffle output of the finished work, and the caches that were made since the start.
   */
  void dropResults() {
    if (spark.sparkContext().isStopped()) {
      return;
    }
    MapOutputTrackerMaster tracker =
        (MapOutputTrackerMaster) spark.sparkContext().env().mapOutputTracker();
    activities.stream()
        .flatMap(activity -> activity.shuffleIds.stream())
        .distinct()
        .filter(tracker::containsShuffle)
        .forEach(tracker::unregisterAllMapAndMergeOutput);
    cachedBefore.dropNewer();
  }

  @Override
  public void close() {
    window.close();
  }
}
