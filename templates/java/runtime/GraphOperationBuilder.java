package org.tensorflow;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Describes a node, and adds it to a {@link Graph}. */
public final class GraphOperationBuilder extends AbstractOperationBuilder<GraphOperationBuilder> {
  private static final Native.Linked NEW_OPERATION = Native.TF_NewOperation.linked();
  private static final Native.Linked ADD_INPUT = Native.TF_AddInput.brief();
  private static final Native.Linked SET_ATTR = Native.TF_SetAttrValueProto.linked();
  private static final Native.Linked SET_INT = Native.TF_SetAttrInt.brief();
  private static final Native.Linked SET_BOOL = Native.TF_SetAttrBool.brief();
  private static final Native.Linked SET_TYPE = Native.TF_SetAttrType.brief();
  private static final Native.Linked FINISH = Native.TF_FinishOperation.linked();

  private final Graph graph;
  private final List<GraphOperation> controlInputs = new ArrayList<>();
  private final List<GraphFunction> functions = new ArrayList<>();

  GraphOperationBuilder(Graph graph, String type, String name) {
    super(Call.checkName(type, "type"), Call.checkName(name, "name"));
    this.graph = graph;
  }

  @Override
  public GraphOperation build() {
    checkUsable();
    for (Attr attr : attrs) {
      Call.checkName(attr.name(), "name");
    }
    if (SharedNames.areNeededBy(type)) {
      setIfBlank(SharedNames.ATTR, SharedNames.fresh());
    }
    if (type.startsWith(OpDefinition.TABLE_IMPORT)) {
      graph.importsTables = true;
    }
    try (Call call = new Call()) {
      long target = call.use(graph.handle);
      synchronized (graph.lock) {
        for (GraphFunction function : functions) {
          graph.addFunction(function);
        }
        for (String free = name; ; free = graph.uniqueName(name)) {
          long operation = add(call, target, free);
          RuntimeException failure = call.failure();
          if (failure == null) {
            return new GraphOperation(graph, operation);
          }
          if (graph.operation(free) == null) {
            throw failure;
          }
        }
      }
    } finally {
      finish();
    }
  }

  @Override
  public GraphOperationBuilder addControlInput(Operation control) {
    checkUsable();
    controlInputs.add(graph.member(control));
    return this;
  }

  @Override
  void checkInput(Output<?> input) {
    graph.member(input.op());
  }

  @Override
  String enlist(GraphFunction function) {
    String called = function.name();
    functions.add(function);
    return called;
  }

  /** Leaves any error of the node as a whole, such as a name that is taken, in the call's status. */
  private long add(Call call, long target, String nodeName) {
    long description = NEW_OPERATION.call(target, call.text(type), call.text(nodeName));
    RuntimeException failure = describe(call, description);
    if (failure != null) {
      // Finishing is the only way to free a description, and an attr with two values makes sure that it fails.
      SET_BOOL.call(description, call.text("_failed"), 0);
      SET_BOOL.call(description, call.text("_failed"), 1);
      FINISH.call(description, call.status());
      throw failure;
    }
    return FINISH.call(description, call.status());
  }

  /** Hands everything to TensorFlow, and returns the first error. */
  private RuntimeException describe(Call call, long description) {
    for (Input input : inputs) {
      long outputs = call.outputs(Arrays.asList(input.outputs()));
      if (input.isList()) {
        Native.TF_AddInputList.call(description, outputs, input.outputs().length);
      } else {
        ADD_INPUT.call(description, outputs);
      }
    }
    for (GraphOperation control : controlInputs) {
      Native.TF_AddControlInput.call(description, control.pointer);
    }
    if (!device.isEmpty()) {
      Native.TF_SetDevice.call(description, call.text(device));
    }
    for (Attr attr : attrs) {
      RuntimeException failure = setOn(call, description, attr);
      if (failure != null) {
        return failure;
      }
    }
    return null;
  }

  /** Returns the error, if any. */
  private static RuntimeException setOn(Call call, long description, Attr attr) {
    long name = call.text(attr.name());
    switch (attr.kind()) {
      case INT -> SET_INT.call(description, name, attr.number());
      case BOOL -> SET_BOOL.call(description, name, attr.number());
      case TYPE -> SET_TYPE.call(description, name, attr.number());
      default -> {
        if (attr.value() instanceof byte[] text) {
          Native.TF_SetAttrString.call(description, name, call.bytes(text), text.length);
        } else if (attr.value() instanceof long[] ints) {
          Native.TF_SetAttrIntList.call(description, name, call.array(ints), ints.length);
        } else if (attr.value() instanceof Proto proto) {
          SET_ATTR.call(description, name, call.bytes(proto), proto.size(), call.status());
          return call.failure();
        } else {
          setTensors(call, description, name, attr);
          return call.failure();
        }
      }
    }
    return null;
  }

  private static void setTensors(Call call, long description, long name, Attr attr) {
    long[] tensors = Arrays.stream((Storage[]) attr.value()).mapToLong(tensor -> tensor.pointer).toArray();
    if (attr.isList()) {
      Native.TF_SetAttrTensorList.call(description, name, call.array(tensors), tensors.length, call.status());
    } else {
      Native.TF_SetAttrTensor.call(description, name, tensors[0], call.status());
    }
  }
}
