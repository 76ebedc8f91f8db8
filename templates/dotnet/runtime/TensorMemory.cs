namespace OpDoc.TensorFlow;

/// <summary>A TF_Tensor or a TFE_TensorHandle. The collector sees only a small object, so this has it run before many of them pile up.</summary>
internal sealed class TensorMemory : Handle
{
    /// <summary>Added to each, so that small ones are collected while they are still in the processor's cache.</summary>
    const long Overhead = 4 << 10;

    /// <summary>A guess for a variant or a resource, whose size the C API does not tell.</summary>
    public const long OpaqueBytes = 512 << 10;

    const long LowestLimit = 32 << 20;

    /// <summary>Spans may point into native memory while fewer tensors than this have one, or while those weigh less.</summary>
    const long FewViewed = 4, LightViewed = 16 << 20;

    static readonly Lock Collecting = new(), Viewing = new();
    static long liveWeight, viewedWeight, viewedCount, limit = LowestLimit;

    readonly long weight;

    public TensorMemory(nint pointer, long bytes, Action<nint> delete) : base(pointer, nameof(Tensor), delete)
    {
        weight = bytes + Overhead;
        if (Interlocked.Add(ref liveWeight, weight) > limit) Collect();
    }

    /// <summary>Whether a span may point here.</summary>
    public bool IsViewed { get; private set; }

    /// <summary>Tries to make it safe for a span to point here. The collector cannot see one, so only Dispose frees it then.</summary>
    /// <returns>False if too many such tensors are undisposed, as in a program that leaves them to the collector.</returns>
    public bool TryKeepForSpans()
    {
        if (IsViewed) return true;
        lock (Viewing)
        {
            if (IsViewed) return true;
            if (viewedCount >= FewViewed && viewedWeight + weight > LightViewed) return false;
            (viewedCount, viewedWeight, IsViewed) = (viewedCount + 1, viewedWeight + weight, true);
            GC.SuppressFinalize(this);
            return true;
        }
    }

    protected override bool ReleaseHandle()
    {
        Interlocked.Add(ref liveWeight, -weight);
        if (IsViewed) lock (Viewing) (viewedCount, viewedWeight) = (viewedCount - 1, viewedWeight - weight);
        return base.ReleaseHandle();
    }

    // The limit is twice what a full collection left, so a program that disposes soon stops paying for collections.
    static void Collect()
    {
        lock (Collecting)
        {
            if (Volatile.Read(ref liveWeight) <= limit) return;
            long survivors = SurvivorsOf(generation: 1);
            limit = Math.Max(LowestLimit, survivors > limit / 4 * 3 ? 2 * SurvivorsOf(GC.MaxGeneration) : Math.Min(limit, 2 * survivors));
        }
    }

    static long SurvivorsOf(int generation)
    {
        GC.Collect(generation);
        // The wait has an end, since one of the program's own finalizers may need a lock that this thread holds.
        var waiter = new Thread(GC.WaitForPendingFinalizers) { IsBackground = true };
        waiter.UnsafeStart();
        waiter.Join(TimeSpan.FromSeconds(1));
        return Volatile.Read(ref liveWeight);
    }
}
