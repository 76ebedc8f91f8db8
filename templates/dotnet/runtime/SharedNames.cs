using System.Collections.Concurrent;
using System.Runtime.InteropServices;
using System.Text;

namespace OpDoc.TensorFlow;

/// <summary>Names the resources that the caller left unnamed, where TensorFlow would take them all for one.</summary>
internal static class SharedNames
{
    public const string Attr = "shared_name";

    static readonly ConcurrentDictionary<string, bool> OpsInNeed = new(OpFacts.SharedWhenUnnamed.ToDictionary(name => name, _ => true));

    /// <summary>Whether each node of the op needs a name of its own.</summary>
    public static bool AreNeededBy(string opType) => OpsInNeed.ContainsKey(opType);

    /// <summary>The node's own name would not do: a function's body and its caller may both have a node of that name.</summary>
    public static string Fresh() => $"{OpFacts.GivenNamePrefix}{Guid.NewGuid():N}";

    /// <summary>Nothing says how a custom kernel treats an empty name, unless it has the attr with which tables choose.</summary>
    public static void NoteCustomOp(OpDefinition op)
    {
        if (op.MakesNamedResource && !op.Attrs.ContainsKey("use_node_name_sharing")) OpsInNeed[op.Name] = true;
    }

    /// <summary>A GraphDef with fresh names for those that were given, so that each import has resources of its own.</summary>
    /// <remarks>Its functions stay as they are, since a graph refuses two that differ under one name.</remarks>
    public static byte[] Renewed(byte[] graphDef)
    {
        byte[] prefix = Encoding.ASCII.GetBytes(OpFacts.GivenNamePrefix);
        if (graphDef.AsSpan().IndexOf(prefix) < 0) return graphDef;
        byte[] renewed = [.. graphDef];
        try
        {
            foreach (ProtoReader attr in new ProtoReader(renewed).Messages(1).SelectMany(node => node.Messages(5)).Where(attr => attr.Text(1) == Attr))
            {
                // A fresh name is as long as the old one, so the lengths in the proto stay true.
                (byte[] fresh, ProtoReader name) = (Encoding.ASCII.GetBytes(Fresh()), attr.Message(2).Message(2));
                if (name.Span.StartsWith(prefix) && name.Span.Length == fresh.Length) fresh.CopyTo(MemoryMarshal.AsMemory(name.Memory));
            }
        }
        catch (InvalidDataException)
        {
            // TensorFlow refuses it, and says so.
        }
        return renewed;
    }
}
