package org.tensorflow;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;

/**
 * Describes an operation, and adds it to a graph. It is for one thread and one {@link #build}.
 *
 * <pre>{@code
 * Output<Float> x = graph.opBuilder("Placeholder", "x").setAttr("dtype", DataType.FLOAT).build().output(0);
 * }</pre>
 */
public final class OperationBuilder {
  // The fields of AttrValue. Its ListValue numbers them alike, functions aside.
  private static final int LIST = 1;
  private static final int STRING = 2;
  private static final int INT = 3;
  private static final int FLOAT = 4;
  private static final int BOOL = 5;
  private static final int TYPE = 6;
  private static final int SHAPE = 7;
  private static final int LISTED_FUNCTION = 9;
  private static final int FUNCTION = 10;

  private record Input(List<Output<?>> outputs, boolean isList) {}

  /** A serialized {@code AttrValue}, or else tensors. */
  private record Attr(byte[] proto, List<Handle> tensors, boolean isList) {}

  // TensorFlow cannot discard a half-made description, so nothing reaches it before build().
  private final Graph graph;
  private final String type;
  private final String name;
  private final List<Input> inputs = new ArrayList<>();
  private final List<Operation> controlInputs = new ArrayList<>();
  private final Map<String, Attr> attrs = new LinkedHashMap<>();
  private final List<GraphFunction> functions = new ArrayList<>();
  private String device = "";
  private boolean built;

  OperationBuilder(Graph graph, String type, String name) {
    this.graph = graph;
    this.type = Call.checkName(type, "type");
    this.name = Call.checkName(name, "name");
  }

  /** Adds the operation to the graph, and returns it. */
  public Operation build() {
    checkNotBuilt();
    built = true;
    try (Call call = new Call()) {
      long target = call.use(graph.handle);
      synchronized (graph.lock) {
        for (GraphFunction function : functions) {
          graph.addFunction(function);
        }
        long description = Native.TF_NewOperation.call(target, call.text(type), graph.freeName(call, target, name));
        RuntimeException failure = describe(call, description);
        if (failure != null) {
          // Finishing is the only way to free a description, and an attr with two values makes sure that it fails.
          setProto(call, description, "_failed", new Proto().number(BOOL, 0).toBytes());
          setProto(call, description, "_failed", new Proto().number(BOOL, 1).toBytes());
          Native.TF_FinishOperation.call(description, call.status());
          throw failure;
        }
        long operation = Native.TF_FinishOperation.call(description, call.status());
        call.check();
        return new Operation(graph, operation);
      }
    } finally {
      for (Attr attr : attrs.values()) {
        attr.tensors.forEach(Handle::close);
      }
    }
  }

  /** Adds the next input. */
  public OperationBuilder addInput(Output<?> input) {
    checkNotBuilt();
    inputs.add(new Input(List.of(graph.member(input)), false));
    return this;
  }

  /** Adds the next input, which is a list. */
  public OperationBuilder addInputList(Output<?>[] inputs) {
    checkNotBuilt();
    this.inputs.add(new Input(graph.members(Arrays.asList(inputs)), true));
    return this;
  }

  /** Makes the operation wait for {@code control} to finish. */
  public OperationBuilder addControlInput(Operation control) {
    checkNotBuilt();
    controlInputs.add(graph.member(control));
    return this;
  }

  /** Places the operation on a device, such as {@code "/device:CPU:0"}. */
  public OperationBuilder setDevice(String device) {
    checkNotBuilt();
    this.device = Call.checkName(device, "device");
    return this;
  }

  /** Sets a string attr to text, or to the bytes of a {@link BinaryString}. */
  public OperationBuilder setAttr(String name, String value) {
    return setAttr(name, BinaryString.bytes(value));
  }

  /** Sets a string attr to bytes. */
  public OperationBuilder setAttr(String name, byte[] value) {
    return set(name, new Proto().bytes(STRING, value));
  }

  /** Sets an int attr. */
  public OperationBuilder setAttr(String name, long value) {
    return set(name, new Proto().number(INT, value));
  }

  /** Sets a float attr. */
  public OperationBuilder setAttr(String name, float value) {
    return set(name, new Proto().real(FLOAT, value));
  }

  /** Sets a bool attr. */
  public OperationBuilder setAttr(String name, boolean value) {
    return set(name, new Proto().number(BOOL, value ? 1 : 0));
  }

  /** Sets a type attr. */
  public OperationBuilder setAttr(String name, DataType value) {
    return set(name, new Proto().number(TYPE, value.number));
  }

  /** Sets a shape attr. */
  public OperationBuilder setAttr(String name, Shape value) {
    return set(name, new Proto().message(SHAPE, value.toProto()));
  }

  /** Sets a tensor attr. The tensor may be closed as soon as this returns. */
  public OperationBuilder setAttr(String name, Tensor<?> value) {
    return set(name, new Attr(null, List.of(share(value)), false));
  }

