package org.tensorflow;

import java.lang.foreign.ValueLayout;

/**
 * One of the results of an {@link Operation}. In a graph it is symbolic; in an eager session it has a value.
 *
 * @param <T> the type of its elements
 */
public final class Output<T> implements Operand<T> {
  private static final int SIZE = 16;
  private static final int INDEX_OFFSET = 8;

  private final AbstractOperation operation;
  private final int index;

  Output(AbstractOperation operation, int index) {
    this.operation = operation;
    this.index = index;
  }

  /** {@return the operation that produces it} */
  public Operation op() {
    return operation;
  }

  /** {@return its position among the operation's outputs} */
  public int index() {
    return index;
  }

  /** {@return its shape, or in a graph what is known of that before a run} */
  public Shape shape() {
    return operation.shape(index);
  }

  /** {@return the type of its elements} */
  public DataType dataType() {
    return operation.dtype(index);
  }

  /**
   * {@return the value of an eager result, without a copy} Closing the tensor leaves this output as it is.
   *
   * @throws IllegalStateException if this is an output of a graph, which a {@link Session} has to fetch
   */
  @SuppressWarnings("unchecked")
  public Tensor<T> tensor() {
    return (Tensor<T>) operation.tensor(index);
  }

  @Override
  public Output<T> asOutput() {
    return this;
  }

  @Override
  public boolean equals(Object obj) {
    return obj instanceof Output<?> other && index == other.index && operation.equals(other.operation);
  }

  @Override
  public int hashCode() {
    return 31 * operation.hashCode() + index;
  }

  @Override
  public String toString() {
    return "<" + operation.type() + " '" + operation.name() + ":" + index + "' shape=" + shape()
        + " dtype=" + dataType() + ">";
  }

  /** Its operation, which the caller knows to be in a graph. */
  GraphOperation node() {
    return (GraphOperation) operation;
  }

  /** Stores it in an array of {@code TF_Output}. */
  void writeTo(long array, int position) {
    long address = array + (long) SIZE * position;
    Native.setWord(address, 0, node().pointer);
    Native.MEMORY.set(ValueLayout.JAVA_INT, address + INDEX_OFFSET, index);
  }

  /** Reads an array of {@code TF_Output}. An element that names no operation is null. */
  static Output<?>[] readAll(Graph graph, long array, int count) {
    Output<?>[] outputs = new Output<?>[count];
    for (int i = 0; i < count; i++) {
      long address = array + (long) SIZE * i;
      long operation = Native.word(address, 0);
      if (operation != 0) {
        int index = Native.MEMORY.get(ValueLayout.JAVA_INT, address + INDEX_OFFSET);
        outputs[i] = new Output<>(new GraphOperation(graph, operation), index);
      }
    }
    return outputs;
  }
}
