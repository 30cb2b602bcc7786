package dev.sparkperf.assertions.internal.spark.watch;

import dev.sparkperf.assertions.internal.spark.events.SeenSetting;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Production's settings during one test: the profile's, and over them what the job has set. */
final class JobSettings {
  /** Sorted, so that equal settings have one text. */
  record Now(Map<String, String> all, boolean partitionsByJob) {}

  private final Map<String, String> ofProfile;
  private final Map<String, String> ofJob = new HashMap<>();

  /** The test's values that the job has replaced. */
  private final Map<String, Optional<String>> replaced = new HashMap<>();

  /** Set before the session could be watched, by the job or by the test. */
  private final Set<String> ofEither = new TreeSet<>();

  JobSettings(Map<String, String> ofProfile) {
    this.ofProfile = ofProfile;
  }

  void note(SeenSetting setting, boolean byJob) {
    String key = setting.key();
    ofEither.remove(key);
    if (setting.early()) {
      if (byJob) {
        ofEither.add(key);
      }
      return;
    }
    // A job that puts back what it found would find another value in production.
    boolean putsBack =
        setting.value().equals(replaced.get(key)) && !setting.value().equals(setting.before());
    if (byJob && !putsBack && setting.value().isPresent()) {
      replaced.putIfAbsent(key, setting.before());
      ofJob.put(key, setting.value().get());
    } else {
      replaced.remove(key);
      ofJob.remove(key);
    }
  }

  List<String> ofUnknownAuthor() {
    return List.copyOf(ofEither);
  }

  Now now() {
    Map<String, String> all = new TreeMap<>(ofProfile);
    all.putAll(ofJob);
    return new Now(all, ofJob.containsKey("spark.sql.shuffle.partitions"));
  }
}
