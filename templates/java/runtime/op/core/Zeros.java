package org.tensorflow.op.core;

import org.tensorflow.DataType;
import org.tensorflow.Operand;
import org.tensorflow.Output;
import org.tensorflow.Tensor;
import org.tensorflow.op.Op;
import org.tensorflow.op.Scope;

/**
 * A tensor of zeros, whose shape is itself a tensor.
 *
 * @param <T> the type of its elements
 */
public final class Zeros<T> implements Op, Operand<T> {
  private final Output<T> output;

  private Zeros(Output<T> output) {
    this.output = output;
  }

  /**
   * Adds a tensor with the sizes {@code dims}, filled with the zero of {@code type}.
   *
   * @param <T> the type of its elements
   * @param <U> the type of the sizes
   * @param scope where operations go
   * @param dims the size of each dimension
   * @param type the class of its elements
   * @return the zeros
   */
  public static <T, U extends Number> Zeros<T> create(Scope scope, Operand<U> dims, Class<T> type) {
    if (DataType.fromClass(type) == DataType.STRING) {
      throw new IllegalArgumentException("a string has no zero. Fill a tensor with an empty string instead");
    }
    Scope inner = scope.withSubScope("Zeros");
    try (Tensor<T> zero = Tensor.allocate(type)) {
      Output<T> value = Constant.create(inner.withName("Zero"), zero).asOutput();
      return new Zeros<>(inner.opBuilder("Fill").addInput(dims.asOutput()).addInput(value).build().output(0));
    }
  }

  @Override
  public Output<T> asOutput() {
    return output;
  }
}
