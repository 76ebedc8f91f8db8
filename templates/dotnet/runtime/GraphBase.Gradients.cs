namespace OpDoc.TensorFlow;

public partial class GraphBase
{
    /// <summary>Adds the operations that compute the derivatives of the sum of <paramref name="y"/>.</summary>
    /// <param name="y">What to differentiate.</param>
    /// <param name="x">What to differentiate by. The handle of a resource variable stands for its value.</param>
    /// <param name="dx">The gradient that flows into each <paramref name="y"/>; ones by default.</param>
    /// <returns>A gradient for each <paramref name="x"/>.</returns>
    /// <exception cref="TensorFlowException">An op on the way cannot be differentiated, or no y is computed from some x.</exception>
    public Output[] AddGradients(Output[] y, Output[] x, Output[]? dx = null)
    {
        _ = (Ports(y, nameof(y)), Ports(x, nameof(x)), Ports(dx ?? [], nameof(dx)));
        using var constants = new TensorScope();
        return Array.ConvertAll(new Backward(new GraphGradientOps(this), GraphGradientOps.Before(y)).Gradients(y, x, dx), gradient => (Output)gradient);
    }

    /// <summary>Adds the operations that compute the derivatives of the sum of <paramref name="y"/> by some variables.</summary>
    /// <inheritdoc cref="AddGradients(Output[], Output[], Output[])"/>
    [System.Runtime.CompilerServices.OverloadResolutionPriority(1)]
    public Output[] AddGradients(Output[] y, GraphVariable[] x, Output[]? dx = null) => AddGradients(y, Check.Items(x, nameof(x), variable => variable.Handle), dx);
}
