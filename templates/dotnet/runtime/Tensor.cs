using System.Numerics;
using System.Runtime.InteropServices;

namespace OpDoc.TensorFlow;

/// <summary>An array of any rank in TensorFlow's memory: what an eager op or a session takes, and what it returns.</summary>
/// <example>
/// <code>
/// new Tensor(2)                                    // an Int32 scalar
/// new Tensor(new float[,] { { 1, 2 }, { 3, 4 } })  // a Float matrix
/// new Tensor(new[] { 0.5, 1.5 }, DataType.Half)    // converted
/// new Tensor(new[] { 1, 2, 3, 4 }, [2, 1, 2])      // reshaped
/// new Tensor(jpegBytes, DataType.String)           // one string
/// </code>
/// </example>
public sealed unsafe partial class Tensor : IDisposable
{
    readonly DataType type;

    // It starts with one of these three. Each of the first two is made when it is first needed, under a lock on `this`.
    volatile TensorMemory? memory;
    volatile TensorMemory? eagerHandle;
    volatile Literal? literal;

    volatile bool disposed;

    /// <summary>A scalar of type <see cref="DataType.Float"/>.</summary>
    public Tensor(float value) : this(new[] { value }, []) { }

    /// <summary>A scalar of type <see cref="DataType.Double"/>.</summary>
    public Tensor(double value) : this(new[] { value }, []) { }

    /// <summary>A scalar of type <see cref="DataType.Half"/>.</summary>
    public Tensor(Half value) : this(new[] { value }, []) { }

    /// <summary>A scalar of type <see cref="DataType.Int8"/>.</summary>
    public Tensor(sbyte value) : this(new[] { value }, []) { }

    /// <summary>A scalar of type <see cref="DataType.Int16"/>.</summary>
    public Tensor(short value) : this(new[] { value }, []) { }

    /// <summary>A scalar of type <see cref="DataType.Int32"/>.</summary>
    public Tensor(int value) : this(new[] { value }, []) { }

    /// <summary>A scalar of type <see cref="DataType.Int64"/>.</summary>
    public Tensor(long value) : this(new[] { value }, []) { }

    /// <summary>A scalar of type <see cref="DataType.Uint8"/>.</summary>
    public Tensor(byte value) : this(new[] { value }, []) { }

    /// <summary>A scalar of type <see cref="DataType.Uint16"/>.</summary>
    public Tensor(ushort value) : this(new[] { value }, []) { }

    /// <summary>A scalar of type <see cref="DataType.Uint32"/>.</summary>
    public Tensor(uint value) : this(new[] { value }, []) { }

    /// <summary>A scalar of type <see cref="DataType.Uint64"/>.</summary>
    public Tensor(ulong value) : this(new[] { value }, []) { }

    /// <summary>A scalar of type <see cref="DataType.Bool"/>.</summary>
    public Tensor(bool value) : this(new[] { value }, []) { }

    /// <summary>A scalar of type <see cref="DataType.Complex64"/>.</summary>
    public Tensor(Complex64 value) : this(new[] { value }, []) { }

    /// <summary>A scalar of type <see cref="DataType.Complex128"/>.</summary>
    public Tensor(Complex value) : this(new[] { value }, []) { }

    /// <summary>A scalar of type <see cref="DataType.String"/>.</summary>
    public Tensor(string value) : this(new[] { value }, []) { }

    /// <summary>A scalar, converted from an integer to another type.</summary>
    public Tensor(long value, DataType type) : this(new[] { value }, type, []) { }

    /// <summary>A scalar, converted from a real number to another type.</summary>
    public Tensor(double value, DataType type) : this(new[] { value }, type, []) { }

    /// <summary>A copy of an array of any rank, or of an array of equal arrays, with its own type and shape.</summary>
    /// <param name="values">Numbers, booleans or strings. An element that is itself a byte array is one string.</param>
    public Tensor(Array values) : this(NestedArrays.Flatten(values, null), null, null) { }

    /// <summary>A copy of an array, converted to another type.</summary>
    /// <param name="values">An array of any rank. As a <see cref="DataType.String"/>, an array of bytes is one string.</param>
    /// <param name="type">A float type rounds to the nearest value; an integer type refuses what it cannot hold.</param>
    public Tensor(Array values, DataType type) : this(NestedArrays.Flatten(values, type), type, null) { }

