package org.tensorflow.op.core;

import org.tensorflow.Operand;
import org.tensorflow.Output;
import org.tensorflow.Tensor;
import org.tensorflow.op.Op;
import org.tensorflow.op.Scope;

/**
 * A tensor of zeros, whose shape is computed in the graph.
 *
 * @param <T> the type of its elements
 */
public final class Zeros<T> implements Op, Operand<T> {
  private final Output<T> output;

  private Zeros(Output<T> output) {
    this.output = output;
  }

  /** Adds a tensor with the sizes {@code dims}, filled with the zero of {@code type}. */
  public static <T, U extends Number> Zeros<T> create(Scope scope, Operand<U> dims, Class<T> type) {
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
