namespace OpDoc.TensorFlow;

/// <summary>An operation being described: add its inputs in order, set its attrs, then call <see cref="FinishOperation"/>.</summary>
/// <remarks>Nothing reaches TensorFlow until then, so a description that is dropped or refused leaves nothing behind.</remarks>
public sealed unsafe partial class OperationDescription
{
    // Fields of AttrValue, and of AttrValue.ListValue.
    const int ListField = 1, FunctionField = 10, StringsField = 2, ShapesField = 7, FunctionsField = 9;

    readonly GraphBase graph;
    readonly string opType;
    readonly string opName;
    readonly List<Action<nint>> steps = [];
    bool finished;

    internal OperationDescription(GraphBase graph, string opType, string opName)
    {
        (this.graph, this.opType, this.opName) = (graph, opType, opName);
        if (graph.CurrentScope is not { } scope) return;
        if (scope.Device is not null) SetDevice(scope.Device);
        foreach (nint input in scope.ControlInputs) Later(description => Native.TF_AddControlInput(description, input));
    }

    /// <summary>Adds the next input.</summary>
    /// <param name="input">An output in the same graph.</param>
    /// <param name="name">What an exception calls it.</param>
    public OperationDescription AddInput(Output input, string name = "input")
    {
        Port port = graph.Port(input, name);
        return Later(description => Native.TF_AddInput(description, port));
    }

    /// <summary>Adds the next input, which is a list.</summary>
    /// <param name="inputs">Outputs in the same graph.</param>
    /// <param name="name">What an exception calls it.</param>
    public OperationDescription AddInputList(Output[] inputs, string name = "inputs")
    {
        Port[] ports = graph.Ports(inputs, name);
        return Later(description => Native.TF_AddInputList(description, ports, ports.Length));
    }

    /// <summary>Makes it wait for another operation.</summary>
    public OperationDescription AddControlInput(Operation operation)
    {
        nint input = graph.Pointer(operation, nameof(operation));
        return Later(description => Native.TF_AddControlInput(description, input));
    }

    /// <summary>Places it on the device of another operation.</summary>
    public OperationDescription ColocateWith(Operation operation)
    {
        nint other = graph.Pointer(operation, nameof(operation));
        return Later(description => Native.TF_ColocateWith(description, other));
    }

    /// <summary>Places it on a device, such as <c>"/device:CPU:0"</c>.</summary>
    public OperationDescription SetDevice(string device)
    {
        Check.Name(device);
        return Later(description => Native.TF_SetDevice(description, device));
    }

    /// <summary>Sets an <c>int</c> attr.</summary>
    public OperationDescription SetAttrInt(string name, long value) =>
        Attr(name, description => Native.TF_SetAttrInt(description, name, value));

    /// <summary>Sets a <c>float</c> attr.</summary>
    public OperationDescription SetAttrFloat(string name, float value) =>
        Attr(name, description => Native.TF_SetAttrFloat(description, name, value));

    /// <summary>Sets a <c>bool</c> attr.</summary>
    public OperationDescription SetAttrBool(string name, bool value) =>
        Attr(name, description => Native.TF_SetAttrBool(description, name, Convert.ToByte(value)));

    /// <summary>Sets a <c>type</c> attr.</summary>
    public OperationDescription SetAttrType(string name, DataType value) =>
        Attr(name, description => Native.TF_SetAttrType(description, name, value));

    /// <summary>Sets a <c>string</c> attr. For arbitrary bytes, see <see cref="BinaryString"/>.</summary>
    public OperationDescription SetAttrString(string name, string value)
    {
        byte[] bytes = BinaryString.ToBytes(Required(value, name));
        return Attr(name, description => Native.TF_SetAttrString(description, name, bytes, (nuint)bytes.Length));
    }

    /// <summary>Sets a <c>shape</c> attr: -1 is an unknown size, and null an unknown rank.</summary>
    public OperationDescription SetAttrShape(string name, long[]? value)
    {
        long[]? shape = TensorShape.Partial(value, name);
        return Attr(name, description => Native.TF_SetAttrShape(description, name, shape, shape?.Length ?? -1));
    }

    /// <summary>Sets a <c>tensor</c> attr. The tensor is read by <see cref="FinishOperation"/>.</summary>
    public OperationDescription SetAttrTensor(string name, Tensor value)
    {
        Required(value, name);
        return Attr(name, description =>
        {
            using Lease tensor = value.Lease();
            Native.TF_SetAttrTensor(description, name, tensor.Pointer, Status.Pointer);
            Status.Check();
        });
    }

    /// <summary>Sets a <c>func</c> attr, and copies the function into the graph.</summary>
    public OperationDescription SetAttrFunction(string name, Function value) =>
        SetAttrValueProto(name, new ProtoWriter().Bytes(FunctionField, Calling(Required(value, name))).ToArray());

    /// <summary>Sets a <c>list(int)</c> attr.</summary>
    public OperationDescription SetAttrIntList(string name, long[] values) => List(name, values, Native.TF_SetAttrIntList);

    /// <summary>Sets a <c>list(float)</c> attr.</summary>
    public OperationDescription SetAttrFloatList(string name, float[] values) => List(name, values, Native.TF_SetAttrFloatList);

    /// <summary>Sets a <c>list(bool)</c> attr.</summary>
    public OperationDescription SetAttrBoolList(string name, bool[] values) =>
        List(name, Array.ConvertAll(Required(values, name), Convert.ToByte), Native.TF_SetAttrBoolList);

