/** The JUnit extension. Start at {@link dev.sparkperf.junit.SparkPerfTest}. */
@NullMarked
package dev.sparkperf.junit;

import org.jspecify.annotations.NullMarked;
