namespace OpDoc.TensorFlow;

/// <summary>An operation being described: add its inputs in order, set its attrs, then call <see cref="FinishOperation"/>.</summary>
/// <remarks>Nothing reaches TensorFlow until then, so a description that is dropped or refused leaves nothing behind.</remarks>
public sealed class OperationDescription : AttrSetters<OperationDescription>
{
    readonly GraphBase graph;
    readonly string opType;
    readonly string opName;
    readonly List<Action<nint>> steps = [];
    bool finished, hasSharedName;

    internal OperationDescription(GraphBase graph, string opType, string opName, GraphBase.Scope? scope)
    {
        (this.graph, this.opType, this.opName) = (graph, opType, opName);
        if (scope is null) return;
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

    /// <summary>Adds the operation to the graph.</summary>
    /// <exception cref="TensorFlowException">TensorFlow refuses the op, an input or an attr.</exception>
    public Operation FinishOperation()
    {
        RequireUnfinished();
        if (!hasSharedName && SharedNames.AreNeededBy(opType)) SetAttrString(SharedNames.Attr, SharedNames.Fresh());
        finished = true;
        if (opType.StartsWith(OpDefinition.TableImport, StringComparison.Ordinal)) graph.MayWriteToFeeds = true;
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

    private protected override void Add(in AttrValue attr)
    {
        if (attr.Name == SharedNames.Attr && attr.IsBlank && SharedNames.AreNeededBy(opType)) return;
        hasSharedName |= attr.Name == SharedNames.Attr;
        AttrValue value = attr;
        Later(description => Apply(description, value));
    }

    void Apply(nint description, in AttrValue attr)
    {
        string name = attr.Name;
        switch (attr.Kind, attr.IsList)
        {
            case (AttrKind.Int, false): Native.TF_SetAttrInt(description, name, attr.Number); return;
            case (AttrKind.Bool, false): Native.TF_SetAttrBool(description, name, (byte)attr.Number); return;
            case (AttrKind.Type, false): Native.TF_SetAttrType(description, name, (DataType)attr.Number); return;
            case (AttrKind.Tensor, false):
                using (Lease tensor = ((Tensor)attr.Value!).Lease()) Native.TF_SetAttrTensor(description, name, tensor.Pointer, Status.Pointer);
                break;
            default:
                byte[] proto = attr.ToProto(Enlist);
                Native.TF_SetAttrValueProto(description, name, proto, (nuint)proto.Length, Status.Pointer);
                break;
        }
        Status.Check();
    }

    string Enlist(Function function)
    {
        function.CopyTo(graph);
        return function.Name;
    }
}
