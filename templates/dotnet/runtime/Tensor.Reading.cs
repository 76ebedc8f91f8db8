using System.Globalization;
using System.Numerics;
using System.Runtime.InteropServices;
using System.Text;

namespace OpDoc.TensorFlow;

public sealed unsafe partial class Tensor
{
    /// <summary>sizeof(TF_TString).</summary>
    const int StringSize = 24;

    const int MostElementsPrinted = 1000;

    /// <summary>The type of the elements.</summary>
    public DataType Type
    {
        get
        {
            ObjectDisposedException.ThrowIf(disposed, this);
            return type;
        }
    }

    /// <summary>The size of each dimension; empty for a scalar.</summary>
    public long[] Shape
    {
        get
        {
            if (memory is null && eagerHandle is not null) return EagerShape();
            using Lease lease = Lease();
            var shape = new long[Native.TF_NumDims(lease.Pointer)];
            for (int i = 0; i < shape.Length; i++) shape[i] = Native.TF_Dim(lease.Pointer, i);
            return shape;
        }
    }

    /// <summary><see cref="Shape"/> as 32-bit sizes.</summary>
    public int[] Dim => Array.ConvertAll(Shape, size => checked((int)size));

    /// <summary>The number of dimensions.</summary>
    public int Rank => Shape.Length;

    /// <summary>The number of elements.</summary>
    public long Length => TensorShape.Count(Shape);

    /// <summary>A copy of the elements, in row-major order.</summary>
    /// <typeparam name="T">
    /// The type that <see cref="DataType"/> gives for <see cref="Type"/>. Also <see cref="float"/> for Half, and
    /// <see cref="Complex"/> for Complex64.
    /// </typeparam>
    /// <exception cref="InvalidCastException">The elements are of another type.</exception>
    public T[] Flat<T>()
    {
        using Lease lease = Lease();
        if (Converted(lease, type, typeof(T)) is { } converted) return (T[])converted;
        RequireStorage<T>(type);
        Span<T> data = Data<T>(lease);
        T[] values = GC.AllocateUninitializedArray<T>(data.Length);
        data.CopyTo(values);
        return values;
    }

    /// <summary>The only element.</summary>
    /// <typeparam name="T">As for <see cref="Flat"/>.</typeparam>
    public T Scalar<T>() =>
        Length == 1 ? Flat<T>()[0] : throw new InvalidOperationException($"The tensor has {Length} elements, not one.");

    /// <summary>The values in nested brackets, as in <c>[[1, 2], [3, 4]]</c>; only the type and shape if there are many.</summary>
    public override string ToString()
    {
        if (disposed) return "disposed Tensor";
        long[] shape = Shape;
        bool many = shape.Aggregate(1L, (count, size) => count * Math.Max(size, 1)) > MostElementsPrinted;
        if (many || IsOpaque(type)) return $"{type} {TensorShape.Format(shape)}";
        var text = new StringBuilder();
        Print(text, shape, Printable().GetEnumerator());
        return text.ToString();
    }

    static void Print(StringBuilder text, ReadOnlySpan<long> shape, System.Collections.IEnumerator values)
    {
        if (shape.IsEmpty)
        {
            values.MoveNext();
            text.Append(CultureInfo.InvariantCulture, $"{values.Current}");
            return;
        }
        text.Append('[');
        for (long i = 0; i < shape[0]; i++) Print(i == 0 ? text : text.Append(", "), shape[1..], values);
        text.Append(']');
    }

    Array Printable()
    {
        if (type == DataType.String) return Array.ConvertAll(Flat<string>(), value => $"\"{value}\"");
        if (type == DataType.Complex64) return Flat<Complex>();
        if (NarrowFloat.Of(type) is not null) return Flat<float>();
        using Lease lease = Lease();
        (Type storage, int size) = Elements.Storage(type);
        if (Converted(lease, type, storage) is { } converted) return converted;
        var values = Array.CreateInstance(storage, Length);
        fixed (byte* target = &MemoryMarshal.GetArrayDataReference(values))
            NativeMemory.Copy(Bytes(lease.Pointer), target, (nuint)(values.Length * size));
        return values;
    }

    /// <summary>The elements as the wanted type, where that takes more than a copy; otherwise null.</summary>
    static Array? Converted(Lease lease, DataType type, Type wanted)
    {
        if (type == DataType.String)
            return wanted == typeof(string) ? Array.ConvertAll(Strings(lease), BinaryString.FromBytes)
                : wanted == typeof(byte[]) ? Strings(lease)
                : throw new InvalidCastException($"A String tensor is read as String or Byte[], not as {wanted.Name}.");
        if (wanted == typeof(float) && type != DataType.Float && NarrowFloat.Of(type) is { } format)
            return type == DataType.Bfloat16 ? Map(lease, (ushort bits) => format.Decode(bits)) : Map(lease, (byte bits) => format.Decode(bits));
        if (wanted == typeof(float) && type == DataType.Half) return Map(lease, (Half value) => (float)value);
        if (wanted == typeof(Complex) && type == DataType.Complex64) return Map(lease, (Complex64 value) => new Complex(value.Real, value.Imaginary));
        if (Elements.SubByteBits(type) is > 0 and int bits && wanted == Elements.Storage(type).Type)
            return wanted == typeof(sbyte)
                ? Map(lease, (byte value) => (sbyte)(value << (32 - bits) >> (32 - bits)))
                : Map(lease, (byte value) => (byte)(value & ((1 << bits) - 1)));
        return null;
    }

    static TResult[] Map<T, TResult>(Lease lease, Func<T, TResult> convert)
    {
        Span<T> data = Data<T>(lease);
        var results = new TResult[data.Length];
        for (int i = 0; i < results.Length; i++) results[i] = convert(data[i]);
        return results;
    }

    static byte[][] Strings(Lease lease)
    {
        var strings = new byte[Native.TF_TensorElementCount(lease.Pointer)][];
        byte* text = Bytes(lease.Pointer);
        for (int i = 0; i < strings.Length; i++, text += StringSize)
            strings[i] = new Span<byte>(Native.TF_StringGetDataPointer(text), checked((int)Native.TF_StringGetSize(text))).ToArray();
        return strings;
    }

    static Span<T> Data<T>(Lease lease) =>
        new(Bytes(lease.Pointer), checked((int)Native.TF_TensorElementCount(lease.Pointer)));

    static void RequireStorage<T>(DataType type)
    {
        Type storage = Elements.Storage(type).Type;
        if (storage != typeof(T)) throw new InvalidCastException($"A {type} tensor holds {storage.Name}, not {typeof(T).Name}.");
    }
}
