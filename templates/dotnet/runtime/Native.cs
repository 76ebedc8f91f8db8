using System.Reflection;
using System.Runtime.InteropServices;

namespace OpDoc.TensorFlow;

/// <summary>TF_Output and TF_Input, which have the same layout.</summary>
[StructLayout(LayoutKind.Sequential)]
internal readonly record struct Port(nint Operation, int Index);

/// <summary>TensorFlow's C API, as declared in tensorflow/c/c_api.h.</summary>
internal static unsafe partial class Native
{
    const string Library = "tensorflow";
    const UnmanagedType Utf8 = UnmanagedType.LPUTF8Str;

    static nint loaded;

    static Native() => NativeLibrary.SetDllImportResolver(typeof(Native).Assembly, Resolve);

    static nint Resolve(string name, Assembly assembly, DllImportSearchPath? searchPath)
    {
        if (name != Library) return 0;
        return loaded != 0 ? loaded : loaded = NativeLoader.Load(assembly);
    }

    public static string Text(nint utf8) => Marshal.PtrToStringUTF8(utf8) ?? "";

    [DllImport(Library)] public static extern nint TF_Version();
    [DllImport(Library)] public static extern nint TF_LoadLibrary([MarshalAs(Utf8)] string path, nint status);
    [DllImport(Library)] public static extern NativeBuffer TF_GetOpList(nint library);
    [DllImport(Library)] public static extern void TF_DeleteLibraryHandle(nint library);

    [DllImport(Library)] public static extern nint TF_NewStatus();
    [DllImport(Library)] public static extern void TF_DeleteStatus(nint status);
    [DllImport(Library)] public static extern void TF_SetStatus(nint status, StatusCode code, [MarshalAs(Utf8)] string message);
    [DllImport(Library), SuppressGCTransition] public static extern StatusCode TF_GetCode(nint status);
    [DllImport(Library)] public static extern nint TF_Message(nint status);

    [DllImport(Library)] public static extern NativeBuffer* TF_NewBuffer();
    [DllImport(Library)] public static extern void TF_DeleteBuffer(NativeBuffer* buffer);

    [DllImport(Library)] public static extern nint TF_AllocateTensor(DataType type, long[] dims, int rank, nuint bytes);
    [DllImport(Library)]
    public static extern nint TF_NewTensor(
        DataType type, long[] dims, int rank, nint data, nuint bytes, delegate* unmanaged<nint, nuint, nint, void> deallocator, nint argument);
    [DllImport(Library)] public static extern void TF_TensorFromProto(NativeBuffer* proto, nint tensor, nint status);
    [DllImport(Library)] public static extern nint TF_TensorMaybeMove(nint tensor);
    [DllImport(Library)] public static extern void TF_DeleteTensor(nint tensor);
    [DllImport(Library)] public static extern DataType TF_TensorType(nint tensor);
    [DllImport(Library)] public static extern int TF_NumDims(nint tensor);
    [DllImport(Library)] public static extern long TF_Dim(nint tensor, int index);
    [DllImport(Library)] public static extern long TF_TensorElementCount(nint tensor);
    [DllImport(Library)] public static extern nuint TF_TensorByteSize(nint tensor);
    [DllImport(Library)] public static extern byte* TF_TensorData(nint tensor);
    [DllImport(Library)] public static extern byte* TF_StringGetDataPointer(byte* text);
    [DllImport(Library)] public static extern nuint TF_StringGetSize(byte* text);

    [DllImport(Library)] public static extern nint TF_NewGraph();
    [DllImport(Library)] public static extern void TF_SetRequireShapeInferenceFns(nint graph, byte require);
    [DllImport(Library)] public static extern void TF_DeleteGraph(nint graph);
    [DllImport(Library)] public static extern nint TF_GraphOperationByName(nint graph, [MarshalAs(Utf8)] string name);
    [DllImport(Library)] public static extern nint TF_GraphNextOperation(nint graph, nuint* position);
    [DllImport(Library)] public static extern void TF_GraphToGraphDef(nint graph, NativeBuffer* graphDef, nint status);
    [DllImport(Library)] public static extern void TF_GraphGetOpDef(nint graph, [MarshalAs(Utf8)] string type, NativeBuffer* opDef, nint status);
    [DllImport(Library)] public static extern int TF_GraphGetTensorNumDims(nint graph, Port output, nint status);
    [DllImport(Library)] public static extern void TF_GraphGetTensorShape(nint graph, Port output, [Out] long[] dims, int rank, nint status);
    [DllImport(Library)] public static extern nint TF_NewImportGraphDefOptions();
    [DllImport(Library)] public static extern void TF_DeleteImportGraphDefOptions(nint options);
    [DllImport(Library)] public static extern void TF_ImportGraphDefOptionsSetPrefix(nint options, [MarshalAs(Utf8)] string prefix);
    [DllImport(Library)] public static extern void TF_GraphImportGraphDef(nint graph, NativeBuffer* graphDef, nint options, nint status);