    /// <summary>A copy of an array, in another shape.</summary>
    /// <param name="values">The elements, in row-major order.</param>
    /// <param name="shape">A shape with that many elements.</param>
    public Tensor(Array values, long[] shape)
        : this(NestedArrays.Flatten(values, null), null, shape ?? throw new ArgumentNullException(nameof(shape))) { }

    /// <summary>A copy of an array, converted to another type and in another shape.</summary>
    /// <param name="values">The elements, in row-major order.</param>
    /// <param name="type">A float type rounds to the nearest value; an integer type refuses what it cannot hold.</param>
    /// <param name="shape">A shape with that many elements.</param>
    public Tensor(Array values, DataType type, long[] shape)
        : this(NestedArrays.Flatten(values, type), type, shape ?? throw new ArgumentNullException(nameof(shape))) { }

    Tensor(NestedArrays given, DataType? wanted, long[]? shape)
        : this(FromValues(given.Values, wanted ?? Elements.TypeOf(given.Values.GetType().GetElementType()!), shape ?? given.Shape)) { }

    /// <summary>Zeros, or empty strings. Fill it in place through <see cref="AsSpan"/>.</summary>
    /// <param name="type">The type of the elements.</param>
    /// <param name="shape">The size of each dimension.</param>
    public Tensor(DataType type, long[] shape) : this(Zeros(type, TensorShape.Checked(shape, smallest: 0, nameof(shape)))) { }

    Tensor(TensorMemory memory) : this(Native.TF_TensorType(memory.DangerousGetHandle()), memory, null, null) { }

    Tensor(DataType type, TensorMemory? memory, TensorMemory? eagerHandle, Literal? literal)
    {
        (this.type, this.memory, this.eagerHandle, this.literal) = (type, memory, eagerHandle, literal);
        TensorScope.Adopt(this);
    }

    /// <summary>The scope that will dispose it, if any.</summary>
    internal TensorScope? Scope { get; set; }

    /// <summary>A copy of a span.</summary>
    /// <param name="values">The elements, in row-major order.</param>
    /// <param name="shape">A shape with that many elements.</param>
    public static Tensor FromSpan<T>(ReadOnlySpan<T> values, long[] shape) where T : unmanaged
    {
        var tensor = new Tensor(Allocate(Elements.TypeOf(typeof(T)), Holding(values.Length, shape)));
        using Lease lease = tensor.Lease();
        values.CopyTo(Data<T>(lease));
        return tensor;
    }

    /// <summary>Frees the memory, as soon as no run is using it.</summary>
    public void Dispose()
    {
        lock (this)
        {
            disposed = true;
            eagerHandle?.Dispose();
            memory?.Dispose();
            superseded?.Dispose();
            (literal, readOnlyCopy) = (null, null);
        }
    }

    /// <summary>Leases its TF_Tensor.</summary>
    internal Lease Lease() => (memory ?? MakeMemory()).Lease();

    /// <summary>The tensor that a TensorProto describes.</summary>
    internal static Tensor FromProto(ReadOnlySpan<byte> proto) => new(Parse(proto));

    /// <summary>The tensor as a TensorProto. Setting a tensor attr is the C API's only way to make one.</summary>
    internal ProtoReader ToProto()
    {
        using var scratch = new GraphBase();
        byte[] node = scratch.NewOperation("NoOp").SetAttrTensor("_value", this).FinishOperation().ToNodeDef();
        return new ProtoReader(node).Map(5, value => value.Message((int)AttrKind.Tensor))["_value"];
    }

    /// <summary>A resource as a session wants it fed: its bytes are a ResourceHandleProto. It is good for nothing else.</summary>
    internal static Tensor SerializedHandle(ReadOnlySpan<byte> proto)
    {
        nint pointer = Native.TF_AllocateTensor(DataType.Resource, [], 0, (nuint)proto.Length);
        proto.CopyTo(new Span<byte>(Native.TF_TensorData(pointer), proto.Length));
        return new Tensor(new TensorMemory(pointer, proto.Length, Native.TF_DeleteTensor));
    }

    internal static bool IsOpaque(DataType type) => type is DataType.Resource or DataType.Variant;

