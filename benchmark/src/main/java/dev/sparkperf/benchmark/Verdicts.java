package dev.sparkperf.benchmark;

import static dev.sparkperf.assertions.SparkPerfAssertions.assertSlowdownAtMost;
import static dev.sparkperf.assertions.SparkPerfAssertions.assertSpeedupAtLeast;
import static org.apache.spark.sql.functions.broadcast;

import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.SparkSession;

/** How often each way of timing is wrong about a clear claim. */
final class Verdicts {
  private static final int ROUNDS = 9;

  /** That the reference takes at least so many times as long as the candidate. */
  private record Claim(Dataset<?> candidate, Dataset<?> reference, double factor, boolean truth) {}

  private Verdicts() {}

  static void run() {
    SparkSession spark = Bench.session();
    List<LongFunction<Dataset<?>>> shapes =
        List.of(
            rows -> Bench.aggregate(spark, rows),
            rows -> spark.range(rows).where("xxhash64(id, id * 3) % 5 = 0").selectExpr("id * 2"),
            rows ->
                spark
                    .range(rows)
                    .selectExpr("id % 100 k")
                    .join(broadcast(spark.range(100).toDF("k")), "k"));
    List<Claim> claims = new ArrayList<>();
    for (LongFunction<Dataset<?>> shape : shapes) {
      Dataset<?> base = shape.apply(1_000_000);
      Dataset<?> equal = shape.apply(1_000_000);
      Dataset<?> heavy = slowerBy(1.7, shape, base);
      claims.addAll(
          List.of(
              new Claim(base, equal, 1.1, false),
              new Claim(base, equal, 1 / 1.25, true),
              new Claim(base, heavy, 1.25, true),
              new Claim(heavy, base, 1 / 1.25, false)));
    }
    judge("quiet", claims);
    try (Load load = new Load()) {
      judge("under load", claims);
    }
  }

  /** Adds rows until the query takes that many times as long. */
  private static Dataset<?> slowerBy(
      double factor, LongFunction<Dataset<?>> shape, Dataset<?> base) {
    for (long rows = 3_000_000; ; rows += rows / 3) {
      Dataset<?> heavy = shape.apply(rows);
      if (Bench.sideBySide(3, 11, () -> Bench.drain(base), () -> Bench.drain(heavy))[1] >= factor) {
        return heavy;
      }
    }
  }

  private static void judge(String conditions, List<Claim> claims) {
    int[] wrong = new int[3];
    for (int round = 0; round < ROUNDS; round++) {
      for (Claim claim : claims) {
        wrong[0] += paired(claim) == claim.truth ? 0 : 1;
        wrong[1] += sideAfterSide(claim, 0, 1) == claim.truth ? 0 : 1;
        wrong[2] += sideAfterSide(claim, 2, 5) == claim.truth ? 0 : 1;
      }
    }
    Bench.report(
        "wrong verdicts of %d, %s: spark-perf %d, one run %d, median of 5 %d",
        ROUNDS * claims.size(), conditions, wrong[0], wrong[1], wrong[2]);
  }

  private static boolean paired(Claim claim) {
    try {
      if (claim.factor >= 1) {
        assertSpeedupAtLeast(claim.candidate, claim.reference, claim.factor);
      } else {
        assertSlowdownAtMost(claim.candidate, claim.reference, 1 / claim.factor);
      }
      return true;
    } catch (AssertionError failed) {
      return false;
    }
  }

  private static boolean sideAfterSide(Claim claim, int warmUps, int runs) {
    double candidate = Bench.sideBySide(warmUps, runs, () -> Bench.drain(claim.candidate))[0];
    return Bench.sideBySide(warmUps, runs, () -> Bench.drain(claim.reference))[0] / candidate
        >= claim.factor;
  }
}
