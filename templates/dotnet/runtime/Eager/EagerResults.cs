namespace OpDoc.TensorFlow;

/// <summary>The tensors that an eager op gave.</summary>
public readonly struct EagerResults
{
    /// <summary>How many tensors each output has; null if each has one.</summary>
    readonly int[]? lengths;

    internal EagerResults(Tensor[] all, int[]? lengths) => (All, this.lengths) = (all, lengths);

    /// <summary>All of them, with lists flattened.</summary>
    public Tensor[] All { get; }

    /// <summary>An output that is one tensor.</summary>
    /// <param name="position">Its position in the op's documentation.</param>
    public Tensor Output(int position) => All[Start(position)];

    /// <summary>An output that is a list.</summary>
    /// <param name="position">Its position in the op's documentation.</param>
    public Tensor[] OutputList(int position) =>
        lengths is [_] && position == 0 ? All : All.AsSpan(Start(position), lengths?[position] ?? 1).ToArray();

    int Start(int position)
    {
        if (lengths is null) return position;
        int start = 0;
        for (int i = 0; i < position; i++) start += lengths[i];
        return start;
    }
}
