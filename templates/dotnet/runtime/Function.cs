namespace OpDoc.TensorFlow;

/// <summary>A graph made callable, for an op such as <c>If</c>, <c>While</c>, <c>MapDataset</c> or <c>BatchFunction</c>.</summary>
/// <remarks>It is a copy: the graph it came from may be disposed, and any number of graphs may call it.</remarks>
public sealed unsafe class Function : IDisposable
{
    /// <summary>The functions that the body calls, which a calling graph needs too, and last this one.</summary>
    readonly Handle[] handles = [];

    EagerFunction? eager;

    /// <summary>Turns a whole graph into a function.</summary>
    /// <param name="body">The graph.</param>
    /// <param name="name">A name that no other function in the calling graph has.</param>
    /// <param name="inputs">The placeholders that stand for the arguments.</param>
    /// <param name="outputs">The results.</param>
    /// <param name="targetOperations">Operations that must run although no result needs them.</param>
    public Function(GraphBase body, string name, Output[] inputs, Output[] outputs, Operation[]? targetOperations = null)
    {
        ArgumentNullException.ThrowIfNull(body);
        ArgumentException.ThrowIfNullOrEmpty(name);
        Name = Check.Name(name);
        (Port[] arguments, Port[] results) = (body.Ports(inputs, nameof(inputs)), body.Ports(outputs, nameof(outputs)));
        nint[] targets = body.Pointers(targetOperations ?? [], nameof(targetOperations));
        using Lease graph = body.Lease();
        lock (body.Naming)
        {
            Handle own = Own(Native.TF_GraphToFunctionWithControlOutputs(
                graph.Pointer, name, appendHash: 0, operationCount: -1, operations: 0, arguments.Length, arguments,
                results.Length, results, outputNames: 0, targets.Length, targets, targetNames: 0, options: 0, description: 0, Status.Pointer));
            Status.Check();
            handles = [.. AllIn(body), own];
        }
    }

    Function(string name) => Name = Check.Name(name);

    /// <summary>A function that the calling graph has already, as one that it imported.</summary>
    /// <param name="name">The function's name in that graph.</param>
    public static Function Named(string name) => new(name);

    /// <summary>The name by which graphs call it.</summary>
    public string Name { get; }

    /// <summary>Sets an attr of the function itself, such as <c>_noinline</c>, before any graph calls it.</summary>
    /// <param name="name">The attr's name.</param>
    /// <param name="proto">A serialized <c>AttrValue</c>.</param>
    public void SetAttrValueProto(string name, byte[] proto)
    {
        ArgumentNullException.ThrowIfNull(proto);
        using Lease function = Lease();
        lock (handles)
        {
            Native.TF_FunctionSetAttrValueProto(function.Pointer, Check.Name(name), proto, (nuint)proto.Length, Status.Pointer);
            eager = null;
        }
        Status.Check();
    }

    /// <summary>The function as a serialized <c>FunctionDef</c>.</summary>
    public byte[] ToFunctionDef()
    {
        using Lease function = Lease();
        lock (handles) return Definition(function);
    }

    /// <summary>Runs it at once.</summary>
    /// <param name="arguments">A tensor for each of its inputs.</param>
    /// <returns>A tensor for each of its outputs.</returns>
    public Tensor[] Call(params Tensor[] arguments)
    {
        OpDefinition signature = ForEager().Signature;
        Tensor[] given = Check.Items(arguments, nameof(arguments), argument => argument);
        if (given.Length != signature.Inputs.Length)
            throw new ArgumentException($"{Name} takes {signature.Inputs.Length} arguments, not {given.Length}.", nameof(arguments));
        return Eager.NewOperation("StatefulPartitionedCall")
            .AddInputList([.. given.Zip(signature.Inputs, (argument, input) => argument.Fitted(input.Type))])
            .SetAttrTypeList("Tout", [.. signature.Outputs.Select(output => output.Type)])
            .SetAttrFunction("f", this)
            .Execute().OutputList(0);
    }

    /// <summary>Copies it into a graph. An op that takes it as an attr does this for you.</summary>
    public void CopyTo(GraphBase graph)
    {
        ArgumentNullException.ThrowIfNull(graph);
        using Lease target = graph.Lease();
        foreach (Handle each in handles)
        {
            using Lease function = each.Lease();
            lock (graph.Naming) lock (handles) Native.TF_GraphCopyFunction(target.Pointer, function.Pointer, gradient: 0, Status.Pointer);
            Status.Check();
        }
    }

    /// <summary>Frees the function. Graphs that call it keep their copies.</summary>
    public void Dispose()
    {
        foreach (Handle each in handles) each.Dispose();
    }

    /// <summary>Its name.</summary>
    public override string ToString() => Name;

    internal EagerFunction ForEager()
    {
        using Lease function = Lease();
        lock (handles) return eager ??= new EagerFunction(Name, Definitions(handles));
    }

    /// <summary>Copies of the functions that a graph has.</summary>
    internal static Handle[] AllIn(GraphBase graph)
    {
        using Lease lease = graph.Lease();
        var library = new nint[Native.TF_GraphNumFunctions(lease.Pointer)];
        int count = Native.TF_GraphGetFunctions(lease.Pointer, library, library.Length, Status.Pointer);
        Status.Check();
        return [.. library.Take(count).Select(Own)];
    }

    /// <summary>The FunctionDef of each, by name. Of two with one name, the later counts.</summary>
    internal static Dictionary<string, ProtoReader> Definitions(Handle[] functions) => functions.Select(each =>
    {
        using Lease function = each.Lease();
        return new ProtoReader(Definition(function));
    }).Reverse().DistinctBy(NameOf).ToDictionary(NameOf);

    static string NameOf(ProtoReader functionDef) => functionDef.Message(1).Text(1);

    static byte[] Definition(Lease function) =>
        NativeBuffer.Read((buffer, status) => Native.TF_FunctionToFunctionDef(function.Pointer, buffer, status));

    Lease Lease() => handles is [.., Handle own] ? own.Lease() : throw new InvalidOperationException($"Only the name of {Name} is known.");

    static Handle Own(nint function) => new(function, nameof(Function), Native.TF_DeleteFunction);
}
