package dev.sparkperf.assertions.internal.spark;

import static dev.sparkperf.assertions.internal.spark.Scala.list;
import static dev.sparkperf.assertions.internal.spark.Scala.number;
import static dev.sparkperf.assertions.internal.spark.Scala.option;
import static dev.sparkperf.assertions.internal.spark.Scala.typed;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.scheduler.SparkListenerJobEnd;
import org.apache.spark.scheduler.SparkListenerJobStart;
import org.apache.spark.scheduler.SparkListenerStageSubmitted;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.scheduler.SparkListenerUnpersistRDD;
import org.apache.spark.scheduler.StageInfo;
import org.apache.spark.sql.execution.ui.SparkListenerDriverAccumUpdates;
import org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionEnd;
import org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionStart;
import org.apache.spark.storage.RDDInfo;
import org.apache.spark.util.AccumulatorContext;
import org.jspecify.annotations.Nullable;

/**
 * Counts everything that starts between two markers on the event queue. No job property marks the
 * work of every thread, so the window decides.
 */
final class EventTally extends SparkListener {
  /** Runs an action once the queue of one tally, or of all, has reached this point. */
  record Marker(@Nullable EventTally only, Consumer<EventTally> action)
      implements SparkListenerEvent {
    @Override
    public boolean logEvent() {
      return false;
    }
  }

  private record Listed(Activity activity, int jobId, Set<Integer> parentShuffleIds) {}

  private final boolean mutable;
  private final int firstJobId;
  private final Map<String, Activity> activities = new LinkedHashMap<>();
  private final Map<Integer, Listed> listedStages = new HashMap<>();
  private final Map<Integer, StageTally> stages = new HashMap<>();
  private final Set<Integer> runningJobs = new HashSet<>();
  private final Set<Integer> cachedRdds = new HashSet<>();
  private final Set<String> mutedExecutions = new HashSet<>();
  private final BitSet seenJobs = new BitSet();
  private boolean open;
  private int endJobId;
  private int muted;
  private int unpersists;
  private long events;
  private @Nullable RuntimeException failure;

  /** A mutable tally leaves out the library's own runs. */
  EventTally(int firstJobId, boolean mutable) {
    this.firstJobId = firstJobId;
    this.mutable = mutable;
  }

  synchronized void open() {
    open = true;
  }

  /** From here on, takes only the jobs that were submitted before, and those of running queries. */
  synchronized void close(int nextJobId) {
    open = false;
    endJobId = nextJobId;
  }

  synchronized void mute(int change) {
    muted += mutable ? change : 0;
  }

  synchronized boolean sawEveryJob() {
    return seenJobs.nextClearBit(0) >= endJobId - firstJobId;
  }

  synchronized boolean isIdle() {
    return runningJobs.isEmpty()
        && activities.values().stream().noneMatch(activity -> activity.started && !activity.ended);
  }

  synchronized long events() {
    return events;
  }

  /** Leaves out stray jobs of a query that had ended before the window. */
  synchronized List<Activity> activities() {
    if (failure != null) {
      throw new IllegalStateException("spark-perf could not read one of Spark's events", failure);
    }
    return activities.values().stream()
        .filter(activity -> !activity.sql || activity.started || activity.ended)
        .toList();
  }

  /** Spark logs a listener's exception and carries on, which would leave the counts short. */
  private synchronized void handle(Runnable handler) {
    events++;
    try {
      handler.run();
    } catch (RuntimeException e) {
      failure = e;
    }
  }

  @Override
  public void onJobStart(SparkListenerJobStart event) {
    handle(() -> jobStarted(event));
  }

  private void jobStarted(SparkListenerJobStart event) {
    int jobId = event.jobId();
    if (jobId < firstJobId) {
      return;
    }
    seenJobs.set(jobId - firstJobId);
    Properties properties = requireNonNullElse(event.properties(), new Properties());
    String execution = properties.getProperty("spark.sql.execution.id");
    boolean ofKnownQuery = execution != null && activities.containsKey(execution);
    if (!ofKnownQuery
        && (muted > 0 || mutedExecutions.contains(execution) || !(open || jobId < endJobId))) {
      return;
    }
    List<StageInfo> infos = typed(StageInfo.class, event, "stageInfos");
    Optional<StageInfo> last = infos.stream().max(Comparator.comparingInt(StageInfo::stageId));
    Activity activity;
    if (execution != null) {
      activity =
          sqlActivity(execution, properties.getProperty("spark.sql.execution.root.id", execution));
    } else {
      // One RDD action, such as take, may run several jobs. They share an operation scope.
      String key =
          "rdd "
              + properties.getProperty(
                  "spark.rdd.scope", last.flatMap(EventTally::iteration).orElse("job " + jobId));
      activity = activities.computeIfAbsent(key, unused -> new Activity(key, false, unpersists));
    }
    if (activity.callStack.isEmpty()) {
      activity.callStack = last.map(StageInfo::details).orElse("");
    }
    if (properties.getProperty("spark.job.description", "").startsWith("Listing leaf files")) {
      activity.name = activity.sql ? activity.name : Activity.FILE_LISTING;
    }
    activity.jobIds.add(jobId);
    runningJobs.add(jobId);
    Map<Object, Integer> shuffles = new HashMap<>();
    infos.forEach(
        info ->
            StageTally.shuffleIdOf(info)
                .ifPresent(shuffle -> shuffles.put(info.stageId(), shuffle)));
    activity.shuffleIds.addAll(shuffles.values());
    for (StageInfo info : infos) {
      typed(RDDInfo.class, info, "rddInfos").stream()
          .filter(rdd -> rdd.storageLevel().isValid())
          .forEach(rdd -> cachedRdds.add(rdd.id()));
      Set<Integer> parents =
          list(info, "parentIds").stream()
              .map(shuffles::get)
              .filter(Objects::nonNull)
              .collect(toSet());
      listedStages.put(info.stageId(), new Listed(activity, jobId, parents));
    }
  }