    [DllImport(Library)] public static extern nint TF_NewOperation(nint graph, [MarshalAs(Utf8)] string type, [MarshalAs(Utf8)] string name);
    [DllImport(Library)] public static extern nint TF_FinishOperation(nint description, nint status);
    [DllImport(Library)] public static extern void TF_SetDevice(nint description, [MarshalAs(Utf8)] string device);
    [DllImport(Library)] public static extern void TF_AddInput(nint description, Port input);
    [DllImport(Library)] public static extern void TF_AddInputList(nint description, Port[] inputs, int count);
    [DllImport(Library)] public static extern void TF_AddControlInput(nint description, nint operation);
    [DllImport(Library)] public static extern void TF_ColocateWith(nint description, nint operation);
    [DllImport(Library)] public static extern void TF_SetAttrInt(nint description, [MarshalAs(Utf8)] string name, long value);
    [DllImport(Library)] public static extern void TF_SetAttrBool(nint description, [MarshalAs(Utf8)] string name, byte value);
    [DllImport(Library)] public static extern void TF_SetAttrType(nint description, [MarshalAs(Utf8)] string name, DataType value);
    [DllImport(Library)] public static extern void TF_SetAttrTensor(nint description, [MarshalAs(Utf8)] string name, nint value, nint status);
    [DllImport(Library)] public static extern void TF_SetAttrValueProto(nint description, [MarshalAs(Utf8)] string name, byte[] proto, nuint length, nint status);

    [DllImport(Library)] public static extern nint TF_OperationName(nint operation);
    [DllImport(Library)] public static extern nint TF_OperationOpType(nint operation);
    [DllImport(Library)] public static extern nint TF_OperationDevice(nint operation);
    [DllImport(Library)] public static extern int TF_OperationNumOutputs(nint operation);
    [DllImport(Library)] public static extern int TF_OperationNumInputs(nint operation);
    [DllImport(Library)] public static extern Port TF_OperationInput(Port input);
    [DllImport(Library)] public static extern int TF_OperationNumControlInputs(nint operation);
    [DllImport(Library)] public static extern int TF_OperationGetControlInputs(nint operation, [Out] nint[] inputs, int count);
    [DllImport(Library)] public static extern int TF_OperationNumControlOutputs(nint operation);
    [DllImport(Library)] public static extern int TF_OperationGetControlOutputs(nint operation, [Out] nint[] outputs, int count);
    [DllImport(Library)] public static extern int TF_OperationOutputNumConsumers(Port output);
    [DllImport(Library)] public static extern int TF_OperationOutputConsumers(Port output, [Out] Port[] consumers, int count);
    [DllImport(Library)] public static extern DataType TF_OperationOutputType(Port output);
    [DllImport(Library)] public static extern int TF_OperationOutputListLength(nint operation, [MarshalAs(Utf8)] string name, nint status);
    [DllImport(Library)] public static extern void TF_OperationToNodeDef(nint operation, NativeBuffer* nodeDef, nint status);

    [DllImport(Library)]
    public static extern nint TF_GraphToFunctionWithControlOutputs(
        nint graph, [MarshalAs(Utf8)] string name, byte appendHash, int operationCount, nint operations,
        int inputCount, Port[] inputs, int outputCount, Port[] outputs, nint outputNames,
        int targetCount, nint[] targets, nint targetNames, nint options, nint description, nint status);
    [DllImport(Library)] public static extern void TF_DeleteFunction(nint function);
    [DllImport(Library)] public static extern void TF_FunctionToFunctionDef(nint function, NativeBuffer* functionDef, nint status);
    [DllImport(Library)] public static extern void TF_FunctionSetAttrValueProto(nint function, [MarshalAs(Utf8)] string name, byte[] proto, nuint length, nint status);
    [DllImport(Library)] public static extern void TF_GraphCopyFunction(nint graph, nint function, nint gradient, nint status);
    [DllImport(Library)] public static extern int TF_GraphNumFunctions(nint graph);
    [DllImport(Library)] public static extern int TF_GraphGetFunctions(nint graph, [Out] nint[] functions, int count, nint status);

    [DllImport(Library)] public static extern nint TF_SessionListDevices(nint session, nint status);
    [DllImport(Library)] public static extern void TF_DeleteDeviceList(nint devices);
    [DllImport(Library)] public static extern int TF_DeviceListCount(nint devices);
    [DllImport(Library)] public static extern nint TF_DeviceListName(nint devices, int index, nint status);
    [DllImport(Library)] public static extern nint TF_DeviceListType(nint devices, int index, nint status);
    [DllImport(Library)] public static extern long TF_DeviceListMemoryBytes(nint devices, int index, nint status);

    [DllImport(Library)] public static extern nint TF_NewSessionOptions();
    [DllImport(Library)] public static extern void TF_DeleteSessionOptions(nint options);
    [DllImport(Library)] public static extern void TF_SetTarget(nint options, [MarshalAs(Utf8)] string target);
    [DllImport(Library)] public static extern void TF_SetConfig(nint options, byte[] proto, nuint length, nint status);
    [DllImport(Library)] public static extern nint TF_NewSession(nint graph, nint options, nint status);
    [DllImport(Library)] public static extern void TF_CloseSession(nint session, nint status);
    [DllImport(Library)] public static extern void TF_DeleteSession(nint session, nint status);
    [DllImport(Library)]
    public static extern nint TF_LoadSessionFromSavedModel(
        nint options, nint runOptions, [MarshalAs(Utf8)] string directory, nint[] tags, int tagCount,
        nint graph, NativeBuffer* metaGraphDef, nint status);
    [DllImport(Library)]
    public static extern void TF_SessionRun(
        nint session, nint runOptions, Port[] inputs, nint* inputValues, int inputCount,
        Port[] outputs, [Out] nint[] outputValues, int outputCount, nint[] targets, int targetCount, nint runMetadata, nint status);
}
