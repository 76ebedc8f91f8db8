using System.Text.RegularExpressions;

namespace OpDoc.TensorFlow;

/// <summary>One op on the way back. <see cref="BuiltInRules"/> is written in its methods, which opdoc/gradients/expressions.py describes.</summary>
/// <remarks>A value is a tensor or an output, an <c>object[]</c>, a bool, a long, a double, a string or null.</remarks>
internal sealed class RuleStep(GradientOps ops, ForwardOp forward, object?[] gradients, bool[] wanted)
{
    const string Refusal = "Cannot differentiate ";

    public GradientOps Target => ops;

    public ForwardOp Forward => forward;

    /// <summary>What flows into each output tensor, if anything does.</summary>
    public object?[] Flowing => gradients;

    /// <summary>For each input tensor, whether its gradient is needed.</summary>
    public bool[] Wanted => wanted;

    /// <summary>The gradient of each input tensor, once the rule has run.</summary>
    public object?[] Given { get; } = new object?[forward.Inputs.Length];

    OpDefinition Definition => field ??= GradientOps.Find(forward.Type);

    public void Run()
    {
        try
        {
            if ((GradientRules.Find(forward.Type) ?? BuiltInRules.Find(forward.Type)) is { } rule) rule(this);
            else if (CallGradient.Callee(ops, forward.Type, forward.Attr) is { } function) new CallGradient(this).Differentiate(function);
            else Refuse("it has no rule. Put a StopGradient after it, or give it one with GradientRules.Register");
        }
        catch (TensorFlowException error) when (!error.Message.StartsWith(Refusal, StringComparison.Ordinal))
        {
            if (error.Code == StatusCode.NotFound) Refuse(error.Message);
            throw new TensorFlowException(error.Code, $"In the gradient of {forward.Type}: {error.Message}");
        }
    }

    public object Refuse(object why) => throw new TensorFlowException(
        StatusCode.Unimplemented, $"{Refusal}{(forward.Outputs is [Output output, ..] && output.Operation.OpType == forward.Type ? output.Operation : forward.Type)}: {why}.");

    public bool Needs(int input) => wanted.AsSpan(Place(Definition.Inputs, input)).Contains(true);

    public void Give(int input, object? gradient)
    {
        int start = Place(Definition.Inputs, input).Start.Value;
        if (gradient is object?[] list) list.CopyTo(Given, start);
        else Given[start] = gradient;
    }

    public object Input(int position) => Part(Definition.Inputs, position, at => forward.Inputs[at])!;

    public object Output(int position) => Part(Definition.Outputs, position, at => forward.Outputs[at])!;

    public object? Gradient(int position) => Part(Definition.Outputs, position, GradientOrZeros);

    /// <summary>Null for a resource that nothing flows into.</summary>
    public object? GradientOrZeros(int at) =>
        gradients[at] ?? (Tensor.IsOpaque(ops.TypeOf(forward.Outputs[at])) ? null : ops.One("ZerosLike", [forward.Outputs[at]]));

    public object HasGradient(int position) => Array.Exists(gradients[Place(Definition.Outputs, position)], gradient => gradient is not null);

    public object? Attr(string name) => Plain(forward.Attr(name));

    public object Op(string type, object inputs, params ReadOnlySpan<object?> attrs) => ops.One(type, (object[])inputs, attrs);

    public object Ops(string type, object inputs, params ReadOnlySpan<object?> attrs) => ops.Apply(GradientOps.Find(type), (object[])inputs, attrs);

    public object Constant(object value, object type) => ops.Constant((DataType)(long)type, value);

    public object DType(object tensor) => (long)ops.TypeOf(tensor);

    public object? KnownShape(object tensor) => ops.ShapeOf(tensor) is { } shape && !shape.Contains(-1) ? Array.ConvertAll(shape, size => (object)size) : null;

    public object? KnownSize(object tensor, object axis) => ops.ShapeOf(tensor)?[At(axis)] is >= 0 and long size ? size : null;

    public object List(params ReadOnlySpan<object?> items) => items.ToArray();

    public object? Item(object list, object position) => ((object?[])list)[At(position)];

    public object Length(object list) => ((object?[])list).LongLength;

    public object Has(object list, object item) => ((object?[])list).Contains(item);

    public object Equal(object? one, object? other) => one is object[] these && other is object[] those ? these.SequenceEqual(those) : Equals(one, other);

    public object Less(object one, object other) => (long)one < (long)other;

    public object Plus(object one, object other) => (long)one + (long)other;

    public object Matches(object text, string pattern) => Regex.IsMatch((string)text, pattern);

    public object Replace(object text, string pattern, string replacement) => Regex.Replace((string)text, pattern, replacement);

    public bool Truth(object value) => (bool)value;

    public object Each(object count, Func<object, object?> item) => Enumerable.Range(0, (int)(long)count).Select(index => item((long)index)).ToArray();

    public Lazy<object?> Once(Func<object?> value) => new(value, LazyThreadSafetyMode.None);

    static Index At(object position) => (int)(long)position is var at && at < 0 ? ^-at : at;

    static object? Plain(object? attr) => attr switch
    {
        DataType type => (long)type,
        float real => (double)real,
        Array items => items.Cast<object>().Select(Plain).ToArray(),
        _ => attr,
    };

    object? Part(OpDefinition.Argument[] arguments, int position, Func<int, object?> read)
    {
        Range place = Place(arguments, position);
        return arguments[position].IsList ? Enumerable.Range(place.Start.Value, place.End.Value - place.Start.Value).Select(read).ToArray() : read(place.Start.Value);
    }

    Range Place(OpDefinition.Argument[] arguments, int position)
    {
        int start = 0;
        for (int i = 0; i < position; i++) start += ForwardOp.Length(arguments[i], forward.Attr);
        return start..(start + ForwardOp.Length(arguments[position], forward.Attr));
    }
}
