package dev.sparkperf.assertions.internal.spark;

import static dev.sparkperf.assertions.internal.spark.Scala.call;
import static dev.sparkperf.assertions.internal.spark.Scala.has;
import static dev.sparkperf.assertions.internal.spark.Scala.is;
import static dev.sparkperf.assertions.internal.spark.Scala.number;
import static dev.sparkperf.assertions.internal.spark.Scala.option;
import static dev.sparkperf.assertions.internal.spark.Scala.text;
import static dev.sparkperf.assertions.internal.spark.Scala.typed;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toCollection;

import dev.sparkperf.assertions.internal.model.Table;
import dev.sparkperf.assertions.internal.model.Table.Kind;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Describes the leaf of a logical plan as a {@link Table}, as yet without views. */
final class Sources {
  private Sources() {}

  static Table describe(LogicalPlan leaf) {
    if (is(leaf, "DataSourceV2ScanRelation")) {
      return describe((LogicalPlan) call(leaf, "relation"));
    } else if (is(leaf, "LogicalRelation")) {
      return v1(leaf);
    } else if (is(leaf, "HiveTableRelation")) {
      CatalogTable meta = (CatalogTable) call(leaf, "tableMeta");
      return stored(
          Kind.EXTERNAL,
          "hive",
          List.of(meta.qualifiedName()),
          location(meta),
          columns(leaf.schema(), typed(String.class, meta, "partitionColumnNames"), List.of()));
    } else if (has(leaf, "table")
        && call(leaf, "table") instanceof org.apache.spark.sql.connector.catalog.Table table) {
      // The wrapper around the target of a MERGE hides its partitioning.
      return v2(
          leaf,
          is(table, "RowLevelOperationTable")
              ? (org.apache.spark.sql.connector.catalog.Table) call(table, "table")
              : table);
    } else if (is(leaf, "LogicalRDD") || is(leaf, "ExternalRDD")) {
      return unnamed("rdd " + number(call(leaf, "rdd"), "id"), Kind.RDD, "RDD", leaf);
    } else if (is(leaf, "LocalRelation")) {
      Object data = call(leaf, "data");
      String id =
          "rows "
              + leaf.schema().catalogString()
              + number(data, "size")
              + " "
              + call(data, "headOption").hashCode();
      return unnamed(id, Kind.MEMORY, "in-memory rows", leaf);
    } else if (is(leaf, "Range")) {
      return unnamed(
          "range " + List.of(call(leaf, "start"), call(leaf, "end"), call(leaf, "step")),
          Kind.MEMORY,
          "range",
          leaf);
    } else if (is(leaf, "OneRowRelation")) {
      return unnamed("one row", Kind.MEMORY, "one row", leaf);
    }
    return unnamed(leaf.nodeName(), Kind.EXTERNAL, leaf.nodeName(), leaf);
  }

  private static Table v1(LogicalPlan leaf) {
    Object relation = call(leaf, "relation");
    Optional<CatalogTable> meta = option(leaf, "catalogTable").map(CatalogTable.class::cast);
    List<String> names =
        new ArrayList<>(meta.map(table -> table.identifier().unquotedString()).stream().toList());
    if (is(relation, "HadoopFsRelation")) {
      List<String> buckets =
          option(relation, "bucketSpec")
              .map(spec -> typed(String.class, spec, "bucketColumnNames"))
              .orElse(List.of());
      Object format = call(relation, "fileFormat");
      // After pruning, a catalog table's index holds the folders of its partitions.
      List<String> paths =
          meta.map(Sources::location)
              .filter(found -> !found.isEmpty())
              .orElseGet(() -> roots(call(relation, "location"), leaf.isStreaming()));
      return stored(
          Kind.FILES,
          has(format, "shortName") ? text(format, "shortName") : "files",
          names,
          paths,
          columns(
              leaf.schema(),
              List.of(((StructType) call(relation, "partitionSchema")).fieldNames()),
              buckets));
    } else if (is(relation, "JDBCRelation")) {
      return jdbc(call(relation, "jdbcOptions"), names, leaf);
    }
    String type = relation.getClass().getSimpleName();
    return new Table(
        names.isEmpty() ? type + relation.hashCode() : names.get(0),
        Kind.EXTERNAL,
        type,
        names,
        List.of(),
        List.of(),
        columns(leaf.schema(), List.of(), List.of()));
  }

