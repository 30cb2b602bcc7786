package dev.sparkperf.assertions.internal.spark;

import static dev.sparkperf.assertions.internal.spark.Scala.call;
import static dev.sparkperf.assertions.internal.spark.Scala.flag;
import static dev.sparkperf.assertions.internal.spark.Scala.is;
import static dev.sparkperf.assertions.internal.spark.Scala.text;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.sparkperf.assertions.Job;
import dev.sparkperf.assertions.internal.model.Action;
import dev.sparkperf.assertions.internal.model.Operator;
import dev.sparkperf.assertions.internal.model.Plan;
import dev.sparkperf.assertions.internal.model.Text;
import dev.sparkperf.assertions.internal.model.Work;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.LiveListenerBus;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.SparkPlan;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionTimeoutException;

/** Records all that a SparkContext runs from {@link #start} to {@link #finish}. */
public final class Recording implements AutoCloseable {
  /** A queue of our own: on the shared one, any slow listener would delay or drop our events. */
  private static final String QUEUE = "sparkPerf";

  private static final Duration LONGEST_SILENCE = Duration.ofMinutes(2);

  /** A job that is rejected on submission takes an id and posts no event. */
  private static final Duration LONGEST_SUBMISSION = Duration.ofSeconds(2);

  /** A test may leave a job running on purpose. Watching it must not hold up the build. */
  private static final Duration LONGEST_WATCH = Duration.ofSeconds(10);

  private static final Map<SparkContext, Thread> MEASURING = new ConcurrentHashMap<>();

  private final SparkSession spark;
  private final SparkContext context;
  private final LiveListenerBus bus;
  private final EventTally tally;
  private final boolean watching;
  private final long droppedBefore;
  private final List<Assumption> assumed;
  private final Caches.Snapshot cachedBefore;

  private Recording(SparkSession spark, boolean watching) {
    this.watching = watching;
    this.spark = Sessions.usable(spark);
    context = spark.sparkContext();
    bus = context.listenerBus();
    assumed = AssumedSizes.openIn(spark);
    cachedBefore = Caches.snapshot(spark);
    tally = new EventTally(context.dagScheduler().numTotalJobs(), watching);
    droppedBefore = dropped();
    bus.addToQueue(tally, QUEUE);
    bus.post(new EventTally.Marker(tally, EventTally::open));
  }

  /**
   * Starts to watch a test's body. It overlaps any other recording, and skips {@link #unwatched}.
   */
  public static Recording start(SparkSession spark) {
    return new Recording(spark, true);
  }

  /** Runs the block once, and gives what it made Spark do. */
  public static Work of(SparkSession spark, Job block) {
    return measure(spark, block, Recording::finish);
  }

  static <T> T measure(SparkSession spark, Job block, Function<Recording, T> finish) {
    requireNonNull(block, "job");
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
      block.run();
      return finish.apply(recording);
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
    LiveListenerBus bus = Sessions.usable(spark).sparkContext().listenerBus();
    bus.post(new EventTally.Marker(null, tally -> tally.mute(1)));
    try {
      return work.get();
    } finally {
      bus.post(new EventTally.Marker(null, tally -> tally.mute(-1)));
    }
  }

