using System.Collections;
using System.Text;

namespace OpDoc.TensorFlow;

/// <summary>A TensorFlow graph. Each language's <c>Graph</c> derives from it and adds a method for every op.</summary>
/// <remarks>Any number of threads may add to a graph at once.</remarks>
public unsafe partial class GraphBase : IDisposable, IEnumerable<Operation>
{
    readonly Handle handle = new(Native.TF_NewGraph(), "Graph", Native.TF_DeleteGraph);
    readonly Dictionary<string, int> lastSuffix = [];
    readonly AsyncLocal<Scope?> scope = new();

    /// <summary>An empty graph.</summary>
    public GraphBase()
    {
        using Lease graph = Lease();
        try
        {
            // As in Python, an op with no shape function, such as XlaLaunch, gives unknown shapes rather than an error.
            Native.TF_SetRequireShapeInferenceFns(graph.Pointer, 0);
        }
        catch (EntryPointNotFoundException)
        {
            // An old libtensorflow lacks the call, and refuses only those ops.
        }
    }

    /// <summary>Held from choosing a node's name until the node has it.</summary>
    internal Lock Naming { get; } = new();

    /// <summary>Whether it has a table import. A dense table takes those tensors for its buckets, and writes to them.</summary>
    internal bool MayWriteToFeeds { get; set; }

    internal HandleFeeder HandleFeeder
    {
        get
        {
            lock (Naming) return field ??= new HandleFeeder(this);
        }
    }

    /// <summary>A SavedModel starts with the version of its schema, as no GraphDef can.</summary>
    static ReadOnlySpan<byte> SavedModelStart => [0x08, 0x01, 0x12];

    /// <summary>The operation of that name.</summary>
    /// <exception cref="KeyNotFoundException">There is none.</exception>
    public Operation this[string name] =>
        FindOperation(name) ?? throw new KeyNotFoundException($"The graph has no operation named '{name}'.");

    /// <summary>The operation of that name, or null.</summary>
    public Operation? FindOperation(string name)
    {
        using Lease graph = Lease();
        nint operation = Native.TF_GraphOperationByName(graph.Pointer, Check.Name(name));
        return operation == 0 ? null : new Operation(this, operation);
    }

    /// <summary>The output with a name such as <c>"Split:1"</c>. The name of an operation means its first output.</summary>
    public Output GetOutput(string name)
    {
        int colon = Check.Name(name).LastIndexOf(':');
        return colon >= 0 && int.TryParse(name.AsSpan(colon + 1), out int index) ? this[name[..colon]][index] : this[name][0];
    }

    /// <summary>Starts to describe an operation of any registered op. The generated methods do this for you.</summary>
    /// <param name="opType">The op's registered name.</param>
    /// <param name="opName">The node's name, by default the op's. One that is taken gets a suffix: <c>_1</c>, <c>_2</c>.</param>
    public OperationDescription NewOperation(string opType, string? opName = null) =>
        new(this, Check.Name(opType), opName is null ? opType : Check.Name(opName), scope.Value);

    /// <summary>Adds a <c>Const</c> with a copy of the tensor, and its type.</summary>
    /// <param name="value">The constant's value.</param>
    public Output Constant(Tensor value) => Constant(value, "Const");

    /// <summary>Adds a named <c>Const</c> with a copy of the tensor, and its type.</summary>
    /// <param name="value">The constant's value.</param>
    /// <param name="opName">The node's name.</param>
    public Output Constant(Tensor value, string opName)
    {
        ArgumentNullException.ThrowIfNull(value);
        return NewOperation("Const", opName).SetAttrTensor("value", value).SetAttrType("dtype", value.Type).FinishOperation()[0];
    }

    /// <summary>Places the operations that this thread or task adds on a device, until the result is disposed.</summary>
    /// <param name="device">A whole or partial device name, such as <c>"/device:CPU:0"</c>.</param>
    public IDisposable WithDevice(string device) => new Scope(this, Check.Name(device), scope.Value?.ControlInputs ?? []);

    /// <summary>Makes the operations that this thread or task adds wait for others, until the result is disposed.</summary>
    /// <param name="operations">The operations that must run first.</param>
    public IDisposable WithControlDependencies(params Operation[] operations) =>
        new Scope(this, scope.Value?.Device, [.. (scope.Value?.ControlInputs ?? []).Union(Pointers(operations, nameof(operations)))]);