  private static Table v2(LogicalPlan leaf, org.apache.spark.sql.connector.catalog.Table table) {
    List<String> names = new ArrayList<>();
    if (has(leaf, "identifier")) {
      option(leaf, "identifier")
          .ifPresent(
              name ->
                  names.add(
                      option(leaf, "catalog").map(catalog -> text(catalog, "name") + ".").orElse("")
                          + name.toString().replace("`", "")));
    }
    if (is(table, "JDBCTable")) {
      return jdbc(call(table, "jdbcOptions"), names, leaf);
    }
    List<String> partitions =
        Stream.of(table.partitioning())
            .map(Transform::references)
            .flatMap(Stream::of)
            .map(field -> String.join(".", field.fieldNames()))
            .distinct()
            .toList();
    Table.Columns columns = columns(leaf.schema(), partitions, List.of());
    if (is(table, "FileTable")) {
      return stored(
          Kind.FILES,
          text(table, "formatName").toLowerCase(Locale.ROOT),
          names,
          roots(call(table, "fileIndex"), leaf.isStreaming()),
          columns);
    }
    if (names.isEmpty()) {
      names.add(Secrets.redact(table.name()));
    }
    return stored(
        Kind.EXTERNAL,
        table.properties().getOrDefault("provider", "connector"),
        names,
        List.of(),
        columns);
  }

  /** The URL and the text of a query may hold secrets, so only their hash is kept. */
  private static Table jdbc(Object options, List<String> names, LogicalPlan leaf) {
    String source = text(options, "tableOrQuery");
    if (!source.startsWith("(")) {
      names.add(source.replaceAll("[\"`]", ""));
    }
    String id =
        "jdbc "
            + Objects.hash(text(options, "url"), source.replaceFirst("SPARK_GEN_SUBQ_\\d+$", ""));
    return new Table(
        id,
        Kind.JDBC,
        "jdbc",
        names,
        List.of(),
        List.of(),
        columns(leaf.schema(), List.of(), List.of()));
  }

  private static Table stored(
      Kind kind, String format, List<String> names, List<String> paths, Table.Columns columns) {
    String id = paths.isEmpty() ? String.join(",", names) : paths.get(0);
    return new Table(id, kind, format, names, List.of(), paths, columns);
  }

  private static Table unnamed(String id, Kind kind, String format, LogicalPlan leaf) {
    return new Table(
        id,
        kind,
        format,
        List.of(),
        List.of(),
        List.of(),
        columns(leaf.schema(), List.of(), List.of()));
  }

  static List<String> location(CatalogTable table) {
    return option(table.storage(), "locationUri").map(uri -> pathOf((URI) uri)).stream().toList();
  }

  /** The table's folder first, also where files or partitions in it were listed one by one. */
  private static List<String> roots(Object fileIndex, boolean microBatch) {
    List<String> paths =
        typed(Path.class, fileIndex, "rootPaths").stream()
            .map(
                path -> microBatch || path.getName().startsWith("part-0") ? path.getParent() : path)
            .map(
                path -> pathOf(path.toUri()).replaceFirst("(/[^/=]+=[^/]*)+(/[^/]+\\.[^/]+)?$", ""))
            .distinct()
            .sorted()
            .collect(toCollection(ArrayList::new));
    List<String> parents =
        paths.stream()
            .map(path -> path.substring(0, Math.max(0, path.lastIndexOf('/'))))
            .distinct()
            .toList();
    if (paths.size() > 1 && parents.size() == 1) {
      paths.add(0, parents.get(0));
    }

    return paths;
  }

  /** Leaves out the user and password that a URI may have. */
  static String pathOf(URI uri) {
    String authority = requireNonNullElse(uri.getAuthority(), "");
    return authority.substring(authority.lastIndexOf('@') + 1)
        + requireNonNullElse(uri.getPath(), "").replaceFirst("/+$", "");
  }

  private static Table.Columns columns(
      StructType schema, List<String> partitions, List<String> buckets) {
    Map<String, DataType> fields = leafFields(schema);
    Set<String> times = new HashSet<>();
    fields.forEach(
        (name, type) -> {
          if (type.typeName().equals("date") || type.typeName().startsWith("timestamp")) {
            times.add(name);
          }
        });
    return new Table.Columns(List.copyOf(fields.keySet()), partitions, buckets, times);
  }

  /** Every column that is no struct, and every such field within structs, arrays and maps. */
  static Map<String, DataType> leafFields(StructType schema) {
    Map<String, DataType> fields = new LinkedHashMap<>();
    for (StructField field : schema.fields()) {
      DataType type = field.dataType();
      while (type instanceof ArrayType || type instanceof MapType) {
        type = type instanceof ArrayType array ? array.elementType() : ((MapType) type).valueType();
      }
      if (type instanceof StructType nested) {
        leafFields(nested).forEach((name, inner) -> fields.put(field.name() + "." + name, inner));
      } else {
        fields.put(field.name(), field.dataType());
      }
    }
    return fields;
  }
}
