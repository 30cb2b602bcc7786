package dev.sparkperf.assertions.internal.spark.capture;

import static java.util.stream.Collectors.joining;
import static org.apache.spark.sql.functions.expr;

import dev.sparkperf.assertions.internal.spark.compat.Session;
import dev.sparkperf.assertions.internal.spark.compat.Views;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Counts the values of all fields in one pass over a sample, with a shuffle of bounded size.
 *
 * <p>One row in {@code thinning} is <i>picked</i>, which finds every common value. One value in
 * {@code thinning} is <i>followed</i> through all rows, which shows how often the rare ones repeat.
 * Only hashes are shuffled, and only sums reach the driver.
 */
final class ValueCounts {
  private static final long PICKED_ROWS = 200_000;
  private static final long PICKED_VALUES = 10_000_000;

  /** A value in this many picked rows is common enough for them to show which blocks it is in. */
  private static final int COMMON = 8;

  /** A value in this many blocks is taken to be as common outside the sample as in it. */
  private static final int WIDESPREAD = 5;

  /** In bytes. The JVM only interprets a longer method, which is many times slower. */
  private static final long LONGEST_COMPILED_METHOD = 8000;

  /** Stands for the row itself. Its one value is always followed, so all rows are counted. */
  private static final int ROW = -1;

  /** The rows of the sample, and the tally of each field that had any. */
  record Result(long rows, Map<Field, Tally> tallies) {}

  private final List<Field> fields;
  private final long thinning;

  private ValueCounts(List<Field> fields, double expectedRows) {
    this.fields = fields;
    long picked = Math.min(PICKED_ROWS, PICKED_VALUES / Math.max(1, fields.size()));
    this.thinning = Math.max(1, (long) Math.ceil(expectedRows / picked));
  }

  /** A copy of the session that suits these queries. The user's own stays as it is. */
  static SparkSession session(SparkSession spark) {
    SparkSession copy = Views.view(spark, Session.Classic.class).cloneSession();
    // Spark puts the code for all columns into one method. Above this limit it runs each operator
    // alone instead, in short methods.
    copy.conf().set("spark.sql.codegen.hugeMethodLimit", LONGEST_COMPILED_METHOD);
    return copy;
  }

  static Result of(Sample sample, List<Field> fields, double expectedRows) {
    return new ValueCounts(
            fields.stream().filter(field -> !field.repeated()).toList(), expectedRows)
        .count(sample);
  }

  private Result count(Sample sample) {
    long rows = 0;
    Map<Field, Tally> tallies = new HashMap<>();
    for (Row sums : perField(perValue(sample.through(this::cells), sample)).collectAsList()) {
      int field = sums.getInt(0);
      if (field == ROW) {
        rows = sums.<Long>getAs("most");
      } else {
        tallies.put(fields.get(field), Tally.of(sums));
      }
    }
    return new Result(rows, tallies);
  }

  /** A row for each value that is in a picked row, or is followed. */
  private Dataset<Row> cells(Dataset<Row> table) {
    String[] renamed =
        IntStream.range(0, table.columns().length).mapToObj(i -> "c" + i).toArray(String[]::new);
    Column[] values =
        Stream.concat(
                Stream.of(expr("monotonically_increasing_id()").as("row")),
                IntStream.range(0, fields.size())
                    .mapToObj(i -> fields.get(i).in(renamed).as("v" + i)))
            .toArray(Column[]::new);
    // As a constant, it lets the optimizer drop all that follows from it.
    String picked = thinning == 1 ? "true" : "xxhash64(row) % " + thinning + " = 0";
    String[] hashes = forEachField("*", i -> hash(i) + " AS h" + i).toArray(String[]::new);
    String remainders = forEachField("1L", i -> "h" + i + " % " + thinning).collect(joining(", "));
    String row = cell(ROW, "0L", "null", "null");
    String cells =
        forEachField(
                row, i -> "if(picked OR h%s %% %s = 0, %s, null)".formatted(i, thinning, cell(i)))
            .collect(joining(", "));
    // Most rows of a large table have no such value, and then cost no more than their hashes.
    return table
        .toDF(renamed)
        .select(values)
        .selectExpr(hashes)
        .selectExpr("*", picked + " AS picked")
        .selectExpr("*", "picked OR array_contains(array(" + remainders + "), 0L) AS wanted")
        .selectExpr(
            "row", "picked", "inline(if(wanted, array(%s), array(%s)))".formatted(cells, row))
        .where("field IS NOT NULL");
  }

  private Stream<String> forEachField(String first, IntFunction<String> sql) {
    return Stream.concat(Stream.of(first), IntStream.range(0, fields.size()).mapToObj(sql));
  }

  private String hash(int index) {
    String value = "v" + index;
    return "if(%s IS NULL, null, %s)"
        .formatted(value, fields.get(index).isKey() ? "xxhash64(" + value + ")" : "1L");
  }

  private String cell(int index) {
    Field field = fields.get(index);
    String value = "v" + index;
    String width = field.isBytes() ? "octet_length(" + value + ")" : "null";
    return cell(
        index,
        "h" + index,
        field.numberSql(value).orElse("null"),
        field.isCollection() ? "size(" + value + ")" : width);
  }

  private static String cell(int field, String hash, String number, String width) {
    return "named_struct('field', %s, 'hash', %s, 'number', double(%s), 'width', int(%s))"
        .formatted(field, hash, number, width);
  }

  private Dataset<Row> perValue(Dataset<Row> cells, Sample sample) {
    // The first rows are neighbours, so a short run of blocks is one place in the table.
    String places =
        sample instanceof Sample.First
            ? "if(bit_count(blocks ^ shiftleft(blocks, 1)) <= 2 AND bit_count(blocks) <= 32, 1,"
                + " bit_count(blocks))"
            : "bit_count(blocks)";
    return cells
        .groupBy("field", "hash")
        .agg(
            expr("count(*) AS kept"),
            expr("count_if(picked) AS picks"),
            expr("bit_or(shiftleft(1L, block)) AS blocks"),
            expr("max(number) AS number"),
            expr("sum(if(picked, width, 0)) AS width"))
        .selectExpr("*", places + " AS places", "hash % " + thinning + " = 0 AS followed")
        .selectExpr(
            "*",
            "if(picks >= %s, 1L, if(followed, %sL, 0L)) AS weight".formatted(COMMON, thinning),
            // Less two standard errors: of many values, some are picked often by chance.
            "if(followed, kept, greatest(kept, (picks - 2 * sqrt(picks)) * %s)) AS occurrences"
                .formatted(thinning));
  }

  private Dataset<Row> perField(Dataset<Row> values) {
    String set = " FILTER (WHERE hash IS NOT NULL) AS ";
    return values
        .groupBy("field")
        .agg(
            expr("sum(picks) AS picks"),
            expr("sum(picks)" + set + "filled"),
            expr("sum(if(picks > 0, 1L, " + thinning + "L))" + set + "seen"),
            expr("sum(if(places = 1, weight, 0))" + set + "once"),
            expr("sum(if(places = 2, weight, 0))" + set + "twice"),
            expr("max(kept)" + set + "most"),
            expr("max(occurrences)" + set + "commonest"),
            expr("max(if(places >= " + WIDESPREAD + ", occurrences, 0))" + set + "widespread"),
            expr("sum(width)" + set + "width"),
            expr("min(number) AS min"),
            expr("max(number) AS max"));
  }
}
