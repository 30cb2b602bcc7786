package dev.sparkperf.assertions.internal.spark.lines;

import static java.util.stream.Collectors.toSet;

import dev.sparkperf.assertions.internal.model.SourceLine;
import java.io.File;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** Where the user's code is: on this thread's stack, and on the class path. */
public final class UsersCode {
  private UsersCode() {}

  /** The frames of tests and of production code, the innermost first. */
  public static List<SourceLine> onThisStack() {
    return StackWalker.getInstance()
        .walk(
            frames ->
                frames
                    .flatMap(
                        frame -> {
                          Author author = Author.of(frame.getClassName());
                          return author == Author.TEST || author == Author.PRODUCTION
                              ? Caller.lineOf(frame.toStackTraceElement(), author).stream()
                              : Stream.<SourceLine>empty();
                        })
                    .toList());
  }

  /** The frame of production code that is nearest to Spark. */
  public static Optional<StackWalker.StackFrame> innermostFrame() {
    return ofProductionCode(Stream::findFirst);
  }

  /** The method of production code that the nearest frame of a test has called. */
  public static Optional<StackWalker.StackFrame> calledByTest() {
    return ofProductionCode(frames -> frames.reduce((inner, outer) -> outer));
  }

  private static <T> T ofProductionCode(Function<Stream<StackWalker.StackFrame>, T> choice) {
    return StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
        .walk(
            frames ->
                choice.apply(
                    frames
                        .takeWhile(frame -> Author.of(frame.getClassName()) != Author.TEST)
                        .filter(frame -> Author.of(frame.getClassName()) == Author.PRODUCTION)));
  }

  /** Whether the class path has tests, and no other classes of the same build. */
  public static boolean isAllInTests() {
    return OfThisJvm.ALL_IN_TESTS;
  }

  static boolean isAllInTests(String classPath) {
    Set<Author> authors =
        Stream.of(classPath.split(File.pathSeparator, -1))
            .filter(entry -> !entry.isEmpty())
            .map(File::new)
            .filter(
                entry ->
                    entry.isDirectory()
                        ? FileUtils.iterateFiles(entry, new String[] {"class"}, true).hasNext()
                        : !entry.getName().startsWith("spark-perf"))
            .map(
                entry ->
                    Author.of(
                        "",
                        entry.toPath().toAbsolutePath().normalize().toUri()
                            + (entry.isDirectory() ? "" : "!/")))
            .collect(toSet());
    return authors.contains(Author.TEST) && !authors.contains(Author.PRODUCTION);
  }

  /** Gives a source that takes the place of a node that node's line. */
  public static void handOn(LogicalPlan node, LogicalPlan source) {
    new Mark(source.getClass(), Mark.on(node).flatMap(Mark::line), Optional.empty()).putOn(source);
  }

  private static final class OfThisJvm {
    static final boolean ALL_IN_TESTS = isAllInTests(System.getProperty("java.class.path", ""));
  }
}
