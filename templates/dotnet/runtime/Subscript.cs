namespace OpDoc.TensorFlow;

/// <summary>What a slice takes from one dimension. An <see cref="int"/>, an <see cref="System.Index"/> and a <see cref="System.Range"/> convert to it.</summary>
/// <remarks>A negative position counts from the end. An index drops its dimension, and a range stops at the dimension's ends.</remarks>
public readonly struct Subscript
{
    /// <summary>Beyond the end of any dimension, as <c>^0</c> is.</summary>
    const long PastTheEnd = 1L << 62;

    /// <summary>StridedSlice's masks have 32 bits, and it may need one for itself.</summary>
    const int MostSubscripts = 31;

    readonly Role role;
    readonly long? start, end, step;

    Subscript(Role role, long? start = null, long? end = null, long? step = null) => (this.role, this.start, this.end, this.step) = (role, start, end, step);

    enum Role { Range, Index, NewAxis, Ellipsis }

    /// <summary>The whole dimension.</summary>
    public static Subscript All => default;

    /// <summary>A new dimension of size 1.</summary>
    public static Subscript NewAxis => new(Role.NewAxis);

    /// <summary>All the dimensions that the other subscripts leave.</summary>
    public static Subscript Ellipsis => new(Role.Ellipsis);

    /// <summary>A range with a step.</summary>
    /// <param name="start">The first position; by default, the first in the direction of the step.</param>
    /// <param name="end">The position to stop before; by default, none.</param>
    /// <param name="step">The distance between positions, which may be negative.</param>
    public static Subscript Range(long? start = null, long? end = null, long step = 1) => new(Role.Range, start, end, step);

    /// <summary>One position.</summary>
    public static implicit operator Subscript(int index) => (long)index;

    /// <summary>One position.</summary>
    public static implicit operator Subscript(long index) => new(Role.Index, index, index + 1);

    /// <summary>One position.</summary>
    public static implicit operator Subscript(Index index) => Position(index);

    /// <summary>A range of positions.</summary>
    public static implicit operator Subscript(Range range) => Range(Position(range.Start), Position(range.End));

    internal static Tensor Slice(Tensor tensor, Subscript[] subscripts)
    {
        EagerOperation slice = Eager.NewOperation("StridedSlice").AddInput(tensor);
        using var made = new Disposables();
        foreach (long[] bound in Bounds(subscripts)) slice.AddInput(made.Add(new Tensor(bound)));
        return Masked(slice, subscripts).Execute().Output(0);
    }

    internal static Output Slice(Output output, Subscript[] subscripts)
    {
        OperationDescription slice = output.Operation.Graph.NewOperation("StridedSlice").AddInput(output);
        using var made = new Disposables();
        foreach (long[] bound in Bounds(subscripts)) slice.AddInput(output.Operation.Graph.Constant(made.Add(new Tensor(bound))));
        return Masked(slice, subscripts).FinishOperation();
    }

    static long Position(Index index) => !index.IsFromEnd ? index.Value : index.Value == 0 ? PastTheEnd : -index.Value;

    static long[][] Bounds(Subscript[] subscripts)
    {
        ArgumentNullException.ThrowIfNull(subscripts);
        if (subscripts.Length > MostSubscripts) throw new ArgumentException($"A slice has at most {MostSubscripts} subscripts.", nameof(subscripts));
        return
        [
            Array.ConvertAll(subscripts, each => each.start ?? 0),
            Array.ConvertAll(subscripts, each => each.end ?? 0),
            Array.ConvertAll(subscripts, each => each.step ?? 1),
        ];
    }

    static T Masked<T>(T slice, Subscript[] subscripts) where T : AttrSetters<T>
    {
        long Mask(Func<Subscript, bool> isSet) => subscripts.Select((each, position) => isSet(each) ? 1L << position : 0).Sum();
        return slice
            .OptionalInt("begin_mask", Mask(each => each is { role: Role.Range, start: null }), 0)
            .OptionalInt("end_mask", Mask(each => each is { role: Role.Range, end: null }), 0)
            .OptionalInt("ellipsis_mask", Mask(each => each.role == Role.Ellipsis), 0)
            .OptionalInt("new_axis_mask", Mask(each => each.role == Role.NewAxis), 0)
            .OptionalInt("shrink_axis_mask", Mask(each => each.role == Role.Index), 0);
    }
}
