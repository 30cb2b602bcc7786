package dev.sparkperf.assertions.internal.result;

import dev.sparkperf.assertions.internal.model.Work;
import java.util.function.Function;
import java.util.function.Supplier;

/** The one path that every assertion takes: evaluate, record, and throw if it failed. */
public final class Judge {
  private Judge() {}

  /** Evaluates a check on work that is at hand. */
  public static void judge(
      String check,
      Work work,
      Function<Work, Verdict> evaluation,
      Function<Result, AssertionError> failure) {
    conclude(evaluate(check, () -> evaluation.apply(work)).toResult(check, work), failure);
  }

  /** Runs a step of a check, and records it if the step refuses. */
  public static <T> T evaluate(String check, Supplier<T> step) {
    try {
      return step.get();
    } catch (IllegalArgumentException refusal) {
      Hosts.current().record(Result.refusal(check, String.valueOf(refusal.getMessage())));
      throw refusal;
    }
  }

  public static void conclude(Result result, Function<Result, AssertionError> failure) {
    Hosts.current().record(result);
    result.facts().stream()
        .filter(fact -> fact.key().equals(Result.NOTICE))
        .forEach(fact -> System.out.println("spark-perf: " + result.check() + ": " + fact.value()));
    if (result.outcome() == Result.Outcome.FAILED) {
      throw failure.apply(result);
    }
  }

  public static AssertionError plainFailure(Result result) {
    return new AssertionError(result.message());
  }
}
