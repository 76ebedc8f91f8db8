namespace OpDoc.TensorFlow;

/// <summary>The type of a tensor's elements.</summary>
public enum DataType
{
    /// <summary>32-bit float, held as <see cref="float"/>.</summary>
    Float = 1,
    /// <summary>64-bit float, held as <see cref="double"/>.</summary>
    Double = 2,
    /// <summary>32-bit integer, held as <see cref="int"/>.</summary>
    Int32 = 3,
    /// <summary>Unsigned 8-bit integer, held as <see cref="byte"/>.</summary>
    Uint8 = 4,
    /// <summary>16-bit integer, held as <see cref="short"/>.</summary>
    Int16 = 5,
    /// <summary>8-bit integer, held as <see cref="sbyte"/>.</summary>
    Int8 = 6,
    /// <summary>A run of bytes, read as <see cref="string"/> or as an array of <see cref="byte"/>.</summary>
    String = 7,
    /// <summary>Two 32-bit floats, held as <see cref="OpDoc.TensorFlow.Complex64"/>.</summary>
    Complex64 = 8,
    /// <summary>64-bit integer, held as <see cref="long"/>.</summary>
    Int64 = 9,
    /// <summary>True or false, held as <see cref="bool"/>.</summary>
    Bool = 10,
    /// <summary>Quantized 8-bit integer, held as <see cref="sbyte"/>.</summary>
    Qint8 = 11,
    /// <summary>Quantized unsigned 8-bit integer, held as <see cref="byte"/>.</summary>
    Quint8 = 12,
    /// <summary>Quantized 32-bit integer, held as <see cref="int"/>.</summary>
    Qint32 = 13,
    /// <summary>The upper 16 bits of a 32-bit float, read as <see cref="float"/>.</summary>
    Bfloat16 = 14,
    /// <summary>Quantized 16-bit integer, held as <see cref="short"/>.</summary>
    Qint16 = 15,
    /// <summary>Quantized unsigned 16-bit integer, held as <see cref="ushort"/>.</summary>
    Quint16 = 16,
    /// <summary>Unsigned 16-bit integer, held as <see cref="ushort"/>.</summary>
    Uint16 = 17,
    /// <summary>Two 64-bit floats, held as <see cref="System.Numerics.Complex"/>.</summary>
    Complex128 = 18,
    /// <summary>16-bit float, held as <see cref="System.Half"/>.</summary>
    Half = 19,
    /// <summary>A handle to a variable, table, queue or other resource; it has no readable data.</summary>
    Resource = 20,
    /// <summary>A dataset, tensor list or other C++ value; it has no readable data.</summary>
    Variant = 21,
    /// <summary>Unsigned 32-bit integer, held as <see cref="uint"/>.</summary>
    Uint32 = 22,
    /// <summary>Unsigned 64-bit integer, held as <see cref="ulong"/>.</summary>
    Uint64 = 23,
    /// <summary>8-bit float with 5 exponent bits, read as <see cref="float"/>.</summary>
    Float8E5m2 = 24,
    /// <summary>Finite 8-bit float with 4 exponent bits, read as <see cref="float"/>.</summary>
    Float8E4m3fn = 25,
    /// <summary>Finite 8-bit float with 4 exponent bits and one zero, read as <see cref="float"/>.</summary>
    Float8E4m3fnuz = 26,
    /// <summary>Finite 8-bit float with 4 exponent bits, a bias of 11 and one zero, read as <see cref="float"/>.</summary>
    Float8E4m3b11fnuz = 27,
    /// <summary>Finite 8-bit float with 5 exponent bits and one zero, read as <see cref="float"/>.</summary>
    Float8E5m2fnuz = 28,
    /// <summary>4-bit integer, held as <see cref="sbyte"/>.</summary>
    Int4 = 29,
    /// <summary>Unsigned 4-bit integer, held as <see cref="byte"/>.</summary>
    Uint4 = 30,
    /// <summary>2-bit integer, held as <see cref="sbyte"/>.</summary>
    Int2 = 31,
    /// <summary>Unsigned 2-bit integer, held as <see cref="byte"/>.</summary>
    Uint2 = 32,
    /// <summary>Finite 4-bit float with 2 exponent bits, read as <see cref="float"/>.</summary>
    Float4E2m1fn = 33,
}
