using System.Runtime.InteropServices;

namespace OpDoc.TensorFlow;

// tensorflow/c/eager/c_api.h and c_api_experimental.h. Names are terminated UTF-8, encoded once for each op.
internal static unsafe partial class Native
{
    [DllImport(Library)] public static extern nint TFE_NewContextOptions();
    [DllImport(Library)] public static extern void TFE_DeleteContextOptions(nint options);
    [DllImport(Library)] public static extern void TFE_ContextOptionsSetConfig(nint options, byte[] proto, nuint length, nint status);
    [DllImport(Library)] public static extern nint TFE_NewContext(nint options, nint status);
    [DllImport(Library)] public static extern void TFE_ContextSetRunEagerOpAsFunction(nint context, byte enable, nint status);
    [DllImport(Library)] public static extern void TFE_DeleteContext(nint context);
    [DllImport(Library)] public static extern nint TFE_ContextListDevices(nint context, nint status);
    [DllImport(Library)] public static extern void TFE_ContextAddFunctionDef(nint context, byte[] proto, nuint length, nint status);

    [DllImport(Library)] public static extern nint TFE_NewTensorHandle(nint tensor, nint status);
    [DllImport(Library)] public static extern nint TFE_NewTensorHandleFromTensor(nint context, nint tensor, nint status);
    [DllImport(Library)] public static extern void TFE_DeleteTensorHandle(nint handle);
    [DllImport(Library)] public static extern nint TFE_TensorHandleResolve(nint handle, nint status);
    [DllImport(Library), SuppressGCTransition] public static extern DataType TFE_TensorHandleDataType(nint handle);
    [DllImport(Library)] public static extern int TFE_TensorHandleNumDims(nint handle, nint status);
    [DllImport(Library)] public static extern long TFE_TensorHandleDim(nint handle, int index, nint status);
    [DllImport(Library)] public static extern nuint TFE_TensorHandleDeviceMemorySize(nint handle, nint status);

    [DllImport(Library)] public static extern nint TFE_NewOp(nint context, byte[] type, nint status);
    [DllImport(Library)] public static extern void TFE_DeleteOp(nint op);
    [DllImport(Library)] public static extern void TFE_OpReset(nint op, byte[] type, byte[]? device, nint status);
    [DllImport(Library)] public static extern void TFE_OpAddInput(nint op, nint handle, nint status);
    [DllImport(Library)] public static extern void TFE_OpAddInputList(nint op, nint* handles, int count, nint status);
    [DllImport(Library)] public static extern void TFE_OpSetAttrInt(nint op, byte[] name, long value);
    [DllImport(Library)] public static extern void TFE_OpSetAttrFloat(nint op, byte[] name, float value);
    [DllImport(Library)] public static extern void TFE_OpSetAttrBool(nint op, byte[] name, byte value);
    [DllImport(Library)] public static extern void TFE_OpSetAttrType(nint op, byte[] name, DataType value);
    [DllImport(Library)] public static extern void TFE_OpSetAttrString(nint op, byte[] name, byte[] value, nuint length);
    [DllImport(Library)] public static extern void TFE_OpSetAttrIntList(nint op, byte[] name, long[] values, int count);
    [DllImport(Library)] public static extern void TFE_OpSetAttrValueProto(nint op, byte[] name, byte[] proto, nuint length, nint status);
    [DllImport(Library)] public static extern void TFE_Execute(nint op, nint* results, int* count, nint status);
}
