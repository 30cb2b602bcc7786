package dev.sparkperf.assertions.internal.pitfall;

import dev.sparkperf.assertions.Pitfall;
import dev.sparkperf.assertions.internal.model.Operator;
import dev.sparkperf.assertions.internal.model.Plan;
import dev.sparkperf.assertions.internal.model.Step;
import dev.sparkperf.assertions.internal.model.Work;
import java.util.stream.Stream;

/** Spark broadcasts what a hint names, and prefers any side with statistics to one without. */
final class LargeBroadcast implements Rule {
  @Override
  public Stream<Finding> find(Work work, Volume volume) {
    return work.measured(Step.Broadcast.class).stream()
        .filter(
            site ->
                volume.isLarge(site.operator())
                    || (volume.isMany(site.operator()) && dwarfsUnknownSide(site, volume)))
        .map(
            site ->
                Finding.at(
                    Pitfall.LARGE_BROADCAST,
                    site,
                    volume.describe(site.operator()) + " is broadcast"));
  }

  private static boolean dwarfsUnknownSide(Work.Site site, Volume volume) {
    return site.plan().servedBy(site.operator()).stream()
        .filter(join -> join.is(Step.Join.class) && !Plan.isLateBroadcast(join))
        .map(join -> Plan.scansUnder(join.inputs().get(1 - join.step(Step.Join.class).buildSide())))
        .anyMatch(
            scans ->
                !scans.isEmpty()
                    && scans.stream()
                        .allMatch(
                            scan ->
                                scan.step(Step.Scan.class).size().bytes() == Operator.UNKNOWN
                                    && scan.rows() > 0
                                    && 10 * scan.rows() <= volume.rows(site.operator())));
  }
}
