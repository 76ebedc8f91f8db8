package org.tensorflow.op;

import java.util.Arrays;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.tensorflow.Operand;
import org.tensorflow.Operation;
import org.tensorflow.Output;

/** Converts lists of operands, for the classes that wrap operations. */
public final class Operands {
  private Operands() {}

  /**
   * {@return the output of each operand, as {@link org.tensorflow.OperationBuilder#addInputList} takes them}
   *
   * @param inputs the operands
   */
  public static Output<?>[] asOutputs(Iterable<? extends Operand<?>> inputs) {
    Output<?>[] outputs = new Output<?>[inputs instanceof Collection<?> known ? known.size() : 0];
    int count = 0;
    for (Operand<?> input : inputs) {
      outputs = count < outputs.length ? outputs : Arrays.copyOf(outputs, 2 * count + 1);
      outputs[count++] = Objects.requireNonNull(input, "an operand in a list is null").asOutput();
    }
    return count == outputs.length ? outputs : Arrays.copyOf(outputs, count);
  }

  /**
   * {@return the list output called {@code name}, which starts at {@code index}} {@code O} is an {@code Output}.
   *
   * @param <O> the type of an item
   * @param operation the operation
   * @param index the position of its first tensor
   * @param name its name in the op's definition
   */
  @SuppressWarnings("unchecked")
  public static <O extends Operand<?>> List<O> outputList(Operation operation, int index, String name) {
    return (List<O>) List.of(operation.outputList(index, operation.outputListLength(name)));
  }

  /**
   * {@return an iterator over outputs whose element type the caller knows}
   *
   * @param <T> the type of their elements
   * @param outputs the outputs
   */
  @SuppressWarnings("unchecked")
  public static <T> Iterator<Operand<T>> iterator(List<? extends Output<?>> outputs) {
    return (Iterator<Operand<T>>) (Iterator<?>) outputs.iterator();
  }
}
