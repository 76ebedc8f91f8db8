using System.Collections.Concurrent;

namespace OpDoc.TensorFlow;

/// <summary>Your own derivatives. A rule serves <see cref="GraphBase.AddGradients(Output[], Output[], Output[])"/> and <see cref="GradientTape"/> alike.</summary>
/// <example><code>GradientRules.Register("Cube", step => [step.Gradient(0) * 3 * step.Input(0) * step.Input(0)]);</code></example>
public static class GradientRules
{
    static readonly ConcurrentDictionary<string, Action<RuleStep>> Registered = new();

    /// <summary>Gives an op a rule for the whole process, in place of any that it had.</summary>
    /// <param name="opType">The op's registered name.</param>
    /// <param name="rule">Gives a gradient for each of the op's input tensors, or null for one that the outputs do not change with.</param>
    public static void Register(string opType, Func<GradientStep, Term?[]> rule)
    {
        ArgumentNullException.ThrowIfNull(rule);
        Registered[Check.Name(opType)] = step => Apply(rule, step);
    }

    internal static Action<RuleStep>? Find(string opType) => Registered.GetValueOrDefault(opType);

    static void Apply(Func<GradientStep, Term?[]> rule, RuleStep step)
    {
        (Term?[] gradients, object[] inputs) = (rule(new GradientStep(step)), step.Forward.Inputs);
        if (gradients?.Length != inputs.Length) step.Refuse($"its rule gave {gradients?.Length ?? 0} gradients for {inputs.Length} inputs");
        for (int i = 0; i < inputs.Length; i++)
        {
            if (gradients![i] is not { } gradient || !step.Wanted[i]) continue;
            var input = new Term(step.Target, inputs[i]);
            bool fits = input.Shape is not { } wanted || gradient.Shape is not { } shape
                || (shape.Length == wanted.Length && shape.Zip(wanted).All(sizes => sizes.First == sizes.Second || sizes.First < 0 || sizes.Second < 0));
            if (!Tensor.IsOpaque(input.Type) && (gradient.Type != input.Type || !fits)) step.Refuse($"its rule gave a {gradient} for input {i}, which is a {input}");
            step.Given[i] = gradient.Value;
        }
    }
}

/// <summary>What a rule is given: one op on the way back. Positions count each member of a list.</summary>
public sealed class GradientStep
{
    readonly RuleStep step;

    internal GradientStep(RuleStep step) => this.step = step;

    /// <summary>How many input tensors the op has.</summary>
    public int InputCount => step.Forward.Inputs.Length;

    /// <summary>One of the op's inputs.</summary>
    public Term Input(int position) => new(step.Target, step.Forward.Inputs[position]);

    /// <summary>One of the op's outputs.</summary>
    public Term Output(int position) => new(step.Target, step.Forward.Outputs[position]);

    /// <summary>What flows into one of the op's outputs: zeros if nothing does.</summary>
    public Term Gradient(int position) => new(step.Target, step.GradientOrZeros(position) ?? step.Refuse($"nothing flows into its output {position}"));

    /// <summary>Whether the gradient of an input is needed. If not, the rule may give null for it.</summary>
    public bool Needs(int position) => step.Wanted[position];

    /// <summary>One of the op's attrs, in the type that the op's method takes.</summary>
    /// <exception cref="ArgumentException">The op has no such attr of that type.</exception>
    public T Attr<T>(string name) => step.Forward.Attr(name) is T value
        ? value
        : throw new ArgumentException($"{step.Forward.Type} has no attr '{name}' of type {typeof(T).Name}.", nameof(name));

    /// <summary>A scalar.</summary>
    public Term Constant(double value, DataType type) => new(step.Target, step.Target.Constant(type, value));

    /// <summary>A vector of Int32, such as axes or a shape.</summary>
    public Term Constant(int[] values) => new(step.Target, step.Target.Constant(DataType.Int32, Array.ConvertAll(values, value => (object)value)));

