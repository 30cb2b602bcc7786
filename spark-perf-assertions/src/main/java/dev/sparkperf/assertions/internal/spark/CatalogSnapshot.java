package dev.sparkperf.assertions.internal.spark;

import static dev.sparkperf.assertions.internal.spark.Scala.call;
import static dev.sparkperf.assertions.internal.spark.Scala.list;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.TableIdentifier;

/**
 * The databases, tables, views and functions of the built-in catalog. Later ones can be dropped.
 */
public final class CatalogSnapshot {
  private record Name(String database, String name) {}

  private final SparkSession spark;
  private final Object external;
  private final List<Object> databases;
  private final Set<Name> tables;
  private final Set<Name> functions;

  public CatalogSnapshot(SparkSession spark) {
    this.spark = spark;
    this.external = call(call(spark, "sharedState"), "externalCatalog");
    this.databases = list(external, "listDatabases");
    this.tables = names("listTables");
    this.functions = names("listFunctions");
  }

  /** Deletes the files of managed tables, and leaves those of external ones. */
  public void dropNewer() {
    if (spark.sparkContext().isStopped()) {
      return;
    }
    Object catalog = Sessions.state(spark).catalog();
    for (Name table : names("listTables")) {
      if (!tables.contains(table)) {
        call(
            catalog,
            "dropTable",
            new TableIdentifier(table.name, scala.Option.apply(table.database)),
            true,
            false);
      }
    }
    for (Name function : names("listFunctions")) {
      if (!functions.contains(function)) {
        call(external, "dropFunction", function.database, function.name);
      }
    }
    for (Object database : list(external, "listDatabases")) {
      if (!databases.contains(database)) {
        call(catalog, "dropDatabase", database, true, true);
      }
    }
  }

  private Set<Name> names(String listing) {
    Set<Name> names = new HashSet<>();
    for (Object database : list(external, "listDatabases")) {
      list(external, listing, database, "*")
          .forEach(name -> names.add(new Name((String) database, (String) name)));
    }
    return names;
  }
}