    /// <summary>Turns this whole graph into a function, for an op such as <c>If</c>, <c>While</c> or <c>MapDataset</c>.</summary>
    /// <param name="name">A name that no other function in the calling graph has.</param>
    /// <param name="inputs">The placeholders that stand for the arguments.</param>
    /// <param name="outputs">The results.</param>
    /// <param name="targetOperations">Operations that must run although no result needs them.</param>
    public Function ToFunction(string name, Output[] inputs, Output[] outputs, Operation[]? targetOperations = null) =>
        new(this, name, inputs, outputs, targetOperations);

    /// <summary>The graph as a serialized <c>GraphDef</c>, with its functions.</summary>
    public byte[] ToGraphDef()
    {
        using Lease graph = Lease();
        return NativeBuffer.Read((buffer, status) => Native.TF_GraphToGraphDef(graph.Pointer, buffer, status));
    }

    /// <summary>Adds the nodes and functions of a serialized <c>GraphDef</c>.</summary>
    /// <param name="graphDef">The binary proto.</param>
    /// <param name="prefix">Put before each name, as in <c>prefix/name</c>.</param>
    public void ImportGraphDef(byte[] graphDef, string prefix = "")
    {
        ArgumentNullException.ThrowIfNull(graphDef);
        if (graphDef.AsSpan().StartsWith(SavedModelStart))
            throw new TensorFlowException(
                StatusCode.InvalidArgument, "This is a SavedModel's saved_model.pb, not a GraphDef. Give its folder to SavedModel.Load.");
        if (graphDef.AsSpan().IndexOf(Encoding.ASCII.GetBytes(OpDefinition.TableImport)) >= 0) MayWriteToFeeds = true;
        using Lease graph = Lease();
        using var options = new Handle(Native.TF_NewImportGraphDefOptions(), nameof(ImportGraphDef), Native.TF_DeleteImportGraphDefOptions);
        Native.TF_ImportGraphDefOptionsSetPrefix(options.DangerousGetHandle(), Check.Name(prefix));
        fixed (byte* data = SharedNames.Renewed(graphDef))
        {
            var buffer = new NativeBuffer(data, graphDef.Length);
            lock (Naming) Native.TF_GraphImportGraphDef(graph.Pointer, &buffer, options.DangerousGetHandle(), Status.Pointer);
        }
        Status.Check();
    }

    /// <summary>The operations, in the order they were added.</summary>
    public IEnumerator<Operation> GetEnumerator()
    {
        using Lease graph = Lease();
        List<Operation> operations = [];
        nuint position = 0;
        for (nint next; (next = Native.TF_GraphNextOperation(graph.Pointer, &position)) != 0;) operations.Add(new Operation(this, next));
        return operations.GetEnumerator();
    }

    IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

    /// <summary>Frees the graph. Its operations and sessions throw from then on.</summary>
    public void Dispose()
    {
        handle.Dispose();
        GC.SuppressFinalize(this);
    }

    internal Lease Lease() => handle.Lease();

    internal string UnusedName(nint graph, string name)
    {
        if (!lastSuffix.TryGetValue(name, out int suffix) && Native.TF_GraphOperationByName(graph, name) == 0) return name;
        string candidate;
        do candidate = $"{name}_{++suffix}";
        while (Native.TF_GraphOperationByName(graph, candidate) != 0);
        lastSuffix[name] = suffix;
        return candidate;
    }

    internal Output ToOutput(Port port) => new(new Operation(this, port.Operation), port.Index);

    internal nint Pointer(Operation operation, string parameter)
    {
        ArgumentNullException.ThrowIfNull(operation, parameter);
        return operation.Graph == this ? operation.Pointer : throw new ArgumentException($"{operation} belongs to another graph.", parameter);
    }

    internal Port Port(Output output, string parameter)
    {
        ArgumentNullException.ThrowIfNull(output, parameter);
        return new Port(Pointer(output.Operation, parameter), output.Index);
    }

    internal nint[] Pointers(Operation[] operations, string parameter) => Check.Items(operations, parameter, item => Pointer(item, parameter));

    internal Port[] Ports(Output[] outputs, string parameter) => Check.Items(outputs, parameter, item => Port(item, parameter));

    internal sealed class Scope : IDisposable
    {
        readonly GraphBase graph;
        readonly Scope? outer;

        public Scope(GraphBase graph, string? device, nint[] controlInputs)
        {
            (this.graph, outer, Device, ControlInputs) = (graph, graph.scope.Value, device, controlInputs);
            graph.scope.Value = this;
        }

        public string? Device { get; }

        public nint[] ControlInputs { get; }

        public void Dispose()
        {
            for (Scope? open = graph.scope.Value; open is not null; open = open.outer)
                if (open == this) graph.scope.Value = outer;
        }
    }
}
