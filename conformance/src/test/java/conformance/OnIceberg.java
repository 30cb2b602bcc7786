package conformance;

import dev.sparkperf.junit.SparkPerfTest;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Runs a class with an Iceberg catalog, in the rows that have Iceberg. */
@Retention(RetentionPolicy.RUNTIME)
@EnabledIfSystemProperty(named = "format", matches = "iceberg")
@SparkPerfTest(
    conf = {
      "spark.sql.extensions=org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
      "spark.sql.catalog.lake=org.apache.iceberg.spark.SparkCatalog",
      "spark.sql.catalog.lake.type=hadoop",
      "spark.sql.catalog.lake.warehouse=target/lake",
      "spark.sql.defaultCatalog=lake"
    })
@interface OnIceberg {}
