namespace OpDoc.TensorFlow;

/// <summary>A node of a graph. Where an <see cref="Output"/> is expected, it stands for its first output.</summary>
public sealed unsafe partial class Operation : IEquatable<Operation>
{
    internal Operation(GraphBase graph, nint pointer) => (Graph, Pointer) = (graph, pointer);

    /// <summary>The graph that holds it.</summary>
    public GraphBase Graph { get; }

    /// <summary>Its name, unique in the graph.</summary>
    public string Name => Read(operation => Native.Text(Native.TF_OperationName(operation)));

    /// <summary>The registered name of its op, such as <c>"MatMul"</c>.</summary>
    public string OpType => Read(operation => Native.Text(Native.TF_OperationOpType(operation)));

    /// <summary>The device it asks for; empty if TensorFlow may choose.</summary>
    public string Device => Read(operation => Native.Text(Native.TF_OperationDevice(operation)));

    /// <summary>The number of outputs, counting each member of a list.</summary>
    public int NumOutputs => Read(Native.TF_OperationNumOutputs);

    /// <summary>All its outputs, with lists flattened.</summary>
    public Output[] Outputs => Slice(0, NumOutputs);

    /// <summary>The outputs of other operations that it reads, with lists flattened.</summary>
    public Output[] Inputs => Read(operation => Enumerable.Range(0, Native.TF_OperationNumInputs(operation))
        .Select(index => Graph.ToOutput(Native.TF_OperationInput(new Port(operation, index)))).ToArray());

    /// <summary>The operations that must run before it.</summary>
    public Operation[] ControlInputs => Read(operation =>
    {
        var inputs = new nint[Native.TF_OperationNumControlInputs(operation)];
        Native.TF_OperationGetControlInputs(operation, inputs, inputs.Length);
        return Array.ConvertAll(inputs, input => new Operation(Graph, input));
    });

    /// <summary>The operations that wait for it.</summary>
    public Operation[] ControlOutputs => Read(operation =>
    {
        lock (Graph.Naming)
        {
            var outputs = new nint[Native.TF_OperationNumControlOutputs(operation)];
            Native.TF_OperationGetControlOutputs(operation, outputs, outputs.Length);
            return Array.ConvertAll(outputs, output => new Operation(Graph, output));
        }
    });

    /// <summary>Its attrs by name, those left at their defaults too, each in the type that the op's method takes.</summary>
    public IReadOnlyDictionary<string, object> Attrs
    {
        get
        {
            Dictionary<string, OpDefinition.Attr> declared = Definition.Attrs;
            return new ProtoReader(ToNodeDef()).Map(5, value => value)
                .ToDictionary(attr => attr.Key, attr => AttrValue.Read(attr.Value, declared.GetValueOrDefault(attr.Key)?.Type));
        }
    }

    internal OpDefinition Definition => OpDefinition.Find(OpType) ?? OpDefinition.Read(Graph, OpType);

    internal nint Pointer { get; }

    /// <summary>The output at a position in <see cref="Outputs"/>.</summary>
    public Output this[int index] => (uint)index < NumOutputs
        ? new Output(this, index)
        : throw new ArgumentOutOfRangeException(nameof(index), $"{this} has {NumOutputs} outputs, so none at {index}.");

    /// <summary>The output that the op's documentation calls by this name. For a list, use <see cref="OutputList"/>.</summary>
    public Output this[string name] => OutputList(name) is [Output only]
        ? only
        : throw new ArgumentException($"The output '{name}' of {this} is a list: use OutputList.", nameof(name));

    /// <summary>The first output.</summary>
    [return: System.Diagnostics.CodeAnalysis.NotNullIfNotNull(nameof(operation))]
    public static implicit operator Output?(Operation? operation) => operation?[0];

    /// <summary>The members of the list output that the op's documentation calls by this name.</summary>
    /// <exception cref="KeyNotFoundException">The op has no such output.</exception>
    public Output[] OutputList(string name)
    {
        ArgumentNullException.ThrowIfNull(name);
        using Lease graph = Graph.Lease();
        IEnumerable<string> names = Definition.Outputs.Select(output => output.Name);
        int start = 0;
        foreach (string candidate in names)
        {
            int length = Native.TF_OperationOutputListLength(Pointer, candidate, Status.Pointer);
            Status.Check();
            if (candidate == name) return Slice(start, length);
            start += length;
        }
        throw new KeyNotFoundException($"{OpType} has no output '{name}'. It has: {string.Join(", ", names.DefaultIfEmpty("none"))}.");
    }

