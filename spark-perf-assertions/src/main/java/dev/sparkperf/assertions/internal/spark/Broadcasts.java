package dev.sparkperf.assertions.internal.spark;

import static dev.sparkperf.assertions.internal.spark.Scala.call;
import static dev.sparkperf.assertions.internal.spark.Scala.flag;
import static dev.sparkperf.assertions.internal.spark.Scala.number;
import static dev.sparkperf.assertions.internal.spark.Scala.option;

import dev.sparkperf.assertions.internal.model.Operator;
import java.util.Optional;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.storage.BroadcastBlockId;

/** Measures a broadcast by what was sent. */
final class Broadcasts {
  private Broadcasts() {}

  /**
   * Spark's own metric is the memory that it allocated, which for eight rows is anything from 1 to
   * 64 MiB, depending on the heap.
   */
  static long bytesSent(SparkPlan exchange) {
    Optional<Object> outcome =
        option(call(exchange, "completionFuture"), "value").filter(done -> flag(done, "isSuccess"));
    if (outcome.isEmpty()) {
      return Operator.UNKNOWN;
    }
    Object broadcast = call(outcome.get(), "get");
    long bytes = 0;
    for (int piece = 0; piece < number(broadcast, "numBlocks"); piece++) {
      Optional<Object> status =
          option(
              SparkEnv.get().blockManager(),
              "getStatus",
              new BroadcastBlockId(number(broadcast, "id"), "piece" + piece));
      if (status.isEmpty()) {
        return Operator.UNKNOWN;
      }
      bytes += Math.max(number(status.get(), "memSize"), number(status.get(), "diskSize"));
    }
    return bytes;
  }
}
