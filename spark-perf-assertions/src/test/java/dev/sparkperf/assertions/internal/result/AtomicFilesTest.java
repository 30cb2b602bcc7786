package dev.sparkperf.assertions.internal.result;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AtomicFilesTest {
  @TempDir Path folder;

  @Test
  void aTextThatFailsHalfwayLeavesTheOldOne() throws IOException {
    Path file = folder.resolve("results.json");
    AtomicFiles.write(file, "old");

    assertThatIOException()
        .isThrownBy(
            () ->
                AtomicFiles.write(
                    file,
                    out -> {
                      out.write("new".repeat(100_000));
                      throw new IOException("No space left on device");
                    }));

    assertThat(file).hasContent("old");
    assertThat(folder.toFile().list()).containsExactly("results.json");
  }

  @Test
  void halfACharacterDoesNotCostTheFile() throws IOException {
    Path file = folder.resolve("summary.md");
    String face = Character.toString(0x1F600);

    AtomicFiles.write(file, "x" + face.repeat(10_000) + face.charAt(0) + "y");

    assertThat(file).content(UTF_8).isEqualTo("x" + face.repeat(10_000) + "?y");
  }
}