    /// <summary>The node as a serialized <c>NodeDef</c>, with all its attrs.</summary>
    public byte[] ToNodeDef() =>
        Read(operation => NativeBuffer.Read((buffer, status) => Native.TF_OperationToNodeDef(operation, buffer, status)));

    /// <summary>Whether both are the same node of the same graph.</summary>
    public bool Equals(Operation? other) => other is not null && other.Graph == Graph && other.Pointer == Pointer;

    /// <inheritdoc/>
    public override bool Equals(object? obj) => Equals(obj as Operation);

    /// <inheritdoc/>
    public override int GetHashCode() => Pointer.GetHashCode();

    /// <summary>Its name and op, as in <c>'product' (MatMul)</c>.</summary>
    public override string ToString() => $"'{Name}' ({OpType})";

    Output[] Slice(int start, int length)
    {
        var outputs = new Output[length];
        for (int i = 0; i < length; i++) outputs[i] = new Output(this, start + i);
        return outputs;
    }

    /// <summary>The graph owns the node, so it must outlive every call on the node.</summary>
    internal T Read<T>(Func<nint, T> read)
    {
        using Lease graph = Graph.Lease();
        return read(Pointer);
    }
}

/// <summary>One tensor that an operation will produce.</summary>
public sealed partial record Output
{
    /// <summary>TensorFlow numbers the reference to a type this far above the type.</summary>
    const int ReferenceOffset = 100;

    internal Output(Operation operation, int index) => (Operation, Index) = (operation, index);

    /// <summary>The operation that produces it.</summary>
    public Operation Operation { get; }

    /// <summary>Its position among that operation's outputs.</summary>
    public int Index { get; }

    /// <summary>The type of its elements.</summary>
    public DataType OutputType => (DataType)(TypeNumber % ReferenceOffset);

    /// <summary>Whether it is a variable's own memory, as from <c>VariableV2</c>, which an op such as <c>Assign</c> can change.</summary>
    public bool IsReference => TypeNumber > ReferenceOffset;

    int TypeNumber => (int)Operation.Read(operation => Native.TF_OperationOutputType(new Port(operation, Index)));

    /// <summary>What is known of its shape: -1 for an unknown size, and null if even the rank is unknown.</summary>
    public long[]? Shape
    {
        get
        {
            using Lease graph = Operation.Graph.Lease();
            var port = new Port(Operation.Pointer, Index);
            int rank = Native.TF_GraphGetTensorNumDims(graph.Pointer, port, Status.Pointer);
            Status.Check();
            if (rank < 0) return null;
            var shape = new long[rank];
            Native.TF_GraphGetTensorShape(graph.Pointer, port, shape, rank, Status.Pointer);
            Status.Check();
            return shape;
        }
    }

    /// <summary>The operations that read it, each with the position in its <see cref="Operation.Inputs"/>.</summary>
    public (Operation Operation, int Index)[] Consumers => Operation.Read(operation =>
    {
        (GraphBase graph, var port) = (Operation.Graph, new Port(operation, Index));
        lock (graph.Naming)
        {
            var consumers = new Port[Native.TF_OperationOutputNumConsumers(port)];
            Native.TF_OperationOutputConsumers(port, consumers, consumers.Length);
            return Array.ConvertAll(consumers, consumer => (new Operation(graph, consumer.Operation), consumer.Index));
        }
    });

    /// <summary>A slice, which adds a <c>StridedSlice</c> to the graph.</summary>
    /// <param name="subscripts">An index or a range for each of the leading dimensions.</param>
    public Output this[params Subscript[] subscripts] => Subscript.Slice(this, subscripts);

    /// <summary>Its name, as in <c>Split:1</c>.</summary>
    public override string ToString() => $"{Operation.Name}:{Index}";
}
