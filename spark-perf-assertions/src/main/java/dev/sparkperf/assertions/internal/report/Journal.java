package dev.sparkperf.assertions.internal.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.sparkperf.assertions.internal.result.AtomicFiles;
import dev.sparkperf.assertions.internal.result.BaselineClaim;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/**
 * The tests of one run as they come in, one JSON line each, in a file for each JVM. So the forks
 * need no channel to each other, memory does not grow, and a killed fork loses at most one line.
 */
final class Journal {
  private static final String TABLES = ".tables";
  private static final String CLAIM = ".claim";
  private static final String WATCHED = ".watched";
  private static final String WATCHER = ".watcher";
  private static final String REPLACED = "watchers.replaced";
  private static final String UPDATE = "frozen.update";
  private static final String OWN_FILE = UUID.randomUUID() + ".jsonl";

  interface Action<T> {
    T run() throws IOException;
  }

  private final Path folder;
  private final Path runs;
  private final String watcherFile = UUID.randomUUID() + WATCHER;
  private Path run;

  Journal(Path folder) {
    this.folder = folder;
    this.runs = folder.resolve(".spark-perf-runs");
    this.run = runs;
  }

  /**
   * The first JVM of a run removes the last run's files, so that they cannot pose as current.
   * Integration tests add to the report that is there, and replace only earlier integration tests.
   */
  void join(Supplier<RunId> runId, List<String> reportFiles) throws IOException {
    Files.createDirectories(folder);
    locked(
        () -> {
          RunId id = runId.get();
          Path replaced = id.integration() ? runs.resolve("integration") : runs;
          run = replaced.resolve(fileName(id.text()));
          if (!Files.exists(run) && (Files.exists(replaced) || !id.integration())) {
            long lastStart = Math.max(replacedWatcherStart(), lastWatcherStart(replaced));
            FileUtils.deleteDirectory(replaced.toFile());
            if (lastStart > 0) {
              AtomicFiles.write(run.resolve(REPLACED), Long.toString(lastStart));
            }
            for (String name : reportFiles) {
              Files.deleteIfExists(folder.resolve(name));
            }
          }
          return Files.createDirectories(run);
        });
  }

  private static long lastWatcherStart(Path folder) throws IOException {
    return readAll(folder, WATCHER, Watcher.class).stream()
        .mapToLong(Watcher::startMillis)
        .max()
        .orElse(0);
  }

  /**
   * When the last watcher began whose work a later run has removed, or 0. It tells the gate of two
   * JVMs of one build that took each other for different runs.
   */
  long replacedWatcherStart() throws IOException {
    return readAll(runs, REPLACED, Long.class).stream().max(Long::compare).orElse(0L);
  }

  void append(TestEntry entry) throws IOException {
    append("", entry);
  }

  void append(ProfileUse use) throws IOException {
    append(TABLES, use);
  }

  void append(WatchedTest watched) throws IOException {
    append(WATCHED, watched);
  }

  private void append(String ending, Object value) throws IOException {
    Files.write(
        run.resolve(OWN_FILE + ending),
        ReportFiles.line(value),
        StandardOpenOption.CREATE,
        StandardOpenOption.APPEND);
  }

  /** Replaces what this journal's watcher said before. */
  void write(Watcher watcher) throws IOException {
    AtomicFiles.write(run.resolve(watcherFile), ReportFiles.JSON.writeValueAsString(watcher));
  }

  void write(Freezer.Update update) throws IOException {
    AtomicFiles.write(run.resolve(UPDATE), ReportFiles.JSON.writeValueAsString(update));
  }

  Optional<Freezer.Update> readUpdate() throws IOException {
    return readAll(runs, UPDATE, Freezer.Update.class).stream().reduce((earlier, later) -> later);
  }

  /** One that cannot be read is an error, since the gate would miss that JVM. */
  List<Watcher> readWatchers() throws IOException {
    List<Watcher> watchers = new ArrayList<>();
    for (Path file : files(runs, WATCHER)) {
      watchers.add(ReportFiles.JSON.readValue(file.toFile(), Watcher.class));
    }
    return watchers;
  }

