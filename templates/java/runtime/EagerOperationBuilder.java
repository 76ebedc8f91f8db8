package org.tensorflow;

import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.List;

/** Describes an operation, and runs it in an {@link EagerSession}. */
final class EagerOperationBuilder extends AbstractOperationBuilder<EagerOperationBuilder> {
  private static final Native.Linked RESET = Native.TFE_OpReset.linked();
  private static final Native.Linked SET_ATTR = Native.TFE_OpSetAttrValueProto.linked();
  private static final Native.Linked SET_INT = Native.TFE_OpSetAttrInt.brief();
  private static final Native.Linked SET_BOOL = Native.TFE_OpSetAttrBool.brief();
  private static final Native.Linked SET_TYPE = Native.TFE_OpSetAttrType.brief();
  private static final Native.Linked SET_STRING = Native.TFE_OpSetAttrString.linked();
  private static final Native.Linked SET_INTS = Native.TFE_OpSetAttrIntList.linked();
  private static final Native.Linked ADD_INPUT = Native.TFE_OpAddInput.brief();
  private static final Native.Linked ADD_INPUT_LIST = Native.TFE_OpAddInputList.brief();
  private static final Native.Linked EXECUTE = Native.TFE_Execute.linked();

  final EagerSession session;
  final OpDefinition definition;
  /** Whether the tensors of a list are to be added one by one. */
  private boolean isFlat;
  /** How many of the input tensors, from the first, are to be unpinned. */
  private int pinned;

  EagerOperationBuilder(EagerSession session, String type, String name) {
    super(type, name);
    this.session = session;
    session.handle.checkOpen();
    definition = OpDefinition.find(type);
    if (definition == null) {
      throw TensorFlowException.from(TensorFlowException.Code.NOT_FOUND, "Op type not registered '" + type + "'.");
    }
  }

  /** Every eager operation runs here, constants included, with its inputs, attrs and results in view. */
  @Override
  public EagerOperation build() {
    checkUsable();
    session.handle.acquire();
    try (Call call = new Call()) {
      int[] lengths = prepare();
      long[] handles = definition.isConstant ? new long[] {constant(call)} : execute(call, countOutputs(lengths));
      EagerResults results = EagerResults.adopt(call, session.context, handles, heldByResult());
      EagerOperation operation = new EagerOperation(this, results, lengths);
      GradientTape.record(this, operation);
      return definition.isStateful ? EagerState.detach(this, operation) : operation;
    } finally {
      finish();
      session.handle.release();
    }
  }

  @Override
  public EagerOperationBuilder addControlInput(Operation control) {
    throw new UnsupportedOperationException("an EagerSession runs operations in order, and has no control inputs");
  }

  @Override
  void checkInput(Output<?> input) {
    if (EagerOperation.of(input).session != session) {
      throw new IllegalArgumentException("the operation '" + input.op().name() + "' belongs to another EagerSession");
    }
  }

  @Override
  String enlist(GraphFunction function) {
    try (Call call = new Call()) {
      call.use(session.handle);
      return session.context.register(function);
    }
  }

  @Override
  void checkUsable() {
    session.handle.checkOpen();
    super.checkUsable();
  }

  /** Refuses what TensorFlow would crash on. Returns the length of each input and output, or null if all are 1. */
  private int[] prepare() {
    if (definition.hasReferences) {
      throw TensorFlowException.from(TensorFlowException.Code.UNIMPLEMENTED, type + " works on references, which only"
          + " a Graph has. Eagerly, use the op that takes a resource, such as VarHandleOp or AssignVariableOp.");
    }
    List<OpDefinition.Arg> args = definition.inputs;
    if (inputs.size() != args.size()) {
      throw new IllegalArgumentException(type + " takes " + args.size() + " inputs, but was given " + inputs.size());
    }
    boolean hasEmptyList = false;
    for (int i = 0; i < args.size(); i++) {
      if (inputs.get(i).isList() != args.get(i).isList()) {
        throw new IllegalArgumentException("the input '" + args.get(i).name() + "' of " + type
            + (args.get(i).isList() ? " is a list" : " is one tensor, not a list"));
      }
      hasEmptyList |= inputs.get(i).outputs().length == 0;
    }
    if (definition.isStateful || definition.givesHandle) {
      EagerState.prepare(this);
    }
    int[] lengths = definition.hasLists ? lengths() : null;
    if (hasEmptyList || definition.takesSeveralLists || definition.needsGraphPasses) {
      inferAttrs();
    }
    if (definition.needsGraphPasses) {
      // TensorFlow makes the graph before it fills these in.
      definition.defaults.forEach((name, value) -> {
        if (isUnset(name) && !value.isEmpty()) {
          attrs.add(new Attr(name, 0, 0, Proto.of(value.toBytes())));
        }
      });
    }
    return lengths;
  }

