namespace OpDoc.TensorFlow;

/// <summary>An op on the way forward: a node of a graph, or a call that a tape recorded.</summary>
/// <param name="Type">The op's name.</param>
/// <param name="Inputs">Each is a <see cref="Tensor"/> or an <see cref="Output"/>. Lists are flattened.</param>
/// <param name="Outputs">Likewise.</param>
/// <param name="Attr">Gives an attr as <see cref="Operation.Attrs"/> does, or null if the op has no such attr.</param>
internal sealed record ForwardOp(string Type, object[] Inputs, object[] Outputs, Func<string, object?> Attr)
{
    public static Func<string, object?> AttrsOf(OpDefinition op, Lazy<Dictionary<string, ProtoReader>> given) => name =>
        op.Attrs.GetValueOrDefault(name) is not { } attr ? null : given.Value.TryGetValue(name, out ProtoReader value) ? AttrValue.Read(value, attr.Type) : attr.DefaultValue;

    /// <summary>How many tensors an input or an output has.</summary>
    public static int Length(OpDefinition.Argument argument, Func<string, object?> attr) =>
        !argument.IsList ? 1 : attr(argument.LengthAttr) switch { Array types => types.Length, var count => Convert.ToInt32(count) };
}

/// <summary>The chain rule, for graphs and tapes alike.</summary>
internal sealed class Backward(GradientOps ops, IReadOnlyList<ForwardOp> forward)
{
    readonly HashSet<object> varying = [];
    readonly Dictionary<object, List<object>> flowing = [];

    /// <summary>A gradient of its own for each x. It is zeros if y depends on x only through ops such as <c>Floor</c>.</summary>
    /// <param name="y">What to differentiate.</param>
    /// <param name="x">What to differentiate by.</param>
    /// <param name="dx">What flows into each y, or null for ones.</param>
    public object[] Gradients(object[] y, object[] x, object[]? dx)
    {
        if (dx is not null && dx.Length != y.Length) throw new ArgumentException("Give one dx for each y.", nameof(dx));
        object[] seeds = [.. y.Select((each, i) => dx is null ? ops.One("OnesLike", [each]) : Seed(dx[i], each))];
        object?[] found = Flow(y, seeds, x);
        return [.. found.Select((gradient, i) => ops.One("Identity", [gradient ?? Zeros(y, x[i], i)]))];
    }

    /// <summary>Null for an x that no gradient reaches.</summary>
    public object?[] Flow(object[] y, object?[] seeds, object[] x)
    {
        FindVarying(x);
        for (int i = 0; i < y.Length; i++) Add(y[i], seeds[i]);
        for (int position = forward.Count - 1; position >= 0; position--)
        {
            ForwardOp op = forward[position];
            if (!Array.Exists(op.Outputs, output => flowing.ContainsKey(Key(output))) || !Array.Exists(op.Inputs, Varies)) continue;
            var step = new RuleStep(ops, op, Array.ConvertAll(op.Outputs, Total), Array.ConvertAll(op.Inputs, Varies));
            ops.Begin(op);
            step.Run();
            for (int i = 0; i < op.Inputs.Length; i++) Add(op.Inputs[i], step.Given[i]);
        }
        return Array.ConvertAll(x, Total);
    }

    static object Key(object value) => value is Tensor tensor ? tensor.Origin : value;

    bool Varies(object value) => varying.Contains(Key(value));

    void Add(object value, object? gradient)
    {
        if (gradient is null || !Varies(value)) return;
        if (flowing.TryGetValue(Key(value), out List<object>? terms)) terms.Add(gradient);
        else flowing[Key(value)] = [gradient];
    }

    object? Total(object value) => flowing.GetValueOrDefault(Key(value)) switch
    {
        null => null,
        [object only] => only,
        var terms => (flowing[Key(value)] = [ops.One("AddN", [terms.ToArray()])])[0],
    };

    // More than one pass is needed only where a graph has a loop.
    void FindVarying(object[] x)
    {
        varying.UnionWith(x.Select(Key));
        for (int known = 0; known < varying.Count;)
        {
            known = varying.Count;
            foreach (ForwardOp op in forward)
                foreach (object output in Array.Exists(op.Inputs, Varies) ? op.Outputs : [])
                    if (!Varies(output) && Carries(op, ops.TypeOf(output))) varying.Add(Key(output));
        }
    }

    /// <summary>Whole numbers carry a gradient only from an x of their own type. A string or a variant may hold real ones.</summary>
    bool Carries(ForwardOp op, DataType type) =>
        GradientOps.IsInexact(type) || type is DataType.Resource or DataType.Variant or DataType.String
        || Array.Exists(op.Inputs, input => Varies(input) && ops.TypeOf(input) == type);

    object Seed(object dx, object y)
    {
        if (ops.TypeOf(dx) != ops.TypeOf(y))
            throw new TensorFlowException(StatusCode.InvalidArgument, $"A dx is of type {ops.TypeOf(dx)}, but its y is of type {ops.TypeOf(y)}.");
        return ops.ShapeOf(y) is { } shape && !shape.Contains(-1) && ops.ShapeOf(dx)?.SequenceEqual(shape) == true
            ? dx
            : ops.One("BroadcastTo", [dx, ops.One("Shape", [y])]);
    }

    object Zeros(object[] y, object x, int position)
    {
        ILookup<object, object> sources = forward.SelectMany(op => op.Outputs.SelectMany(_ => op.Inputs, (output, input) => (output, input)))
            .ToLookup(edge => Key(edge.output), edge => Key(edge.input));
        if (!Walk.Reach(y.Select(Key), value => sources[value]).Contains(Key(x)))
            throw new TensorFlowException(StatusCode.InvalidArgument, $"No gradient flows from y to {(x is Output ? x : $"x[{position}]")}: y was not computed from it.");
        if (ops.TypeOf(x) != DataType.Resource) return ops.One("ZerosLike", [x]);
        ForwardOp reader = forward.FirstOrDefault(op => op.Inputs is [var first, ..] && Key(first).Equals(Key(x)) && op.Attr("dtype") is DataType)
            ?? throw new TensorFlowException(StatusCode.InvalidArgument, $"No gradient flows from y to the resource x[{position}], and its type is not known.");
        ops.Begin(reader);
        return ops.One("ZerosLike", [ops.One("ReadVariableOp", [x], "dtype", reader.Attr("dtype"))]);
    }
}
