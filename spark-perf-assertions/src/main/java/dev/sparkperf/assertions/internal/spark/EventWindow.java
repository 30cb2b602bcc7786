package dev.sparkperf.assertions.internal.spark;

import static dev.sparkperf.assertions.internal.spark.Scala.call;
import static dev.sparkperf.assertions.internal.spark.Scala.flag;
import static dev.sparkperf.assertions.internal.spark.Scala.is;

import dev.sparkperf.assertions.internal.model.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.LiveListenerBus;
import org.apache.spark.sql.execution.SparkPlan;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionTimeoutException;

/** Listens to a SparkContext from now on, and knows when it has heard all that has begun. */
final class EventWindow implements AutoCloseable {
  /** A queue of our own: on the shared one, any slow listener would delay or drop our events. */
  private static final String QUEUE = "sparkPerf";

  private static final Duration LONGEST_SILENCE = Duration.ofMinutes(2);

  /** A job that is rejected on submission takes an id and posts no event. */
  private static final Duration LONGEST_SUBMISSION = Duration.ofSeconds(2);

  /** A test may leave a job running on purpose. Watching it must not hold up the build. */
  private static final Duration LONGEST_WATCH = Duration.ofSeconds(10);

  private final SparkContext context;
  private final LiveListenerBus bus;
  private final EventTally tally;
  private final boolean watching;
  private final long droppedBefore;

  /** A window that only watches a test waits less, and skips what runs {@link #muted}. */
  EventWindow(SparkContext context, boolean watching) {
    this.context = context;
    this.watching = watching;
    bus = context.listenerBus();
    tally = new EventTally(context.dagScheduler().numTotalJobs(), watching);
    droppedBefore = dropped();
    bus.addToQueue(tally, QUEUE);
    bus.post(new EventTally.Marker(tally, EventTally::open));
  }

  static <T> T muted(SparkContext context, Supplier<T> work) {
    context.listenerBus().post(new EventTally.Marker(null, tally -> tally.mute(1)));
    try {
      return work.get();
    } finally {
      context.listenerBus().post(new EventTally.Marker(null, tally -> tally.mute(-1)));
    }
  }

  /** Takes no new work from here on, and waits for the rest. */
  List<Activity> finish() {
    requireRunning();
    awaitEvents();
    return tally.activities();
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
        for (SparkPlan node : new PlanWalk(true).from(activity.query.executedPlan())) {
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
    CountDownLatch reached = new CountDownLatch(1);
    bus.post(new EventTally.Marker(tally, atMarker.andThen(it -> reached.countDown())));
    awaitWhileBusy(() -> opensSoon(reached));
  }

  /** The marker is mostly microseconds away, and a pause between polls takes a millisecond. */
  private static boolean opensSoon(CountDownLatch latch) {
    try {
      return latch.await(20, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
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
}