  /** Sets a func attr, and adds the function to the graph with the operation. */
  public OperationBuilder setAttr(String name, GraphFunction value) {
    return set(name, new Proto().message(FUNCTION, refer(value)));
  }

  /** Sets a list(string) attr to texts, or to the bytes of {@link BinaryString}s. */
  public OperationBuilder setAttr(String name, String[] value) {
    return setList(name, value, (list, item) -> list.bytes(STRING, BinaryString.bytes(item)));
  }

  /** Sets a list(string) attr to byte strings. */
  public OperationBuilder setAttr(String name, byte[][] value) {
    return setList(name, value, (list, item) -> list.bytes(STRING, item));
  }

  /** Sets a list(int) attr. */
  public OperationBuilder setAttr(String name, long[] value) {
    Proto list = new Proto();
    for (long item : value) {
      list.number(INT, item);
    }
    return setList(name, list);
  }

  /** Sets a list(float) attr. */
  public OperationBuilder setAttr(String name, float[] value) {
    Proto list = new Proto();
    for (float item : value) {
      list.real(FLOAT, item);
    }
    return setList(name, list);
  }

  /** Sets a list(bool) attr. */
  public OperationBuilder setAttr(String name, boolean[] value) {
    Proto list = new Proto();
    for (boolean item : value) {
      list.number(BOOL, item ? 1 : 0);
    }
    return setList(name, list);
  }

  /** Sets a list(type) attr. */
  public OperationBuilder setAttr(String name, DataType[] value) {
    return setList(name, value, (list, item) -> list.number(TYPE, item.number));
  }

  /** Sets a list(shape) attr. */
  public OperationBuilder setAttr(String name, Shape[] value) {
    return setList(name, value, (list, item) -> list.message(SHAPE, item.toProto()));
  }

  /** Sets a list(tensor) attr. The tensors may be closed as soon as this returns. */
  public OperationBuilder setAttr(String name, Tensor<?>[] value) {
    return set(name, new Attr(null, Arrays.stream(value).map(OperationBuilder::share).toList(), true));
  }

  /** Sets a list(func) attr, and adds the functions to the graph with the operation. */
  public OperationBuilder setAttr(String name, GraphFunction[] value) {
    return setList(name, value, (list, item) -> list.message(LISTED_FUNCTION, refer(item)));
  }

  private <T> OperationBuilder setList(String name, T[] items, BiConsumer<Proto, T> add) {
    Proto list = new Proto();
    for (T item : items) {
      add.accept(list, Objects.requireNonNull(item, () -> "an element of " + name + " is null"));
    }
    return setList(name, list);
  }

  private OperationBuilder setList(String name, Proto list) {
    return set(name, new Proto().message(LIST, list));
  }

  private OperationBuilder set(String name, Proto value) {
    return set(name, new Attr(value.toBytes(), List.of(), false));
  }

  private OperationBuilder set(String name, Attr value) {
    checkNotBuilt();
    attrs.put(Call.checkName(name, "name"), value);
    return this;
  }

  /** A {@code NameAttrList}. */
  private Proto refer(GraphFunction function) {
    Proto reference = new Proto().bytes(1, BinaryString.bytes(function.name()));
    functions.add(function);
    return reference;
  }

  private static Handle share(Tensor<?> tensor) {
    return tensor.handle.share();
  }

  /** Hands everything to TensorFlow, and returns the first error. */
  private RuntimeException describe(Call call, long description) {
    for (Input input : inputs) {
      if (input.isList) {
        Native.TF_AddInputList.call(description, call.outputs(input.outputs), input.outputs.size());
      } else {
        Native.TF_AddInput.call(description, call.outputs(input.outputs));
      }
    }
    for (Operation control : controlInputs) {
      Native.TF_AddControlInput.call(description, control.pointer);
    }
    if (!device.isEmpty()) {
      Native.TF_SetDevice.call(description, call.text(device));
    }
    for (Map.Entry<String, Attr> entry : attrs.entrySet()) {
      String key = entry.getKey();
      Attr attr = entry.getValue();
      if (attr.proto != null) {
        setProto(call, description, key, attr.proto);
      } else if (attr.isList) {
        long tensors = call.useAll(attr.tensors);
        Native.TF_SetAttrTensorList.call(description, call.text(key), tensors, attr.tensors.size(), call.status());
      } else {
        Native.TF_SetAttrTensor.call(description, call.text(key), call.use(attr.tensors.getFirst()), call.status());
      }
      RuntimeException failure = call.failure();
      if (failure != null) {
        return failure;
      }
    }
    return null;
  }

  private static void setProto(Call call, long description, String name, byte[] proto) {
    Native.TF_SetAttrValueProto.call(description, call.text(name), call.bytes(proto), proto.length, call.status());
  }

  private void checkNotBuilt() {
    if (built) {
      throw new IllegalStateException("build() has been called on the OperationBuilder");
    }
  }
}
