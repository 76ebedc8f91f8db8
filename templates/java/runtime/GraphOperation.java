package org.tensorflow;

import java.lang.foreign.ValueLayout;
import java.util.List;
import java.util.stream.IntStream;

/** A node of a {@link Graph}. It is valid until the graph is closed, and safe to share between threads. */
public final class GraphOperation extends AbstractOperation {
  private static final Native.Linked NUM_OUTPUTS = Native.TF_OperationNumOutputs.brief();

  final Graph graph;
  final long pointer;
  private final int numOutputs;

  /** The caller keeps the graph open meanwhile. */
  GraphOperation(Graph graph, long pointer) {
    this.graph = graph;
    this.pointer = pointer;
    numOutputs = (int) NUM_OUTPUTS.call(pointer);
  }

  @Override
  public String name() {
    return text(Native.TF_OperationName);
  }

  @Override
  public String type() {
    return text(Native.TF_OperationOpType);
  }

  @Override
  public String device() {
    return text(Native.TF_OperationDevice);
  }

  @Override
  public int numOutputs() {
    return numOutputs;
  }

  @Override
  public int outputListLength(String name) {
    return listLength(Native.TF_OperationOutputListLength, name);
  }

  @Override
  public int inputListLength(String name) {
    return listLength(Native.TF_OperationInputListLength, name);
  }

  @Override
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
    return obj instanceof GraphOperation other && graph == other.graph && pointer == other.pointer;
  }

  @Override
  public int hashCode() {
    return Long.hashCode(pointer);
  }

  @Override
  Shape shape(int output) {
    try (Call call = new Call()) {
      long owner = call.use(graph.handle);
      long port = call.outputs(List.of(output(output)));
      int rank = (int) Native.TF_GraphGetTensorNumDims.call(owner, port, call.status());
      call.check();
      if (rank < 0) {
        return Shape.unknown();
      }
      long sizes = call.words(rank);
      Native.TF_GraphGetTensorShape.call(owner, port, sizes, rank, call.status());
      call.check();
      return Shape.of(Native.MEMORY.asSlice(sizes, (long) Long.BYTES * rank).toArray(ValueLayout.JAVA_LONG));
    }
  }

  @Override
  DataType dtype(int output) {
    return DataType.fromNumber(typeNumber(output));
  }

  @Override
  Tensor<?> tensor(int output) {
    throw new IllegalStateException(
        "an output of a graph has no value until a Session fetches it: " + name() + ":" + output);
  }

  /** Whether an output is a reference to memory that can be assigned to, as that of {@code VariableV2} is. */
  boolean isReference(int output) {
    return typeNumber(output) > DataType.REFERENCE;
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

  List<GraphOperation> controlInputs() {
    try (Call call = new Call()) {
      call.use(graph.handle);
      int count = (int) Native.TF_OperationNumControlInputs.call(pointer);
      long controls = call.words(count);
      Native.TF_OperationGetControlInputs.call(pointer, controls, count);
      return IntStream.range(0, count).mapToObj(i -> new GraphOperation(graph, Native.word(controls, i))).toList();
    }
  }

  private int typeNumber(int output) {
    try (Call call = new Call()) {
      call.use(graph.handle);
      return (int) Native.TF_OperationOutputType.call(call.outputs(List.of(output(output))));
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
