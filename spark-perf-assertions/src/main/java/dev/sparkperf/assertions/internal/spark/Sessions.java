package dev.sparkperf.assertions.internal.spark;

import static dev.sparkperf.assertions.internal.spark.Scala.call;
import static dev.sparkperf.assertions.internal.spark.Scala.option;
import static java.util.Objects.requireNonNull;

import dev.sparkperf.assertions.internal.model.Conditions;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.internal.SessionState;

/** Access to a session's state, for sessions that have any in this JVM. */
public final class Sessions {
  private Sessions() {}

  /** Refuses a session whose plans and events are out of reach. */
  public static SparkSession usable(SparkSession spark) {
    if (requireNonNull(spark, "spark").getClass().getName().contains(".connect.")) {
      throw new IllegalArgumentException(
          "This is a Spark Connect session. Its plans and task events stay on the server, where"
              + " spark-perf cannot see them. Use a classic session in tests.");
    }
    if (spark.sparkContext().isStopped()) {
      throw new IllegalArgumentException("This session's SparkContext has been stopped.");
    }
    return spark;
  }

  /** The session of a batch Dataset. */
  public static SparkSession of(Dataset<?> data) {
    SparkSession spark = usable(requireNonNull(data, "dataset").sparkSession());
    if (data.isStreaming()) {
      throw new IllegalArgumentException(
          "This is a streaming Dataset, which has no plan until it starts. Pass the same"
              + " transformation over a batch Dataset, or run the query inside assertThatRun.");
    }
    return spark;
  }

  /** Stops a context that other code left running, and says whether there was one. */
  public static boolean stopActiveContext() {
    Optional<Object> active = option(Scala.singleton(SparkContext.class.getName()), "getActive");
    active.ifPresent(context -> ((SparkContext) context).stop());
    return active.isPresent();
  }

  /** Makes a master and workers in this JVM listen on loopback. */
  public static void useLoopback() {
    call(Scala.singleton("org.apache.spark.util.Utils"), "setCustomHostname", "127.0.0.1");
  }

  /** Such as "2.13". */
  public static String scalaVersion() {
    return scala.util.Properties.versionNumberString().replaceFirst("^(\\d+\\.\\d+).*", "$1");
  }

  static SessionState state(SparkSession spark) {
    return spark.sessionState();
  }

  static SQLConf conf(SparkSession spark) {
    return state(spark).conf();
  }

  static Conditions conditions(SparkSession spark, Collection<Assumption> assumptions) {
    Map<String, String> sizes = new TreeMap<>();
    Map<String, String> settings = new TreeMap<>();
    for (Assumption assumption : assumptions) {
      sizes.put(assumption.table(), assumption.size());
      settings.putAll(assumption.changedSettings());
    }
    SQLConf conf = conf(spark);
    return new Conditions(
        spark.version(),
        conf.caseSensitiveAnalysis(),
        conf.autoBroadcastJoinThreshold(),
        sizes,
        settings);
  }

  public static Conditions conditions(SparkSession spark) {
    return conditions(spark, AssumedSizes.openIn(spark));
  }
}
