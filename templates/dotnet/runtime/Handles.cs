using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace OpDoc.TensorFlow;

/// <summary>Owns one native object, and deletes it once it is disposed or collected and no call is using it.</summary>
internal class Handle : SafeHandle
{
    readonly string owner;
    readonly Action<nint> delete;
    volatile bool disposed;

    public Handle(nint pointer, string owner, Action<nint> delete) : base(0, ownsHandle: true)
    {
        (this.owner, this.delete) = (owner, delete);
        SetHandle(pointer);
    }

    public override bool IsInvalid => handle == 0;

    /// <summary>Keeps the native object alive until the lease is disposed.</summary>
    public Lease Lease()
    {
        if (disposed) throw new ObjectDisposedException(owner);
        return Extend();
    }

    /// <summary>A further lease for a caller that has one, even if this has been disposed since.</summary>
    public Lease Extend()
    {
        bool added = false;
        DangerousAddRef(ref added);
        return new Lease(this, handle);
    }

    protected override void Dispose(bool disposing)
    {
        disposed = true;
        base.Dispose(disposing);
    }

    protected override bool ReleaseHandle()
    {
        delete(handle);
        return true;
    }
}

internal readonly struct Lease(Handle? handle, nint pointer) : IDisposable
{
    public nint Pointer => pointer;

    public void Dispose() => handle?.DangerousRelease();
}

/// <summary>Leases on several tensors, and their pointers side by side.</summary>
internal readonly struct TensorLeases : IDisposable
{
    readonly Lease[] leases;

    public nint[] Pointers { get; }

    public TensorLeases(Tensor[] tensors, string parameter)
    {
        leases = new Lease[tensors.Length];
        Pointers = new nint[leases.Length];
        try
        {
            for (int i = 0; i < leases.Length; i++)
            {
                leases[i] = (tensors[i] ?? throw Check.NullItem(parameter, i)).Lease();
                Pointers[i] = leases[i].Pointer;
            }
        }
        catch
        {
            Dispose();
            throw;
        }
    }

    public void Dispose()
    {
        foreach (Lease lease in leases) lease.Dispose();
    }
}

/// <summary>What a call has made for its own use, and disposes when it ends.</summary>
internal sealed class Disposables : IDisposable
{
    List<IDisposable>? items;

    public T Add<T>(T item) where T : IDisposable
    {
        (items ??= []).Add(item);
        return item;
    }

    public void Dispose() => items?.ForEach(item => item.Dispose());
}

/// <summary>TF_Buffer.</summary>
[StructLayout(LayoutKind.Sequential)]
internal readonly unsafe struct NativeBuffer(byte* data, int length)
{
    readonly byte* data = data;
    readonly nuint length = (nuint)length;
    readonly nint deallocator = 0;

    public delegate void Filler(NativeBuffer* buffer, nint status);

    public byte[] ToArray() => new ReadOnlySpan<byte>(data, checked((int)length)).ToArray();

    /// <summary>Makes a call that fills a buffer, and returns what it wrote.</summary>
    public static byte[] Read(Filler fill)
    {
        NativeBuffer* buffer = Native.TF_NewBuffer();
        try
        {
            fill(buffer, Status.Pointer);
            Status.Check();
            return buffer->ToArray();
        }
        finally
        {
            Native.TF_DeleteBuffer(buffer);
        }
    }
}

/// <summary>One TF_Status a thread, which is OK between calls.</summary>
internal static class Status
{
    [ThreadStatic] static Handle? current;

    public static nint Pointer =>
        (current ??= new Handle(Native.TF_NewStatus(), nameof(Status), Native.TF_DeleteStatus)).DangerousGetHandle();

    /// <summary>The error of the last call, if it had one.</summary>
    public static TensorFlowException? Take()
    {
        nint status = Pointer;
        StatusCode code = Native.TF_GetCode(status);
        if (code == StatusCode.Ok) return null;
        var error = new TensorFlowException(code, Native.Text(Native.TF_Message(status)));
        Native.TF_SetStatus(status, StatusCode.Ok, "");
        return error;
    }

    /// <summary>As <see cref="Check()"/>, for a caller that has the pointer at hand.</summary>
    public static void Check(nint status)
    {
        if (Native.TF_GetCode(status) != StatusCode.Ok) Check();
    }

    public static void Check()
    {
        if (Take() is { } error) throw error;
    }
}

/// <summary>Argument checks for what native code would crash on, or silently cut short.</summary>
internal static class Check
{
    public static string Name(string value, [CallerArgumentExpression(nameof(value))] string parameter = "")
    {
        ArgumentNullException.ThrowIfNull(value, parameter);
        return value.Contains('\0') ? throw new ArgumentException("A name cannot contain NUL.", parameter) : value;
    }

    public static ArgumentNullException NullItem(string parameter, long index) => new(parameter, $"Item {index} is null.");

    /// <summary>Converts each item of a list, neither of which may be null.</summary>
    public static TResult[] Items<T, TResult>(T[] items, string parameter, Func<T, TResult> convert) where T : class
    {
        ArgumentNullException.ThrowIfNull(items, parameter);
        var results = new TResult[items.Length];
        for (int i = 0; i < results.Length; i++) results[i] = convert(items[i] ?? throw NullItem(parameter, i));
        return results;
    }
}
