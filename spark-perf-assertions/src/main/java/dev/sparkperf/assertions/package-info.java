/**
 * Assertions on Spark plans, runs and timings. Start at {@link
 * dev.sparkperf.assertions.SparkPerfAssertions}.
 */
@NullMarked
package dev.sparkperf.assertions;

import org.jspecify.annotations.NullMarked;
