package dev.sparkperf.assertions.internal.baseline;

import static dev.sparkperf.assertions.internal.baseline.BaselineDiffs.assertBetter;
import static dev.sparkperf.assertions.internal.baseline.BaselineDiffs.assertRegression;
import static dev.sparkperf.assertions.internal.baseline.BaselineDiffs.assertSame;
import static dev.sparkperf.assertions.internal.baseline.BaselineDiffs.assertWorse;

import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TableChangesTest {
  /** The table {@code orders}, with one scan for each argument. */
  private static String read(String... scans) {
    return "table orders scans("
        + scans.length
        + ")\nquery\n"
        + Stream.of(scans).map(scan -> "scan orders " + scan + "\n").collect(Collectors.joining());
  }

  @Test
  void oneMoreTableIsWorse() {
    assertRegression("table orders scans(1)", "table orders scans(1)\ntable rates scans(1)");
    assertWorse("table orders scans(1)", "table rates scans(1)");
  }

  @ParameterizedTest
  @ValueSource(strings = {"scans", "rows", "files", "partitions"})
  void aFigureIsExact(String figure) {
    String was = "table orders " + figure + "(5000)";
    assertSame(was, was);
    assertRegression(was, "table orders " + figure + "(5001)");
  }

  @Test
  void aFigureThatIsNoLongerReportedCouldHideAnything() {
    assertWorse("table orders scans(1) partitions(1)", "table orders scans(1)");
    assertSame("table orders scans(1)", "table orders scans(1) partitions(1)");
  }

  @Test
  void oneMoreColumnIsWorse() {
    assertRegression(read("columns(id)"), read("columns(amount,id)"));
    assertWorse(read("columns(id,k)"), read("columns(amount)"));
  }

  @Test
  void aColumnThatOneMoreOfTheScansReadsIsWorse() {
    assertRegression(read("columns(id,k)", "columns(id)"), read("columns(id,k)", "columns(id,k)"));
  }

  @Test
  void aNewColumnIsWorseEvenWithFewerScans() {
    assertWorse(read("columns(id)", "columns(k)"), read("columns(amount,id,k)"));
  }

  @Test
  void fewerScansOfTheSameColumnsAreBetter() {
    assertBetter(
        read("columns(id)", "columns(k)", "columns(amount)"),
        read("columns(id,k)", "columns(amount,id)"));
    assertBetter(read("columns(id)", "columns(k)"), read("columns(id,k)"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"filtered", "pruned"})
  void losingAFilterOnAnyScanIsWorse(String kind) {
    String both = kind + "(day,month)";
    String one = kind + "(month)";
    assertSame(read(both, one), read(one, both));
    assertRegression(read(one), read(""));
    assertRegression(read(both), read(one));
    assertRegression(read(one, one), read(one, ""));
    assertWorse(read(one), read(kind + "(day)"));
  }

  @Test
  void droppingAFilteredScanLosesNoFilter() {
    assertBetter(read("filtered(k)", "filtered(k)"), read("filtered(k)"));
    assertBetter(read("filtered(k)", "filtered(id)"), read("filtered(id)"));
  }

  @Test
  void anotherTablesFilterIsNoSubstitute() {
    String tables = "table orders scans(1)\ntable rates scans(1)\nquery\n";
    assertWorse(
        tables + "scan orders filtered(k)\nscan rates",
        tables + "scan orders\nscan rates filtered(k)");
  }
}
