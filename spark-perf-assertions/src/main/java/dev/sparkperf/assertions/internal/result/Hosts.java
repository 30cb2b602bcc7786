package dev.sparkperf.assertions.internal.result;

import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Holds the current {@link Host}. It is not per thread: a test's assertions may run on any. */
public final class Hosts {
  private static volatile Host current = new Standalone();

  private Hosts() {}

  public static Host current() {
    return current;
  }

  /** Returns the host that it replaces. */
  public static Host install(Host host) {
    Host previous = current;
    current = host;
    return previous;
  }

  /** Knows a test only as the method that its framework called by reflection. */
  private static final class Standalone implements Host {
    private record Claim(String caller, String text) {}

    private final Map<Path, Claim> claims = new ConcurrentHashMap<>();

    @Override
    public Optional<String> claim(Path baseline, String text) {
      String caller =
          StackWalker.getInstance(StackWalker.Option.SHOW_REFLECT_FRAMES)
              .walk(
                  frames ->
                      frames
                          .takeWhile(frame -> !frame.getClassName().contains(".reflect."))
                          .reduce((inner, outer) -> outer))
              .map(frame -> frame.getClassName() + "." + frame.getMethodName())
              .orElse("");
      Claim first =
          claims.merge(
              baseline,
              new Claim(caller, text),
              (old, latest) -> old.caller.equals(caller) ? latest : old);
      return first.text.equals(text) ? Optional.empty() : Optional.of(first.caller);
    }
  }
}
