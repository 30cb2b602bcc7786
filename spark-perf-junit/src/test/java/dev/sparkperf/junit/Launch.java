package dev.sparkperf.junit;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.ClassSelector;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.testkit.engine.EngineExecutionResults;
import org.junit.platform.testkit.engine.EngineTestKit;

/** Runs fixture classes through JUnit, in the order given, with a report folder of their own. */
record Launch(EngineExecutionResults results, Path report) {
  static Launch of(Path folder, Class<?>... classes) {
    return of(folder, Map.of(), classes);
  }

  static Launch of(Path folder, Map<String, String> settings, Class<?>... classes) {
    Map<String, String> all =
        new HashMap<>(
            Map.of(
                "sparkperf.reportDir",
                folder.resolve("report").toString(),
                "sparkperf.baselineDir",
                folder.resolve("baselines").toString()));
    all.put("junit.jupiter.testmethod.order.default", MethodOrderer.MethodName.class.getName());
    all.putAll(settings);
    ClassSelector[] selectors =
        Stream.of(classes).map(DiscoverySelectors::selectClass).toArray(ClassSelector[]::new);
    return new Launch(
        EngineTestKit.engine("junit-jupiter")
            .configurationParameters(all)
            .selectors(selectors)
            .execute(),
        Path.of(all.get("sparkperf.reportDir")));
  }

  List<Throwable> failures() {
    return results.allEvents().failed().stream()
        .map(
            event ->
                event.getRequiredPayload(TestExecutionResult.class).getThrowable().orElseThrow())
        .toList();
  }

  Launch passes(int tests) {
    return ends(tests);
  }

  /** Each failure, in order, has its text. */
  Launch ends(int passed, String... failures) {
    List<Throwable> thrown = failures();
    if (thrown.size() != failures.length) {
      throw new AssertionError(
          "Expected " + failures.length + " failures, but got " + thrown,
          thrown.isEmpty() ? null : thrown.get(0));
    }
    for (int i = 0; i < failures.length; i++) {
      assertThat(thrown.get(i)).hasStackTraceContaining(failures[i]);
    }
    assertThat(results.testEvents().succeeded().count()).isEqualTo(passed);
    return this;
  }

  String file(String name) {
    try {
      return Files.readString(report.resolve(name));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  JsonNode json(String name) throws IOException {
    return new ObjectMapper().readTree(file(name));
  }
}
