namespace OpDoc.TensorFlow;

/// <summary>Keeps a session's kernels for the threads that are still inside them.</summary>
/// <remarks>
/// A kernel that calls a function reports its failure first and unlocks itself afterwards, when the run has returned.
/// TensorFlow gives no way to wait for that, so what has just failed is deleted a little later.
/// </remarks>
internal sealed class Stragglers
{
    const int GraceMilliseconds = 1000;

    static readonly HashSet<Action> Waiting = [];

    long lastFailure = -GraceMilliseconds;

    // Deleting a session is what flushes its writers.
    static Stragglers() => AppDomain.CurrentDomain.ProcessExit += (_, _) =>
    {
        lock (Waiting) Array.ForEach([.. Waiting], Finish);
    };

    public void NoteFailure() => Volatile.Write(ref lastFailure, Environment.TickCount64);

    /// <summary>A deletion that happens once they have gone. It never waits for them.</summary>
    public Action<nint> AfterThem(Action<nint> delete) => pointer =>
    {
        Action deletion = () => delete(pointer);
        if (Environment.TickCount64 - Volatile.Read(ref lastFailure) >= GraceMilliseconds)
        {
            deletion();
            return;
        }
        lock (Waiting) Waiting.Add(deletion);
        Task.Delay(GraceMilliseconds).ContinueWith(_ => Finish(deletion), TaskScheduler.Default);
    };

    // The lock keeps the process from ending in the middle of a deletion.
    static void Finish(Action deletion)
    {
        lock (Waiting)
            if (Waiting.Remove(deletion)) deletion();
    }
}
