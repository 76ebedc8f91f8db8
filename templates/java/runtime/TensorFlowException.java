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
    /** Not an error. */
    OK,
    /** The operation was cancelled, as by closing its session. */
    CANCELLED,
    /** An error of no known kind. */
    UNKNOWN,
    /** An input or attr is wrong. */
    INVALID_ARGUMENT,
    /** Time ran out. */
    DEADLINE_EXCEEDED,
    /** A file, op, kernel or resource does not exist. */
    NOT_FOUND,
    /** What was to be made exists. */
    ALREADY_EXISTS,
    /** The caller may not do this. */
    PERMISSION_DENIED,
    /** Memory or another resource ran out. */
    RESOURCE_EXHAUSTED,
    /** Something had to be done first, such as initializing a variable. */
    FAILED_PRECONDITION,
    /** A concurrent action stopped the operation. */
    ABORTED,
    /** A read went past the end, as of a dataset. */
    OUT_OF_RANGE,
    /** TensorFlow cannot do this. */
    UNIMPLEMENTED,
    /** TensorFlow broke one of its own rules. */
    INTERNAL,
    /** A service cannot be reached now. */
    UNAVAILABLE,
    /** Stored data is damaged. */
    DATA_LOSS,
    /** Credentials are missing or wrong. */
    UNAUTHENTICATED
  }

  /** What kind of error it is. */
  private final Code code;

  TensorFlowException(Code code, String message) {
    super(message);
    this.code = code;
  }

  /** {@return TensorFlow's code for this error} */
  public Code code() {
    return code;
  }

  /**
   * {@return TensorFlow's code for an exception, or null if TensorFlow did not report it}
   *
   * @param thrown any exception
   */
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
    return from(number < codes.length ? codes[number] : Code.UNKNOWN, message);
  }

  static RuntimeException from(Code code, String message) {
    TensorFlowException error = new TensorFlowException(code, message);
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
