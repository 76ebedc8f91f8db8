package org.tensorflow;

import java.util.List;
import java.util.Objects;

/** An operation that an {@link EagerSession} has run. It owns its results, and does not keep its inputs. */
final class EagerOperation extends AbstractOperation {
  final EagerSession session;
  final EagerResults results;
  /** The types in an element, if its output is a dataset and they are known; otherwise null. */
  final List<DataType> elementTypes;
  private final OpDefinition definition;
  private final String name;
  private final String device;
  /** The length of each input and then each output, or null if none is a list. */
  private final int[] lengths;

  EagerOperation(EagerOperationBuilder builder, EagerResults results, int[] lengths) {
    session = builder.session;
    definition = builder.definition;
    name = builder.name;
    device = builder.device;
    this.results = results;
    this.lengths = lengths;
    elementTypes = definition.givesHandle ? Datasets.elementTypes(builder) : null;
  }

  /** The operation behind an operand, which must be an eager result. */
  static EagerOperation of(Operand<?> operand) {
    Operation operation = Objects.requireNonNull(operand, "an operand is null").asOutput().op();
    if (operation instanceof EagerOperation eager) {
      return eager;
    }
    throw new IllegalArgumentException("the operation '" + operation.name() + "' is in a graph, and has no value");
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public String type() {
    return definition.name;
  }

  @Override
  public String device() {
    return device;
  }

  @Override
  public int numOutputs() {
    return results.handles.length;
  }

  @Override
  public int outputListLength(String name) {
    return length(definition.outputs, definition.inputs.size(), name, "Output");
  }

  @Override
  public int inputListLength(String name) {
    return length(definition.inputs, 0, name, "Input");
  }

  @Override
  Shape shape(int output) {
    return ask(output, (call, handle) -> {
      int rank = (int) Native.TFE_TensorHandleNumDims.call(handle, call.status());
      session.context.check(call);
      long[] sizes = new long[rank];
      for (int i = 0; i < rank; i++) {
        sizes[i] = Native.TFE_TensorHandleDim.call(handle, i, call.status());
      }
      session.context.check(call);
      return Shape.of(sizes);
    });
  }

  @Override
  DataType dtype(int output) {
    return ask(output, (call, handle) -> DataType.fromNumber((int) Native.TFE_TensorHandleDataType.call(handle)));
  }

  @Override
  Tensor<?> tensor(int output) {
    return ask(output, (call, handle) -> {
      long tensor = Native.TFE_TensorHandleResolve.call(handle, call.status());
      session.context.check(call);
      return Tensor.result(Storage.adopt(tensor, session.context));
    });
  }

  private interface Question<R> {
    R about(Call call, long handle);
  }

  private <R> R ask(int output, Question<R> question) {
    try (Call call = new Call()) {
      call.use(session.handle);
      call.atEnd(results::unpin);
      results.pin();
      return question.about(call, results.handles[Objects.checkIndex(output, numOutputs())]);
    }
  }

  private int length(List<OpDefinition.Arg> args, int first, String arg, String kind) {
    session.handle.checkOpen();
    for (int i = 0; i < args.size(); i++) {
      if (args.get(i).name().equals(arg)) {
        return lengths == null ? 1 : lengths[first + i];
      }
    }
    throw new IllegalArgumentException(kind + " '" + arg + "' not found in " + type());
  }
}
