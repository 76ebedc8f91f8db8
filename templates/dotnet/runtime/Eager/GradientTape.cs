namespace OpDoc.TensorFlow;

/// <summary>Records eager ops, from when it is made until it is disposed, so that they can be differentiated.</summary>
/// <remarks>
/// It covers the thread or task that made it, and those that this starts. It follows every variable, and the tensors
/// that it is told to watch. It keeps the values that it needs, even if their tensors are disposed or written to.
/// </remarks>
/// <example>
/// <code>
/// using var tape = new GradientTape();
/// Tensor[] gradients = tape.Gradient(Loss(), weights, bias);
/// </code>
/// </example>
public sealed class GradientTape : IDisposable
{
    static readonly AsyncLocal<GradientTape?> Current = new();
    static int openCount;

    readonly GradientTape? outer = Current.Value;
    readonly Lock gate = new();
    readonly List<ForwardOp> recorded = [];
    readonly HashSet<Tensor> followed = [];

    /// <summary>Its own hold on each value, by <see cref="Tensor.Origin"/>.</summary>
    readonly Dictionary<Tensor, Tensor> kept = [];
    readonly List<Tensor> owned = [];
    bool disposed;

    /// <summary>Starts to record.</summary>
    public GradientTape()
    {
        Current.Value = this;
        Interlocked.Increment(ref openCount);
    }

    internal static bool AnyIsOpen => openCount > 0;

    /// <summary>Follows tensors through the ops that run from now on.</summary>
    /// <exception cref="ArgumentException">One holds neither real nor complex numbers.</exception>
    public void Watch(params Tensor[] tensors)
    {
        foreach (Tensor tensor in Check.Items(tensors, nameof(tensors), each => each))
        {
            if (!GradientOps.IsInexact(tensor.Type) && tensor.Type != DataType.Resource)
                throw new ArgumentException($"Only real and complex numbers have gradients, and this tensor is of type {tensor.Type}.", nameof(tensors));
            tensor.Settle();
            lock (gate)
            {
                ObjectDisposedException.ThrowIf(disposed, this);
                followed.Add(tensor.Origin);
            }
        }
    }

    /// <summary>The derivatives of the sum of <paramref name="y"/>. They are recorded too, and so can be differentiated.</summary>
    /// <param name="y">What to differentiate.</param>
    /// <param name="x">Tensors that were watched or computed from those, or the handles of variables.</param>
    /// <returns>A gradient for each <paramref name="x"/>.</returns>
    /// <exception cref="TensorFlowException">An op on the way cannot be differentiated, or y was not computed from some x.</exception>
    public Tensor[] Gradient(Tensor y, params Tensor[] x) => Gradients([y], x);

    /// <summary>The derivatives of the sum of <paramref name="y"/> by some variables.</summary>
    /// <inheritdoc cref="Gradient(Tensor, Tensor[])"/>
    [System.Runtime.CompilerServices.OverloadResolutionPriority(1)]
    public Tensor[] Gradient(Tensor y, params Variable[] x) => Gradients([y], Check.Items(x, nameof(x), variable => variable.Handle));

    /// <summary>The derivatives of the sum of several tensors, each weighted by its <paramref name="dx"/>.</summary>
    /// <param name="y">What to differentiate.</param>
    /// <param name="x">Tensors that were watched or computed from those, or the handles of variables.</param>
    /// <param name="dx">The gradient that flows into each <paramref name="y"/>; ones by default.</param>
    /// <inheritdoc cref="Gradient(Tensor, Tensor[])"/>
    public Tensor[] Gradients(Tensor[] y, Tensor[] x, Tensor[]? dx = null)
    {
        using var scope = new TensorScope();
        ForwardOp[] forward;
        lock (gate)
        {
            ObjectDisposedException.ThrowIf(disposed, this);
            (y, x) = (Check.Items(y, nameof(y), Latest), Check.Items(x, nameof(x), Latest));
            if (Array.FindIndex(x, each => !Follows(each)) is >= 0 and int unknown)
                throw new ArgumentException($"The tape does not follow x[{unknown}]. Watch it before the ops run.", nameof(x));
            forward = [.. recorded];
        }
        if (dx?.Length == y.Length) dx = [.. Check.Items(dx, nameof(dx), seed => seed).Zip(y, (seed, each) => seed.Fitted(each.Type))];
        return Array.ConvertAll(new Backward(new EagerGradientOps(), forward).Gradients(y, x, dx), gradient => scope.Keep((Tensor)gradient));
    }

    /// <summary>Stops recording, and frees what it kept.</summary>
    public void Dispose()
    {
        lock (gate)
        {
            if (disposed) return;
            disposed = true;
            owned.ForEach(tensor => tensor.Dispose());
            owned.Clear();
            kept.Clear();
            followed.Clear();
            recorded.Clear();
        }
        Interlocked.Decrement(ref openCount);
        while (Current.Value is { disposed: true } closed) Current.Value = closed.outer;
    }

    internal static void Record(string type, Tensor[] inputs, Tensor[] outputs, Func<string, object?> attr)
    {
        for (GradientTape? tape = outputs.Length > 0 ? Current.Value : null; tape is not null; tape = tape.outer)
        {
            lock (tape.gate)
            {
                if (tape.disposed || !Array.Exists(inputs, tape.Follows)) continue;
                tape.recorded.Add(new(type, Array.ConvertAll<Tensor, object>(inputs, tape.Keep), Array.ConvertAll<Tensor, object>(outputs, tape.Keep), attr));
                foreach (Tensor output in outputs) tape.followed.Add(output);
            }
        }
    }

    bool Follows(Tensor tensor) => followed.Contains(tensor.Origin) || tensor.Type == DataType.Resource;

    Tensor Latest(Tensor tensor) => kept.GetValueOrDefault(tensor.Origin) ?? tensor;

    // One that can be written is copied at each use, so a copy must not be taken for the value that an earlier op saw.
    Tensor Keep(Tensor tensor)
    {
        if (kept.TryGetValue(tensor.Origin, out Tensor? known) && (known == tensor || (tensor.Origin == tensor && !tensor.IsWritable))) return known;
        Tensor twin = tensor.Twin();
        owned.Add(twin);
        return kept[tensor.Origin] = twin;
    }
}
