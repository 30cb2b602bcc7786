package dev.sparkperf.junit;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Repeatable;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Makes Spark plan as if a table had this size, for the length of each {@link SparkPerfTest} test.
 * For one table, the nearest declaration wins.
 *
 * @see dev.sparkperf.assertions.SparkPerfAssertions#assumeSize
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD, ElementType.ANNOTATION_TYPE})
@Repeatable(AssumeSize.Several.class)
@ExtendWith(SparkPerfExtension.class)
public @interface AssumeSize {
  /** A catalog name, a view over one table, or the end of a path. */
  String table();

  /** Such as {@code 2TB}, {@code 1.5 gb} or {@code 512MiB}, in binary units. */
  String size();

  /** Holds repeated annotations. The compiler writes it. */
  @Documented
  @Inherited
  @Retention(RetentionPolicy.RUNTIME)
  @Target({ElementType.TYPE, ElementType.METHOD, ElementType.ANNOTATION_TYPE})
  @ExtendWith(SparkPerfExtension.class)
  @interface Several {
    /** The repeated annotations. */
    AssumeSize[] value();
  }
}
