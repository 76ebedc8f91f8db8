package org.tensorflow;

import static org.tensorflow.Native.CType.BUFFER;
import static org.tensorflow.Native.CType.BYTE;
import static org.tensorflow.Native.CType.INT;
import static org.tensorflow.Native.CType.LONG;
import static org.tensorflow.Native.CType.OUTPUT;
import static org.tensorflow.Native.CType.PTR;
import static org.tensorflow.Native.CType.VOID;
import static org.tensorflow.Native.CType.WHILE_PARAMS;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SegmentAllocator;
import java.lang.foreign.StructLayout;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Collections;

/**
 * The functions of TensorFlow's C API, each with its result and parameters, and linked when first called.
 *
 * <p>Every value crosses as a {@code long}. A struct passed by value is given by its address, and a struct that is
 * returned is written to the address given as an extra first argument.
 */
@SuppressWarnings("restricted")
enum Native {
  TF_Version(PTR),
  TF_GetAllOpList(PTR),
  TF_GetRegisteredKernelsForOp(PTR, PTR, PTR),
  TF_LoadLibrary(PTR, PTR, PTR),
  TF_GetOpList(BUFFER, PTR),
  TF_DeleteLibraryHandle(VOID, PTR),

  TF_NewStatus(PTR),
  TF_DeleteStatus(VOID, PTR),
  TF_SetStatus(VOID, PTR, INT, PTR),
  TF_GetCode(INT, PTR),
  TF_Message(PTR, PTR),
  TF_NewBuffer(PTR),
  TF_DeleteBuffer(VOID, PTR),

  TF_AllocateTensor(PTR, INT, PTR, INT, LONG),
  TF_TensorFromProto(VOID, PTR, PTR, PTR),
  TF_DeleteTensor(VOID, PTR),
  TF_TensorType(INT, PTR),
  TF_NumDims(INT, PTR),
  TF_Dim(LONG, PTR, INT),
  TF_TensorData(PTR, PTR),
  TF_TensorByteSize(LONG, PTR),
  TF_TensorMaybeMove(PTR, PTR),
  TF_StringGetDataPointer(PTR, PTR),
  TF_StringGetSize(LONG, PTR),

  TF_NewGraph(PTR),
  TF_DeleteGraph(VOID, PTR),
  TF_SetRequireShapeInferenceFns(VOID, PTR, BYTE),
  TF_GraphOperationByName(PTR, PTR, PTR),
  TF_GraphNextOperation(PTR, PTR, PTR),
  TF_GraphGetOpDef(VOID, PTR, PTR, PTR, PTR),
  TF_GraphToGraphDef(VOID, PTR, PTR, PTR),
  TF_GraphImportGraphDef(VOID, PTR, PTR, PTR, PTR),
  TF_NewImportGraphDefOptions(PTR),
  TF_ImportGraphDefOptionsSetPrefix(VOID, PTR, PTR),
  TF_DeleteImportGraphDefOptions(VOID, PTR),
  TF_GraphGetTensorNumDims(INT, PTR, OUTPUT, PTR),
  TF_GraphGetTensorShape(VOID, PTR, OUTPUT, PTR, INT, PTR),
  TF_NewWhile(WHILE_PARAMS, PTR, PTR, INT, PTR),
  TF_FinishWhile(VOID, PTR, PTR, PTR),
  TF_AbortWhile(VOID, PTR),

  TF_NewOperation(PTR, PTR, PTR, PTR),
  TF_AddInput(VOID, PTR, OUTPUT),
  TF_AddInputList(VOID, PTR, PTR, INT),
  TF_AddControlInput(VOID, PTR, PTR),
  TF_SetDevice(VOID, PTR, PTR),
  TF_SetAttrValueProto(VOID, PTR, PTR, PTR, LONG, PTR),
  TF_SetAttrInt(VOID, PTR, PTR, LONG),
  TF_SetAttrBool(VOID, PTR, PTR, BYTE),
  TF_SetAttrType(VOID, PTR, PTR, INT),
  TF_SetAttrString(VOID, PTR, PTR, PTR, LONG),
  TF_SetAttrIntList(VOID, PTR, PTR, PTR, INT),
  TF_SetAttrTensor(VOID, PTR, PTR, PTR, PTR),
  TF_SetAttrTensorList(VOID, PTR, PTR, PTR, INT, PTR),
  TF_FinishOperation(PTR, PTR, PTR),