  Suite suite(Freezer.Outcome watching) throws IOException {
    return Suite.of(
        read(),
        ProfileUse.unread(readProfileUses()),
        watching.watched().byLine(),
        watching.frozen());
  }

  private List<ProfileUse> readProfileUses() throws IOException {
    return readAll(runs, TABLES, ProfileUse.class);
  }

  void readWatched(Consumer<WatchedTest> reader) throws IOException {
    read(runs, WATCHED, WatchedTest.class, reader);
  }

  private static <T> List<T> readAll(Path top, String ending, Class<T> type) throws IOException {
    List<T> values = new ArrayList<>();
    read(top, ending, type, values::add);
    return values;
  }

  /** Line by line through all forks' files with this ending, the oldest file first. */
  private static <T> void read(Path top, String ending, Class<T> type, Consumer<T> reader)
      throws IOException {
    for (Path file : files(top, ending)) {
      // This reader takes a character that a kill has cut in two.
      try (BufferedReader text =
          new BufferedReader(new InputStreamReader(Files.newInputStream(file), UTF_8))) {
        text.lines().forEach(line -> parse(line, type).ifPresent(reader));
      }
    }
  }

  private static List<Path> files(Path top, String ending) throws IOException {
    if (!Files.exists(top)) {
      return List.of();
    }
    try (Stream<Path> files = Files.walk(top)) {
      // The times are read once, since other forks go on writing.
      return files
          .filter(path -> path.toString().endsWith(ending))
          .map(path -> Map.entry(path, path.toFile().lastModified()))
          .sorted(Map.Entry.comparingByValue())
          .map(Map.Entry::getKey)
          .toList();
    }
  }

  /** The last word on each test. */
  Collection<TestEntry> read() throws IOException {
    Map<String, TestEntry> latest = new HashMap<>();
    Map<String, Integer> starts = new HashMap<>();
    read(
        runs,
        ".jsonl",
        TestEntry.class,
        entry -> {
          int start = entry.outcome() == TestEntry.Outcome.UNFINISHED ? 1 : 0;
          int attempts = Math.max(1, starts.merge(entry.id(), start, Integer::sum));
          latest.merge(entry.id(), entry.withAttempts(attempts), TestEntry::then);
        });
    return latest.values();
  }

  private static <T> Optional<T> parse(String line, Class<T> type) {
    try {
      return Optional.of(ReportFiles.JSON.readValue(line, type));
    } catch (JsonProcessingException cutOff) {
      return Optional.empty();
    }
  }

  /** The claim that stands. Names that differ only in case are one file on many machines. */
  BaselineClaim claim(Path baseline, BaselineClaim own) throws IOException {
    Path file = run.resolve(claimName(baseline));
    return locked(
        () -> {
          BaselineClaim standing =
              Files.exists(file)
                  ? ReportFiles.JSON.readValue(file.toFile(), BaselineClaim.class).orLater(own)
                  : own;
          AtomicFiles.write(file, ReportFiles.JSON.writeValueAsString(standing));
          return standing;
        });
  }

  /** Whether a test of this run has claimed a baseline. Unit tests count for integration tests. */
  Predicate<Path> claimed() throws IOException {
    Set<Path> names =
        locked(() -> files(runs, CLAIM)).stream().map(Path::getFileName).collect(toSet());
    return baseline -> names.contains(Path.of(claimName(baseline)));
  }

  private static String claimName(Path baseline) {
    return fileName(baseline.toString().toLowerCase(Locale.ROOT)) + CLAIM;
  }

  /** A file lock keeps other JVMs out, and the monitor other threads. */
  <T> T locked(Action<T> action) throws IOException {
    synchronized (Journal.class) {
      boolean interrupted = Thread.interrupted();
      try (FileChannel channel =
          FileChannel.open(
              folder.resolve(".spark-perf-lock"),
              StandardOpenOption.CREATE,
              StandardOpenOption.WRITE)) {
        channel.lock();
        return action.run();
      } finally {
        if (interrupted) {
          Thread.currentThread().interrupt();
        }
      }
    }
  }

  private static String fileName(String text) {
    return UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).toString();
  }
}
