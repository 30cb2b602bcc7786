package dev.sparkperf.assertions.internal.report;

import static java.util.stream.Collectors.joining;

import dev.sparkperf.assertions.internal.model.SourceLine;
import dev.sparkperf.assertions.internal.model.Text;
import dev.sparkperf.assertions.internal.result.Result;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The text of the findings that a team has accepted. It has one sorted line for each, and no count
 * or line number, so that it changes rarely and branches merge well.
 *
 * @param head the comments before the format's line
 * @param tail those after the last entry
 */
record FrozenFile(List<String> head, List<Entry> entries, List<String> tail) {
  static final String NAME = "frozen-findings.txt";

  static final FrozenFile EMPTY =
      new FrozenFile(
          List.of(
              "# Findings that spark-perf accepts. -Dsparkperf.update=true writes this file.",
              "# pitfall | fingerprint | source file | tables | one test that reaches it"),
          List.of(),
          List.of());

  private static final int FORMAT = 1;
  private static final Pattern FORMAT_LINE = Pattern.compile("format\\h+(\\d{1,9})");
  private static final Pattern GAP = Pattern.compile("[\\p{Cc}\\p{Cs}\\h\\v|]+");
  private static final Pattern ENTRY =
      Pattern.compile("([A-Z_]+)\\h*\\|\\h*([0-9a-f]{16})\\h*\\|([^|]*)\\|([^|]*)\\|(.+)");

  /**
   * One accepted finding. Only the fingerprint decides what it accepts.
   *
   * @param test when this one runs without the finding, the finding is mended
   * @param comments the lines that a user wrote above it
   */
  record Entry(
      String pitfall,
      String fingerprint,
      String file,
      String tables,
      String test,
      List<String> comments) {
    static Entry of(Result.Finding finding, String test) {
      return new Entry(
          finding.pitfall().name(),
          finding.fingerprint(),
          fileOf(finding),
          field(Text.abbreviate(String.join(", ", finding.tables()), 100)),
          field(test),
          List.of());
    }

    Entry reachedBy(String other) {
      return new Entry(pitfall, fingerprint, file, tables, field(other), comments);
    }

    String line() {
      return String.join(" | ", pitfall, fingerprint, file, tables, test);
    }
  }

  static String fileOf(Result.Finding finding) {
    SourceLine at = finding.at();
    return field(at == null ? "" : at.file());
  }

  /** A name as the file holds it. */
  static String field(String name) {
    String text = GAP.matcher(name).replaceAll(" ").strip();
    return text.isEmpty() ? "-" : text;
  }

  /** The message of the exception continues a sentence that begins with the file. */
  static FrozenFile parse(String text) throws IOException {
    List<String> head = null;
    List<Entry> entries = new ArrayList<>();
    List<String> comments = new ArrayList<>();
    List<String> lines = text.replace("\uFEFF", "").lines().toList();
    for (int i = 0; i < lines.size(); i++) {
      String line = lines.get(i).strip();
      if (line.startsWith("#")) {
        comments.add(line);
      } else if (!line.isEmpty()) {
        if (head == null) {
          requireFormat(line, i + 1);
          head = List.copyOf(comments);
        } else {
          entries.add(entry(line, i + 1, List.copyOf(comments)));
        }
        comments.clear();
      }
    }
    if (head == null) {
      throw new IOException("has no line \"format " + FORMAT + "\"");
    }
    return new FrozenFile(head, entries, comments);
  }

  private static void requireFormat(String line, int number) throws IOException {
    Matcher format = FORMAT_LINE.matcher(line);
    int version = format.matches() ? Integer.parseInt(format.group(1)) : 0;
    if (version > FORMAT) {
      throw new IOException("has format " + version + ", which needs a newer spark-perf");
    } else if (version != FORMAT) {
      throw unexpected(line, number, "format " + FORMAT);
    }
  }

  private static Entry entry(String line, int number, List<String> comments) throws IOException {
    Matcher entry = ENTRY.matcher(line);
    if (!entry.matches()) {
      throw unexpected(line, number, "pitfall | fingerprint | source file | tables | test");
    }
    return new Entry(
        entry.group(1),
        entry.group(2),
        field(entry.group(3)),
        field(entry.group(4)),
        field(entry.group(5)),
        comments);
  }

  private static IOException unexpected(String line, int number, String expected) {
    return new IOException(
        line.startsWith("<<<<<<<")
            ? "has a merge conflict in line " + number + " (keep the entries of both sides)"
            : "has \"%s\" in line %s, where \"%s\" belongs"
                .formatted(Text.abbreviate(line, 80), number, expected));
  }

  FrozenFile with(List<Entry> others) {
    return new FrozenFile(head, others, tail);
  }

  String text() {
    Stream<String> body =
        entries.stream()
            .sorted(Comparator.comparing(Entry::line))
            .flatMap(entry -> Stream.concat(entry.comments.stream(), Stream.of(entry.line())));
    return Stream.of(head.stream(), Stream.of("format " + FORMAT), body, tail.stream())
        .flatMap(lines -> lines)
        .collect(joining("\n", "", "\n"));
  }
}
