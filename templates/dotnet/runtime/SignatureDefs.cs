namespace OpDoc.TensorFlow;

/// <summary>Reads a SavedModel's signatures. A sparse, ragged or other composite tensor becomes its parts: <c>x.values</c>.</summary>
internal static class SignatureDefs
{
    // The classes of a TypeSpecProto.
    const int Sparse = 1, IndexedSlices = 2, Ragged = 3, ExtensionType = 13;

    public static Dictionary<string, SavedModel.Signature> Read(byte[] metaGraphDef, GraphBase graph) =>
        new ProtoReader(metaGraphDef).Map(5, signature => signature)
            .Where(entry => entry.Key is not ("__saved_model_init_op" or "__saved_model_train_op"))
            .OrderBy(entry => entry.Key, StringComparer.Ordinal)
            .ToDictionary(entry => entry.Key, entry => new SavedModel.Signature(Tensors(entry.Value, 1, graph), Tensors(entry.Value, 2, graph)));

    static SortedDictionary<string, Output> Tensors(ProtoReader signature, int field, GraphBase graph)
    {
        var tensors = new SortedDictionary<string, Output>(StringComparer.Ordinal);
        // Dense tensors come first, so that they keep their names.
        var infos = signature.Map(field, info => info).OrderBy(entry => !entry.Value.Has(1)).ThenBy(entry => entry.Key, StringComparer.Ordinal);
        foreach ((string key, string tensor) in infos.SelectMany(entry => Parts(entry.Key, entry.Value)))
        {
            // An entry may name an operation that has no output.
            if (tensor == "" || graph.FindOperation(tensor) is { NumOutputs: 0 }) continue;
            for (string name = key; !tensors.TryAdd(name, graph.GetOutput(tensor));) name += "_";
        }
        return tensors;
    }

    /// <summary>The tensors that a TensorInfo could name. Most are empty.</summary>
    static IEnumerable<(string Key, string Tensor)> Parts(string key, ProtoReader info)
    {
        (ProtoReader sparse, ProtoReader composite) = (info.Message(4), info.Message(5));
        ProtoReader[] components = [.. composite.Messages(2)];
        string[] names = PartNames(composite.Message(1), components.Length);
        return
        [
            (key, info.Text(1)), ($"{key}.values", sparse.Text(1)), ($"{key}.indices", sparse.Text(2)), ($"{key}.dense_shape", sparse.Text(3)),
            .. components.SelectMany((component, i) => Parts($"{key}.{names.ElementAtOrDefault(i) ?? $"{i}"}", component)),
        ];
    }

    /// <summary>Empty if the parts have no names.</summary>
    static string[] PartNames(ProtoReader spec, int count) => spec.Number(1) switch
    {
        Sparse => ["indices", "values", "dense_shape"],
        IndexedSlices => ["values", "indices", "dense_shape"],
        Ragged => count == 2 ? ["flat_values", "row_splits"] : [.. Enumerable.Range(0, count).Select(i => i == 0 ? "flat_values" : $"row_splits_{i - 1}")],
        ExtensionType when Array.ConvertAll(Tuple(spec.Message(2)), Tuple) is var fields
            && fields.Length == count && fields.All(field => field is [_, var value] && value.Has(33)) => [.. fields.Select(field => field[0].Text(13))],
        _ => [],
    };

    static ProtoReader[] Tuple(ProtoReader structuredValue) => [.. structuredValue.Message(52).Messages(1)];
}
