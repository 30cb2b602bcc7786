package dev.sparkperf.assertions.internal.baseline;

import static dev.sparkperf.assertions.internal.baseline.BaselineDiffs.assertBetter;
import static dev.sparkperf.assertions.internal.baseline.BaselineDiffs.assertRegression;
import static dev.sparkperf.assertions.internal.baseline.BaselineDiffs.assertSame;
import static dev.sparkperf.assertions.internal.baseline.BaselineDiffs.assertWorse;

import org.junit.jupiter.api.Test;

class JoinChangesTest {
  private static final String BROADCAST = "join broadcast-hash inner on(k) broadcasts(branches)\n";
  private static final String HASH = "join shuffled-hash inner on(k)\n";
  private static final String MERGE = "join sort-merge inner on(k)\n";
  private static final String LOOP = "join nested-loop inner broadcasts(branches)\n";
  private static final String CARTESIAN = "join cartesian inner\n";

  @Test
  void aCostlierStrategyIsWorse() {
    assertRegression(BROADCAST, HASH);
    assertRegression(BROADCAST, MERGE);
    assertRegression(HASH, LOOP);
    assertRegression(MERGE, LOOP);
    assertRegression(LOOP, CARTESIAN);
  }

  @Test
  void bothShuffledStrategiesCostTheSame() {
    assertSame(HASH, MERGE);
    assertSame(MERGE, HASH);
  }

  @Test
  void oneMoreJoinIsWorse() {
    assertRegression("", BROADCAST);
    assertRegression(MERGE, MERGE + BROADCAST);
    assertRegression("query\n" + BROADCAST, "query times(2)\n" + BROADCAST);
  }

  @Test
  void aJoinThatIsGoneMakesRoomForOnlyOne() {
    assertWorse(MERGE, HASH + "join sort-merge inner on(id)");
    assertWorse("query\n" + MERGE, "query times(2)\n" + HASH);
    assertSame("query times(2)\n" + MERGE, "query times(2)\n" + HASH);
  }

  @Test
  void broadcastingAnotherTableIsWorse() {
    assertWorse(BROADCAST, BROADCAST.replace("branches", "orders"));
    assertWorse(BROADCAST, BROADCAST.replace("branches", "branches,rates"));
    assertSame(BROADCAST.replace("branches", "branches,rates"), BROADCAST);
  }

  @Test
  void aJoinIsComparedWithTheOneOnItsKeys() {
    String otherMerge = "join sort-merge inner on(id)\n";
    String otherBroadcast = "join broadcast-hash inner on(id) broadcasts(branches)\n";
    assertWorse(otherMerge + BROADCAST, MERGE + otherBroadcast);
    assertWorse(BROADCAST + otherMerge, otherBroadcast + MERGE);
  }

  @Test
  void theOrderTypeAndKeysOfJoinsDoNotMatter() {
    assertSame(BROADCAST + LOOP, LOOP + BROADCAST);
    assertSame(MERGE, "join sort-merge left-outer on(id)");
  }

  @Test
  void aJoinOnNewKeysDoesNotTakeAnothersPartner() {
    assertWorse(BROADCAST + "join sort-merge inner on(a)", BROADCAST.replace("(k)", "(c)") + MERGE);
  }

  @Test
  void twoJoinsMayBecomeTheSameLine() {
    assertSame(MERGE + "join sort-merge left-outer on(k)", HASH + HASH);
  }

  @Test
  void severalCheaperJoinsMayReplaceOne() {
    assertBetter(LOOP, MERGE + "join sort-merge inner on(id)");
    assertWorse(MERGE, HASH + BROADCAST.replace("(k)", "(id)"));
    assertWorse(MERGE, BROADCAST + HASH.replace("(k)", "(id)"));
  }

  @Test
  void eachOccurrenceOfAJoinIsPairedOnce() {
    assertBetter(MERGE + BROADCAST, HASH);
    assertWorse(MERGE + MERGE, HASH + HASH.replace("(k)", "(a)") + HASH.replace("(k)", "(b)"));
  }
}
