package dev.sparkperf.assertions.internal.spark;

import static dev.sparkperf.assertions.internal.spark.Scala.call;
import static dev.sparkperf.assertions.internal.spark.Scala.list;
import static dev.sparkperf.assertions.internal.spark.Scala.option;
import static dev.sparkperf.assertions.internal.spark.Scala.text;

import java.util.Map;
import java.util.TreeMap;
import org.apache.spark.sql.SparkSession;

/** A session's temporary views, local and global. */
final class TempViews {
  private TempViews() {}

  /** Spark's stored view by name. A global view's name starts with its database. */
  static Map<String, Object> of(SparkSession spark) {
    Object catalog = Sessions.state(spark).catalog();
    Map<String, Object> views = new TreeMap<>();
    for (Object name : list(catalog, "getTempViewNames")) {
      option(catalog, "getRawTempView", name).ifPresent(view -> views.put((String) name, view));
    }
    Object global = call(catalog, "globalTempViewManager");
    for (Object name : list(global, "listViewNames", "*")) {
      option(global, "get", name)
          .ifPresent(view -> views.put(text(global, "database") + "." + name, view));
    }
    return views;
  }
}
