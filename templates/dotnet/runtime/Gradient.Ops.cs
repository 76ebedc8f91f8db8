using System.Collections.Concurrent;

namespace OpDoc.TensorFlow;

/// <summary>Where the ops of a gradient go. Its values are all tensors, or all outputs of one graph.</summary>
internal abstract class GradientOps
{
    public static bool IsInexact(DataType type) =>
        type is DataType.Float or DataType.Double or DataType.Half or DataType.Complex64 or DataType.Complex128 || NarrowFloat.Of(type) is not null;

    /// <summary>Gives all the op's tensors.</summary>
    /// <param name="op">The op.</param>
    /// <param name="inputs">For each of its inputs a value, or an array of them.</param>
    /// <param name="attrs">Names and values in turn. One whose value is null is left out.</param>
    public abstract object[] Apply(OpDefinition op, object[] inputs, ReadOnlySpan<object?> attrs);

    /// <summary>Of a number, or of an array of them.</summary>
    public object Constant(DataType type, object value) => Constant(value switch
    {
        object[] items when type == DataType.Int32 => new Tensor(Array.ConvertAll(items, Convert.ToInt32)),
        object[] items => new Tensor(Array.ConvertAll(items, Convert.ToDouble), type),
        _ => new Literal(DataType.Double, new[] { Convert.ToDouble(value) }, []).As(type),
    });

    public abstract DataType TypeOf(object value);

    /// <summary>As <see cref="Output.Shape"/>.</summary>
    public abstract long[]? ShapeOf(object value);

    /// <summary>The FunctionDef of that name, if there is one.</summary>
    public abstract ProtoReader? FunctionNamed(string name);

    /// <summary>The ops that follow are for the gradient of this one.</summary>
    public virtual void Begin(ForwardOp op) { }

    public object One(string type, object[] inputs, params ReadOnlySpan<object?> attrs) => Apply(Find(type), inputs, attrs)[0];

    public static OpDefinition Find(string type) =>
        OpDefinition.Find(type) ?? throw new TensorFlowException(StatusCode.NotFound, $"Op type not registered '{type}'.");

    protected abstract object Constant(Tensor value);

    protected static T WithAttrs<T>(T target, OpDefinition op, ReadOnlySpan<object?> attrs) where T : AttrSetters<T>
    {
        for (int i = 0; i < attrs.Length; i += 2)
        {
            if (attrs[i + 1] is not { } value) continue;
            var name = (string)attrs[i]!;
            _ = (op.Attrs.GetValueOrDefault(name)?.Type, value) switch
            {
                (null, _) => throw new ArgumentException($"{op.Name} has no attr '{name}'."),
                (_, ProtoReader serialized) => target.SetAttrValueProto(name, serialized.Span.ToArray()),
                ("bool", bool flag) => target.SetAttrBool(name, flag),
                ("string", string text) => target.SetAttrString(name, text),
                ("int", IConvertible) => target.SetAttrInt(name, Convert.ToInt64(value)),
                ("float", IConvertible) => target.SetAttrFloat(name, Convert.ToSingle(value)),
                ("type", IConvertible) => target.SetAttrType(name, (DataType)Convert.ToInt32(value)),
                ("shape", Array sizes) => target.SetAttrShape(name, [.. sizes.Cast<object>().Select(Convert.ToInt64)]),
                ("list(int)", Array items) => target.SetAttrIntList(name, [.. items.Cast<object>().Select(Convert.ToInt64)]),
                ("list(float)", Array items) => target.SetAttrFloatList(name, [.. items.Cast<object>().Select(Convert.ToSingle)]),
                ("list(string)", Array items) => target.SetAttrStringList(name, [.. items.Cast<string>()]),
                ("list(type)", DataType[] types) => target.SetAttrTypeList(name, types),
                var (type, _) => throw new ArgumentException($"The attr '{name}' of {op.Name} is a {type}, and cannot be set to a {value.GetType().Name}."),
            };
        }
        return target;
    }
}

