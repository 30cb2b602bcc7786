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
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileSystem;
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
  Step.Extent extent(boolean ran, boolean pruned) {
    int unsplittable = table.isText() ? unsplittableFiles() : 0;
    if (!ran) {
      return new Step.Extent(Operator.UNKNOWN, Operator.UNKNOWN, unsplittable, false, false);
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
    long partitions = table.columns().partitions().isEmpty() ? Operator.UNKNOWN : folders.size();
    boolean only = partitions == 1 && !pruned && !hasSiblingFolders(files.iterator().next());
    return new Step.Extent(files.size(), partitions, unsplittable, false, only);
  }

  /** Asks the file system, since an index holds only the folders or files that it was left with. */
  private boolean hasSiblingFolders(String file) {
    Path folder = new Path(URI.create(file)).getParent();
    try {
      FileSystem system = folder.getFileSystem(Sessions.state(spark).newHadoopConf());
      for (;
          Sources.pathOf(folder.toUri()).startsWith(table.id() + "/");
          folder = folder.getParent()) {
        if (Stream.of(system.listStatus(folder.getParent()))
                .filter(
                    entry -> entry.isDirectory() && !entry.getPath().getName().matches("[_.][^=]*"))
                .count()
            > 1) {
          return true;
        }
      }
      return false;
    } catch (FileNotFoundException removedByTheJob) {
      return false;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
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
