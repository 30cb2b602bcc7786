package dev.sparkperf.junit.internal.session;

import static java.util.Objects.requireNonNull;

import java.net.URI;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.LoggerContext;
import org.apache.logging.log4j.core.config.DefaultConfiguration;
import org.slf4j.LoggerFactory;

/** Left alone, Spark installs a configuration of its own that logs every task. */
final class Logging {
  private Logging() {}

  static void quietUnlessConfigured() {
    if (LoggerFactory.getILoggerFactory()
        .getClass()
        .getName()
        .startsWith("org.apache.logging.slf4j.")) {
      Log4j.quietUnlessConfigured();
    }
  }

  /** A class of its own, so that it is not loaded where Log4j has been excluded. */
  private static final class Log4j {
    static void quietUnlessConfigured() {
      if (LogManager.getContext(false) instanceof LoggerContext context
          && context.getConfiguration() instanceof DefaultConfiguration) {
        context.setConfigLocation(
            URI.create(
                requireNonNull(Logging.class.getResource("quiet-log4j2.properties")).toString()));
      }
    }
  }
}
