using System.Security.Cryptography;

namespace OpDoc.TensorFlow;

/// <summary>A function under a name made from its definition, since eager ops have one namespace, which lasts for good.</summary>
internal sealed class EagerFunction
{
    readonly Dictionary<string, ProtoReader> originals;
    readonly string suffix;

    /// <param name="name">The function's own name.</param>
    /// <param name="definitions">Its FunctionDef and those of the functions that it calls, by name.</param>
    public EagerFunction(string name, Dictionary<string, ProtoReader> definitions)
    {
        originals = definitions;
        ProtoReader[] ordered = [.. definitions.OrderBy(each => each.Key, StringComparer.Ordinal)
            .Select(each => each.Value.SortMaps(4, 5, 6, 7).Replace(3, node => node.SortMaps(5)))];
        byte[] all = new ProtoWriter().Repeated(1, ordered.Select(each => each.Span.ToArray())).ToArray();
        suffix = "_" + Convert.ToHexStringLower(SHA256.HashData(all), 0, 16);
        Name = name + suffix;
        Signature = new OpDefinition(definitions[name].Message(1));
        Definitions = [.. ordered.Select(each => InFunction(each).Span.ToArray())];
    }

    public string Name { get; }

    public OpDefinition Signature { get; }

    /// <summary>The FunctionDefs that a call needs.</summary>
    public byte[][] Definitions { get; }

    ProtoReader InFunction(ProtoReader function) => function
        .Replace(1, signature => signature.Replace(1, Renamed))
        .Replace(3, node => node.Replace(2, Renamed).Replace(5, entry => entry.Replace(2, InAttr)));

    ProtoReader InAttr(ProtoReader value) => value.Replace(10, InCall).Replace(1, list => list.Replace(9, InCall));

    ProtoReader InCall(ProtoReader nameAndAttrs) => nameAndAttrs.Replace(1, Renamed);

    ProtoReader Renamed(ProtoReader name) => originals.ContainsKey($"{name}") ? new(BinaryString.ToBytes(name + suffix)) : name;
}
