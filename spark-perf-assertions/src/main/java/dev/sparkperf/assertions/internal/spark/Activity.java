package dev.sparkperf.assertions.internal.spark;

import dev.sparkperf.assertions.internal.model.Action;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.spark.scheduler.StageInfo;
import org.apache.spark.sql.execution.QueryExecution;
import org.jspecify.annotations.Nullable;

/** One SQL execution, or the jobs of one RDD action, as the listener saw it. */
final class Activity {
  static final String FILE_LISTING = "file listing";

  /** A block that is a method reference has no frame of its own. */
  private static final Pattern LIBRARY_FRAME =
      Pattern.compile("^dev\\.sparkperf\\.assertions\\.(internal\\.|SparkPerfAssertions\\.)");

  private static final Pattern FINDS_SCHEMA =
      Pattern.compile("(DataFrameReader|DataStreamReader)\\..*");

  private static final Pattern MAY_FIND_SCHEMA =
      Pattern.compile(
          "(SparkSession|SQLContext|Catalog|CatalogImpl)\\.(sql|table|createTable|refresh.*)");

  /** Activities with the same key make one action. */
  final String rootKey;

  final boolean sql;
  final int unpersistsBefore;

  /** Spark's call stack, which begins with the Spark method that the user called. */
  String callStack = "";

  @Nullable QueryExecution query;
  String name = "";
  boolean started;
  boolean ended;
  boolean failed;
  long filesWritten;
  long foldersWritten;
  final List<Integer> jobIds = new ArrayList<>();
  final List<StageTally> stages = new ArrayList<>();

  /** The shuffles that its jobs needed, whether they ran or were skipped. */
  final Set<Integer> shuffleIds = new HashSet<>();

  final Map<Long, Long> driverMetrics = new HashMap<>();

  Activity(String rootKey, boolean sql, int unpersistsBefore) {
    this.rootKey = rootKey;
    this.sql = sql;
    this.unpersistsBefore = unpersistsBefore;
  }

  /** A shuffle that was lost with its executor is written again by a new stage, and counts once. */
  StageTally stage(StageInfo info, int jobId, Set<Integer> parentShuffleIds) {
    Optional<Integer> shuffleId = StageTally.shuffleIdOf(info);
    Optional<StageTally> earlier =
        stages.stream()
            .filter(stage -> shuffleId.isPresent() && stage.shuffleId.equals(shuffleId))
            .findFirst();
    if (earlier.isEmpty()) {
      stages.add(new StageTally(info, jobId, parentShuffleIds));
    }
    return earlier.orElse(stages.get(stages.size() - 1));
  }

  /** Whether the result is an RDD. Its rows may flow in later jobs, with no link to this one. */
  boolean isLazy() {
    return query != null
        && Set.of("rdd", "toLocalIterator", "checkpoint", "localCheckpoint").contains(name);
  }

  Action.Kind kind() {
    boolean metadata =
        name.equals(FILE_LISTING)
            || FINDS_SCHEMA.matcher(entryPoint()).matches()
            || (!sql && MAY_FIND_SCHEMA.matcher(entryPoint()).matches());
    if (metadata) {
      return Action.Kind.METADATA;
    }
    return sql ? Action.Kind.QUERY : Action.Kind.RDD;
  }

  /** The Spark method that the user called, or else Spark's own name for the work. */
  String title() {
    String method = entryPoint().replaceFirst(".*\\.", "");
    if (name.equals(FILE_LISTING) || method.isEmpty() || userLine().isEmpty()) {
      return name.isEmpty() ? "job" : name;
    }
    return method;
  }

  /** The class and method of the Spark call, such as {@code DataFrameReader.json}. */
  private String entryPoint() {
    String[] parts =
        callStack.lines().findFirst().orElse("").replaceFirst("\\(.*", "").split("\\.", -1);
    return parts.length < 2 ? "" : parts[parts.length - 2] + "." + parts[parts.length - 1];
  }

  /** The user's file and line. A job that Spark started from one of its own threads has none. */
  String userLine() {
    return callStack
        .lines()
        .skip(1)
        .filter(frame -> !LIBRARY_FRAME.matcher(frame).find())
        .findFirst()
        .filter(frame -> !frame.matches("(java|jdk)\\..*"))
        .map(frame -> frame.replaceFirst(".*\\((.*)\\)$", "$1"))
        .orElse("");
  }
}
