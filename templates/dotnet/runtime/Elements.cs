using System.Globalization;
using System.Numerics;
using System.Runtime.InteropServices;

namespace OpDoc.TensorFlow;

/// <summary>How each data type lies in memory, and how .NET numbers convert to it.</summary>
internal static unsafe class Elements
{
    static readonly Dictionary<Type, DataType> Natural = new()
    {
        [typeof(float)] = DataType.Float, [typeof(double)] = DataType.Double, [typeof(Half)] = DataType.Half,
        [typeof(sbyte)] = DataType.Int8, [typeof(short)] = DataType.Int16, [typeof(int)] = DataType.Int32,
        [typeof(long)] = DataType.Int64, [typeof(byte)] = DataType.Uint8, [typeof(ushort)] = DataType.Uint16,
        [typeof(uint)] = DataType.Uint32, [typeof(ulong)] = DataType.Uint64, [typeof(bool)] = DataType.Bool,
        [typeof(Complex64)] = DataType.Complex64, [typeof(Complex)] = DataType.Complex128,
        [typeof(string)] = DataType.String, [typeof(byte[])] = DataType.String,
    };

    public static DataType TypeOf(Type element) => Natural.TryGetValue(element, out DataType type)
        ? type
        : throw new ArgumentException(
            $"A tensor cannot hold {element.Name}. Use a rectangular array of numbers, booleans, strings or byte arrays.");

    /// <summary>The .NET type with the same layout, and its size.</summary>
    public static (Type Type, int Size) Storage(DataType type) => type switch
    {
        DataType.Float => (typeof(float), 4),
        DataType.Double => (typeof(double), 8),
        DataType.Half => (typeof(Half), 2),
        DataType.Bool => (typeof(bool), 1),
        DataType.Int8 or DataType.Qint8 or DataType.Int4 or DataType.Int2 => (typeof(sbyte), 1),
        DataType.Int16 or DataType.Qint16 => (typeof(short), 2),
        DataType.Int32 or DataType.Qint32 => (typeof(int), 4),
        DataType.Int64 => (typeof(long), 8),
        DataType.Uint8 or DataType.Quint8 or DataType.Uint4 or DataType.Uint2 => (typeof(byte), 1),
        DataType.Uint16 or DataType.Quint16 or DataType.Bfloat16 => (typeof(ushort), 2),
        DataType.Uint32 => (typeof(uint), 4),
        DataType.Uint64 => (typeof(ulong), 8),
        DataType.Complex64 => (typeof(Complex64), 8),
        DataType.Complex128 => (typeof(Complex), 16),
        _ when NarrowFloat.Of(type) is not null => (typeof(byte), 1),
        _ => throw new NotSupportedException($"The elements of a {type} tensor are not plain numbers in memory."),
    };

    /// <summary>The width of an integer that fills only the low bits of its byte; otherwise 0.</summary>
    public static int SubByteBits(DataType type) =>
        type switch { DataType.Int4 or DataType.Uint4 => 4, DataType.Int2 or DataType.Uint2 => 2, _ => 0 };

    /// <summary>Whether these .NET values, copied byte for byte, are the same numbers in the data type.</summary>
    public static bool Matches(DataType type, Type element) =>
        Storage(type).Type == element && SubByteBits(type) == 0 && NarrowFloat.Of(type) is null;

    public static void Write(Array values, DataType type, byte* target)
    {
        int size = Storage(type).Size;
        if (Matches(type, values.GetType().GetElementType()!))
        {
            fixed (byte* source = &MemoryMarshal.GetArrayDataReference(values))
                NativeMemory.Copy(source, target, (nuint)(values.LongLength * size));
            return;
        }
        NarrowFloat? narrow = NarrowFloat.Of(type);
        foreach (object value in values)
        {
            if (narrow is not null) WriteLowBytes(narrow.Encode(Real(value)), size, target);
            else if (type == DataType.Float) *(float*)target = (float)Real(value);
            else if (type == DataType.Double) *(double*)target = Real(value);
            else if (type == DataType.Half) *(Half*)target = (Half)Real(value);
            else if (type == DataType.Complex128) *(Complex*)target = ToComplex(value);
            else if (type == DataType.Complex64) *(Complex64*)target = new((float)ToComplex(value).Real, (float)ToComplex(value).Imaginary);
            else WriteLowBytes(Integer(value, type) ?? throw new ArgumentException($"{type} cannot hold {value}."), size, target);
            target += size;
        }
    }

    static void WriteLowBytes(ulong bits, int size, byte* target) => NativeMemory.Copy(&bits, target, (nuint)size);

    /// <summary>Whether the type holds the value. A real number may be rounded, though not to zero or infinity.</summary>
    public static bool Holds(DataType type, object value)
    {
        if (value is string || type == DataType.String) return value is string && type == DataType.String;
        if (value is bool || type == DataType.Bool) return value is bool && type == DataType.Bool;
        if (value is Complex both) return type is DataType.Complex64 or DataType.Complex128 && Holds(type, both.Real) && Holds(type, both.Imaginary);
        if (type is DataType.Resource or DataType.Variant) return false;
        double real = Real(value);
        double? rounded = type switch
        {
            DataType.Float or DataType.Complex64 => (float)real,
            DataType.Double or DataType.Complex128 => real,
            DataType.Half => (double)(Half)real,
            _ => NarrowFloat.Of(type) is { } narrow ? narrow.Decode((int)narrow.Encode(real)) : null,
        };
        if (rounded is not { } stored) return Integer(value, type) is not null;
        return double.IsFinite(stored) == double.IsFinite(real) && (value is float or double or Half ? (stored == 0) == (real == 0) : (Int128)stored == Whole(value));
    }