    /// <summary>Adds or runs an op, and gives its first output.</summary>
    /// <param name="opType">The op's registered name.</param>
    /// <param name="inputs">Its inputs. If one is a list, its members stand in its place.</param>
    /// <param name="attrs">The name and the value of each attr.</param>
    public Term Op(string opType, Term[] inputs, params (string Name, object Value)[] attrs) => Ops(opType, inputs, attrs)[0];

    /// <summary>Adds or runs an op, and gives all its outputs.</summary>
    /// <inheritdoc cref="Op"/>
    public Term[] Ops(string opType, Term[] inputs, params (string Name, object Value)[] attrs)
    {
        OpDefinition op = GradientOps.Find(opType);
        object[] values = Check.Items(inputs, nameof(inputs), input => input.Value);
        int lists = op.Inputs.Count(input => input.IsList), spare = values.Length - op.Inputs.Length + lists, taken = 0;
        if (spare < 0 || (lists == 0 ? spare : spare % lists) != 0) throw new ArgumentException($"{opType} cannot take {values.Length} inputs.", nameof(inputs));
        object[] grouped = Array.ConvertAll(op.Inputs, input => input.IsList ? values[taken..(taken += spare / lists)] : values[taken++]);
        return Array.ConvertAll(step.Target.Apply(op, grouped, [.. attrs.SelectMany(attr => new[] { attr.Name, attr.Value })]), output => new Term(step.Target, output));
    }
}

/// <summary>What a rule computes with: a <see cref="Tensor"/> for a tape, and an <see cref="Output"/> in a graph.</summary>
public sealed class Term
{
    readonly GradientOps ops;

    internal Term(GradientOps ops, object value) => (this.ops, Value) = (ops, value);

    /// <summary>The type of its elements.</summary>
    public DataType Type => ops.TypeOf(Value);

    /// <summary>What is known of its shape: -1 for an unknown size, and null if even the rank is unknown.</summary>
    public long[]? Shape => ops.ShapeOf(Value);

    internal object Value { get; }

    /// <summary>The op <c>Neg</c>.</summary>
    public static Term operator -(Term x) => new(x.ops, x.ops.One("Neg", [x.Value]));

    /// <summary>The op <c>AddV2</c>.</summary>
    public static Term operator +(Term x, Term y) => x.With("AddV2", y);

    /// <summary>The op <c>Sub</c>.</summary>
    public static Term operator -(Term x, Term y) => x.With("Sub", y);

    /// <summary>The op <c>Mul</c>.</summary>
    public static Term operator *(Term x, Term y) => x.With("Mul", y);

    /// <summary>The op <c>Div</c>.</summary>
    public static Term operator /(Term x, Term y) => x.With("Div", y);

    /// <summary>The op <c>AddV2</c>.</summary>
    public static Term operator +(Term x, double y) => x + x.Beside(y);

    /// <summary>The op <c>Sub</c>.</summary>
    public static Term operator -(Term x, double y) => x - x.Beside(y);

    /// <summary>The op <c>Mul</c>.</summary>
    public static Term operator *(Term x, double y) => x * x.Beside(y);

    /// <summary>The op <c>Div</c>.</summary>
    public static Term operator /(Term x, double y) => x / x.Beside(y);

    /// <summary>The op <c>AddV2</c>.</summary>
    public static Term operator +(double x, Term y) => y.Beside(x) + y;

    /// <summary>The op <c>Sub</c>.</summary>
    public static Term operator -(double x, Term y) => y.Beside(x) - y;

    /// <summary>The op <c>Mul</c>.</summary>
    public static Term operator *(double x, Term y) => y.Beside(x) * y;

    /// <summary>The op <c>Div</c>.</summary>
    public static Term operator /(double x, Term y) => y.Beside(x) / y;

    /// <summary>Its type and shape.</summary>
    public override string ToString() => $"{Type} of shape {(Shape is { } known ? TensorShape.Format(known) : "unknown")}";

    Term With(string op, Term other) => new(ops, ops.One(op, [Value, other.Value]));

    Term Beside(double number) => new(ops, ops.Constant(Type, number));
}