  TF_OperationName(PTR, PTR),
  TF_OperationOpType(PTR, PTR),
  TF_OperationDevice(PTR, PTR),
  TF_OperationNumInputs(INT, PTR),
  TF_OperationAllInputs(VOID, PTR, PTR, INT),
  TF_OperationNumControlInputs(INT, PTR),
  TF_OperationGetControlInputs(INT, PTR, PTR, INT),
  TF_OperationGetAttrValueProto(VOID, PTR, PTR, PTR, PTR),
  TF_OperationNumOutputs(INT, PTR),
  TF_OperationOutputType(INT, OUTPUT),
  TF_OperationOutputListLength(INT, PTR, PTR, PTR),
  TF_OperationInputListLength(INT, PTR, PTR, PTR),
  TF_OperationToNodeDef(VOID, PTR, PTR, PTR),

  TF_GraphToFunctionWithControlOutputs(
      PTR, PTR, PTR, BYTE, INT, PTR, INT, PTR, INT, PTR, PTR, INT, PTR, PTR, PTR, PTR, PTR),
  TF_FunctionToFunctionDef(VOID, PTR, PTR, PTR),
  TF_FunctionImportFunctionDef(PTR, PTR, LONG, PTR),
  TF_FunctionSetAttrValueProto(VOID, PTR, PTR, PTR, LONG, PTR),
  TF_DeleteFunction(VOID, PTR),
  TF_GraphCopyFunction(VOID, PTR, PTR, PTR, PTR),
  TF_GraphNumFunctions(INT, PTR),
  TF_GraphGetFunctions(INT, PTR, PTR, INT, PTR),

  TF_NewSessionOptions(PTR),
  TF_SetConfig(VOID, PTR, PTR, LONG, PTR),
  TF_DeleteSessionOptions(VOID, PTR),
  TF_NewSession(PTR, PTR, PTR, PTR),
  TF_LoadSessionFromSavedModel(PTR, PTR, PTR, PTR, PTR, INT, PTR, PTR, PTR),
  TF_SessionRun(VOID, PTR, PTR, PTR, PTR, INT, PTR, PTR, INT, PTR, INT, PTR, PTR),
  TF_CloseSession(VOID, PTR, PTR),
  TF_DeleteSession(VOID, PTR, PTR),

  TFE_NewContextOptions(PTR),
  TFE_ContextOptionsSetConfig(VOID, PTR, PTR, LONG, PTR),
  TFE_ContextOptionsSetAsync(VOID, PTR, BYTE),
  TFE_ContextOptionsSetDevicePlacementPolicy(VOID, PTR, INT),
  TFE_DeleteContextOptions(VOID, PTR),
  TFE_NewContext(PTR, PTR, PTR),
  TFE_ContextAddFunctionDef(VOID, PTR, PTR, LONG, PTR),
  TFE_ContextSetRunEagerOpAsFunction(VOID, PTR, BYTE, PTR),
  TFE_ContextListDevices(PTR, PTR, PTR),
  TF_DeviceListCount(INT, PTR),
  TF_DeleteDeviceList(VOID, PTR),
  TFE_DeleteContext(VOID, PTR),
  TFE_ContextGetExecutorForThread(PTR, PTR),
  TFE_ExecutorClearError(VOID, PTR),
  TFE_ExecutorWaitForAllPendingNodes(VOID, PTR, PTR),
  TFE_DeleteExecutor(VOID, PTR),
  TFE_NewCancellationManager(PTR),
  TFE_CancellationManagerStartCancel(VOID, PTR),
  TFE_DeleteCancellationManager(VOID, PTR),

  TFE_NewOp(PTR, PTR, PTR, PTR),
  TFE_OpReset(VOID, PTR, PTR, PTR, PTR),
  TFE_OpSetCancellationManager(VOID, PTR, PTR, PTR),
  TFE_OpSetAttrValueProto(VOID, PTR, PTR, PTR, LONG, PTR),
  TFE_OpSetAttrInt(VOID, PTR, PTR, LONG),
  TFE_OpSetAttrBool(VOID, PTR, PTR, BYTE),
  TFE_OpSetAttrType(VOID, PTR, PTR, INT),
  TFE_OpSetAttrString(VOID, PTR, PTR, PTR, LONG),
  TFE_OpSetAttrIntList(VOID, PTR, PTR, PTR, INT),
  TFE_OpAddInput(VOID, PTR, PTR, PTR),
  TFE_OpAddInputList(VOID, PTR, PTR, INT, PTR),
  TFE_Execute(VOID, PTR, PTR, PTR, PTR),
  TFE_DeleteOp(VOID, PTR),

