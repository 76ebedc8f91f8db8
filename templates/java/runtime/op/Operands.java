package org.tensorflow.op;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.tensorflow.Operand;
import org.tensorflow.Operation;
import org.tensorflow.Output;

/** Converts lists of operands, for the classes that wrap operations. */
public final class Operands {
  private Operands() {}

  /** Returns the output of each operand, as {@link org.tensorflow.OperationBuilder#addInputList} takes them. */
  public static Output<?>[] asOutputs(Iterable<? extends Operand<?>> inputs) {
    List<Output<?>> outputs = new ArrayList<>();
    for (Operand<?> input : inputs) {
      outputs.add(Objects.requireNonNull(input, "an operand in a list is null").asOutput());
    }
    return outputs.toArray(new Output<?>[0]);
  }

  /** Returns the list output called {@code name}, which starts at {@code index}. {@code O} is an {@code Output}. */
  @SuppressWarnings("unchecked")
  public static <O extends Operand<?>> List<O> outputList(Operation operation, int index, String name) {
    return (List<O>) List.of(operation.outputList(index, operation.outputListLength(name)));
  }

  /** Returns an iterator over outputs whose element type the caller knows. */
  @SuppressWarnings("unchecked")
  public static <T> Iterator<Operand<T>> iterator(List<? extends Output<?>> outputs) {
    return (Iterator<Operand<T>>) (Iterator<?>) outputs.iterator();
  }
}