  private int[] lengths() {
    int[] lengths = new int[inputs.size() + definition.outputs.size()];
    for (int i = 0; i < lengths.length; i++) {
      OpDefinition.Arg arg = i < inputs.size() ? definition.inputs.get(i) : definition.outputs.get(i - inputs.size());
      lengths[i] = arg.isList() ? length(arg.lengthAttr()) : 1;
      if (i < inputs.size() && lengths[i] != inputs.get(i).outputs().length) {
        throw new IllegalArgumentException("the input '" + arg.name() + "' of " + type + " must have " + lengths[i]
            + " tensors, as " + arg.lengthAttr() + " says, but has " + inputs.get(i).outputs().length);
      }
    }
    return lengths;
  }

  private int length(String lengthAttr) {
    Attr given = attr(lengthAttr);
    if (given != null) {
      // TensorFlow refuses a length below the least, and says why.
      return Math.clamp(given.number(), 0, Integer.MAX_VALUE);
    }
    for (int i = 0; i < inputs.size(); i++) {
      if (definition.inputs.get(i).lengthAttr().equals(lengthAttr)) {
        return inputs.get(i).outputs().length;
      }
    }
    return definition.defaultLength(lengthAttr);
  }

  private int countOutputs(int[] lengths) {
    if (lengths == null) {
      return definition.outputs.size();
    }
    int count = 0;
    for (int i = inputs.size(); i < lengths.length; i++) {
      count = Math.addExact(count, lengths[i]);
    }
    return count;
  }

  /**
   * Sets what the inputs imply. TensorFlow's own inference looks at the first tensor of a list even if there is none,
   * and at the wrong tensors for a second list.
   */
  private void inferAttrs() {
    for (int i = 0; i < inputs.size(); i++) {
      OpDefinition.Arg arg = definition.inputs.get(i);
      DataType[] types = Arrays.stream(inputs.get(i).outputs()).map(Output::dataType).toArray(DataType[]::new);
      if (isUnset(arg.numberAttr())) {
        setAttr(arg.numberAttr(), types.length);
      }
      if (isUnset(arg.typeListAttr())) {
        setAttr(arg.typeListAttr(), types);
      }
      if (isUnset(arg.typeAttr()) && types.length > 0) {
        setAttr(arg.typeAttr(), types[0]);
      }
    }
    isFlat = true;
  }

  private boolean isUnset(String attr) {
    return !attr.isEmpty() && attr(attr) == null;
  }

  /** A kernel would be made for each value, and kept for good. */
  private long constant(Call call) {
    Attr value = attr("value");
    if (value == null || value.kind() != TENSOR) {
      throw new IllegalArgumentException("Const needs a tensor for its attr 'value'");
    }
    Storage tensor = ((Storage[]) value.value())[0];
    if (attr("dtype") != null && number("dtype") != tensor.type.number) {
      throw new IllegalArgumentException("the attr 'dtype' of Const is not that of its value, a " + tensor);
    }
    long handle = Native.TFE_NewTensorHandle.call(tensor.pointer, call.status());
    call.check();
    return handle;
  }

