package conformance;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;

/** Runs the suite on a master and a worker that know Spark's jars and nothing of the tests. */
@EnabledIfSystemProperty(named = "standalone", matches = "true")
class StandaloneTest {
  private static final Pattern OF_THE_TESTS =
      Pattern.compile("(spark-perf|junit|assertj|opentest4j).*");

  @TempDir Path home;

  @Test
  @Timeout(900)
  void theSuitePasses() throws Exception {
    Path jars = Files.createDirectory(home.resolve("jars"));
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      if (entry.endsWith(".jar") && !OF_THE_TESTS.matcher(new File(entry).getName()).matches()) {
        Files.createSymbolicLink(jars.resolve(new File(entry).getName()), Path.of(entry));
      }
    }
    int port = freePort();
    String url = "spark://127.0.0.1:" + port;
    List<Process> cluster = new ArrayList<>();
    try {
      cluster.add(
          start("master.Master", "I have been elected leader", "--port", Integer.toString(port)));
      cluster.add(
          start("worker.Worker", "Successfully registered", "--cores", "2", "--memory", "2g", url));
      SummaryGeneratingListener listener = new SummaryGeneratingListener();
      LauncherFactory.create()
          .execute(
              LauncherDiscoveryRequestBuilder.request()
                  .selectors(DiscoverySelectors.selectPackage("conformance.suite"))
                  .configurationParameter("sparkperf.master", url)
                  .build(),
              listener);

      assertThat(listener.getSummary().getFailures())
          .extracting(failure -> failure.getException())
          .isEmpty();
      assertThat(listener.getSummary().getTestsSucceededCount()).isGreaterThan(10);
    } finally {
      SparkContext.getOrCreate(new SparkConf().setMaster("local").setAppName("none")).stop();
      for (ProcessHandle process :
          cluster.stream()
              .flatMap(parent -> Stream.concat(Stream.of(parent.toHandle()), parent.descendants()))
              .toList()) {
        process.destroyForcibly();
        process.onExit().completeOnTimeout(process, 10, TimeUnit.SECONDS).join();
      }
    }
  }

  private Process start(String role, String readyLine, String... arguments) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                home.resolve("jars") + File.separator + "*",
                "-Dspark.master.rest.enabled=false"));
    command.addAll(
        List.of(org.apache.spark.launcher.JavaModuleOptions.defaultModuleOptions().split(" ", -1)));
    command.addAll(
        List.of("org.apache.spark.deploy." + role, "--host", "127.0.0.1", "--webui-port", "0"));
    command.addAll(List.of(arguments));
    Path log = home.resolve(role + ".log");
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(home.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    builder
        .environment()
        .putAll(
            Map.of(
                "SPARK_HOME",
                home.toString(),
                "SPARK_SCALA_VERSION",
                "2.13",
                "SPARK_LOCAL_IP",
                "127.0.0.1"));
    Process process = builder.start();
    try {
      org.awaitility.Awaitility.await()
          .atMost(Duration.ofMinutes(1))
          .untilAsserted(() -> assertThat(log).content().contains(readyLine));
    } catch (RuntimeException e) {
      process.destroyForcibly();
      throw e;
    }
    return process;
  }

  private static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }
}
