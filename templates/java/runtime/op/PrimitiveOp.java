package org.tensorflow.op;

import org.tensorflow.Operation;

/** The base of the classes that wrap exactly one {@link Operation}. */
public abstract class PrimitiveOp implements Op {
  /** The underlying operation. */
  protected final Operation operation;

  /**
   * Wraps an operation.
   *
   * @param operation the operation
   */
  protected PrimitiveOp(Operation operation) {
    this.operation = operation;
  }

  /** {@return the underlying {@link Operation}} */
  public Operation op() {
    return operation;
  }

  @Override
  public final boolean equals(Object obj) {
    return obj instanceof PrimitiveOp other && operation.equals(other.operation);
  }

  @Override
  public final int hashCode() {
    return operation.hashCode();
  }

  @Override
  public final String toString() {
    return operation.toString();
  }
}
