package org.tensorflow;

import java.util.List;
import java.util.Objects;

/** A node of a {@link Graph}. It is valid until the graph is closed, and safe to share between threads. */
public final class Operation {
  final Graph graph;
  final long pointer;
  private final int numOutputs;

  /** The caller keeps the graph open meanwhile. */
  Operation(Graph graph, long pointer) {
    this.graph = graph;
    this.pointer = pointer;
    numOutputs = (int) Native.TF_OperationNumOutputs.call(pointer);
  }

  /** Returns its name, which is unique in its graph. */
  public String name() {
    return text(Native.TF_OperationName);
  }

  /** Returns the registered name of its op, such as {@code "MatMul"}. */
  public String type() {
    return text(Native.TF_OperationOpType);
  }

  /** Returns the device that it was asked to run on, or an empty string. */
  public String device() {
    return text(Native.TF_OperationDevice);
  }

  /** Returns how many tensors it produces. */
  public int numOutputs() {
    return numOutputs;
  }

  /** Returns one of the tensors that it produces. */
  public <T> Output<T> output(int idx) {
    return new Output<>(this, Objects.checkIndex(idx, numOutputs));
  }

  /** Returns {@code length} of the tensors that it produces, starting at {@code idx}. */
  public Output<?>[] outputList(int idx, int length) {
    Objects.checkFromIndexSize(idx, length, numOutputs);
    Output<?>[] outputs = new Output<?>[length];
    for (int i = 0; i < length; i++) {
      outputs[i] = output(idx + i);
    }
    return outputs;
  }

  /** Returns how many tensors are in the output that the op's definition calls {@code name}. */
  public int outputListLength(String name) {
    return listLength(Native.TF_OperationOutputListLength, name);
  }

  /** Returns how many tensors are in the input that the op's definition calls {@code name}. */
  public int inputListLength(String name) {
    return listLength(Native.TF_OperationInputListLength, name);
  }

  /** Returns it as a serialized {@code NodeDef}. */
  public byte[] toNodeDef() {
    try (Call call = new Call()) {
      call.use(graph.handle);
      long buffer = call.emptyBuffer();
      Native.TF_OperationToNodeDef.call(pointer, buffer, call.status());
      return call.read(buffer);
    }
  }

  @Override
  public boolean equals(Object obj) {
    return obj instanceof Operation other && graph == other.graph && pointer == other.pointer;
  }

  @Override
  public int hashCode() {
    return Long.hashCode(pointer);
  }

  @Override
  public String toString() {
    return "<" + type() + " '" + name() + "'>";
  }

  List<Output<?>> inputs() {
    try (Call call = new Call()) {
      call.use(graph.handle);
      int count = (int) Native.TF_OperationNumInputs.call(pointer);
      long inputs = call.words(2L * count);
      Native.TF_OperationAllInputs.call(pointer, inputs, count);
      return List.of(Output.readAll(graph, inputs, count));
    }
  }

  private String text(Native getter) {
    try (Call call = new Call()) {
      call.use(graph.handle);
      return Native.text(getter.call(pointer));
    }
  }

  private int listLength(Native getter, String name) {
    try (Call call = new Call()) {
      call.use(graph.handle);
      int length = (int) getter.call(pointer, call.text(name), call.status());
      call.check();
      return length;
    }
  }
}
