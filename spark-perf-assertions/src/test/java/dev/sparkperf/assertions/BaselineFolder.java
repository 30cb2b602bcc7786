package dev.sparkperf.assertions;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Points baselines at a temporary folder, unless the build names one. */
final class BaselineFolder implements BeforeEachCallback, AfterEachCallback {
  private static final String KEY = "sparkperf.baselineDir";

  private Path temporary;

  @Override
  public void beforeEach(ExtensionContext context) throws IOException {
    if (System.getProperty(KEY) == null) {
      temporary = Files.createTempDirectory("baselines");
      System.setProperty(KEY, temporary.toString());
    }
  }

  @Override
  public void afterEach(ExtensionContext context) throws IOException {
    if (temporary != null) {
      System.clearProperty(KEY);
      FileUtils.deleteDirectory(temporary.toFile());
    }
  }

  Path file(String name) {
    return Path.of(System.getProperty(KEY), name + ".baseline");
  }

  void recordIfMissing(WorkAssert<?, ?> work, String name) {
    if (!Files.exists(file(name))) {
      updating(() -> work.matchesBaseline(name));
    }
  }

  static void updating(Runnable check) {
    System.setProperty("sparkperf.update", "true");
    try {
      check.run();
    } finally {
      System.clearProperty("sparkperf.update");
    }
  }
}
