package dev.sparkperf.assertions.internal.spark;

import static dev.sparkperf.assertions.internal.spark.Scala.call;
import static dev.sparkperf.assertions.internal.spark.Scala.flag;
import static dev.sparkperf.assertions.internal.spark.Scala.has;
import static dev.sparkperf.assertions.internal.spark.Scala.is;
import static dev.sparkperf.assertions.internal.spark.Scala.list;
import static dev.sparkperf.assertions.internal.spark.Scala.text;
import static dev.sparkperf.assertions.internal.spark.Scala.typed;

import dev.sparkperf.assertions.internal.model.Operator;
import dev.sparkperf.assertions.internal.model.Step;
import dev.sparkperf.assertions.internal.model.Table;
import java.net.URI;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.SparkPlan;

/** A scan of files, through Spark's first source API or its second. */
final class FileScan {
  private final SparkSession spark;
  private final SparkPlan node;
  private final Table table;
  private final boolean v1;
  private final Object scan;
  private final Object index;

  private FileScan(SparkSession spark, SparkPlan node, Table table, boolean v1) {
    this.spark = spark;
    this.node = node;
    this.table = table;
    this.v1 = v1;
    this.scan = v1 ? node : call(node, "scan");
    this.index = v1 ? call(call(node, "relation"), "location") : call(scan, "fileIndex");
  }

  static Optional<FileScan> of(SparkSession spark, SparkPlan node, Table table) {
    boolean v1 = is(node, "FileSourceScanExec");
    return v1 || (has(node, "scan") && is(call(node, "scan"), "FileScan"))
        ? Optional.of(new FileScan(spark, node, table, v1))
        : Optional.empty();
  }

  List<Object> partitionFilters() {
    return list(scan, "partitionFilters");
  }

  Set<String> filteredColumns(Pushdown pushdown) {
    Set<String> filtered = pushdown.ofFiles(table, Expressions.of(scan, "dataFilters"));
    if (table.format().equals("parquet")
        && !Collections.disjoint(filtered, table.columns().times())) {
      listedFiles().stream()
          .findFirst()
          .ifPresent(
              file ->
                  filtered.removeAll(
                      ParquetFooters.int96Columns(file, Sessions.state(spark).newHadoopConf())));
    }
    return filtered;
  }

  /** Only from an index that has listed its files already: the others would run a job for it. */
  List<String> listedFiles() {
    return is(index, "PartitioningAwareFileIndex")
        ? typed(String.class, index, "inputFiles")
        : List.of();
  }

  /** Counts the files that were given to tasks, so after dynamic pruning and bucket pruning. */
  Step.Extent extent(boolean ran) {
    int unsplittable = table.isText() ? unsplittableFiles() : 0;
    if (!ran) {
      return new Step.Extent(Operator.UNKNOWN, Operator.UNKNOWN, unsplittable, false);
    }
    Set<String> files = new HashSet<>();
    Set<String> folders = new HashSet<>();
    for (Object task :
        v1 ? list(call(node, "inputRDD"), "filePartitions") : list(node, "inputPartitions")) {
      for (Object split : list(task, "files")) {
        String file = text(split, "filePath");
        files.add(file);
        // The second API keeps partition values only for the columns that are read.
        folders.add(v1 ? text(split, "partitionValues") : file.substring(0, file.lastIndexOf('/')));
      }
    }
    return new Step.Extent(
        files.size(),
        table.columns().partitions().isEmpty() ? Operator.UNKNOWN : folders.size(),
        unsplittable,
        false);
  }

  private int unsplittableFiles() {
    List<String> files = listedFiles();
    return files.isEmpty() || isSplittable(new Path(URI.create(files.get(0)))) ? 0 : files.size();
  }

  private boolean isSplittable(Path file) {
    if (!v1) {
      return flag(scan, "isSplitable", file);
    }
    Object relation = call(scan, "relation");
    return flag(
        call(relation, "fileFormat"), "isSplitable", spark, call(relation, "options"), file);
  }
}
