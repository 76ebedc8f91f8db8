using System.Numerics;
using System.Runtime.CompilerServices;

namespace OpDoc.TensorFlow;

// A value that converts to a tensor has its own type, until an op puts it beside a tensor of another.
[CollectionBuilder(typeof(Tensor), nameof(Stack))]
public sealed partial class Tensor
{
    /// <summary>Its values, if it was converted from them and may take another type.</summary>
    internal Literal? Literal => literal;

    /// <summary>A scalar.</summary>
    public static implicit operator Tensor(bool value) => FromScalar(DataType.Bool, value);

    /// <summary>A scalar, which takes the type of the tensor beside it.</summary>
    public static implicit operator Tensor(int value) => FromScalar(DataType.Int32, value);

    /// <summary>A scalar, which takes the type of the tensor beside it.</summary>
    public static implicit operator Tensor(long value) => FromScalar(DataType.Int64, value);

    /// <summary>A scalar, which takes the type of the tensor beside it.</summary>
    public static implicit operator Tensor(ulong value) => FromScalar(DataType.Uint64, value);

    /// <summary>A scalar, which takes the type of the tensor beside it.</summary>
    public static implicit operator Tensor(Half value) => FromScalar(DataType.Half, value);

    /// <summary>A scalar, which takes the type of the tensor beside it.</summary>
    public static implicit operator Tensor(float value) => FromScalar(DataType.Float, value);

    /// <summary>A scalar, which takes the type of the tensor beside it.</summary>
    public static implicit operator Tensor(double value) => FromScalar(DataType.Double, value);

    /// <summary>A scalar, which takes the type of the tensor beside it.</summary>
    public static implicit operator Tensor(Complex value) => FromScalar(DataType.Complex128, value);

    /// <summary>A scalar.</summary>
    public static implicit operator Tensor(string value) => FromScalar(DataType.String, value);

    /// <summary>A vector.</summary>
    public static implicit operator Tensor(bool[] values) => FromVector(DataType.Bool, values);

    /// <summary>A vector, which takes the type of the tensor beside it.</summary>
    public static implicit operator Tensor(int[] values) => FromVector(DataType.Int32, values);

    /// <summary>A vector, which takes the type of the tensor beside it.</summary>
    public static implicit operator Tensor(long[] values) => FromVector(DataType.Int64, values);

    /// <summary>A vector, which takes the type of the tensor beside it.</summary>
    public static implicit operator Tensor(float[] values) => FromVector(DataType.Float, values);

    /// <summary>A vector, which takes the type of the tensor beside it.</summary>
    public static implicit operator Tensor(double[] values) => FromVector(DataType.Double, values);

    /// <summary>A vector.</summary>
    public static implicit operator Tensor(string[] values) => FromVector(DataType.String, values);

    /// <summary>A tensor with these rows. In C#, <c>[2, -1]</c> and <c>[x, y]</c> call it where a tensor is expected.</summary>
    /// <param name="rows">Tensors, or values that convert to them, all of one shape.</param>
    public static Tensor Stack(ReadOnlySpan<Tensor> rows)
    {
        Literal?[] literals = Check.Items(rows.ToArray(), nameof(rows), row => row.literal);
        return literals.Contains(null)
            ? Eager.NewOperation("Pack").AddInputList(rows.ToArray()).Execute().Output(0)
            : FromLiteral(Literal.Stack(literals!));
    }

    /// <inheritdoc cref="Stack(ReadOnlySpan{Tensor})"/>
    public static Tensor Stack(params Tensor[] rows) => Stack(new ReadOnlySpan<Tensor>(rows ?? throw new ArgumentNullException(nameof(rows))));

    /// <summary>Itself, unless it was converted from values: then those in the type. The caller must not dispose it.</summary>
    internal Tensor Fitted(DataType wanted) => literal is { } values && (wanted != type || values.Shape is []) ? values.As(wanted) : this;

    static Tensor FromScalar<T>(DataType type, T value) =>
        FromLiteral(new(type, new[] { value ?? throw new ArgumentNullException(nameof(value)) }, []));

    static Tensor FromVector<T>(DataType type, T[] values)
    {
        ArgumentNullException.ThrowIfNull(values);
        if (Array.FindIndex(values, value => value is null) is >= 0 and int index) throw Check.NullItem(nameof(values), index);
        return FromLiteral(new(type, (Array)values.Clone(), [values.Length]));
    }

    static Tensor FromLiteral(Literal values) => new(values.Type, null, null, values);
}
