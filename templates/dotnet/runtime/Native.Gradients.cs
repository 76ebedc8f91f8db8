using System.Runtime.InteropServices;

namespace OpDoc.TensorFlow;

internal static unsafe partial class Native
{
    [DllImport(Library)] public static extern NativeBuffer* TF_GetRegisteredKernelsForOp(byte[] type, nint status);
    [DllImport(Library)] public static extern nint TFE_TensorHandleCopySharingTensor(nint handle, nint status);
}
