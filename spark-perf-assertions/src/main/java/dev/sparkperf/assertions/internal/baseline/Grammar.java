package dev.sparkperf.assertions.internal.baseline;

import dev.sparkperf.assertions.JoinStrategy;
import dev.sparkperf.assertions.Pitfall;
import dev.sparkperf.assertions.internal.model.Bytes;
import dev.sparkperf.assertions.internal.model.JoinType;
import dev.sparkperf.assertions.internal.model.Labels;
import dev.sparkperf.assertions.internal.model.Text;
import dev.sparkperf.assertions.internal.profile.Figures;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The words and lists that each kind of line may have. What is misspelt would guard nothing. */
final class Grammar {
  private static final Pattern NUMBER = Pattern.compile("\\d{1,18}|[1-9]\\d{0,2}(,\\d{3}){1,5}");

  private static final UnaryOperator<String> ANY = UnaryOperator.identity();

  private static final List<String> COUNTS =
      List.of(
          "shuffles",
          "sorts",
          "udf-calls",
          "actions",
          Changes.ROWS_SHUFFLED,
          "rows-inferred",
          "files-written");

  /** The lists that hold one value, with what checks it. All others hold names. */
  private static final Map<String, UnaryOperator<String>> VALUES = new HashMap<>();

  static {
    Stream.of("scans", "rows", "files", "partitions", "times", "read", "into")
        .forEach(list -> VALUES.put(list, Grammar::number));
    Stream.of("bytes", "size").forEach(list -> VALUES.put(list, Grammar::size));
    Stream.of("nulls", "top")
        .forEach(list -> VALUES.put(list, readBy(Figures::share, "share, such as 0.12")));
    Stream.of("min", "max")
        .forEach(list -> VALUES.put(list, readBy(Figures::bound, "number, date or time")));
    Stream.of("from", "to")
        .forEach(list -> VALUES.put(list, readBy(LocalDate::parse, "date, such as 2026-03-31")));
    VALUES.put("width", readBy(Figures::width, "width, such as 24.5"));
    VALUES.put("distinct", word -> word.equals("unique") ? word : number(word));
  }

  /** Each of the words gives its plain form, or throws. */
  private record Form(List<UnaryOperator<String>> words, List<String> lists) {
    Form(List<UnaryOperator<String>> words, String... lists) {
      this(words, List.of(lists));
    }
  }

  private static final Form BARE = new Form(List.of());

  private static final UnaryOperator<String> PITFALL =
      oneOf(Stream.of(Pitfall.values()).map(Pitfall::name).toList());
  private static final Map<String, Form> FORMAT_1 =
      Map.ofEntries(
          Map.entry("format", new Form(List.of(ANY))),
          Map.entry("spark", new Form(List.of(ANY))),
          Map.entry("rules", new Form(List.of(Grammar::number))),
          Map.entry("subject", new Form(List.of(oneOf(List.of("run", "plan"))))),
          Map.entry("assume", new Form(List.of(ANY, Grammar::size))),
          Map.entry("count", new Form(List.of(oneOf(COUNTS), Grammar::number))),
          Map.entry("table", new Form(List.of(ANY), "scans", "rows", "files", "partitions")),
          Map.entry("pitfall", new Form(List.of(PITFALL, Grammar::number))),
          Map.entry("query", new Form(List.of(), "times")),
          Map.entry("write", BARE),
          Map.entry(
              "join",
              new Form(
                  List.of(
                      oneOf(Stream.of(JoinStrategy.values()).map(Labels::of).toList()),
                      oneOf(Stream.of(JoinType.values()).map(Labels::words).toList())),
                  "on",
                  "broadcasts")),
          Map.entry("shuffle", new Form(List.of(ANY), "by")),
          Map.entry("aggregate", new Form(List.of(), "by")),
          Map.entry("window", new Form(List.of(), "by")),
          Map.entry("union", BARE),
          Map.entry("udf", new Form(List.of(ANY))),
          Map.entry("cache", BARE),
          Map.entry("subquery", BARE),
          Map.entry("reuse", BARE),
          Map.entry("scan", new Form(List.of(ANY), "columns", "filtered", "pruned")),
          Map.entry("end", BARE));

  private static final Map<String, Form> FORMAT_2 = new HashMap<>(FORMAT_1);

