namespace OpDoc.TensorFlow;

public partial class GraphBase
{
    /// <summary>Adds the operations that compute the derivatives of the sum of <paramref name="y"/>.</summary>
    /// <param name="y">What to differentiate.</param>
    /// <param name="x">What to differentiate by.</param>
    /// <param name="dx">The gradient that flows into each <paramref name="y"/>; ones by default.</param>
    /// <returns>A gradient for each <paramref name="x"/>.</returns>
    /// <exception cref="TensorFlowException">An op on the way has no gradient in TensorFlow's C++ library.</exception>
    public Output[] AddGradients(Output[] y, Output[] x, Output[]? dx = null)
    {
        (Port[] ys, Port[] xs) = (Ports(y, nameof(y)), Ports(x, nameof(x)));
        Port[]? initial = dx is null ? null : Ports(dx, nameof(dx));
        if (initial is not null && initial.Length != ys.Length) throw new ArgumentException("Give one dx for each y.", nameof(dx));
        foreach (Operation operation in Between(x, y)) RefuseFatalGradient(operation);
        var gradients = new Port[xs.Length];
        using Lease graph = Lease();
        lock (Naming) Native.TF_AddGradients(graph.Pointer, ys, ys.Length, xs, xs.Length, initial, Status.Pointer, gradients);
        Status.Check();
        return [.. gradients.Select((gradient, i) => gradient.Operation != 0
            ? ToOutput(gradient)
            : throw new TensorFlowException(StatusCode.InvalidArgument, $"No gradient flows from y to {x[i]}."))];
    }

    /// <summary>The operations that depend on some <paramref name="x"/>, and that some <paramref name="y"/> depends on.</summary>
    static HashSet<Operation> Between(Output[] x, Output[] y)
    {
        ILookup<Output, Operation> consumers = Walk.Reach(y.Select(output => output.Operation), operation => operation.Inputs.Select(input => input.Operation))
            .SelectMany(operation => operation.Inputs, (operation, input) => (operation, input))
            .ToLookup(edge => edge.input, edge => edge.operation);
        return Walk.Reach(x.SelectMany(output => consumers[output]), operation => operation.Outputs.SelectMany(output => consumers[output]));
    }

    // TensorFlow's C++ gradients of these ops follow a null pointer, and end the process.
    static void RefuseFatalGradient(Operation operation)
    {
        string? cause = operation.OpType switch
        {
            "Exit" => "it ends a loop made of Enter, Switch and Exit nodes",
            "Asin" or "Atanh" or "Log1p" or "Square" when operation.Inputs[0].IsReference => "it reads a variable directly. Put an Identity between them",
            _ => null,
        };
        if (cause is not null) throw new TensorFlowException(StatusCode.Unimplemented, $"TensorFlow cannot differentiate {operation}: {cause}.");
    }
}
