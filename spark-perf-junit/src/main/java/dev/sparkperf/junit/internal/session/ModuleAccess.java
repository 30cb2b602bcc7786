package dev.sparkperf.junit.internal.session;

import static java.util.stream.Collectors.joining;

import java.lang.instrument.Instrumentation;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import net.bytebuddy.agent.ByteBuddyAgent;
import org.apache.spark.SparkConf;
import org.apache.spark.launcher.JavaModuleOptions;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;

/**
 * Opens the JDK packages that spark-submit opens. Without them Spark 3.5 does not start, and Spark
 * 4 fails on dates and silently gets object sizes wrong.
 */
final class ModuleAccess {
  private static final Pattern OPENS =
      Pattern.compile("--add-opens=([\\w.]+)/([\\w.]+)=ALL-UNNAMED");

  private record Opening(String flag, Module module, String name) {}

  private ModuleAccess() {}

  static void open() {
    Module spark = SparkConf.class.getModule();
    List<Opening> closed =
        OPENS
            .matcher(JavaModuleOptions.defaultModuleOptions())
            .results()
            .flatMap(
                flag ->
                    ModuleLayer.boot()
                        .findModule(flag.group(1))
                        .map(module -> new Opening(flag.group(), module, flag.group(2)))
                        .stream())
            .filter(
                opening ->
                    opening.module.getPackages().contains(opening.name)
                        && !opening.module.isOpen(opening.name, spark))
            .toList();
    if (!closed.isEmpty()) {
      Instrumentation instrumentation = attach(closed);
      closed.forEach(
          opening ->
              instrumentation.redefineModule(
                  opening.module,
                  Set.of(),
                  Map.of(),
                  Map.of(opening.name, Set.of(spark)),
                  Set.of(),
                  Map.of()));
    }
    System.getProperties().putIfAbsent("io.netty.tryReflectionSetAccessible", "true");
  }

  private static Instrumentation attach(List<Opening> closed) {
    try {
      return ByteBuddyAgent.install();
    } catch (RuntimeException e) {
      throw new ExtensionConfigurationException(
          "Spark needs JDK packages that are closed, and this JVM does not let spark-perf open them"
              + " as it runs. Start the tests with these JVM flags (in Maven, as Surefire's"
              + " argLine):\n"
              + closed.stream().map(Opening::flag).collect(joining(" ")),
          e);
    }
  }
}
