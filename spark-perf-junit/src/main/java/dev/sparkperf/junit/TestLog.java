package dev.sparkperf.junit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.sparkperf.assertions.Pitfall;
import dev.sparkperf.assertions.internal.model.Text;
import dev.sparkperf.assertions.internal.result.Host;
import dev.sparkperf.assertions.internal.result.Hosts;
import dev.sparkperf.assertions.internal.result.Result;
import dev.sparkperf.assertions.internal.result.Settings;
import dev.sparkperf.assertions.internal.spark.Secrets;
import dev.sparkperf.junit.internal.report.Report;
import dev.sparkperf.junit.internal.report.TestEntry;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.opentest4j.TestAbortedException;

/**
 * Takes the results of one test, or of one class's lifecycle methods, and hands them to the report.
 */
final class TestLog implements Host {
  private static final int MOST_RESULTS = 200;

  private final ExtensionContext context;
  private final Settings settings;
  private final Report report;
  private final Host previous;
  private final long start = System.nanoTime();
  private final List<Result> results = new CopyOnWriteArrayList<>();
  private final Map<Pitfall, String> ignored = new ConcurrentHashMap<>();

  TestLog(ExtensionContext context) {
    this.context = context;
    this.settings = Settings.from(context::getConfigurationParameter);
    this.report =
        context
            .getRoot()
            .getStore(ExtensionContext.Namespace.create(Report.class))
            .getOrComputeIfAbsent(Report.class, unused -> new Report(settings), Report.class);
    this.previous = Hosts.install(this);
    if (isTest()) {
      // If the JVM dies, this is what the report shows.
      report.add(entry(TestEntry.Outcome.UNFINISHED, ""));
    }
  }

  Settings settings() {
    return settings;
  }

  Map<Pitfall, String> ignored() {
    return ignored;
  }

  /** Whether the test's own checks have reported all of these findings. */
  boolean hasShown(List<Result.Finding> findings) {
    return results.stream()
        .flatMap(result -> result.pitfalls().stream())
        .collect(toSet())
        .containsAll(findings);
  }

  /** Of a test that asserts in a loop, keeps the first results and the last. */
  @Override
  public synchronized void record(Result result) {
    if (results.size() == MOST_RESULTS) {
      results.remove(MOST_RESULTS - 1);
    }
    // A refusal may come from the user's own job, with anything in its text.
    results.add(
        result.outcome() == Result.Outcome.REFUSED
            ? Result.refusal(result.check(), Secrets.redact(result.headline()))
            : result);
  }

  @Override
  public void ignore(Pitfall pitfall, String reason) {
    ignored.put(pitfall, reason);
  }

  @Override
  public Optional<String> setting(String key) {
    return context.getConfigurationParameter(key);
  }

  @Override
  public Optional<String> claim(Path baseline, String text) {
    return report.claim(baseline, text, key());
  }

  void end(Optional<Throwable> thrown) {
    Hosts.install(previous);
    TestEntry.Outcome outcome =
        thrown
            .map(
                failure ->
                    failure instanceof TestAbortedException
                        ? TestEntry.Outcome.ABORTED
                        : TestEntry.Outcome.FAILED)
            .orElse(TestEntry.Outcome.PASSED);
    if (isTest() || thrown.isPresent() || !results.isEmpty()) {
      report.add(entry(outcome, thrown.map(this::describe).orElse("")));
    }
  }

  private boolean isTest() {
    return context.getTestMethod().isPresent() || context.getElement().isEmpty();
  }

  /** Empty if one of the results says it already. */
  private String describe(Throwable thrown) {
    String message = String.valueOf(thrown.getMessage());
    if (results.stream()
        .anyMatch(
            result ->
                result.outcome() != Result.Outcome.PASSED && message.endsWith(result.message()))) {
      return "";
    }
    String causes =
        Stream.iterate(thrown, Objects::nonNull, Throwable::getCause)
            .limit(5)
            .map(Throwable::toString)
            .collect(joining("\nCaused by: "));
    return Text.abbreviate(Secrets.redact(causes), 4000);
  }

  private TestEntry entry(TestEntry.Outcome outcome, String failure) {
    Deque<String> names = new ArrayDeque<>();
    for (ExtensionContext at = context; at.getParent().isPresent(); at = at.getParent().get()) {
      names.push(at.getDisplayName().replaceFirst("^(\\w+)\\([\\w, \\[\\]]*\\)$", "$1"));
    }
    return new TestEntry(
        key(),
        Secrets.redact(String.join(" > ", names)),
        outcome,
        failure,
        Duration.ofNanos(System.nanoTime() - start).toMillis(),
        1,
        List.copyOf(results));
  }

  /**
   * JUnit's unique id in short: class, method and invocation number, which no display name changes.
   */
  private String key() {
    return Stream.of(context.getUniqueId().split("/", -1))
        .filter(segment -> !segment.startsWith("[engine:") && !segment.startsWith("[suite:"))
        .map(
            segment ->
                URLDecoder.decode(
                    segment.substring(segment.indexOf(':') + 1, segment.length() - 1), UTF_8))
        .map(
            segment ->
                segment
                    .replaceAll("(?<=[( ])(\\w+\\.)+", "")
                    .replaceFirst("\\((SparkSession)?\\)$", ""))
        .collect(joining("."))
        .replace(".#", "#");
  }
}
