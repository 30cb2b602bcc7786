package dev.sparkperf.junit;

import dev.sparkperf.assertions.Pitfall;
import dev.sparkperf.assertions.internal.model.Work;
import dev.sparkperf.assertions.internal.pitfall.Pitfalls;
import dev.sparkperf.assertions.internal.result.Judge;
import dev.sparkperf.assertions.internal.result.Result;
import dev.sparkperf.assertions.internal.result.Settings;
import dev.sparkperf.assertions.internal.spark.Recording;
import java.util.EnumMap;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor.Invocation;

/** Applies the pitfall rules to everything that a test's body runs. */
final class PitfallWatch {
  private static final String CHECK = "sparkperf.pitfalls";

  private PitfallWatch() {}

  static <T> T run(Invocation<T> body, ExtensionContext context) throws Throwable {
    Scope scope = Scope.of(context);
    SparkSession spark = scope.session();
    Settings.Pitfalls mode = scope.log().settings().pitfalls();
    Map<Pitfall, String> exempt = exemptions(context);
    if (mode == Settings.Pitfalls.OFF) {
      return body.proceed();
    }
    try (Recording recording = Recording.start(spark)) {
      T value;
      try {
        value = body.proceed();
      } catch (AssertionError failed) {
        list(recording, exempt, scope.log());
        throw failed;
      }
      if (mode == Settings.Pitfalls.FAIL && exempt.size() < Pitfall.values().length) {
        exempt.putAll(scope.log().ignored());
        Judge.judge(
            CHECK,
            Judge.evaluate(CHECK, recording::finish),
            work ->
                Pitfalls.check(work, exempt)
                    .remedy(
                        "if it is meant, exempt the test with @IgnorePitfalls(reason = \"...\")"),
            Judge::plainFailure);
      } else {
        list(recording, exempt, scope.log());
      }
      return value;
    }
  }

  /** Nothing that goes wrong here may change the test's outcome. */
  private static void list(Recording recording, Map<Pitfall, String> exempt, TestLog log) {
    exempt.putAll(log.ignored());
    try {
      Work work = recording.finish();
      Result result = Pitfalls.list(work, exempt).toResult(CHECK, work);
      if (!log.hasShown(result.pitfalls())) {
        log.record(result);
      }
    } catch (Exception e) {
      log.record(
          Result.refusal(CHECK, "The test was not searched for pitfalls. " + e.getMessage()));
    }
  }

  private static Map<Pitfall, String> exemptions(ExtensionContext context) {
    Map<Pitfall, String> exempt = new EnumMap<>(Pitfall.class);
    for (IgnorePitfalls ignore : Declarations.around(context, IgnorePitfalls.class)) {
      if (ignore.reason().isBlank()) {
        throw new ExtensionConfigurationException("@IgnorePitfalls needs a reason.");
      }
      Stream.of(ignore.value().length == 0 ? Pitfall.values() : ignore.value())
          .forEach(pitfall -> exempt.putIfAbsent(pitfall, ignore.reason()));
    }
    return exempt;
  }
}