    /// <summary>Sets a <c>list(type)</c> attr.</summary>
    public OperationDescription SetAttrTypeList(string name, DataType[] values) => List(name, values, Native.TF_SetAttrTypeList);

    /// <summary>Sets a <c>list(string)</c> attr.</summary>
    public OperationDescription SetAttrStringList(string name, string[] values) =>
        ProtoList(name, StringsField, Check.Items(values, name, BinaryString.ToBytes));

    /// <summary>Sets a <c>list(shape)</c> attr: -1 is an unknown size, and a null shape has an unknown rank.</summary>
    public OperationDescription SetAttrShapeList(string name, long[]?[] values) =>
        ProtoList(name, ShapesField, Required(values, name).Select(shape => TensorShape.ToProto(TensorShape.Partial(shape, name))));

    /// <summary>Sets a <c>list(func)</c> attr, and copies the functions into the graph.</summary>
    public OperationDescription SetAttrFunctionList(string name, Function[] values) =>
        ProtoList(name, FunctionsField, Check.Items(values, name, Calling));

    /// <summary>Sets a <c>list(tensor)</c> attr. The tensors are read by <see cref="FinishOperation"/>.</summary>
    public OperationDescription SetAttrTensorList(string name, Tensor[] values) => List(name, values, static (description, name, tensors, count) =>
    {
        using var leases = new TensorLeases(tensors, name);
        fixed (nint* pointers = leases.Pointers) Native.TF_SetAttrTensorList(description, name, pointers, count, Status.Pointer);
        Status.Check();
    });

    /// <inheritdoc cref="SetAttrInt"/>
    public OperationDescription SetAttr(string name, long value) => SetAttrInt(name, value);

    /// <inheritdoc cref="SetAttrFloat"/>
    public OperationDescription SetAttr(string name, float value) => SetAttrFloat(name, value);

    /// <inheritdoc cref="SetAttrBool"/>
    public OperationDescription SetAttr(string name, bool value) => SetAttrBool(name, value);

    /// <inheritdoc cref="SetAttrType"/>
    public OperationDescription SetAttr(string name, DataType value) => SetAttrType(name, value);

    /// <inheritdoc cref="SetAttrString"/>
    public OperationDescription SetAttr(string name, string value) => SetAttrString(name, value);

    /// <inheritdoc cref="SetAttrTensor"/>
    public OperationDescription SetAttr(string name, Tensor value) => SetAttrTensor(name, value);

    /// <inheritdoc cref="SetAttrFunction"/>
    public OperationDescription SetAttr(string name, Function value) => SetAttrFunction(name, value);

    /// <summary>Sets any attr from a serialized <c>AttrValue</c>.</summary>
    public OperationDescription SetAttrValueProto(string name, byte[] proto) => List(name, proto, static (description, name, bytes, length) =>
    {
        Native.TF_SetAttrValueProto(description, name, bytes, (nuint)length, Status.Pointer);
        Status.Check();
    });

    /// <summary>Adds the operation to the graph.</summary>
    /// <exception cref="TensorFlowException">TensorFlow refuses the op, an input or an attr.</exception>
    public Operation FinishOperation()
    {
        RequireUnfinished();
        finished = true;
        using Lease lease = graph.Lease();
        lock (graph.Naming)
        {
            nint description = Native.TF_NewOperation(lease.Pointer, opType, graph.UnusedName(lease.Pointer, opName));
            try
            {
                foreach (Action<nint> step in steps) step(description);
            }
            catch
            {
                Abandon(description);
                throw;
            }
            nint operation = Native.TF_FinishOperation(description, Status.Pointer);
            Status.Check();
            return new Operation(graph, operation);
        }
    }

    // The C API frees a description only by finishing it. Two values for one attr make sure that no node is added.
    static void Abandon(nint description)
    {
        Native.TF_SetAttrInt(description, "_abandoned", 0);
        Native.TF_SetAttrInt(description, "_abandoned", 1);
        Native.TF_FinishOperation(description, Status.Pointer);
        Status.Take();
    }

    static T Required<T>(T? value, string name) where T : class => value ?? throw new ArgumentNullException(name);

    void RequireUnfinished()
    {
        if (finished) throw new InvalidOperationException($"This {opType} has been finished already.");
    }

    OperationDescription Later(Action<nint> step)
    {
        RequireUnfinished();
        steps.Add(step);
        return this;
    }

    OperationDescription Attr(string name, Action<nint> step)
    {
        Check.Name(name);
        return Later(step);
    }

    OperationDescription List<T>(string name, T[] values, Action<nint, string, T[], int> set)
    {
        T[] copy = [.. Required(values, name)];
        return Attr(name, description => set(description, name, copy, copy.Length));
    }

    OperationDescription ProtoList(string name, int field, IEnumerable<byte[]> items) =>
        SetAttrValueProto(name, new ProtoWriter().Message(ListField, new ProtoWriter().Repeated(field, items)).ToArray());

    /// <summary>Has the function copied into the graph, and returns the NameAttrList that calls it.</summary>
    byte[] Calling(Function function)
    {
        Later(_ => function.CopyTo(graph));
        return new ProtoWriter().Bytes(1, BinaryString.ToBytes(function.Name)).ToArray();
    }
}
