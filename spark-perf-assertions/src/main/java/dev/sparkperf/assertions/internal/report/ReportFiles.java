package dev.sparkperf.assertions.internal.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonIgnoreType;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.sparkperf.assertions.internal.model.Redaction;
import dev.sparkperf.assertions.internal.result.AtomicFiles;
import dev.sparkperf.assertions.internal.result.AtomicFiles.Content;
import dev.sparkperf.assertions.internal.result.Result;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Writes every file of the report. */
final class ReportFiles {
  static final ObjectMapper JSON = new ObjectMapper().addMixIn(Redaction.class, Unwritten.class);

  /** A pattern for a secret may spell it out. */
  @JsonIgnoreType
  private interface Unwritten {}

  static final List<String> NAMES =
      List.of(
          "index.html",
          "summary.md",
          "spark-perf.sarif",
          "results.json",
          "trend-counts.json",
          "trend-times.json",
          "trend-speedups.json",
          "bencher.json",
          "bencher-v0.json");

  private ReportFiles() {}

  static Suite write(Suite suite, Path folder) throws IOException {
    return write(suite, folder, Repository.ofThisJvm());
  }

  static Suite write(Suite suite, Path folder, Repository repository) throws IOException {
    List<Optional<Content>> texts = texts(suite, folder, repository);
    for (int i = 0; i < NAMES.size(); i++) {
      Path file = folder.resolve(NAMES.get(i));
      if (texts.get(i).isPresent()) {
        AtomicFiles.write(file, texts.get(i).get());
      } else {
        Files.deleteIfExists(file);
      }
    }
    return suite;
  }

  /** Loads what a report needs, which takes a quarter of a second, by rendering one in memory. */
  static void rehearse() {
    TestEntry entry =
        new TestEntry("", "", TestEntry.Outcome.FAILED, "", 0, 1, List.of(Result.refusal("", "")));
    try {
      Suite suite = Suite.of(List.of(JSON.readValue(line(entry), TestEntry.class)));
      for (Optional<Content> text : texts(suite, Path.of(""), Repository.ofThisJvm())) {
        if (text.isPresent()) {
          text.get().writeTo(Writer.nullWriter());
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static List<Optional<Content>> texts(Suite suite, Path folder, Repository repository) {
    Trends trends = new Trends(suite);
    return List.of(
        Optional.of(out -> out.write(HtmlReport.of(suite))),
        Optional.of(out -> out.write(MarkdownSummary.of(suite, repository.moduleName()))),
        Optional.of(json(Sarif.of(suite, repository, folder))),
        Optional.of(json(suite)),
        trend(trends.counts()),
        trend(trends.times()),
        trend(trends.speedups()),
        Optional.of(json(trends.bencher())),
        Optional.of(json(trends.bencherV0())));
  }

  /** github-action-benchmark throws on a file that has no entries. */
  private static Optional<Content> trend(List<Trends.Point> points) {
    return points.isEmpty() ? Optional.empty() : Optional.of(json(points));
  }

  static byte[] line(Object value) throws IOException {
    return (JSON.writeValueAsString(value) + "\n").getBytes(UTF_8);
  }

  private static Content json(Object value) {
    return out -> {
      JSON.writer().without(JsonGenerator.Feature.AUTO_CLOSE_TARGET).writeValue(out, value);
      out.write('\n');
    };
  }
}
