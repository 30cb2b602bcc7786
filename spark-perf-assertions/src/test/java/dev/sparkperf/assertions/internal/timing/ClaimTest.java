package dev.sparkperf.assertions.internal.timing;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ClaimTest {
  @Test
  void aSpeedupIsReferenceOverCandidateAndAtLeastTheFactor() {
    Claim claim = Claim.faster(2.5);
    assertThat(claim.ratio(100, 250)).isEqualTo(2.5);
    assertThat(claim.isMetBy(2.5)).isTrue();
    assertThat(claim.isMetBy(Math.nextDown(2.5))).isFalse();
  }

  @Test
  void aSlowdownIsCandidateOverReferenceAndAtMostTheFactor() {
    Claim claim = Claim.notSlower(2.5);
    assertThat(claim.ratio(250, 100)).isEqualTo(2.5);
    assertThat(claim.isMetBy(2.5)).isTrue();
    assertThat(claim.isMetBy(Math.nextUp(2.5))).isFalse();
  }
}