  /** An iterator has no scope. It runs a job for each partition of the same RDD. */
  private static Optional<String> iteration(StageInfo result) {
    Object rdd = list(result, "rddInfos").get(0);
    return result.numTasks() < number(rdd, "numPartitions")
        ? Optional.of(result.name() + number(rdd, "id"))
        : Optional.empty();
  }

  @Override
  public void onJobEnd(SparkListenerJobEnd event) {
    handle(() -> runningJobs.remove(event.jobId()));
  }

  @Override
  public void onStageSubmitted(SparkListenerStageSubmitted event) {
    handle(
        () -> {
          StageInfo info = event.stageInfo();
          Listed listed = listedStages.get(info.stageId());
          if (listed != null && !stages.containsKey(info.stageId())) {
            stages.put(
                info.stageId(), listed.activity.stage(info, listed.jobId, listed.parentShuffleIds));
          }
        });
  }

  @Override
  public void onTaskEnd(SparkListenerTaskEnd event) {
    handle(
        () ->
            Optional.ofNullable(stages.get(event.stageId())).ifPresent(stage -> stage.add(event)));
  }

  @Override
  public void onUnpersistRDD(SparkListenerUnpersistRDD event) {
    // Spark posts this again for any old cache whenever the garbage collector finds it.
    handle(() -> unpersists += cachedRdds.remove(event.rddId()) ? 1 : 0);
  }

  @Override
  public void onOtherEvent(SparkListenerEvent event) {
    if (event instanceof Marker marker) {
      if (marker.only == null || marker.only.equals(this)) {
        marker.action.accept(this);
      }
    } else if (event instanceof SparkListenerSQLExecutionStart start) {
      handle(() -> queryStarted(start));
    } else if (event instanceof SparkListenerSQLExecutionEnd end) {
      handle(() -> queryEnded(end));
    } else if (event instanceof SparkListenerDriverAccumUpdates updates) {
      handle(() -> driverCounted(updates));
    }
  }

  private void queryStarted(SparkListenerSQLExecutionStart event) {
    String id = Long.toString(event.executionId());
    String root = option(event, "rootExecutionId").map(Object::toString).orElse(id);
    if (muted > 0) {
      mutedExecutions.add(id);
    } else if (open || activities.containsKey(root)) {
      Activity activity = sqlActivity(id, root);
      activity.started = true;
      activity.callStack = event.details();
    }
  }

  private void queryEnded(SparkListenerSQLExecutionEnd event) {
    Activity activity = activities.get(Long.toString(event.executionId()));
    if (activity != null) {
      activity.ended = true;
      activity.failed = event.executionFailure().isDefined();
      activity.name = option(event, "executionName").map(Object::toString).orElse("");
      // A query that failed before its first job may have no plan at all.
      activity.query = activity.failed && activity.jobIds.isEmpty() ? null : event.qe();
    }
  }

  private void driverCounted(SparkListenerDriverAccumUpdates event) {
    Activity activity = activities.get(Long.toString(event.executionId()));
    if (activity == null) {
      return;
    }
    Scala.map(event, "accumUpdates")
        .forEach(
            (id, value) -> {
              activity.driverMetrics.put((Long) id, (Long) value);
              // By name, since a table format's writer has these metrics outside any plan.
              String name =
                  AccumulatorContext.get((Long) id)
                      .map(metric -> option(metric, "name").orElse(""))
                      .getOrElse(() -> "")
                      .toString();
              activity.filesWritten +=
                  name.equals("number of written files")
                          || name.equals("number of added data files")
                      ? (Long) value
                      : 0;
              activity.foldersWritten += name.equals("number of dynamic part") ? (Long) value : 0;
            });
  }

  private Activity sqlActivity(String id, String root) {
    return activities.computeIfAbsent(id, unused -> new Activity(root, true, unpersists));
  }
}
