namespace OpDoc.TensorFlow;

/// <summary>The elements of an array, or of an array of arrays, in one block; and the shape that they had.</summary>
internal readonly record struct NestedArrays(Array Values, long[] Shape)
{
    /// <param name="values">Any array.</param>
    /// <param name="type">The tensor's type, if it was given. It decides whether an array of bytes is one string.</param>
    public static NestedArrays Flatten(Array values, DataType? type)
    {
        ArgumentNullException.ThrowIfNull(values);
        if (type == DataType.String && values.GetType() == typeof(byte[])) return new(new[] { (byte[])values }, []);
        var flat = new NestedArrays(values, Sizes(values));
        while (flat.Values.GetType().GetElementType() is { IsArray: true } row && (row != typeof(byte[]) || type is not (null or DataType.String)))
            flat = flat.Join(row, nameof(values));
        return flat;
    }

    static long[] Sizes(Array values)
    {
        var sizes = new long[values.Rank];
        for (int i = 0; i < sizes.Length; i++) sizes[i] = values.GetLongLength(i);
        return sizes;
    }

    NestedArrays Join(Type rowType, string parameter)
    {
        Array[] rows = [.. Values.Cast<Array?>().Select((row, index) => row ?? throw Check.NullItem(parameter, index))];
        long[] inner = rows.Length > 0 ? Sizes(rows[0]) : new long[rowType.GetArrayRank()];
        if (Array.FindIndex(rows, row => !Sizes(row).SequenceEqual(inner)) is >= 0 and int odd)
            throw new ArgumentException(
                $"The rows of a tensor have one shape, but row 0 is {TensorShape.Format(inner)} and row {odd} is {TensorShape.Format(Sizes(rows[odd]))}.", parameter);
        // Array.Copy takes arrays of one rank, and reads each as a single run.
        var joined = Array.CreateInstance(rowType.GetElementType()!, [inner[0] * rows.Length, .. inner[1..]]);
        for (long i = 0; i < rows.Length; i++) Array.Copy(rows[i], rows[i].GetLowerBound(0), joined, i * rows[i].LongLength, rows[i].LongLength);
        return new(joined, [.. Shape, .. inner]);
    }
}