  TFE_NewTensorHandle(PTR, PTR, PTR),
  TFE_TensorHandleDataType(INT, PTR),
  TFE_TensorHandleNumDims(INT, PTR, PTR),
  TFE_TensorHandleDim(LONG, PTR, INT, PTR),
  TFE_TensorHandleDeviceMemorySize(LONG, PTR, PTR),
  TFE_TensorHandleDevicePointer(PTR, PTR, PTR),
  TFE_TensorHandleResolve(PTR, PTR, PTR),
  TFE_DeleteTensorHandle(VOID, PTR);

  /** TensorFlow is built for 64-bit platforms only, where a pointer travels as a 64-bit integer does. */
  enum CType {
    VOID(null),
    BYTE(ValueLayout.JAVA_BYTE),
    INT(ValueLayout.JAVA_INT),
    LONG(ValueLayout.JAVA_LONG),
    PTR(ValueLayout.JAVA_LONG),
    OUTPUT(words(2)),
    BUFFER(words(3)),
    WHILE_PARAMS(words(9));

    final MemoryLayout layout;

    CType(MemoryLayout layout) {
      this.layout = layout;
    }

    private static StructLayout words(int count) {
      return MemoryLayout.structLayout(MemoryLayout.sequenceLayout(count, ValueLayout.JAVA_LONG));
    }
  }

  /** A function that is ready to call. The compiler inlines one that is in a static final field. */
  record Linked(MethodHandle function) {
    long call(long... arguments) {
      try {
        return (long) function.invokeExact(arguments);
      } catch (RuntimeException | Error e) {
        throw e;
      } catch (Throwable e) {
        throw new AssertionError(e);
      }
    }
  }

  /** The whole address space, for reading what a pointer points at. */
  static final MemorySegment MEMORY = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

  private final CType result;
  private final CType[] parameters;
  private volatile Linked linked;

  Native(CType result, CType... parameters) {
    this.result = result;
    this.parameters = parameters;
  }

  long call(long... arguments) {
    return linked().call(arguments);
  }

  Linked linked() {
    Linked function = linked;
    return function == null ? linked = linkWith() : function;
  }

  /** Quicker to call, for a use in which it cannot block: the collector has to wait until it returns. */
  Linked brief() {
    return linkWith(Linker.Option.critical(false));
  }

  static String text(long address) {
    return MEMORY.getString(address);
  }

  static byte[] bytes(long address, long length) {
    return MEMORY.asSlice(address, length).toArray(ValueLayout.JAVA_BYTE);
  }

  /** The 64-bit field or array element number {@code index}. */
  static long word(long address, long index) {
    return MEMORY.get(ValueLayout.JAVA_LONG, address + Long.BYTES * index);
  }

  static void setWord(long address, long index, long value) {
    MEMORY.set(ValueLayout.JAVA_LONG, address + Long.BYTES * index, value);
  }

  private Linked linkWith(Linker.Option... options) {
    try {
      return new Linked(link(options));
    } catch (ReflectiveOperationException e) {
      throw new AssertionError(name(), e);
    }
  }

  private MethodHandle link(Linker.Option... options) throws ReflectiveOperationException {
    MemoryLayout[] layouts = new MemoryLayout[parameters.length];
    for (int i = 0; i < layouts.length; i++) {
      layouts[i] = parameters[i].layout;
    }
    FunctionDescriptor descriptor =
        result == VOID ? FunctionDescriptor.ofVoid(layouts) : FunctionDescriptor.of(result.layout, layouts);
    MethodHandle function = Linker.nativeLinker().downcallHandle(NativeLibrary.find(name()), descriptor, options);
    if (result.layout instanceof StructLayout) {
      function = MethodHandles.dropReturn(function);
    }
    int count = function.type().parameterCount();
    for (int i = 0; i < count; i++) {
      Class<?> type = function.type().parameterType(i);
      if (!type.isPrimitive()) {
        String adapter = type == MemorySegment.class ? "structAt" : "allocatorAt";
        MethodType adapterType = MethodType.methodType(type, long.class);
        function = MethodHandles.filterArguments(
            function, i, MethodHandles.lookup().findStatic(Native.class, adapter, adapterType));
      }
    }
    MethodType allLongs = MethodType.methodType(long.class, Collections.nCopies(count, long.class));
    return MethodHandles.explicitCastArguments(function, allLongs).asSpreader(long[].class, count);
  }

  private static MemorySegment structAt(long address) {
    return MEMORY.asSlice(address);
  }

  private static SegmentAllocator allocatorAt(long address) {
    return SegmentAllocator.prefixAllocator(structAt(address));
  }
}
