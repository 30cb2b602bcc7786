package dev.sparkperf.assertions.internal.spark.watch;

import static dev.sparkperf.assertions.internal.spark.compat.Views.view;

import dev.sparkperf.assertions.internal.spark.compat.Constructors;
import dev.sparkperf.assertions.internal.spark.compat.Scala;
import dev.sparkperf.assertions.internal.spark.compat.Session;
import dev.sparkperf.assertions.internal.spark.compat.SparkClass;
import dev.sparkperf.assertions.internal.spark.compat.Views;
import dev.sparkperf.assertions.internal.spark.session.Sessions;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.datasources.NoopCache$;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;

/**
 * A session in which queries are planned a second time, and that no test can see. It is kept for
 * many queries, since setting a session up takes longer than planning a small one.
 */
final class Shadow {
  private static final ThreadLocal<@Nullable Shadow> OF_THREAD = new ThreadLocal<>();
  private static @Nullable Shadow besideTheTests;

  /** What the library and Delta inject. It plans the same after a session has stopped. */
  private static final Pattern KNOWN_RULES =
      Pattern.compile(
          "dev\\.sparkperf\\.assertions\\.|io\\.delta\\.|org\\.apache\\.spark\\.sql\\.(delta\\.|catalyst\\.optimizer\\.ConstantFolding)");

  /** What decides how a test's session plans, as it was at one moment. */
  record State(
      Map<String, String> settings,
      List<Object> strategies,
      List<Object> optimizations,
      @Nullable ClassLoader loader) {
    static State of(SparkSession spark) {
      Session.Experimental added = view(spark.experimental(), Session.Experimental.class);
      return new State(
          Scala.map(Sessions.conf(spark).getAllConfs()),
          added.extraStrategies(),
          added.extraOptimizations(),
          Thread.currentThread().getContextClassLoader());
    }
  }

  private final SparkSession session;
  private final List<Object> shared;
  private final boolean hasOnlyKnownRules;
  private final Map<Path, Object> indexes = new ConcurrentHashMap<>();

  private Shadow(SparkSession spark) {
    session = spark.newSession();
    shared = sharedBy(spark);
    Session.Extensions injected = view(shared.get(0), Session.Extensions.class);
    hasOnlyKnownRules =
        areKnown(
            injected.buildPlanNormalizationRules(session),
            injected.buildOptimizerRules(session),
            injected.buildPreCboRules(session),
            injected.buildPlannerStrategies(session),
            injected.buildQueryStagePrepRules(session),
            injected.buildQueryPostPlannerStrategyRules(session),
            injected.buildColumnarRules(session));
    // Spark sets a session up when it is first used, and only while its context runs.
    Sessions.catalog(session);
  }

  /** The one for planning on this thread. */
  static Shadow of(SparkSession spark) {
    Shadow shadow = renewed(OF_THREAD.get(), spark);
    OF_THREAD.set(shadow);
    return shadow;
  }

  /** The one for planning on the thread beside the tests. */
  static synchronized Shadow beside(SparkSession spark) {
    besideTheTests = renewed(besideTheTests, spark);
    return besideTheTests;
  }

  private static Shadow renewed(@Nullable Shadow shadow, SparkSession spark) {
    return shadow != null && shadow.shared.equals(sharedBy(spark)) ? shadow : new Shadow(spark);
  }

  private static List<Object> sharedBy(SparkSession spark) {
    Session.Classic session = view(spark, Session.Classic.class);
    return List.of(session.extensions(), Views.target(session.sharedState()));
  }

  /** Other people's rules may need the test's thread, or a session that still runs. */
  boolean canPlanLater(State state) {
    return hasOnlyKnownRules && areKnown(state.strategies, state.optimizations);
  }

  private static boolean areKnown(List<?>... rules) {
    return Stream.of(rules)
        .flatMap(List::stream)
        .allMatch(rule -> KNOWN_RULES.matcher(rule.getClass().getName()).lookingAt());
  }

  SparkSession session() {
    return session;
  }

  /** Spark's list of the files in a folder that stays empty. */
  Object indexOf(Path folder) {
    return indexes.computeIfAbsent(
        folder,
        unused ->
            Constructors.create(
                SparkClass.MEMORY_FILE_INDEX,
                session,
                Scala.seq(List.of(new org.apache.hadoop.fs.Path(folder.toUri()))),
                Scala.emptyMap(),
                scala.Option.empty(),
                NoopCache$.MODULE$));
  }

  /** Runs the work while the session plans as the test's did. */
  synchronized <T> T as(State state, Supplier<T> work) {
    SQLConf conf = Sessions.conf(session);
    conf.clear();
    state.settings.forEach(conf::setConfString);
    Session.Experimental added = view(session.experimental(), Session.Experimental.class);
    added.setExtraStrategies(state.strategies);
    added.setExtraOptimizations(state.optimizations);
    Thread thread = Thread.currentThread();
    ClassLoader own = thread.getContextClassLoader();
    thread.setContextClassLoader(state.loader);
    try {
      return work.get();
    } finally {
      thread.setContextClassLoader(own);
    }
  }
}
