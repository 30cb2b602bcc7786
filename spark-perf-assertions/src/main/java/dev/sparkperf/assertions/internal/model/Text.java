package dev.sparkperf.assertions.internal.model;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.util.Collection;
import java.util.List;
import java.util.Locale;

/** Numbers and lists as text, the same in every locale. */
public final class Text {
  private Text() {}

  public static String number(long value) {
    // A report has a million of these, most of them small, and String.format is slow.
    return value >= 0 && value < 1000
        ? Long.toString(value)
        : String.format(Locale.ROOT, "%,d", value);
  }

  /** "1 row", "2,000 rows". */
  public static String count(long value, String noun) {
    return number(value) + " " + noun + (value == 1 ? "" : "s");
  }

  /** Two significant digits, such as "0.27%". */
  public static String percent(double share) {
    return significant(100 * share) + "%";
  }

  /** An estimate, with no more digits than it deserves: "12,000", "3.3 billion". */
  public static String about(double value) {
    List<String> names = List.of("million", "billion", "trillion", "quadrillion", "quintillion");
    int power = Math.min(names.size() - 1, (int) (Math.log10(Math.max(1, value)) / 3) - 2);
    return power < 0
        ? number(Math.round(value < 1000 ? value : Double.parseDouble(significant(value))))
        : significant(value / Math.pow(1000, power + 2)) + " " + names.get(power);
  }

  private static String significant(double value) {
    return new BigDecimal(value, new java.math.MathContext(2)).stripTrailingZeros().toPlainString();
  }

  public static String ratio(double value) {
    return String.format(Locale.ROOT, "%.2fx", value);
  }

  public static String millis(double nanos) {
    return String.format(Locale.ROOT, "%,.1f ms", nanos / 1e6);
  }

  public static String abbreviate(String text, int length) {
    if (text.codePointCount(0, text.length()) <= length) {
      return text;
    }
    return text.substring(0, text.offsetByCodePoints(0, length - 3)) + "...";
  }

  /** The items with commas; a long list ends in how many were left out. */
  public static String list(Collection<?> items) {
    int shown = 30;
    String text = items.stream().limit(shown).map(String::valueOf).collect(joining(", "));
    if (items.size() > shown) {
      return text + " and " + number(items.size() - shown) + " more";
    }
    return items.isEmpty() ? "none" : text;
  }
}
