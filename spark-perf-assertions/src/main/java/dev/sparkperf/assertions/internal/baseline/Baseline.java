package dev.sparkperf.assertions.internal.baseline;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toCollection;

import dev.sparkperf.assertions.internal.model.Text;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The lines of a baseline. A line in a query that ran several times appears once for each time. */
record Baseline(String text, Map<Line, Long> lines) {
  /** The one that is written. All earlier ones are read. */
  static final int FORMAT = 3;

  /** Some lines that are no whole file. */
  static Baseline of(List<Line> lines) {
    Map<Line, Long> counted = new LinkedHashMap<>();
    lines.forEach(line -> counted.merge(line, 1L, Long::sum));
    return new Baseline("", counted);
  }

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
    List<String> content = raw.stream().map(String::strip).filter(Baseline::isContent).toList();
    Matcher format =
        Pattern.compile("format\\s+(\\d{1,9})").matcher(content.isEmpty() ? "" : content.get(0));
    if (!format.matches()) {
      throw new IllegalArgumentException(
          content.size() < 2 ? "is empty or cut off" : "does not begin with a format version");
    }
    int version = Integer.parseInt(format.group(1));
    if (version < 1 || version > FORMAT) {
      throw new IllegalArgumentException(
          "has format version "
              + format.group(1)
              + ", and this spark-perf reads versions 1 to "
              + FORMAT
              + "; a newer release may have written it");
    } else if (content.indexOf("end") != content.size() - 1) {
      throw new IllegalArgumentException(
          content.contains("end")
              ? "has text after its \"end\" line"
              : "is cut off: its last line is not \"end\"");
    }
    Map<Line, Long> lines = new LinkedHashMap<>();
    Map<String, Integer> topics = new HashMap<>();
    long times = 1;
    for (int number = 1; number <= raw.size(); number++) {
      String source = raw.get(number - 1).strip();
      if (!isContent(source)) {
        continue;
      }
      Line line = checked(source, number, version, topics);
      times =
          line.keyword().equals("query")
              ? line.number("times").orElse(1L)
              : line.keyword().equals("end") ? 1 : times;
      lines.merge(line, times, Long::sum);
    }
    Baseline baseline = new Baseline(text.lines().collect(joining("\n")).strip() + "\n", lines);
    if (baseline.all("spark").size() != 1 || baseline.all("subject").size() != 1) {
      throw new IllegalArgumentException("needs one \"spark\" line and one \"subject\" line");
    } else if (version > 1) {
      baseline.requireWholeTables();
    }
    return baseline;
  }

  /** A table that lacks one of its lines would be compared on less, or under other facts. */
  private void requireWholeTables() {
    Set<String> tables = new TreeSet<>();
    Stream.of("table", "reads", "fixture", "column", "since")
        .forEach(keyword -> tables.addAll(named(keyword).keySet()));
    for (String keyword : List.of("table", "reads", "fixture")) {
      Set<String> found = named(keyword).keySet();
      for (String table : tables) {
        if (!found.contains(table)) {
          throw new IllegalArgumentException("has no \"" + keyword + "\" line for " + table);
        }
      }
    }
  }

  int format() {
    return Integer.parseInt(value("format"));
  }

  private static boolean isContent(String line) {
    return !line.isBlank() && !line.strip().startsWith("#");
  }

  /** The topics are those of the earlier lines, with their numbers. */
  private static Line checked(String source, int number, int format, Map<String, Integer> topics) {
    try {
      Line line = Grammar.checked(Line.parse(source), format);
      Optional<Integer> earlier = Grammar.topic(line).map(topic -> topics.put(topic, number));
      if (earlier.isPresent()) {
        throw new IllegalArgumentException("it repeats line " + earlier.get());
      } else if (line.number("times").equals(Optional.of(0L))) {
        throw new IllegalArgumentException("a query runs at least once");
      }
      return line;
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "cannot be read at line "
              + number
              + ", \""
              + Text.abbreviate(source, 60)
              + "\": "
              + e.getMessage(),
          e);
    }
  }

  /**
   * Tells of a step that the queries have more often than any job could, as the end of a sentence
   * about the file. It would leave room for one more.
   */
  Optional<String> repeatedStep() {
    Map<String, Long> scans = new TreeMap<>();
    all("scan").forEach((scan, times) -> scans.merge(scan.word(0), times, Long::sum));
    Map<String, Line> tables = named("table");
    for (Map.Entry<String, Long> own : scans.entrySet()) {
      Line table = tables.get(own.getKey());
      if (table == null || table.number("scans").orElse(own.getValue()) < own.getValue()) {
        return Optional.of(
            "has "
                + Text.count(own.getValue(), "scan")
                + " of "
                + own.getKey()
                + " in its queries, and "
                + (table == null ? "no \"table\" line for it" : "the line \"" + table + "\""));
      }
    }
    // A step that really takes the rows of an equal one stands further left.
    List<String> steps = text.lines().filter(Baseline::isContent).toList();
    return IntStream.range(2, steps.size())
        .filter(
            i ->
                steps.get(i - 2).equals(steps.get(i - 1))
                    && indent(steps.get(i)) > indent(steps.get(i - 1)))
        .mapToObj(i -> "repeats the line \"" + Text.abbreviate(steps.get(i - 1).strip(), 60) + "\"")
        .findFirst();
  }

  private static int indent(String line) {
    return line.length() - line.stripLeading().length();
  }

  /** The lines with a keyword, and how often each occurs. */
  Map<Line, Long> all(String keyword) {
    Map<Line, Long> found = new LinkedHashMap<>(lines);
    found.keySet().removeIf(line -> !line.keyword().equals(keyword));
    return found;
  }

  /** The edition of the pitfall rules that recorded it. The first wrote no line for that. */
  int edition() {
    return all("rules").isEmpty()
        ? 1
        : (int) Math.min(Integer.MAX_VALUE, Long.parseLong(value("rules")));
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

  /** The figure in a list of the line with this keyword and first word, or 0. */
  double figure(String keyword, String name, String list) {
    return line(keyword, name).map(line -> line.figure(list)).orElse(0.0);
  }

  Optional<Line> line(String keyword, String name) {
    return lines.keySet().stream()
        .filter(line -> line.keyword().equals(keyword) && line.word(0).equals(name))
        .findFirst();
  }

  /** The figure of a {@code count} line, or 0. */
  long count(String name) {
    return line("count", name).map(line -> Long.parseLong(line.word(1))).orElse(0L);
  }

  /** The values that the scans of a table have in a list. */
  Set<String> inScans(String table, String list) {
    return all("scan").keySet().stream()
        .filter(scan -> scan.word(0).equals(table))
        .flatMap(scan -> scan.list(list).stream())
        .collect(toCollection(TreeSet::new));
  }

  /** The lines with a keyword that this has more often than {@code other}. */
  Map<Line, Long> surplusOver(Baseline other, String keyword) {
    Map<Line, Long> surplus = all(keyword);
    surplus.replaceAll((line, times) -> times - other.lines.getOrDefault(line, 0L));
    surplus.values().removeIf(times -> times <= 0);
    return surplus;
  }
}