    /// <summary>The bits of a value in an integer type, or null if that cannot hold it exactly.</summary>
    static ulong? Integer(object value, DataType type)
    {
        (Type storage, int size) = Storage(type);
        int bits = type == DataType.Bool ? 1 : SubByteBits(type) is > 0 and int few ? few : size * 8;
        bool signed = storage == typeof(sbyte) || storage == typeof(short) || storage == typeof(int) || storage == typeof(long);
        (Int128 lowest, Int128 whole) = (signed ? -(Int128.One << (bits - 1)) : 0, Whole(value));
        if (!double.IsInteger(Real(value)) || whole < lowest || whole >= lowest + (Int128.One << bits)) return null;
        return (ulong)(whole & ((Int128.One << bits) - 1));
    }

    static Int128 Whole(object value) => value switch { long exact => exact, ulong exact => exact, _ => (Int128)Real(value) };

    static Complex ToComplex(object value) =>
        value switch { Complex wide => wide, Complex64 narrow => new(narrow.Real, narrow.Imaginary), _ => Real(value) };

    static double Real(object value) => value switch
    {
        Half half => (double)half,
        IConvertible number and not string => number.ToDouble(CultureInfo.InvariantCulture),
        _ => throw new ArgumentException($"'{value}' is not a real number."),
    };
}

/// <summary>A float format that .NET lacks, as the table of its values.</summary>
internal sealed class NarrowFloat
{
    enum Special { Ieee, TopIsNaN, NegativeZeroIsNaN, None }

    static readonly Dictionary<DataType, Lazy<NarrowFloat>> Formats = new()
    {
        [DataType.Bfloat16] = new(() => new(8, 7, 127, Special.Ieee)),
        [DataType.Float8E5m2] = new(() => new(5, 2, 15, Special.Ieee)),
        [DataType.Float8E4m3fn] = new(() => new(4, 3, 7, Special.TopIsNaN)),
        [DataType.Float8E4m3fnuz] = new(() => new(4, 3, 8, Special.NegativeZeroIsNaN)),
        [DataType.Float8E4m3b11fnuz] = new(() => new(4, 3, 11, Special.NegativeZeroIsNaN)),
        [DataType.Float8E5m2fnuz] = new(() => new(5, 2, 16, Special.NegativeZeroIsNaN)),
        [DataType.Float4E2m1fn] = new(() => new(2, 1, 1, Special.None)),
    };

    readonly Special special;
    readonly int sign;
    readonly int nan;

    /// <summary>The magnitude of each code, up to the one that a value too large rounds to.</summary>
    readonly double[] magnitudes;

    NarrowFloat(int exponentBits, int mantissaBits, int bias, Special special)
    {
        this.special = special;
        sign = 1 << (exponentBits + mantissaBits);
        int one = 1 << mantissaBits;
        int overflow = special switch { Special.Ieee => sign - one, Special.NegativeZeroIsNaN => sign, _ => sign - 1 };
        nan = special switch { Special.Ieee => overflow + one / 2, _ => overflow };
        magnitudes = new double[overflow + 1];
        for (int code = 0; code <= overflow; code++)
            magnitudes[code] = Math.ScaleB(code < one ? code : one + code % one, Math.Max(code / one, 1) - bias - mantissaBits);
    }

    public static NarrowFloat? Of(DataType type) => Formats.GetValueOrDefault(type)?.Value;

    public float Decode(int bits)
    {
        int code = bits & (sign - 1), overflow = magnitudes.Length - 1;
        if (special == Special.NegativeZeroIsNaN && bits == sign) return float.NaN;
        float magnitude = code < overflow || special == Special.None ? (float)magnitudes[code]
            : code == overflow && special == Special.Ieee ? float.PositiveInfinity
            : float.NaN;
        return (bits & sign) == 0 ? magnitude : -magnitude;
    }

    /// <summary>The nearest code, ties to even.</summary>
    public ulong Encode(double value)
    {
        if (double.IsNaN(value))
            return special == Special.None ? throw new ArgumentException("This float format has no NaN.") : (ulong)nan;
        double magnitude = Math.Min(Math.Abs(value), magnitudes[^1]);
        int code = Array.BinarySearch(magnitudes, magnitude);
        if (code < 0)
        {
            code = ~code;
            double middle = (magnitudes[code - 1] + magnitudes[code]) / 2;
            if (magnitude < middle || (magnitude == middle && code % 2 == 1)) code--;
        }
        bool negative = double.IsNegative(value) && !(code == 0 && special == Special.NegativeZeroIsNaN);
        return (ulong)(negative ? code | sign : code);
    }
}
