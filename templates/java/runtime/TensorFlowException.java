package org.tensorflow;

/**
 * An error that TensorFlow reported, with its code and message.
 *
 * <p>As in the original API, a code that has a standard Java counterpart is thrown as that, and this exception is
 * its cause. {@link #codeOf} gives the code either way.
 *
 * <ul>
 *   <li>{@code INVALID_ARGUMENT}: {@link IllegalArgumentException}
 *   <li>{@code FAILED_PRECONDITION}, {@code RESOURCE_EXHAUSTED}: {@link IllegalStateException}
 *   <li>{@code OUT_OF_RANGE}: {@link IndexOutOfBoundsException}
 *   <li>{@code UNIMPLEMENTED}: {@link UnsupportedOperationException}
 *   <li>{@code PERMISSION_DENIED}, {@code UNAUTHENTICATED}: {@link SecurityException}
 * </ul>
 */
public final class TensorFlowException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** TensorFlow's status codes, in the order of their numbers. */
  public enum Code {
    OK,
    CANCELLED,
    UNKNOWN,
    INVALID_ARGUMENT,
    DEADLINE_EXCEEDED,
    NOT_FOUND,
    ALREADY_EXISTS,
    PERMISSION_DENIED,
    RESOURCE_EXHAUSTED,
    FAILED_PRECONDITION,
    ABORTED,
    OUT_OF_RANGE,
    UNIMPLEMENTED,
    INTERNAL,
    UNAVAILABLE,
    DATA_LOSS,
    UNAUTHENTICATED
  }

  /** What kind of error it is. */
  private final Code code;

  TensorFlowException(Code code, String message) {
    super(message);
    this.code = code;
  }

  /** Returns TensorFlow's code for this error. */
  public Code code() {
    return code;
  }

  /** Returns TensorFlow's code for an exception, or null if TensorFlow did not report it. */
  public static Code codeOf(Throwable thrown) {
    if (thrown instanceof TensorFlowException error) {
      return error.code;
    }
    return thrown.getCause() instanceof TensorFlowException cause ? cause.code : null;
  }

  @Override
  public String toString() {
    return getClass().getName() + ": " + code + ": " + getMessage();
  }

  static RuntimeException from(int number, String message) {
    Code[] codes = Code.values();
    TensorFlowException error = new TensorFlowException(number < codes.length ? codes[number] : Code.UNKNOWN, message);
    RuntimeException thrown = switch (error.code) {
      case INVALID_ARGUMENT -> new IllegalArgumentException(message);
      case FAILED_PRECONDITION, RESOURCE_EXHAUSTED -> new IllegalStateException(message);
      case OUT_OF_RANGE -> new IndexOutOfBoundsException(message);
      case UNIMPLEMENTED -> new UnsupportedOperationException(message);
      case PERMISSION_DENIED, UNAUTHENTICATED -> new SecurityException(message);
      default -> error;
    };
    if (thrown != error) {
      thrown.initCause(error);
    }
    return thrown;
  }
}