  static {
    Form cost =
        new Form(
            List.of(oneOf(Stream.of(Cost.values()).map(Labels::words).toList())), "bytes", "rows");
    FORMAT_2.keySet().removeAll(Set.of("assume", "pitfall"));
    Stream.of("cost", "plan-only", "counted").forEach(keyword -> FORMAT_2.put(keyword, cost));
    FORMAT_2.putAll(
        Map.of(
            "job", new Form(List.of(ANY)),
            "reads", new Form(List.of(ANY), "bytes", "rows", "partitions", "scans"),
            "count",
                new Form(
                    List.of(
                        oneOf(Stream.of(Tally.values()).map(Labels::words).toList()),
                        Grammar::number)),
            "finding", new Form(List.of(PITFALL, ANY, Grammar::number)),
            "table", new Form(List.of(ANY), "size", "rows", "partitions", "files"),
            "column",
                new Form(
                    List.of(ANY, ANY), "size", "distinct", "nulls", "top", "min", "max", "width"),
            "since", new Form(List.of(ANY, ANY), "from", "to"),
            "setting", new Form(List.of(ANY, Grammar::setting)),
            "fixture", new Form(List.of(ANY), "rows", "read", "partitions", "filters"),
            "shuffle", new Form(List.of(ANY), "by", "into", "carries")));
  }

  private static final Map<String, Form> FORMAT_3 = new HashMap<>(FORMAT_2);

  static {
    FORMAT_3.put(
        Funnel.KEYWORD,
        new Form(
            List.of(
                oneOf(List.of(Funnel.ROWS, Funnel.GROUPS)),
                oneOf(List.of(Funnel.TASKS, Funnel.DRIVER))),
            "into"));
    FORMAT_3.put(RddInput.KEYWORD, new Form(List.of(ANY), "read"));
  }

  private Grammar() {}

  /**
   * The line with its numbers in plain digits. Throws {@link IllegalArgumentException} with the
   * cause.
   */
  static Line checked(Line line, int format) {
    Form form = List.of(FORMAT_1, FORMAT_2, FORMAT_3).get(format - 1).get(line.keyword());
    if (form == null) {
      throw new IllegalArgumentException(
          "no line begins with \"" + Text.abbreviate(line.keyword(), 30) + "\"");
    } else if (form.words.size() != line.words().size()) {
      throw new IllegalArgumentException(
          "\"" + line.keyword() + "\" takes " + Text.count(form.words.size(), "plain word"));
    }
    List<String> words =
        IntStream.range(0, form.words.size())
            .mapToObj(i -> form.words.get(i).apply(line.word(i)))
            .toList();
    Map<String, List<String>> lists = new LinkedHashMap<>();
    line.lists()
        .forEach(
            (name, values) -> {
              if (!form.lists.contains(name)) {
                throw new IllegalArgumentException(
                    "\""
                        + line.keyword()
                        + "\" has no list \""
                        + name
                        + "\" (its lists: "
                        + Text.list(form.lists)
                        + ")");
              }
              UnaryOperator<String> value = VALUES.get(name);
              lists.put(
                  name, value == null ? values : List.of(value.apply(String.join(",", values))));
            });
    return new Line(line.keyword(), words, lists);
  }

  /** What the line is about, if a file may have only one line about that. */
  static Optional<String> topic(Line line) {
    return switch (line.keyword()) {
      case "format", "spark", "rules", "subject", "job", RddInput.KEYWORD ->
          Optional.of(line.keyword());
      case "count",
          "table",
          "pitfall",
          "reads",
          "cost",
          "plan-only",
          "counted",
          "fixture",
          "setting" ->
          Optional.of(line.keyword() + " " + line.word(0));
      case "finding", "column", "since" ->
          Optional.of(line.keyword() + " " + line.word(0) + " " + line.word(1));
      default -> Optional.empty();
    };
  }

  private static String size(String word) {
    return readBy(Bytes::parse, "size, such as 2TB").apply(word);
  }

  private static String setting(String word) {
    return word.matches("(?i)true|false|-?\\d+(\\.\\d+)?b?") ? word : size(word);
  }

  private static UnaryOperator<String> readBy(Consumer<String> reader, String expected) {
    return word -> {
      try {
        reader.accept(word);
        return word;
      } catch (IllegalArgumentException | DateTimeParseException e) {
        throw new IllegalArgumentException(
            "\"" + Text.abbreviate(word, 30) + "\" is no " + expected, e);
      }
    };
  }

  private static String number(String word) {
    if (!NUMBER.matcher(word).matches()) {
      throw new IllegalArgumentException(
          "\"" + Text.abbreviate(word, 30) + "\" is no whole number, such as 2000 or 2,000");
    }
    return word.replace(",", "");
  }

  private static UnaryOperator<String> oneOf(List<String> known) {
    return word -> {
      if (!known.contains(word)) {
        throw new IllegalArgumentException(
            "\"" + Text.abbreviate(word, 30) + "\" is none of " + Text.list(known));
      }
      return word;
    };
  }
}