  /** A resource or variant that is made a constant still needs whatever made it. Null for any other result. */
  private Storage heldByResult() {
    Storage value = definition.isConstant ? ((Storage[]) attr("value").value())[0] : null;
    return value != null && value.type.isHandle() ? value.share() : null;
  }

  private long[] execute(Call call, int count) {
    EagerContext context = session.context;
    try {
      long operation = start(call, definition.needsGraphPasses ? context.withGraphPasses() : context);
      for (int i = 0; i < attrs.size(); i++) {
        setOn(call, operation, attrs.get(i));
      }
      for (int i = 0; i < inputs.size(); i++) {
        addTo(call, operation, inputs.get(i));
      }
      long results = call.words(count + 1L);
      long room = results + (long) Long.BYTES * count;
      Native.MEMORY.set(ValueLayout.JAVA_INT, room, count);
      EXECUTE.call(operation, results, room, call.status());
      context.check(call);
      long[] handles = new long[count];
      for (int i = 0; i < count; i++) {
        handles[i] = Native.word(results, i);
      }
      return handles;
    } catch (RuntimeException | Error e) {
      // It still holds its inputs.
      call.workspace.keepOperation(0, 0);
      throw e;
    } finally {
      unpinInputs();
    }
  }

  private long start(Call call, EagerContext context) {
    long operation = call.workspace.operation(context.number);
    if (operation == 0) {
      operation = Native.TFE_NewOp.call(context.pointer, definition.nativeName, call.status());
      call.check();
      call.workspace.keepOperation(context.number, operation);
    }
    RESET.call(operation, definition.nativeName, device.isEmpty() ? 0 : call.text(device), call.status());
    call.check();
    if (definition.isStateful) {
      Native.TFE_OpSetCancellationManager.call(operation, context.cancellation, call.status());
    }
    return operation;
  }

  private void setOn(Call call, long operation, Attr attr) {
    Long declared = definition.nativeAttrNames.get(attr.name());
    long name = declared == null ? call.text(attr.name()) : declared;
    switch (attr.kind()) {
      case INT -> SET_INT.call(operation, name, attr.number());
      case BOOL -> SET_BOOL.call(operation, name, attr.number());
      case TYPE -> SET_TYPE.call(operation, name, attr.number());
      default -> {
        if (attr.value() instanceof byte[] text) {
          SET_STRING.call(operation, name, call.bytes(text), text.length);
        } else if (attr.value() instanceof long[] ints) {
          SET_INTS.call(operation, name, call.array(ints), ints.length);
        } else {
          Proto value = attr.value() instanceof Proto proto ? proto : tensors(attr);
          SET_ATTR.call(operation, name, call.bytes(value), value.size(), call.status());
          call.check();
        }
      }
    }
  }

  private void addTo(Call call, long operation, Input input) {
    Output<?>[] outputs = input.outputs();
    if (input.isList() && !isFlat) {
      long handles = call.words(outputs.length);
      for (int i = 0; i < outputs.length; i++) {
        Native.setWord(handles, i, pin(outputs[i]));
      }
      ADD_INPUT_LIST.call(operation, handles, outputs.length, call.status());
      call.check();
      return;
    }
    for (Output<?> output : outputs) {
      ADD_INPUT.call(operation, pin(output), call.status());
      call.check();
    }
  }

  private long pin(Output<?> output) {
    EagerResults results = ((EagerOperation) output.op()).results;
    pinned++;
    results.pin();
    return results.handles[output.index()];
  }

  private void unpinInputs() {
    for (int i = 0; pinned > 0; i++) {
      Output<?>[] outputs = inputs.get(i).outputs();
      for (int j = 0; j < outputs.length && pinned > 0; j++, pinned--) {
        ((EagerOperation) outputs[j].op()).results.unpin();
      }
    }
  }

  private static Proto tensors(Attr attr) {
    Proto value = new Proto();
    Arrays.stream((Storage[]) attr.value()).forEach(tensor -> value.bytes(TENSOR, tensor.toProto()));
    return attr.isList() ? new Proto().message(LIST, value) : value;
  }
}
