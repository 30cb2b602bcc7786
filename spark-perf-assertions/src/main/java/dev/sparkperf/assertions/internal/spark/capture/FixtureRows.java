package dev.sparkperf.assertions.internal.spark.capture;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.sparkperf.assertions.internal.model.Count;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.net.URI;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;

/** Counts the rows in a fixture's local files, with no job. */
public final class FixtureRows {
  /** Hadoop takes longer to read its defaults than a baseline's whole check does. */
  private static final Configuration DEFAULTS = new Configuration();

  static {
    // Hadoop would hand this instance to the next session, in place of the one that it asks for.
    DEFAULTS.setBoolean("fs.file.impl.disable.cache", true);
  }

  private FixtureRows() {}

  /**
   * The most rows that the files can hold. Unknown if they are gone, or hold more than is enough.
   */
  public static Count upTo(long enough, String format, List<String> files) {
    Configuration hadoop = new Configuration(DEFAULTS);
    Footers footers = new Footers(hadoop);
    long lines = 0;
    try {
      for (String uri : files) {
        Path file = new Path(URI.create(uri));
        switch (format) {
          case "parquet" -> footers.addParquet(file);
          case "orc" -> footers.addOrc(file);
          default -> lines += lines(file, format, hadoop, enough);
        }
        if (footers.rows() + lines > enough) {
          return Count.UNKNOWN;
        }
      }
    } catch (IOException | RuntimeException goneOrDamaged) {
      return Count.UNKNOWN;
    }
    return Count.of(footers.rows() + lines);
  }

  private static long lines(Path file, String format, Configuration hadoop, long enough)
      throws IOException {
    CompressionCodec codec = new CompressionCodecFactory(hadoop).getCodec(file);
    try (InputStream stored = file.getFileSystem(hadoop).open(file);
        BufferedReader text =
            new BufferedReader(
                new InputStreamReader(
                    codec == null ? stored : codec.createInputStream(stored), ISO_8859_1))) {
      long rows = 0;
      for (String line = text.readLine(); line != null && rows <= enough; line = text.readLine()) {
        // A line of JSON may be an array of rows.
        rows +=
            format.equals("json") && line.stripLeading().startsWith("[")
                ? line.chars().filter(c -> c == '{').count()
                : 1;
      }
      return rows;
    }
  }
}
