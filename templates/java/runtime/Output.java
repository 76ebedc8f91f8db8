package org.tensorflow;

import java.lang.foreign.ValueLayout;
import java.util.List;

/**
 * A symbolic tensor: one of the results of an {@link Operation}.
 *
 * @param <T> the type of its elements
 */
public final class Output<T> implements Operand<T> {
  private static final int SIZE = 16;
  private static final int INDEX_OFFSET = 8;

  private final Operation operation;
  private final int index;

  Output(Operation operation, int index) {
    this.operation = operation;
    this.index = index;
  }

  /** Returns the operation that produces it. */
  public Operation op() {
    return operation;
  }

  /** Returns its position among the operation's outputs. */
  public int index() {
    return index;
  }

  /** Returns what is known of its shape before the graph runs. */
  public Shape shape() {
    try (Call call = new Call()) {
      long graph = call.use(operation.graph.handle);
      long self = call.outputs(List.of(this));
      int rank = (int) Native.TF_GraphGetTensorNumDims.call(graph, self, call.status());
      call.check();
      if (rank < 0) {
        return Shape.unknown();
      }
      long sizes = call.words(rank);
      Native.TF_GraphGetTensorShape.call(graph, self, sizes, rank, call.status());
      call.check();
      return Shape.of(Native.MEMORY.asSlice(sizes, (long) Long.BYTES * rank).toArray(ValueLayout.JAVA_LONG));
    }
  }

  /** Returns the type of its elements. */
  public DataType dataType() {
    return DataType.fromNumber(typeNumber());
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

  /** Whether it is a variable of the old kind, rather than a value. */
  boolean isReference() {
    return typeNumber() > DataType.REFERENCE;
  }

  private int typeNumber() {
    try (Call call = new Call()) {
      call.use(operation.graph.handle);
      return (int) Native.TF_OperationOutputType.call(call.outputs(List.of(this)));
    }
  }

  /** Stores it in an array of {@code TF_Output}. */
  void writeTo(long array, int position) {
    long address = array + (long) SIZE * position;
    Native.setWord(address, 0, operation.pointer);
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
        outputs[i] = new Output<>(new Operation(graph, operation), index);
      }
    }
    return outputs;
  }
}
