using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace OpDoc.TensorFlow;

// Tensors share memory freely with each other and with TensorFlow, until one hands out a span that can be written.
// That span may be kept and written at any time, so from then on nothing else is left holding the tensor's memory.
public sealed unsafe partial class Tensor
{
    /// <summary>EIGEN_MAX_ALIGN_BYTES. TensorFlow copies memory that is aligned to less.</summary>
    const int Alignment = 64;

    /// <summary>The memory that <see cref="AsSpan"/> replaced, which an earlier span may still point into.</summary>
    TensorMemory? superseded;

    /// <summary>What read-only spans point into when they may not point into native memory.</summary>
    long[]? readOnlyCopy;

    /// <summary>Whether it has handed out a span that can be written.</summary>
    internal bool IsWritable { get; private set; }

    /// <summary>The elements, to read in place.</summary>
    /// <remarks>
    /// Do not use the span after <see cref="Dispose"/>. The collector cannot see a span of native memory, so while many
    /// tensors that gave one are undisposed, the span is of a copy.
    /// </remarks>
    /// <typeparam name="T">The type that holds the elements, or <see cref="byte"/> for their raw bytes.</typeparam>
    public ReadOnlySpan<T> AsReadOnlySpan<T>() where T : unmanaged
    {
        lock (this)
        {
            using Lease lease = Lease();
            Span<T> span = View<T>(lease);
            if (IsWritable || span.IsEmpty || (readOnlyCopy is null && TryKeepForSpans())) return span;
            if (readOnlyCopy is null) span.CopyTo(SpanOf<T>(readOnlyCopy = ManagedBlock(ByteSize(lease.Pointer), pinned: false), span.Length));
            return SpanOf<T>(readOnlyCopy, span.Length);
        }
    }

    /// <summary>The elements in place, to read or write. Keep the span, if you like, and refill it for each batch.</summary>
    /// <remarks>
    /// Writing changes this tensor alone: no variable, queue or other tensor that it was fed to or came from.
    /// Do not use the span after <see cref="Dispose"/>.
    /// </remarks>
    /// <typeparam name="T">The type that holds the elements, or <see cref="byte"/> for their raw bytes.</typeparam>
    public Span<T> AsSpan<T>() where T : unmanaged
    {
        lock (this)
        {
            using Lease before = Lease();
            if (View<T>(before).IsEmpty) return [];
            if (!IsWritable) MakeWritable(before);
            using Lease after = Lease();
            return View<T>(after);
        }
    }

    /// <summary>Takes over a tensor that TensorFlow returned, or a copy if what shares its memory might change.</summary>
    /// <param name="pointer">A TF_Tensor.</param>
    /// <param name="fed">The tensors of the run. Sharing with one that cannot be written is safe.</param>
    /// <param name="session">The session, which the caller has leased.</param>
    internal static Tensor Fetched(nint pointer, Tensor[] fed, Handle session)
    {
        if (IsOpaque(Native.TF_TensorType(pointer))) return HoldingOn(pointer, session.Extend());
        var result = new Tensor(Own(pointer));
        // A VariableV2 and a dense table change in place the very memory that they gave out.
        if (!IsShared(pointer) || AnyFixedHolds(fed, pointer)) return result;
        using (result) return result.Copy();
    }

    /// <summary>A tensor with the same elements in memory of its own. It is not for a variant or a resource.</summary>
    internal Tensor Copy()
    {
        if (Type == DataType.String) return new Tensor(Flat<byte[]>(), Shape);
        using Lease lease = Lease();
        return new Tensor(Filled(Allocate(Type, Shape), lease));
    }

    /// <summary>Whether the elements of another tensor lie in its memory.</summary>
    internal bool Holds(Tensor part)
    {
        using Lease own = Lease(), other = part.Lease();
        return Holds(Bytes(other.Pointer));
    }

    /// <summary>A variant or a resource, such as a lock, may point into its session until it is freed.</summary>
    static Tensor HoldingOn(nint pointer, Lease session) => new(new TensorMemory(pointer, TensorMemory.OpaqueBytes, tensor =>
    {
        using (session) Native.TF_DeleteTensor(tensor);
    }));

    static bool AnyFixedHolds(Tensor[] tensors, nint part)
    {
        foreach (Tensor tensor in tensors)
            if (!tensor.IsWritable && !IsOpaque(tensor.type) && tensor.Holds(Native.TF_TensorData(part))) return true;
        return false;
    }

    /// <summary>Whether the address lies in its memory. The caller holds a lease.</summary>
    bool Holds(byte* address)
    {
        nint pointer = memory!.DangerousGetHandle();
        return (nuint)(address - Bytes(pointer)) < (nuint)ByteSize(pointer);
    }

    static bool IsShared(nint tensor) => Native.TF_TensorElementCount(tensor) > 0 && Native.TF_TensorMaybeMove(tensor) == 0;

    void MakeWritable(Lease current)
    {
        eagerHandle?.Dispose();
        (eagerHandle, literal) = (null, null);
        if (IsShared(current.Pointer) || !TryKeepForSpans())
        {
            TensorMemory own = Allocate(Type, Shape);
            if (!own.TryKeepForSpans())
            {
                own.Dispose();
                own = AllocateManaged(Type, Shape, ByteSize(current.Pointer));
            }
            (superseded, memory) = (memory!, Filled(own, current));
            if (!superseded.IsViewed) superseded.Dispose();
            Scope?.Hold(this);
        }
        (IsWritable, readOnlyCopy) = (true, null);
    }

    bool TryKeepForSpans()
    {
        if (memory!.IsViewed) return true;
        if (!memory.TryKeepForSpans()) return false;
        Scope?.Hold(this);
        return true;
    }

    static TensorMemory Filled(TensorMemory target, Lease source)
    {
        NativeMemory.Copy(Bytes(source.Pointer), Bytes(target.DangerousGetHandle()), (nuint)ByteSize(source.Pointer));
        return target;
    }

    /// <summary>A tensor whose elements lie in a .NET array, which a span keeps alive by pointing into it.</summary>
    static TensorMemory AllocateManaged(DataType type, long[] shape, long bytes)
    {
        long[] block = ManagedBlock(bytes + Alignment, pinned: true);
        nint start = ((nint)Unsafe.AsPointer(ref block[0]) + Alignment - 1) & -Alignment;
        return Own(Native.TF_NewTensor(type, shape, shape.Length, start, (nuint)bytes, &LetGo, GCHandle.ToIntPtr(GCHandle.Alloc(block))));
    }

    [UnmanagedCallersOnly]
    static void LetGo(nint data, nuint length, nint block) => GCHandle.FromIntPtr(block).Free();

    static long[] ManagedBlock(long bytes, bool pinned) => GC.AllocateUninitializedArray<long>(checked((int)(bytes / sizeof(long) + 1)), pinned);

    static Span<T> SpanOf<T>(long[] block, int length) => MemoryMarshal.CreateSpan(ref Unsafe.As<long, T>(ref block[0]), length);

    static Span<T> View<T>(Lease lease) where T : unmanaged
    {
        DataType type = Native.TF_TensorType(lease.Pointer);
        if (typeof(T) != typeof(byte)) RequireStorage<T>(type);
        long bytes = Native.TF_TensorElementCount(lease.Pointer) * Elements.Storage(type).Size;
        return new Span<T>(Bytes(lease.Pointer), checked((int)(bytes / sizeof(T))));
    }
}
