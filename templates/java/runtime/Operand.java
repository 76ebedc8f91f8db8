package org.tensorflow;

/**
 * Anything that can be an input of an operation: an {@link Output}, or an op that has exactly one.
 *
 * @param <T> the type of the tensor's elements
 */
public interface Operand<T> {
  /** {@return the symbolic tensor that this stands for} */
  Output<T> asOutput();

  /**
   * {@return the same tensor with its element type known to the compiler, as for an {@code Output<?>}}
   *
   * @param <U> the type of its elements
   * @param type the class of its elements
   * @throws IllegalArgumentException if its elements are of another type
   */
  @SuppressWarnings("unchecked")
  default <U> Output<U> expect(Class<U> type) {
    Output<T> output = asOutput();
    output.dataType().require(DataType.fromClass(type));
    return (Output<U>) output;
  }
}
