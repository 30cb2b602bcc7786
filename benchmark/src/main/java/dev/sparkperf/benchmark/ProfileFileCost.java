package dev.sparkperf.benchmark;

import static java.util.stream.Collectors.joining;

import dev.sparkperf.assertions.ProductionProfile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;

/** Loading and saving a profile. */
final class ProfileFileCost {
  private static final String TABLE =
      """
        trips_%1$d:
          size: %2$dGB
          rows: 2,400,000,000
          partitions: 730
          files: 5200
          columns:
            trip_id: {distinct: unique, nulls: 0%%, min: 1, max: 2400000000}
            day: {distinct: 730, nulls: 0%%, top: 0.2%%, min: 2024-01-01, max: 2025-12-30}
            driver_id: {distinct: 1.2e6, nulls: 3%%, top: 0.5%%, size: 9GB}
            depot_id: {distinct: %2$d, nulls: 0%%, top: 4%%, size: 2GB}
            fare: {distinct: 41000, min: 0.5, max: 980, size: 6GB}
            route: {nulls: 12%%, size: 60GB, width: 180}
      """;

  private ProfileFileCost() {}

  static void run(Path folder) {
    Features.time(
        "ProductionProfile.load, tables",
        10,
        10_000,
        tables -> {
          Path file = write(folder, tables);
          return () -> ProductionProfile.load(file);
        });
    Features.time(
        "ProductionProfile.save, tables",
        10,
        10_000,
        tables -> {
          ProductionProfile profile = ProductionProfile.load(write(folder, tables));
          return () -> profile.save(folder.resolve("saved.yaml"));
        });
  }

  /** A profile of the tables trips_0, trips_1 and so on. */
  static Path write(Path folder, int tables) {
    try {
      return Files.writeString(
          folder.resolve(tables + ".yaml"),
          IntStream.range(0, tables)
              .mapToObj(table -> TABLE.formatted(table, 100 + table % 800))
              .collect(joining("", "tables:\n", "")));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
