namespace OpDoc.TensorFlow;

/// <summary>Running ops at once, with no graph. Each language's <c>Ops</c> has a method for every op that can run so.</summary>
/// <remarks>Any number of threads may run ops at once, on the same tensors too.</remarks>
public static class Eager
{
    static readonly AsyncLocal<DeviceScope?> Placement = new();

    /// <summary>The device that this thread or task has asked for, as C takes it.</summary>
    internal static byte[]? Device => Placement.Value?.Device;

    /// <summary>Starts a call of any registered op. The generated methods do this for you.</summary>
    /// <param name="opType">The op's registered name.</param>
    /// <exception cref="TensorFlowException">There is no such op, or it works only in a graph.</exception>
    public static EagerOperation NewOperation(string opType)
    {
        ArgumentNullException.ThrowIfNull(opType);
        return OpDefinition.Find(opType) switch
        {
            null => throw new TensorFlowException(StatusCode.NotFound, $"Op type not registered '{opType}'."),
            { HasReferences: true } => throw new TensorFlowException(
                StatusCode.Unimplemented,
                $"{opType} works on references, which only a graph has. Eagerly, use an op that takes a resource, such as VarHandleOp or AssignVariableOp."),
            OpDefinition op => new EagerOperation(op),
        };
    }

    /// <summary>Sets the threads, soft placement or <c>ConfigProto</c> of eager ops.</summary>
    /// <exception cref="InvalidOperationException">An op has run already.</exception>
    public static void Configure(SessionOptions options)
    {
        ArgumentNullException.ThrowIfNull(options);
        if (options.Target is not null || options.Timeout is not null)
            throw new ArgumentException("Eager ops have no Target and no Timeout.", nameof(options));
        EagerContext.Configure(options.ToConfig());
    }

    /// <summary>The devices that eager ops can run on.</summary>
    public static DeviceInfo[] ListDevices() => DeviceInfo.Take(Native.TFE_ContextListDevices(EagerContext.Current.Pointer, Status.Pointer));

    /// <summary>Runs the ops of this thread or task on a device, until the result is disposed.</summary>
    /// <param name="device">A whole or partial device name, such as <c>"/device:CPU:0"</c>.</param>
    public static IDisposable WithDevice(string device) => Placement.Value = new DeviceScope(BinaryString.ToBytes(Check.Name(device) + '\0'), Placement.Value);

    sealed class DeviceScope(byte[] device, DeviceScope? outer) : IDisposable
    {
        public byte[] Device => device;

        DeviceScope? Outer => outer;

        public void Dispose()
        {
            for (DeviceScope? open = Placement.Value; open is not null; open = open.Outer)
                if (open == this) Placement.Value = outer;
        }
    }
}
