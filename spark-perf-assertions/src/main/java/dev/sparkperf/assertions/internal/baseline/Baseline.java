package dev.sparkperf.assertions.internal.baseline;

import static java.util.stream.Collectors.joining;

import dev.sparkperf.assertions.internal.model.Bytes;
import dev.sparkperf.assertions.internal.model.Text;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The lines of a baseline. A line in a query that ran several times appears once for each time. */
record Baseline(String text, Map<Line, Long> lines) {
  static final int FORMAT = 1;

  /** The plain words that each kind of line has. */
  private static final Map<String, Integer> WORDS =
      Map.ofEntries(
          Map.entry("format", 1),
          Map.entry("spark", 1),
          Map.entry("subject", 1),
          Map.entry("assume", 2),
          Map.entry("count", 2),
          Map.entry("table", 1),
          Map.entry("pitfall", 2),
          Map.entry("query", 0),
          Map.entry("write", 0),
          Map.entry("join", 2),
          Map.entry("shuffle", 1),
          Map.entry("aggregate", 0),
          Map.entry("window", 0),
          Map.entry("union", 0),
          Map.entry("udf", 1),
          Map.entry("cache", 0),
          Map.entry("subquery", 0),
          Map.entry("reuse", 0),
          Map.entry("scan", 1),
          Map.entry("end", 0));

  /**
   * Throws {@link IllegalArgumentException} with the cause, as the end of a sentence about the
   * file.
   */
  static Baseline parse(String saved) {
    String text = saved.replaceFirst("^\\uFEFF", "");
    List<String> raw = text.lines().toList();
    if (raw.stream().anyMatch(line -> line.strip().matches("(<{7}|={7}|>{7}).*"))) {
      throw new IllegalArgumentException("has merge conflict markers");
    }
    List<String> content =
        raw.stream()
            .map(String::strip)
            .filter(line -> !line.isEmpty() && !line.startsWith("#"))
            .toList();
    Matcher format =
        Pattern.compile("format\\s+(\\d{1,9})").matcher(content.isEmpty() ? "" : content.get(0));
    if (!format.matches()) {
      throw new IllegalArgumentException(
          content.size() < 2 ? "is empty or cut off" : "does not begin with a format version");
    } else if (Integer.parseInt(format.group(1)) != FORMAT) {
      throw new IllegalArgumentException(
          "has format version "
              + format.group(1)
              + ", and this spark-perf reads version "
              + FORMAT
              + "; a newer release may have written it");
    } else if (content.indexOf("end") != content.size() - 1) {
      throw new IllegalArgumentException(
          content.contains("end")
              ? "has text after its \"end\" line"
              : "is cut off: its last line is not \"end\"");
    }
    Map<Line, Long> lines = new LinkedHashMap<>();
    long times = 1;
    for (String source : content) {
      Line line = checked(source, raw);
      times =
          line.keyword().equals("query")
              ? line.number("times").orElse(1L)
              : line.keyword().equals("end") ? 1 : times;
      lines.merge(line, times, Long::sum);
    }
    Baseline baseline = new Baseline(text.lines().collect(joining("\n")).strip() + "\n", lines);
    if (baseline.all("spark").size() != 1 || baseline.all("subject").size() != 1) {
      throw new IllegalArgumentException("needs one \"spark\" line and one \"subject\" line");
    }
    return baseline;
  }

  private static Line checked(String source, List<String> raw) {
    try {
      Line line = Line.parse(source);
      if (WORDS.getOrDefault(line.keyword(), -1) != line.words().size()) {
        throw new IllegalArgumentException("unknown line");
      } else if (Set.of("count", "pitfall").contains(line.keyword())) {
        requireNumbers(List.of(line.word(1)));
      } else if (Set.of("table", "query").contains(line.keyword())) {
        line.lists().values().forEach(Baseline::requireNumbers);
      } else if (line.keyword().equals("assume")) {
        Bytes.parse(line.word(1));
      }
      return line;
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "cannot be read at line "
              + (raw.stream().map(String::strip).toList().indexOf(source) + 1)
              + ": \""
              + Text.abbreviate(source, 60)
              + "\"",
          e);
    }
  }

  private static void requireNumbers(List<String> values) {
    if (!values.stream().allMatch(value -> value.matches("\\d{1,18}"))) {
      throw new IllegalArgumentException("not a number");
    }
  }

  /** The lines with a keyword, and how often each occurs. */
  Map<Line, Long> all(String keyword) {
    Map<Line, Long> found = new LinkedHashMap<>(lines);
    found.keySet().removeIf(line -> !line.keyword().equals(keyword));
    return found;
  }

  /** The word of the one line with this keyword. */
  String value(String keyword) {
    return all(keyword).keySet().iterator().next().word(0);
  }

  /** The lines with a keyword, by their first word. */
  Map<String, Line> named(String keyword) {
    Map<String, Line> found = new LinkedHashMap<>();
    all(keyword).keySet().forEach(line -> found.put(line.word(0), line));
    return found;
  }

  /** The lines with a keyword that this has more often than {@code other}. */
  Map<Line, Long> surplusOver(Baseline other, String keyword) {
    Map<Line, Long> surplus = all(keyword);
    surplus.replaceAll((line, times) -> times - other.lines.getOrDefault(line, 0L));
    surplus.values().removeIf(times -> times <= 0);
    return surplus;
  }
}
