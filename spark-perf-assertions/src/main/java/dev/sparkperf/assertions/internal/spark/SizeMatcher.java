package dev.sparkperf.assertions.internal.spark;

import static dev.sparkperf.assertions.internal.spark.Scala.call;
import static dev.sparkperf.assertions.internal.spark.Scala.flag;

import dev.sparkperf.assertions.internal.model.Table;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.SessionCatalog;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** Finds the assumption for a source, by what the assumed names mean in the session right now. */
final class SizeMatcher {
  private final Tables tables;
  private final boolean caseSensitive;
  private final List<Assumption> assumptions;
  private final Map<Assumption, List<String>> locations = new HashMap<>();

  SizeMatcher(SparkSession spark, List<Assumption> assumptions) {
    this.tables = new Tables(spark);
    this.caseSensitive = Sessions.conf(spark).caseSensitiveAnalysis();
    this.assumptions = assumptions;
    for (Assumption assumption : assumptions) {
      Optional<CatalogTable> known = lookUp(spark, assumption.table());
      if (known.isPresent() && known.get().tableType().name().equals("VIEW")) {
        String name = known.get().identifier().unquotedString();
        if (!tables.addView(
            name,
            spark.table(known.get().identifier().quotedString()).queryExecution().analyzed())) {
          throw new IllegalArgumentException(
              "Cannot assume a size for the view \""
                  + name
                  + "\", which reads several tables. Name those tables.");
        }
      } else {
        known.ifPresent(table -> locations.put(assumption, Sources.location(table)));
      }
    }
  }

  /** The latest assumption that names the source. */
  Optional<Assumption> assumptionFor(LogicalPlan leaf) {
    Table table = tables.of(leaf);
    Assumption latest = null;
    for (Assumption assumption : assumptions) {
      boolean matches =
          table.isNamed(assumption.table(), caseSensitive)
              || locations.getOrDefault(assumption, List.of()).contains(table.id());
      assumption.saw(table, matches);
      latest = matches ? assumption : latest;
    }
    return Optional.ofNullable(latest);
  }

  /** A view or table of the session's own catalog. */
  static Optional<CatalogTable> lookUp(SparkSession spark, String name) {
    SessionCatalog catalog = Sessions.state(spark).catalog();
    TableIdentifier identifier;
    try {
      identifier = Sessions.state(spark).sqlParser().parseTableIdentifier(name);
    } catch (ParseException notSql) {
      identifier = new TableIdentifier(name);
    }
    boolean exists = flag(catalog, "isTempView", identifier) || catalog.tableExists(identifier);
    return exists
        ? Optional.of(
            (CatalogTable) call(catalog, "getTempViewOrPermanentTableMetadata", identifier))
        : Optional.empty();
  }
}
