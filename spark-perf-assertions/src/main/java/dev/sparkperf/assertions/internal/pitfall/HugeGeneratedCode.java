package dev.sparkperf.assertions.internal.pitfall;

import dev.sparkperf.assertions.Pitfall;
import dev.sparkperf.assertions.internal.model.Action;
import dev.sparkperf.assertions.internal.model.Graphs;
import dev.sparkperf.assertions.internal.model.Plan;
import dev.sparkperf.assertions.internal.model.Text;
import dev.sparkperf.assertions.internal.model.Work;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The plan looks the same whether its code is compiled, interpreted or abandoned. */
final class HugeGeneratedCode implements Rule {
  /** HotSpot does not compile a larger method. */
  private static final int JIT_LIMIT_BYTES = 8_000;

  @Override
  public Stream<Finding> find(Work work, Volume volume) {
    List<Finding> findings = new ArrayList<>();
    for (Action action : work.userActions()) {
      for (Action.GeneratedCode code : action.effects().code()) {
        // Spark leaves whole-stage code above spark.sql.codegen.hugeMethodLimit on purpose.
        boolean abandoned = code.fellBack() && code.largestMethodBytes() == 0;
        boolean interpreted = !code.fellBack() && code.largestMethodBytes() > JIT_LIMIT_BYTES;
        if ((abandoned || interpreted)
            && Graphs.postOrder(List.of(code.top()), Plan::inputsInStage).stream()
                .anyMatch(volume::isMany)) {
          String detail =
              abandoned
                  ? "the code of a stage does not compile, so Spark runs it operator by operator"
                  : "a generated method has "
                      + Text.count(code.largestMethodBytes(), "byte")
                      + ", and the JIT compiles none above "
                      + Text.number(JIT_LIMIT_BYTES);
          findings.add(
              Finding.at(
                  Pitfall.HUGE_GENERATED_CODE,
                  new Work.Site(action, action.plan(), code.top()),
                  detail));
        }
      }
    }
    return findings.stream();
  }
}