  /** Waits for the work that has begun, and converts it. */
  public Work finish() {
    boolean interrupted = Thread.interrupted();
    try {
      requireRunning();
      awaitEvents();
      QueryContext queries =
          new QueryContext(
              spark, assumed.stream().filter(AssumedSizes.openIn(spark)::contains).toList());
      List<Action> actions = new RunConverter(queries).convert(tally.activities());
      return new Work(true, actions, caches(queries), queries.conditions());
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** The shuffles that the recorded jobs wrote or read. */
  Set<Integer> shuffleIds() {
    return tally.activities().stream()
        .flatMap(activity -> activity.shuffleIds.stream())
        .collect(toSet());
  }

  @Override
  public void close() {
    // Stopping the queue waits for its thread, which an interrupt would cut short.
    boolean interrupted = Thread.interrupted();
    bus.removeListener(tally);
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private void awaitEvents() {
    int nextJobId = context.dagScheduler().numTotalJobs();
    drain(it -> it.close(nextJobId));
    await(tally::sawEveryJob, LONGEST_SUBMISSION);
    awaitWhileBusy(tally::isIdle);
    // An adaptive query can return while a stage that it no longer needs is still on its way.
    List<Object> stragglers = new ArrayList<>();
    for (Activity activity : tally.activities()) {
      if (activity.query != null && !activity.failed) {
        for (SparkPlan node :
            new PlanWalk(true)
                .from(activity.query.executedPlan(), new PlanWalk.Place(true, false, 0))) {
          if (is(node, "AdaptiveSparkPlanExec")) {
            PlanWalk.startedStages(node).stream()
                .filter(stage -> !flag(stage, "isMaterialized"))
                .forEach(stage -> stragglers.add(call(stage, "materialize")));
          }
        }
      }
    }
    if (!stragglers.isEmpty()) {
      awaitWhileBusy(() -> stragglers.stream().allMatch(future -> flag(future, "isCompleted")));
      drain(it -> {});
      awaitWhileBusy(tally::isIdle);
    }
  }

  private void drain(Consumer<EventTally> atMarker) {
    AtomicBoolean reached = new AtomicBoolean();
    bus.post(new EventTally.Marker(tally, atMarker.andThen(it -> reached.set(true))));
    awaitWhileBusy(reached::get);
  }

  private void awaitWhileBusy(BooleanSupplier done) {
    long events = tally.events();
    while (!await(done, watching ? LONGEST_WATCH : LONGEST_SILENCE)) {
      if (watching || tally.events() == events) {
        throw new IllegalArgumentException(
            "A job that the block started is still running and shows no sign of ending, so its"
                + " counts are unknown. Wait for it, or stop it, inside the block.");
      }
      events = tally.events();
    }
  }

  private boolean await(BooleanSupplier done, Duration limit) {
    BooleanSupplier over =
        () ->
            done.getAsBoolean()
                || dropped() > droppedBefore
                || context.isStopped()
                || Thread.currentThread().isInterrupted();
    try {
      if (!over.getAsBoolean()) {
        Awaitility.await()
            .pollInSameThread()
            .dontCatchUncaughtExceptions()
            .pollDelay(Duration.ZERO)
            .pollInterval(Duration.ofMillis(1))
            .atMost(limit)
            .until(over::getAsBoolean);
      }
    } catch (ConditionTimeoutException late) {
      return false;
    }
    if (Thread.interrupted()) {
      throw Failures.<RuntimeException>rethrow(
          new InterruptedException("Interrupted while waiting for Spark's events"));
    }
    requireRunning();
    if (dropped() > droppedBefore) {
      throw new IllegalArgumentException(
          "Spark dropped "
              + Text.count(dropped() - droppedBefore, "event")
              + ", so the counts would be wrong. Raise spark.scheduler.listenerbus.eventqueue."
              + QUEUE
              + ".capacity.");
    }
    return true;
  }

  private void requireRunning() {
    if (context.isStopped()) {
      throw new IllegalArgumentException(
          "The SparkContext was stopped inside the block, so its work cannot be counted. Measure"
              + " the code that comes before stop().");
    }
  }

  private long dropped() {
    return bus.metrics()
        .metricRegistry()
        .counter("queue." + QUEUE + ".numDroppedEvents")
        .getCount();
  }

  private List<Work.Cached> caches(QueryContext queries) {
    Map<Integer, Work.Cached> caches = new LinkedHashMap<>();
    Set<Integer> remaining = Caches.datasets(spark).stream().map(Caches.Entry::id).collect(toSet());
    Set<Integer> leaks =
        cachedBefore.newerDatasets().stream().map(Caches.Entry::id).collect(toSet());
    for (Caches.Entry entry :
        Stream.concat(cachedBefore.datasets().stream(), Caches.datasets(spark).stream()).toList()) {
      if (!caches.containsKey(entry.id())) {
        queries.tables().learn(entry.plan());
        Operator plan =
            PlanConverter.planned(queries, false, id -> true)
                .convert((SparkPlan) call(entry.relation(), "cachedPlan"));

        caches.put(
            entry.id(),
            new Work.Cached(
                entry.id(),
                "a Dataset over " + Text.list(Plan.tablesUnder(plan)),
                Optional.of(plan).filter(unused -> remaining.contains(entry.id())),
                leaks.contains(entry.id())));
      }
    }
    List<Work.Cached> all = new ArrayList<>(caches.values());
    cachedBefore
        .newerCachedRdds()
        .forEach(
            rdd ->
                all.add(
                    new Work.Cached(
                        rdd.id(),
                        "the RDD from " + text(rdd, "getCreationSite"),
                        Optional.empty(),
                        true)));
    return all;
  }
}