    TensorMemory MakeMemory()
    {
        lock (this)
        {
            ObjectDisposedException.ThrowIf(disposed, this);
            return memory ??= literal is { } given ? FromValues(given.Values, type, given.Shape) : Resolve();
        }
    }

    static TensorMemory FromValues(Array values, DataType type, long[] shape)
    {
        shape = Holding(values.LongLength, shape);
        if (type == DataType.String) return AllocateStrings(EncodeStrings(values), shape);
        TensorMemory memory = Allocate(type, shape);
        using Lease lease = memory.Lease();
        Elements.Write(values, type, Bytes(lease.Pointer));
        return memory;
    }

    static TensorMemory Zeros(DataType type, long[] shape)
    {
        if (type == DataType.String) return AllocateStrings([], shape);
        TensorMemory memory = Allocate(type, shape);
        using Lease lease = memory.Lease();
        NativeMemory.Clear(Bytes(lease.Pointer), (nuint)ByteSize(lease.Pointer));
        return memory;
    }

    // An empty tensor may have no buffer, and the C API follows the null pointer.
    static byte* Bytes(nint tensor) => Native.TF_TensorElementCount(tensor) == 0 ? null : Native.TF_TensorData(tensor);

    static long ByteSize(nint tensor) => Native.TF_TensorElementCount(tensor) == 0 ? 0 : (long)Native.TF_TensorByteSize(tensor);

    static long[] Holding(long count, long[] shape)
    {
        shape = TensorShape.Checked(shape, smallest: 0, nameof(shape));
        return TensorShape.Count(shape) == count
            ? shape
            : throw new ArgumentException($"{count} values do not fill the shape {TensorShape.Format(shape)}.", nameof(shape));
    }

    static TensorMemory Own(nint pointer) => new(pointer, Footprint(pointer), Native.TF_DeleteTensor);

    /// <summary>The memory that a TF_Tensor holds, with the text of its strings.</summary>
    static long Footprint(nint tensor)
    {
        DataType type = Native.TF_TensorType(tensor);
        if (IsOpaque(type)) return TensorMemory.OpaqueBytes;
        long bytes = ByteSize(tensor);
        if (type != DataType.String) return bytes;
        for (byte* text = Bytes(tensor), end = text + bytes; text < end; text += StringSize) bytes += (long)Native.TF_StringGetSize(text);
        return bytes;
    }

    static TensorMemory Allocate(DataType type, long[] shape)
    {
        long bytes = checked(TensorShape.Count(shape) * Elements.Storage(type).Size);
        nint pointer = Native.TF_AllocateTensor(type, shape, shape.Length, (nuint)bytes);
        if (pointer != 0 && (bytes == 0 || Native.TF_TensorData(pointer) != null)) return new(pointer, bytes, Native.TF_DeleteTensor);
        Native.TF_DeleteTensor(pointer);
        throw new InsufficientMemoryException($"TensorFlow could not allocate {bytes} bytes.");
    }

    static IEnumerable<byte[]> EncodeStrings(Array values) => values.Cast<object>().Select((value, index) => value switch
    {
        string text => BinaryString.ToBytes(text),
        byte[] bytes => bytes,
        null => throw Check.NullItem(nameof(values), index),
        _ => throw new ArgumentException($"A String tensor holds strings or byte arrays, not {value.GetType().Name}.", nameof(values)),
    });

    // Strings go through a TensorProto so that TensorFlow owns them: a queue or variable may keep them after Dispose.
    static TensorMemory AllocateStrings(IEnumerable<byte[]> strings, long[] shape) =>
        Parse(new ProtoWriter().Number(1, (long)DataType.String).Bytes(2, TensorShape.ToProto(shape)).Repeated(8, strings).ToArray());

    static TensorMemory Parse(ReadOnlySpan<byte> proto)
    {
        nint pointer = Native.TF_AllocateTensor(DataType.Uint8, [0], 1, 0);
        fixed (byte* data = proto)
        {
            var buffer = new NativeBuffer(data, proto.Length);
            Native.TF_TensorFromProto(&buffer, pointer, Status.Pointer);
        }
        if (Status.Take() is not { } error) return Own(pointer);
        Native.TF_DeleteTensor(pointer);
        throw error;
    }
}
