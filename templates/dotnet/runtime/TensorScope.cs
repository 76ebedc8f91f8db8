using System.Runtime.InteropServices;

namespace OpDoc.TensorFlow;

/// <summary>Disposes, when it is disposed, every tensor that was made in it and not kept.</summary>
/// <remarks>It covers the thread or task that opened it, and those that this starts. Scopes nest.</remarks>
/// <example>
/// <code>
/// using var scope = new TensorScope();
/// return scope.Keep(Relu(MatMul(x, weights) + bias));
/// </code>
/// </example>
public sealed class TensorScope : IDisposable
{
    const int FewestSwept = 1024;

    static readonly AsyncLocal<TensorScope?> Current = new();

    readonly TensorScope? outer = Current.Value;
    readonly Lock gate = new();

    // Weak, so that the collector frees what a long loop inside one scope has dropped.
    readonly List<WeakGCHandle<Tensor>> members = [];
    List<Tensor>? held;
    int nextSweep = FewestSwept;
    bool disposed;

    /// <summary>Opens a scope.</summary>
    public TensorScope() => Current.Value = this;

    /// <summary>Lets a tensor outlive this scope. It then belongs to the scope around this one, if there is one.</summary>
    /// <returns>The same tensor.</returns>
    public Tensor Keep(Tensor tensor)
    {
        ArgumentNullException.ThrowIfNull(tensor);
        if (tensor.Scope == this) Adopt(tensor, outer);
        return tensor;
    }

    /// <summary>Disposes its tensors.</summary>
    public void Dispose()
    {
        lock (gate)
        {
            if (disposed) return;
            disposed = true;
        }
        if (Current.Value == this) Current.Value = outer;
        foreach (WeakGCHandle<Tensor> member in members)
        {
            if (member.TryGetTarget(out Tensor? tensor) && tensor.Scope == this) tensor.Dispose();
            member.Dispose();
        }
        members.Clear();
        held = null;
    }

    internal static void Adopt(Tensor tensor) => Adopt(tensor, Current.Value);

    /// <summary>Keeps hold of a tensor that the collector cannot free, since a span points into it.</summary>
    internal void Hold(Tensor tensor)
    {
        lock (gate)
            if (!disposed) (held ??= []).Add(tensor);
    }

    // A task may outlive the scope that it was started in.
    static void Adopt(Tensor tensor, TensorScope? scope)
    {
        while (scope is not null && !scope.TryAdd(tensor)) scope = scope.outer;
        tensor.Scope = scope;
    }

    bool TryAdd(Tensor tensor)
    {
        lock (gate)
        {
            if (disposed) return false;
            if (members.Count >= nextSweep) Sweep();
            members.Add(new WeakGCHandle<Tensor>(tensor));
            return true;
        }
    }

    void Sweep()
    {
        held?.RemoveAll(tensor => tensor.IsDisposed);
        members.RemoveAll(member =>
        {
            bool isGone = !member.TryGetTarget(out Tensor? tensor) || tensor.IsDisposed;
            if (isGone) member.Dispose();
            return isGone;
        });
        nextSweep = Math.Max(FewestSwept, 2 * members.Count);
    }
}
