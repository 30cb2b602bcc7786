package dev.sparkperf.assertions.internal.check;

import dev.sparkperf.assertions.internal.model.Bytes;
import dev.sparkperf.assertions.internal.model.Operator;
import dev.sparkperf.assertions.internal.model.Step;
import dev.sparkperf.assertions.internal.model.Text;
import dev.sparkperf.assertions.internal.model.Work;
import dev.sparkperf.assertions.internal.result.Verdict;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToLongFunction;

/** Checks on what the shuffles and broadcasts of a run moved. */
public final class ExchangeChecks {
  private ExchangeChecks() {}

  public static Verdict shuffledRowsAtMost(Work work, long limit) {
    Guards.requireLimit(limit);
    long rows = work.shuffledRows();
    return shuffled(
        work,
        limit,
        Verdict.of(
                rows <= limit,
                "at most " + Text.count(limit, "row") + " to be shuffled",
                Text.number(rows) + " were")
            .measure("shuffled rows", "rows", (double) rows));
  }

  public static Verdict shuffledBytesAtMost(Work work, String size) {
    long limit = Bytes.parse(size);
    long bytes = work.shuffledBytes();
    return shuffled(
        work,
        limit,
        Verdict.of(
                bytes <= limit,
                "at most " + Bytes.format(limit) + " to be shuffled",
                Bytes.format(bytes) + " were")
            .measure("shuffled bytes", "bytes", (double) bytes));
  }

  private static Verdict shuffled(Work work, long limit, Verdict verdict) {
    List<Operator> hidden = HiddenShuffles.in(work);
    if (verdict.holds() && !hidden.isEmpty()) {
      throw HiddenShuffles.refusal(hidden);
    }
    List<Work.Site> largestFirst =
        work.measured(Step.Shuffle.class).stream()
            .sorted(Comparator.comparingLong(site -> -site.operator().rows()))
            .toList();
    verdict.facts(
        "exchange",
        Advice.describeEach(
            largestFirst,
            site ->
                Text.count(site.operator().rows(), "row")
                    + ", "
                    + Bytes.format(site.step(Step.Shuffle.class).traffic().bytesWritten())));
    verdict.remedy("filter, aggregate and drop columns before the shuffle");
    largestFirst.stream()
        .limit(1)
        .forEach(site -> verdict.remedy(Advice.remedy(site)).blame(List.of(site)));
    return Guards.onRows(work, limit, Guards.onWholeWork(work, verdict));
  }

  public static Verdict broadcastBytesAtMost(Work work, String size) {
    long limit = Bytes.parse(size);
    Guards.requireQuery(work);
    List<Work.Site> broadcasts = work.measured(Step.Broadcast.class);
    ToLongFunction<Work.Site> bytes = site -> site.step(Step.Broadcast.class).bytes();
    if (broadcasts.stream().anyMatch(site -> bytes.applyAsLong(site) == Operator.UNKNOWN)) {
      throw new IllegalArgumentException(
          "The size of a broadcast is unknown: it failed or was cancelled.");
    }
    long total = broadcasts.stream().mapToLong(bytes).sum();
    Verdict verdict =
        Guards.onWholePlans(
            work,
            Verdict.of(
                    total <= limit,
                    "at most " + Bytes.format(limit) + " to be broadcast",
                    Bytes.format(total) + " were")
                .facts(
                    "exchange",
                    Advice.describeEach(broadcasts, site -> Bytes.format(bytes.applyAsLong(site))))
                .remedy("filter and select before the broadcast, or broadcast the other side")
                .measure("broadcast bytes", "bytes", (double) total)
                .blame(broadcasts));
    return Guards.onRows(work, limit, verdict);
  }
}
