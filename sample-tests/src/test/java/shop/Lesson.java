package shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Lets a lesson show a failure and still pass. Your own tests need none of this. */
final class Lesson {
  private Lesson() {}

  /** Expects the check to fail for this reason, and prints its message. */
  static String caught(String reason, ThrowingCallable check) {
    Throwable failure = catchThrowable(check);
    assertThat(failure).isInstanceOf(AssertionError.class).hasMessageContaining(reason);
    System.out.println("CAUGHT  " + failure.getMessage() + "\n");
    return failure.getMessage();
  }

  static void passed(Object what) {
    System.out.println("PASSED  " + what + "\n");
  }
}
