package dev.sparkperf.assertions.internal.spark.capture;

import static java.util.Objects.requireNonNull;

import dev.sparkperf.assertions.RefusedException;
import dev.sparkperf.assertions.internal.model.TableFacts;
import dev.sparkperf.assertions.internal.spark.session.Secrets;
import dev.sparkperf.assertions.internal.spark.session.Sessions;
import dev.sparkperf.assertions.internal.spark.source.Locations;
import dev.sparkperf.assertions.internal.spark.source.TableResolver;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;

/** Measures the tables that a user names. */
public final class Capture {
  /** How much of one table is read: bytes of files, or rows of a database. */
  public record Budget(long bytes, int databaseRows) {
    public static final Budget DEFAULT = new Budget(8L << 30, 1_000_000);
  }

  private Capture() {}

  /** The facts, by the name that each table has in a profile. */
  public static Map<String, TableFacts> tables(
      SparkSession spark, List<String> tables, Budget budget) {
    Sessions.running(spark);
    if (tables.isEmpty()) {
      throw new RefusedException("Give the name or the path of at least one table to capture.");
    }
    TableResolver resolver = new TableResolver(spark);
    SparkSession counting = ValueCounts.session(spark);
    // All are opened first, so that a misspelt last name costs no work on the others.
    Map<String, StoredTable> opened = new LinkedHashMap<>();
    for (Map.Entry<String, String> named : names(tables).entrySet()) {
      String given = named.getValue();
      opened.put(
          named.getKey(),
          about(
              given,
              () ->
                  new StoredTable(
                      counting,
                      isPath(given) ? PathTable.open(spark, given) : spark.table(given),
                      resolver)));
    }
    Map<String, TableFacts> facts = new LinkedHashMap<>();
    opened.forEach(
        (name, table) ->
            facts.put(name, about(name, () -> new TableCapture(table, budget).facts())));
    return facts;
  }

  private static Map<String, String> names(List<String> tables) {
    Map<String, String> names = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (String given : tables) {
      requireNonNull(given, "table");
      String name = isPath(given) ? folderName(given) : given.replace("`", "").strip();
      String other = names.put(name, given);
      if (other != null) {
        throw new RefusedException(
            Secrets.redact(
                "\"%s\" and \"%s\" would both be \"%s\" in the profile."
                        .formatted(other, given, name)
                    + " Leave one out, or give it as a view of another name."));
      }
    }
    return names;
  }

  /** Only the end of a path is the same in production and in a test. */
  private static String folderName(String path) {
    String folder =
        Locations.of(new Path(path).toUri()).replaceFirst("(/[^/]*[*?\\[{=][^/]*)+$", "");
    return folder.substring(folder.lastIndexOf('/') + 1);
  }

  private static boolean isPath(String table) {
    return (table.contains("/") || table.contains("\\")) && !table.contains("`");
  }

  /** Spark throws checked exceptions that it does not declare. */
  private static <T> T about(String table, Callable<T> step) {
    try {
      return step.call();
    } catch (Exception e) {
      throw new RefusedException(
          Secrets.redact("\"" + table + "\" cannot be captured. " + e.getMessage()), e);
    }
  }
}
