package dev.sparkperf.assertions.internal.report;

import static j2html.TagCreator.a;
import static j2html.TagCreator.details;
import static j2html.TagCreator.noscript;
import static j2html.TagCreator.rawHtml;
import static j2html.TagCreator.summary;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.sparkperf.assertions.internal.model.Labels;
import dev.sparkperf.assertions.internal.model.SourceLine;
import dev.sparkperf.assertions.internal.result.Result;
import j2html.tags.DomContent;
import java.net.URLEncoder;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A test or a finding in the page's list, which can be opened, filtered and linked to.
 *
 * @param address what follows the {@code #} in a link to it
 * @param words what the filter searches
 */
record Card(
    String address,
    Set<Kind> kinds,
    List<String> words,
    boolean open,
    DomContent title,
    DomContent body) {
  /** As text, a card takes a fraction of the memory that its tags do. */
  Card {
    title = rawHtml(title.render());
    body = rawHtml(body.render());
  }

  /** The filter's chips, in their order. */
  enum Kind {
    FAILED("Failed"),
    PITFALLS("Pitfalls"),
    PASSED("Passed"),
    ABORTED("Aborted"),
    RETRIED("Retried"),
    UNJUDGED("Not judged"),
    IGNORED("Accepted");

    final String label;

    Kind(String label) {
      this.label = label;
    }
  }

  static String address(String type, String key) {
    return type + "=" + URLEncoder.encode(key, UTF_8);
  }

  /** The words by which a result's tables and source files are found. */
  static Stream<String> placesOf(Result result) {
    return Stream.of(
            result.tables().stream(),
            result.at().stream().map(SourceLine::toString),
            result.plans().stream().map(Result.ActionPlan::action),
            result.plans().stream()
                .flatMap(plan -> plan.operators().stream())
                .flatMap(line -> Stream.ofNullable(line.at())))
        .flatMap(words -> words);
  }

  static Stream<String> wordsOf(Result.Finding finding) {
    SourceLine at = finding.at();
    return Stream.concat(
        Stream.of(
            finding.pitfall().name(),
            finding.fingerprint(),
            finding.detail(),
            at == null ? "" : at.folder() + "/" + at),
        finding.tables().stream());
  }

  /**
   * A browser that runs scripts skips what is in a {@code noscript}, and the script unpacks it when
   * the card opens. So thousands of tests that passed do not slow the page down.
   */
  DomContent html() {
    return details(
            summary(
                title,
                a("#")
                    .withHref("#" + address)
                    .withClass("link")
                    .withTitle("Link to this")
                    .attr("tabindex", -1)),
            kinds.equals(Set.of(Kind.PASSED)) ? noscript(body) : body)
        .withId(address)
        .withClass("card " + kinds.stream().map(Labels::words).collect(joining(" ")))
        .withData("text", words.stream().distinct().collect(joining(" ")))
        .withCondOpen(open);
  }
}
