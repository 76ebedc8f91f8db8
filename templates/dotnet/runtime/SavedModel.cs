using System.Runtime.InteropServices;

namespace OpDoc.TensorFlow;

/// <summary>A SavedModel, loaded with its variables.</summary>
public sealed unsafe class SavedModel : IDisposable
{
    readonly GraphBase? ownGraph;

    SavedModel(Session session, byte[] metaGraphDef, GraphBase? ownGraph)
    {
        (Session, MetaGraphDef, this.ownGraph) = (session, metaGraphDef, ownGraph);
        Signatures = SignatureDefs.Read(metaGraphDef, Graph);
    }

    /// <summary>The model's graph.</summary>
    public GraphBase Graph => Session.Graph;

    /// <summary>The session that holds the model's variables.</summary>
    public Session Session { get; }

    /// <summary>The model's entry points by name, such as <c>"serving_default"</c>.</summary>
    public IReadOnlyDictionary<string, Signature> Signatures { get; }

    /// <summary>The serialized <c>MetaGraphDef</c> that was loaded.</summary>
    public byte[] MetaGraphDef { get; }

    /// <summary>Loads a model.</summary>
    /// <param name="directory">The folder that holds <c>saved_model.pb</c>.</param>
    /// <param name="tags">Which of its graphs to load; by default <c>"serve"</c>.</param>
    /// <param name="graph">An empty graph to load into, if you mean to add operations to the model.</param>
    /// <param name="options">Options for the session.</param>
    public static SavedModel Load(string directory, string[]? tags = null, GraphBase? graph = null, SessionOptions? options = null)
    {
        Check.Name(directory);
        string[] checkedTags = Check.Items(tags ?? ["serve"], nameof(tags), tag => Check.Name(tag));
        GraphBase target = graph ?? new GraphBase();
        nint[] nativeTags = Array.ConvertAll(checkedTags, Marshal.StringToCoTaskMemUTF8);
        try
        {
            Session? session = null;
            byte[] metaGraphDef = NativeBuffer.Read((buffer, _) => session = new Session(target, options, (into, settings, status) =>
                Native.TF_LoadSessionFromSavedModel(settings, runOptions: 0, directory, nativeTags, nativeTags.Length, into, buffer, status)));
            return new SavedModel(session!, metaGraphDef, graph is null ? target : null);
        }
        finally
        {
            Array.ForEach(nativeTags, Marshal.FreeCoTaskMem);
        }
    }

    /// <summary>Calls one of the model's signatures.</summary>
    /// <param name="inputs">A tensor for each of the signature's inputs, by name.</param>
    /// <param name="signature">A key of <see cref="Signatures"/>.</param>
    /// <returns>Its outputs by name.</returns>
    /// <exception cref="ArgumentException">An input is missing, or has the wrong type or shape.</exception>
    public Dictionary<string, Tensor> Run(IReadOnlyDictionary<string, Tensor> inputs, string signature = "serving_default")
    {
        ArgumentNullException.ThrowIfNull(inputs);
        Signature called = Find(Signatures, signature, "signature");
        string Describe(string name) => $"The input '{name}' of signature '{signature}'";
        foreach ((string name, Tensor value) in inputs)
        {
            Output input = Find(called.Inputs, name, "input");
            if (value is null) throw new ArgumentNullException(nameof(inputs), $"{Describe(name)} is null.");
            if (value.Type != input.OutputType || !TensorShape.Fits(value.Shape, input.Shape))
                throw new ArgumentException(
                    $"{Describe(name)} takes {input.OutputType} {(input.Shape is { } shape ? TensorShape.Format(shape) : "of any shape")}, " +
                    $"but was given {value.Type} {TensorShape.Format(value.Shape)}.", nameof(inputs));
        }
        foreach ((string name, Output input) in called.Inputs)
            if (!inputs.ContainsKey(name) && input.Operation.OpType is "Placeholder" or "PlaceholderV2")
                throw new ArgumentException($"{Describe(name)} is missing.", nameof(inputs));
        Tensor[] results = Session.Run(
            [.. inputs.Keys.Select(name => called.Inputs[name])], [.. inputs.Values], [.. called.Outputs.Values]);
        return called.Outputs.Keys.Zip(results).ToDictionary();
    }

    /// <summary>Frees the session, and the graph unless it was yours.</summary>
    public void Dispose()
    {
        Session.Dispose();
        ownGraph?.Dispose();
    }

    static T Find<T>(IReadOnlyDictionary<string, T> known, string name, string kind) => known.TryGetValue(name, out T? found)
        ? found
        : throw new KeyNotFoundException($"The model has no {kind} '{name}'. It has: {string.Join(", ", known.Keys.Order())}.");

    /// <summary>An entry point of a model.</summary>
    /// <remarks>
    /// A composite tensor is there by its parts: <c>y.indices</c>, <c>y.values</c> and <c>y.dense_shape</c> if it is sparse,
    /// <c>y.flat_values</c> and <c>y.row_splits</c> if it is ragged.
    /// </remarks>
    /// <param name="Inputs">What to feed, by name.</param>
    /// <param name="Outputs">What to fetch, by name.</param>
    public sealed record Signature(IReadOnlyDictionary<string, Output> Inputs, IReadOnlyDictionary<string, Output> Outputs);
}
