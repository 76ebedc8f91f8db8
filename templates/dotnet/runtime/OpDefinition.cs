using System.Collections.Concurrent;
using System.Text;

namespace OpDoc.TensorFlow;

/// <summary>What the runtime needs to know of an OpDef.</summary>
internal sealed class OpDefinition
{
    /// <summary>How the names start of the ops that fill a table with the very tensors that they are given.</summary>
    public const string TableImport = "LookupTableImport";

    static readonly ConcurrentDictionary<string, OpDefinition> Registered = new();

    /// <summary>The C API looks an op up only through a graph.</summary>
    static readonly Lazy<GraphBase> EmptyGraph = new(() => new GraphBase());

    public OpDefinition(ProtoReader opDef)
    {
        Name = opDef.Text(1);
        NativeName = Terminated(Name);
        Inputs = [.. opDef.Messages(2).Select(Argument.Read)];
        Outputs = [.. opDef.Messages(3).Select(Argument.Read)];
        Attrs = opDef.Messages(4).Select(Attr.Read).ToDictionary(attr => attr.Name);
        bool hasSharedName = Attrs.GetValueOrDefault(SharedNames.Attr)?.Type == "string";
        MakesNamedResource = hasSharedName && Outputs.Any(output => output.Type == DataType.Resource);
        HasState = opDef.Number(17) != 0 || hasSharedName || Inputs.Any(input => input is { IsReference: true, Type: DataType.String });
        MayKeepInput = HasState
            && Inputs.Any(input => input.Type is not (DataType.Resource or DataType.String))
            && !OpFacts.OnlyReads.Any(prefix => Name.StartsWith(prefix, StringComparison.Ordinal));
        HasReferences = Inputs.Concat(Outputs).Any(argument => argument.IsReference);
        GivesLists = Outputs.Any(output => output.IsList);
        NeedsRewriting = Name.StartsWith("Quantized", StringComparison.Ordinal) && !HasState;
        CallsFunctions = Attrs.Values.Any(attr => attr.Type is "func" or "list(func)");
    }

    public string Name { get; }

    /// <summary>The name as C takes it, at an address that does not change.</summary>
    public byte[] NativeName { get; }

    public Argument[] Inputs { get; }

    public Argument[] Outputs { get; }

    public Dictionary<string, Attr> Attrs { get; }

    public bool HasState { get; }

    public bool HasReferences { get; }

    public bool GivesLists { get; }

    /// <summary>Whether its kernel may be one that does nothing, which a pass over a graph replaces with oneDNN's.</summary>
    public bool NeedsRewriting { get; }

    public bool CallsFunctions { get; }

    /// <summary>Whether it gives the handle of a resource that <c>shared_name</c> names.</summary>
    public bool MakesNamedResource { get; }

    /// <summary>Whether its kernel may still hold the memory of a numeric input once it has run.</summary>
    public bool MayKeepInput { get; }

    /// <summary>The registered op of that name, or null.</summary>
    public static OpDefinition? Find(string name)
    {
        if (Registered.TryGetValue(name, out OpDefinition? known)) return known;
        try
        {
            return Registered.GetOrAdd(name, Read(EmptyGraph.Value, Check.Name(name)));
        }
        catch (TensorFlowException error) when (error.Code == StatusCode.NotFound)
        {
            return null;
        }
    }

    /// <summary>The op, or the graph's own function, of that name.</summary>
    public static OpDefinition Read(GraphBase graph, string name)
    {
        using Lease lease = graph.Lease();
        return new(new ProtoReader(ReadOpDef(lease.Pointer, name)));
    }

    public static byte[] Terminated(string name)
    {
        byte[] bytes = GC.AllocateArray<byte>(Encoding.UTF8.GetByteCount(name) + 1, pinned: true);
        Encoding.UTF8.GetBytes(name, bytes);
        return bytes;
    }

    static unsafe byte[] ReadOpDef(nint graph, string name) =>
        NativeBuffer.Read((buffer, status) => Native.TF_GraphGetOpDef(graph, name, buffer, status));

    /// <summary>An input or an output. <c>Type</c> is 0 where an attr gives it.</summary>
    public sealed record Argument(string Name, DataType Type, string TypeAttr, string NumberAttr, string TypeListAttr, bool IsReference)
    {
        /// <summary>The attr that gives its length; empty unless it is a list.</summary>
        public string LengthAttr { get; } = NumberAttr + TypeListAttr;

        public bool IsList => LengthAttr.Length > 0;

        public static Argument Read(ProtoReader argDef) =>
            new(argDef.Text(1), (DataType)argDef.Number(3), argDef.Text(4), argDef.Text(5), argDef.Text(6), argDef.Number(16) != 0);
    }

    /// <summary><c>Type</c> is as an OpDef spells it, such as <c>list(int)</c>. <c>Default</c> is an AttrValue.</summary>
    public sealed record Attr(string Name, string Type, ProtoReader Default, DataType[] AllowedTypes)
    {
        public byte[] NativeName { get; } = Terminated(Name);

        /// <summary>As <see cref="AttrValue.Read"/> gives it, or null if there is none.</summary>
        public object? DefaultValue => Default.Span.IsEmpty ? null : field ??= AttrValue.Read(Default, Type);

        public bool Allows(DataType type) => AllowedTypes.Length == 0 || Array.IndexOf(AllowedTypes, type) >= 0;

        public static Attr Read(ProtoReader attrDef) =>
            new(attrDef.Text(1), attrDef.Text(2), attrDef.Message(3), [.. attrDef.Message(7).Message(1).Numbers(6).Select(type => (DataType)type)]);
    }
}
