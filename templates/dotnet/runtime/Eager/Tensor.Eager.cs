namespace OpDoc.TensorFlow;

// A tensor as eager ops take it and give it: a TFE_TensorHandle, which shares the memory of its TF_Tensor.
public sealed partial class Tensor
{
    static readonly Action<nint> DeleteEagerHandle = Native.TFE_DeleteTensorHandle;

    /// <summary>If it is a dataset and its op said so, the type of each tensor in an element.</summary>
    internal DataType[]? ElementTypes { get; set; }

    internal bool IsDisposed => disposed;

    /// <summary>Its type, even once it is disposed.</summary>
    internal DataType LastType => type;

    /// <summary>The tensor that a gradient tape takes it for: itself, unless it is a <see cref="Twin"/>.</summary>
    internal Tensor Origin { get => field ?? this; private set; }

    /// <summary>A slice, such as <c>x[0]</c>, <c>x[^1]</c> or <c>x[.., 1..3]</c>.</summary>
    /// <param name="subscripts">An index or a range for each of the leading dimensions.</param>
    public Tensor this[params Subscript[] subscripts] => Subscript.Slice(this, subscripts);

    /// <summary>Its rows: the slices along its first dimension.</summary>
    /// <exception cref="InvalidOperationException">It is a scalar.</exception>
    public IEnumerator<Tensor> GetEnumerator() => Shape is [long rows, ..]
        ? Enumerable.Range(0, checked((int)rows)).Select(row => this[row]).GetEnumerator()
        : throw new InvalidOperationException(type == DataType.Variant ? "A scalar has no rows. For a dataset, use AsDataset." : "A scalar has no rows.");

    /// <summary>The elements of the dataset that it holds. Each enumeration starts from the beginning.</summary>
    /// <param name="types">The type of each tensor in an element. They are needed only if the op that gave it does not say.</param>
    /// <exception cref="InvalidOperationException">It is no dataset, or its types are not known.</exception>
    public IEnumerable<Tensor[]> AsDataset(params DataType[] types)
    {
        ArgumentNullException.ThrowIfNull(types);
        if (Type != DataType.Variant) throw new InvalidOperationException($"A dataset is a Variant, but this tensor is of type {type}.");
        return ReadDataset(types.Length > 0 ? [.. types] : ElementTypes ?? throw new InvalidOperationException(
            "The op that gave this tensor does not say what its elements are. Give their types to AsDataset."));
    }

    /// <summary>Takes over a TFE_TensorHandle that an op gave.</summary>
    internal static Tensor FromEagerHandle(nint handle, nint status)
    {
        DataType type = Native.TFE_TensorHandleDataType(handle);
        long bytes = IsOpaque(type) ? TensorMemory.OpaqueBytes : (long)Native.TFE_TensorHandleDeviceMemorySize(handle, status);
        var owned = new TensorMemory(handle, bytes, DeleteEagerHandle);
        Status.Check(status);
        return new Tensor(type, null, owned, null);
    }

    /// <summary>Leases its TFE_TensorHandle.</summary>
    internal Lease LeaseEagerHandle() => (eagerHandle ?? MakeEagerHandle()).Lease();

    /// <summary>Another tensor with the same memory.</summary>
    internal Tensor Alias() => new(type, null, NewEagerHandle(), null) { ElementTypes = ElementTypes };

    /// <summary>Its present value, which nothing but its own disposal changes or frees.</summary>
    internal Tensor Twin()
    {
        using Lease handle = LeaseEagerHandle();
        Tensor twin = IsWritable ? Copy() : FromEagerHandle(Native.TFE_TensorHandleCopySharingTensor(handle.Pointer, Status.Pointer), Status.Pointer);
        (twin.Origin, twin.Scope) = (Origin, null);
        return twin;
    }

    /// <summary>Makes ops take this very tensor, where they would convert its values to another.</summary>
    internal void Settle()
    {
        if (literal is null) return;
        using Lease made = Lease();
        literal = null;
    }

    TensorMemory MakeEagerHandle()
    {
        lock (this) return eagerHandle ??= NewEagerHandle();
    }

    TensorMemory NewEagerHandle()
    {
        using Lease lease = Lease();
        // A resource needs the context to find its device.
        nint handle = type == DataType.Resource
            ? Native.TFE_NewTensorHandleFromTensor(EagerContext.Current.Pointer, lease.Pointer, Status.Pointer)
            : Native.TFE_NewTensorHandle(lease.Pointer, Status.Pointer);
        Status.Check();
        return new TensorMemory(handle, 0, DeleteEagerHandle);
    }

    TensorMemory Resolve()
    {
        using Lease handle = LeaseEagerHandle();
        nint pointer = Native.TFE_TensorHandleResolve(handle.Pointer, Status.Pointer);
        Status.Check();
        return Own(pointer);
    }

    long[] EagerShape()
    {
        using Lease handle = LeaseEagerHandle();
        int rank = Native.TFE_TensorHandleNumDims(handle.Pointer, Status.Pointer);
        Status.Check();
        var shape = new long[rank];
        for (int i = 0; i < rank; i++) shape[i] = Native.TFE_TensorHandleDim(handle.Pointer, i, Status.Pointer);
        return shape;
    }

    IEnumerable<Tensor[]> ReadDataset(DataType[] types)
    {
        EagerOperation Typed(string op) =>
            Eager.NewOperation(op).SetAttrTypeList("output_types", types).SetAttrShapeList("output_shapes", new long[]?[types.Length]);

        using Tensor iterator = Typed("AnonymousIteratorV3").Execute().Output(0);
        iterator.Scope = null; // The caller may open a scope for each element.
        Eager.NewOperation("MakeIterator").AddInput(this).AddInput(iterator).Execute();
        while (true)
        {
            Tensor[] element;
            try
            {
                element = Typed("IteratorGetNext").AddInput(iterator).Execute().All;
            }
            catch (TensorFlowException end) when (end.Code == StatusCode.OutOfRange)
            {
                yield break;
            }
            yield return element;
        }
    }
}
