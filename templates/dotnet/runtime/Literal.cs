using System.Globalization;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace OpDoc.TensorFlow;

/// <summary>Values that were written where a tensor is expected. They take their type from the op that they meet.</summary>
/// <param name="Type">The type that they have if nothing else decides.</param>
/// <param name="Values">A flat array.</param>
/// <param name="Shape">The shape that it fills.</param>
internal sealed record Literal(DataType Type, Array Values, long[] Shape)
{
    static readonly DataType[] NarrowestFirst =
        [DataType.Int32, DataType.Int64, DataType.Uint64, DataType.Half, DataType.Float, DataType.Double, DataType.Complex128];

    /// <summary>The scalars that this thread has used lately, since making one takes as long as a small op.</summary>
    [ThreadStatic] static (ulong Bits, DataType From, Tensor? Tensor)[]? recent;

    const int RecentBits = 6;

    /// <summary>One literal whose first dimension runs over some others.</summary>
    public static Literal Stack(Literal[] rows)
    {
        if (rows is []) return new(DataType.Int32, Array.Empty<int>(), [0]);
        if (rows.FirstOrDefault(row => !row.Shape.SequenceEqual(rows[0].Shape)) is { } odd)
            throw new ArgumentException(
                $"The rows of a tensor have one shape, not {TensorShape.Format(rows[0].Shape)} and {TensorShape.Format(odd.Shape)}.", nameof(rows));
        var stacked = new Literal(rows.Aggregate(Wider).Type, rows.SelectMany(row => row.Values.Cast<object>()).ToArray(), [rows.Length, .. rows[0].Shape]);
        stacked.RequireFit(stacked.Type);
        return stacked;
    }

    public static Literal Wider(Literal one, Literal other) =>
        one.Type != other.Type && Array.IndexOf(NarrowestFirst, other.Type) > Array.IndexOf(NarrowestFirst, one.Type) ? other : one;

    public bool Fits(DataType type) => !Tensor.IsOpaque(type) && Values.Cast<object>().All(value => Elements.Holds(type, value));

    /// <summary>A tensor of the values in a type. It may be shared, so nobody may dispose it.</summary>
    /// <exception cref="ArgumentException">The type would change a value.</exception>
    public Tensor As(DataType type)
    {
        if (Shape is not [] || Type is DataType.String or DataType.Complex128) return Convert(type);
        ulong bits = 0;
        Unsafe.CopyBlockUnaligned(ref Unsafe.As<ulong, byte>(ref bits), ref MemoryMarshal.GetArrayDataReference(Values), (uint)Elements.Storage(Type).Size);
        int slot = (int)((bits + ((ulong)type << 40)) * 0x9E3779B97F4A7C15 >> (64 - RecentBits));
        ref (ulong Bits, DataType From, Tensor? Tensor) known = ref (recent ??= new (ulong, DataType, Tensor?)[1 << RecentBits])[slot];
        if (known.Bits != bits || known.From != Type || known.Tensor?.Type != type)
        {
            known = (bits, Type, Convert(type));
            known.Tensor.Scope = null;
        }
        return known.Tensor;
    }

    Tensor Convert(DataType type)
    {
        if (type != Type) RequireFit(type);
        return new Tensor(Values, type, Shape);
    }

    void RequireFit(DataType type)
    {
        if (Fits(type)) return;
        object value = Values.Cast<object>().FirstOrDefault(each => !Elements.Holds(type, each), "[]");
        throw new ArgumentException(string.Create(
            CultureInfo.InvariantCulture, $"A tensor of type {type} is needed here, and that type cannot hold {value}. Cast the tensor beside it, or give another value."));
    }
}
