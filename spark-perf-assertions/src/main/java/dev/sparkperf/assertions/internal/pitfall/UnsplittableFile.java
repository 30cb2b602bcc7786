package dev.sparkperf.assertions.internal.pitfall;

import dev.sparkperf.assertions.Pitfall;
import dev.sparkperf.assertions.internal.model.Bytes;
import dev.sparkperf.assertions.internal.model.Step;
import dev.sparkperf.assertions.internal.model.Text;
import dev.sparkperf.assertions.internal.model.Work;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A fixture of more files is taken to stand for many, which spread over tasks well enough. */
final class UnsplittableFile implements Rule {
  private static final int FEW_FILES = 2;

  @Override
  public Stream<Finding> find(Work work, Volume volume) {
    List<Finding> findings = new ArrayList<>();
    for (Work.Site site : work.measured(Step.Scan.class)) {
      Step.Scan scan = site.step(Step.Scan.class);
      int files = scan.extent().unsplittableFiles();
      if (files > 0 && files <= FEW_FILES && scan.size().isLarge()) {
        findings.add(
            Finding.at(
                Pitfall.UNSPLITTABLE_FILE,
                site,
                scan.table().name()
                    + " ("
                    + Bytes.format(scan.size().bytes())
                    + ") is in "
                    + Text.count(files, "file")
                    + " that cannot be split"));
      }
    }
    return findings.stream();
  }
}
