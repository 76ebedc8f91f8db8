using System.Numerics;
using System.Runtime.InteropServices;

namespace OpDoc.TensorFlow;

/// <summary>An array of any rank in TensorFlow's memory: what a session is fed, and what it returns.</summary>
/// <example>
/// <code>
/// new Tensor(2)                                    // an Int32 scalar
/// new Tensor(new float[,] { { 1, 2 }, { 3, 4 } })  // a Float matrix
/// new Tensor(new[] { 0.5, 1.5 }, DataType.Half)    // converted
/// new Tensor(new[] { 1, 2, 3, 4 }, [2, 1, 2])      // reshaped
/// </code>
/// </example>
public sealed unsafe partial class Tensor : IDisposable
{
    /// <summary>Below this size the collector need not hear of a tensor's memory.</summary>
    const long PressureThreshold = 4096;

    Handle handle;

    /// <summary>The handle that <see cref="AsSpan"/> replaced, which an earlier span may still point into.</summary>
    Handle? shared;

    /// <summary>Whether a session returned it, so that a constant, variable or feed may hold the same memory.</summary>
    bool fetched;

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

    /// <summary>A copy of an array of any rank, with the array's own type and shape.</summary>
    /// <param name="values">Numbers, booleans or strings. An element that is itself a byte array is one string.</param>
    public Tensor(Array values) : this(values, ShapeOf(values)) { }

    /// <summary>A copy of an array, converted to another type.</summary>
    /// <param name="values">An array of any rank.</param>
    /// <param name="type">A float type rounds to the nearest value; an integer type refuses what it cannot hold.</param>
    public Tensor(Array values, DataType type) : this(values, type, ShapeOf(values)) { }

    /// <summary>A copy of an array, in another shape.</summary>
    /// <param name="values">The elements, in row-major order.</param>
    /// <param name="shape">A shape with that many elements.</param>
    public Tensor(Array values, long[] shape) : this(values, TypeOf(values), shape) { }

    /// <summary>A copy of an array, converted to another type and in another shape.</summary>
    /// <param name="values">The elements, in row-major order.</param>
    /// <param name="type">A float type rounds to the nearest value; an integer type refuses what it cannot hold.</param>
    /// <param name="shape">A shape with that many elements.</param>
    public Tensor(Array values, DataType type, long[] shape)
    {
        ArgumentNullException.ThrowIfNull(values);
        shape = Holding(values.LongLength, shape);
        handle = type == DataType.String ? AllocateStrings(EncodeStrings(values), shape) : Allocate(type, shape);
        if (type == DataType.String) return;
        using Lease lease = Lease();
        Elements.Write(values, type, Native.TF_TensorData(lease.Pointer));
    }

    /// <summary>Zeros, or empty strings. Fill it in place through <see cref="AsSpan"/>.</summary>
    /// <param name="type">The type of the elements.</param>
    /// <param name="shape">The size of each dimension.</param>
    public Tensor(DataType type, long[] shape)
    {
        shape = TensorShape.Checked(shape, smallest: 0, nameof(shape));
        handle = type == DataType.String ? AllocateStrings([], shape) : Allocate(type, shape);
        if (type == DataType.String) return;
        using Lease lease = Lease();
        NativeMemory.Clear(Native.TF_TensorData(lease.Pointer), Native.TF_TensorByteSize(lease.Pointer));
    }

    Tensor(Handle handle) => this.handle = handle;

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
        handle.Dispose();
        shared?.Dispose();
    }

    internal static Tensor Fetched(nint pointer) => new(Own(pointer)) { fetched = true };

    internal Lease Lease() => handle.Lease();

    static DataType TypeOf(Array values)
    {
        ArgumentNullException.ThrowIfNull(values);
        return Elements.TypeOf(values.GetType().GetElementType()!);
    }

    static long[] ShapeOf(Array values)
    {
        ArgumentNullException.ThrowIfNull(values);
        var shape = new long[values.Rank];
        for (int i = 0; i < shape.Length; i++) shape[i] = values.GetLongLength(i);
        return shape;
    }

    static long[] Holding(long count, long[] shape)
    {
        shape = TensorShape.Checked(shape, smallest: 0, nameof(shape));
        return TensorShape.Count(shape) == count
            ? shape
            : throw new ArgumentException($"{count} values do not fill the shape {TensorShape.Format(shape)}.", nameof(shape));
    }

    static Handle Own(nint pointer)
    {
        long bytes = (long)Native.TF_TensorByteSize(pointer);
        return bytes < PressureThreshold ? new Handle(pointer, nameof(Tensor), Native.TF_DeleteTensor) : new LargeHandle(pointer, bytes);
    }

    static Handle Allocate(DataType type, long[] shape)
    {
        long bytes = checked(TensorShape.Count(shape) * Elements.Storage(type).Size);
        nint pointer = Native.TF_AllocateTensor(type, shape, shape.Length, (nuint)bytes);
        if (pointer != 0 && (bytes == 0 || Native.TF_TensorData(pointer) != null)) return Own(pointer);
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
    static Handle AllocateStrings(IEnumerable<byte[]> strings, long[] shape)
    {
        byte[] proto = new ProtoWriter()
            .Number(1, (long)DataType.String).Bytes(2, TensorShape.ToProto(shape)).Repeated(8, strings).ToArray();
        nint pointer = Native.TF_AllocateTensor(DataType.Uint8, [0], 1, 0);
        fixed (byte* data = proto)
        {
            var buffer = new NativeBuffer(data, proto.Length);
            Native.TF_TensorFromProto(&buffer, pointer, Status.Pointer);
        }
        var handle = new LargeHandle(pointer, proto.Length);
        Status.Check();
        return handle;
    }

    /// <summary>Tells the collector what a small managed object keeps alive, so that it is collected in time.</summary>
    sealed class LargeHandle : Handle
    {
        readonly long bytes;

        public LargeHandle(nint pointer, long bytes) : base(pointer, nameof(Tensor), Native.TF_DeleteTensor) =>
            GC.AddMemoryPressure(this.bytes = bytes);

        protected override bool ReleaseHandle()
        {
            GC.RemoveMemoryPressure(bytes);
            return base.ReleaseHandle();
        }
    }
}
