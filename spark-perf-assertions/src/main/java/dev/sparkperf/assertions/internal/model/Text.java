package dev.sparkperf.assertions.internal.model;

import static java.util.stream.Collectors.joining;

import java.util.Collection;
import java.util.Locale;

/** Numbers and lists as text, the same in every locale. */
public final class Text {
  private Text() {}

  public static String number(long value) {
    return String.format(Locale.ROOT, "%,d", value);
  }

  /** "1 row", "2,000 rows". */
  public static String count(long value, String noun) {
    return number(value) + " " + noun + (value == 1 ? "" : "s");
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
