namespace OpDoc.TensorFlow;

/// <summary>A shape is an array of sizes: empty for a scalar, with -1 for a size that is not known.</summary>
public static class TensorShape
{
    const int MaxRank = 254;

    /// <summary>A shape of unknown rank.</summary>
    /// <remarks>
    /// Null means the same for a required attr and in a list of shapes, but leaves an optional attr at its default.
    /// </remarks>
    public static long[] Unknown { get; } = [long.MinValue];

    /// <summary>A checked copy of a shape attr, or null if its rank is unknown.</summary>
    internal static long[]? Partial(long[]? shape, string parameter) =>
        shape is null || shape == Unknown ? null : Checked(shape, smallest: -1, parameter);

    /// <summary>A checked copy of a shape. TensorFlow aborts the process on a shape that fails here.</summary>
    internal static long[] Checked(long[] shape, long smallest, string parameter)
    {
        ArgumentNullException.ThrowIfNull(shape, parameter);
        long[] copy = [.. shape];
        if (copy.Length > MaxRank) throw new ArgumentException($"A shape has at most {MaxRank} dimensions.", parameter);
        Int128 count = 1;
        foreach (long size in copy)
        {
            if (size < smallest) throw new ArgumentException($"The shape {Format(copy)} has a size below {smallest}.", parameter);
            count *= Math.Max(size, 1);
            if (count > long.MaxValue) throw new ArgumentException($"The shape {Format(copy)} has too many elements.", parameter);
        }
        return copy;
    }

    internal static long Count(long[] shape)
    {
        long count = 1;
        foreach (long size in shape) count *= size;
        return count;
    }

    internal static string Format(long[] shape) => $"[{string.Join(", ", shape)}]";

    /// <summary>Whether a shape fits one in which the rank, or some sizes, may be unknown.</summary>
    internal static bool Fits(long[] shape, long[]? partial) =>
        partial is null || (partial.Length == shape.Length && partial.Zip(shape).All(sizes => sizes.First < 0 || sizes.First == sizes.Second));

    internal static long[] FromProto(ProtoReader proto) => proto.Number(3) != 0 ? Unknown : [.. proto.Messages(2).Select(size => size.Number(1))];

    /// <summary>A TensorShapeProto.</summary>
    internal static byte[] ToProto(long[]? shape) => shape is null
        ? new ProtoWriter().Number(3, 1).ToArray()
        : new ProtoWriter().Repeated(2, shape.Select(size => new ProtoWriter().Number(1, size).ToArray())).ToArray();
}