internal sealed class EagerGradientOps : GradientOps
{
    public override object[] Apply(OpDefinition op, object[] inputs, ReadOnlySpan<object?> attrs)
    {
        var call = new EagerOperation(op);
        foreach (object input in inputs)
            _ = input is object[] list ? call.AddInputList(Array.ConvertAll(list, item => (Tensor)item)) : call.AddInput((Tensor)input);
        return WithAttrs(call, op, attrs).Execute().All;
    }

    protected override object Constant(Tensor value) => value;

    public override DataType TypeOf(object value) => ((Tensor)value).Type;

    public override long[]? ShapeOf(object value) => ((Tensor)value).Shape;

    public override ProtoReader? FunctionNamed(string name) => EagerContext.Current.Definition(name);
}

internal sealed class GraphGradientOps(GraphBase graph) : GradientOps
{
    static readonly ConcurrentDictionary<string, ProtoReader[]> CpuKernels = new();

    Dictionary<string, ProtoReader>? functions;
    ForwardOp? current;

    /// <summary>The nodes that the outputs are computed from, each after its inputs.</summary>
    public static List<ForwardOp> Before(Output[] outputs) => Walk
        .InOrder(outputs.Select(output => output.Operation), node => node.Inputs.Select(input => input.Operation))
        .ConvertAll(node => new ForwardOp(
            node.OpType, node.Inputs, node.Outputs, ForwardOp.AttrsOf(node.Definition, new(() => new ProtoReader(node.ToNodeDef()).Map(5, value => value)))));

    public override void Begin(ForwardOp op) => current = op;

    public override object[] Apply(OpDefinition op, object[] inputs, ReadOnlySpan<object?> attrs)
    {
        OperationDescription node = graph.NewOperation(op.Name, $"gradients/{op.Name}");
        foreach (object input in inputs)
            _ = input is object[] list ? node.AddInputList(Array.ConvertAll(list, item => (Output)item)) : node.AddInput((Output)input);
        // It must not see a variable before the op on the way forward has.
        if (op.HasState && current?.Outputs is [Output earlier, ..]) node.AddControlInput(earlier.Operation);
        Operation added = WithAttrs(node, op, attrs).FinishOperation();
        if (op.Name != "Const") RequireKernel(added);
        return added.Outputs;
    }

    protected override object Constant(Tensor value) => graph.Constant(value, "gradients/Const");

    public override DataType TypeOf(object value) => ((Output)value).OutputType;

    public override long[]? ShapeOf(object value) => ((Output)value).Shape;

    public override ProtoReader? FunctionNamed(string name)
    {
        if (functions is null)
        {
            Handle[] copies = Function.AllIn(graph);
            functions = Function.Definitions(copies);
            Array.ForEach(copies, copy => copy.Dispose());
        }
        return functions.TryGetValue(name, out ProtoReader found) ? found : null;
    }

    /// <summary>A graph would otherwise say so only when it runs.</summary>
    static void RequireKernel(Operation node)
    {
        ProtoReader[] kernels = CpuKernels.GetOrAdd(node.OpType, type => [.. KernelsOf(type).Where(kernel => kernel.Text(2) is "CPU" or "DEFAULT")]);
        Dictionary<string, long> types = new ProtoReader(node.ToNodeDef()).Map(5, value => value.Number((int)AttrKind.Type));
        bool Meets(ProtoReader constraint) =>
            types.GetValueOrDefault(constraint.Text(1)) is var type && (type == 0 || constraint.Message(2).Message(1).Numbers((int)AttrKind.Type).Contains(type));
        if (kernels.Length > 0 && !kernels.Any(kernel => kernel.Messages(3).All(Meets)))
            throw new TensorFlowException(
                StatusCode.NotFound, $"{node.OpType} has no kernel for {string.Join(", ", types.Where(attr => attr.Value != 0).Select(attr => $"{attr.Key}={(DataType)attr.Value}"))}");
    }

    static unsafe IEnumerable<ProtoReader> KernelsOf(string type)
    {
        NativeBuffer* list = Native.TF_GetRegisteredKernelsForOp(OpDefinition.Terminated(type), Status.Pointer);
        Status.Check();
        byte[] bytes = list->ToArray();
        Native.TF_DeleteBuffer(list);
        return new ProtoReader(bytes).Messages(1);
    }
}
