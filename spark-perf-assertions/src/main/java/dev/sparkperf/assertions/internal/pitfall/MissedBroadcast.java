package dev.sparkperf.assertions.internal.pitfall;

import dev.sparkperf.assertions.JoinStrategy;
import dev.sparkperf.assertions.Pitfall;
import dev.sparkperf.assertions.internal.model.Operator;
import dev.sparkperf.assertions.internal.model.Plan;
import dev.sparkperf.assertions.internal.model.Step;
import dev.sparkperf.assertions.internal.model.Work;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** A join shuffles its large side, although its type would let Spark broadcast the small one. */
final class MissedBroadcast implements Rule {

  private static final List<Set<String>> TYPES_BY_SMALL_SIDE =
      List.of(
          Set.of("inner", "cross", "right outer"),
          Set.of("inner", "cross", "left outer", "left semi", "left anti", "existence"));

  @Override
  public Stream<Finding> find(Work work, Volume volume) {
    long limit = work.conditions().broadcastableBytes();
    List<Finding> findings = new ArrayList<>();
    for (Work.Site site : work.measured(Step.Join.class)) {
      Step.Join join = site.step(Step.Join.class);
      if (join.strategy() != JoinStrategy.SORT_MERGE
          && join.strategy() != JoinStrategy.SHUFFLED_HASH
          && !Plan.isLateBroadcast(site.operator())) {
        continue;
      }
      for (int side = 0; side < 2; side++) {
        Operator small = site.operator().inputs().get(side);
        Operator large = site.operator().inputs().get(1 - side);
        boolean dwarfs =
            volume.mayBeLarge(large)
                || (volume.isMany(large)
                    && volume.rows(small) > 0
                    && volume.rows(large) >= 100 * volume.rows(small));
        if (dwarfs
            && shuffleFor(large).isPresent()
            && TYPES_BY_SMALL_SIDE.get(side).contains(join.type())
            && volume.isSmall(small)
            && bytes(small).filter(bytes -> bytes <= limit).isPresent()) {
          findings.add(
              Finding.at(
                  Pitfall.MISSED_BROADCAST,
                  site,
                  volume.describe(large) + " is shuffled to meet " + volume.describe(small)));
        }
      }
    }
    return findings.stream();
  }

  /** Also below a broadcast that adaptive execution added afterwards. */
  private static Optional<Step.Shuffle> shuffleFor(Operator input) {
    return Plan.exchangeFeeding(input)
        .flatMap(
            exchange ->
                exchange.is(Step.Broadcast.class)
                    ? Plan.exchangeFeeding(exchange.input())
                    : Optional.of(exchange))
        .map(exchange -> exchange.step(Step.Shuffle.class))
        .filter(shuffle -> shuffle.cause() == Step.Cause.REQUIRED);
  }

  private static Optional<Long> bytes(Operator side) {
    List<Operator> scans = Plan.scansUnder(side);
    if (scans.stream().anyMatch(scan -> scan.step(Step.Scan.class).size().assumed())
        || shuffleFor(side).filter(shuffle -> shuffle.traffic().rowBytes() >= 0).isEmpty()) {
      return scans.size() == 1
          ? Optional.of(scans.get(0).step(Step.Scan.class).size().bytes())
              .filter(bytes -> bytes >= 0)
          : Optional.empty();
    }
    return shuffleFor(side).map(shuffle -> shuffle.traffic().rowBytes());
  }
}
