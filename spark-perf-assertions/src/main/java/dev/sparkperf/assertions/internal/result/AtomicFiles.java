package dev.sparkperf.assertions.internal.result;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.BufferedOutputStream;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.UUID;

/** Writes a file so that a reader, or a crash, sees the old text or the new, and never a part. */
public final class AtomicFiles {
  private AtomicFiles() {}

  /** A text that may be too large to hold in memory. */
  public interface Content {
    void writeTo(Writer out) throws IOException;
  }

  public static void write(Path file, String text) throws IOException {
    write(file, out -> out.write(text));
  }

  public static void write(Path file, Content content) throws IOException {
    Files.createDirectories(requireNonNull(file.getParent()));
    Path draft = file.resolveSibling("." + UUID.randomUUID() + ".tmp");
    try {
      // Unlike the writer from Files, this one does not fail on half a surrogate pair.
      try (Writer out =
          new BufferedWriter(
              new OutputStreamWriter(
                  new BufferedOutputStream(Files.newOutputStream(draft), 1 << 16), UTF_8))) {
        content.writeTo(out);
      }
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
  }
}
