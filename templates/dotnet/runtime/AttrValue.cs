namespace OpDoc.TensorFlow;

/// <summary>Each is numbered as its field of an AttrValue.</summary>
internal enum AttrKind { Serialized = 0, String = 2, Int = 3, Float = 4, Bool = 5, Type = 6, Shape = 7, Tensor = 8, Function = 10 }

/// <summary>An attr as the caller gave it.</summary>
/// <param name="Name">The attr's name.</param>
/// <param name="Kind">Its kind, or that of its items.</param>
/// <param name="Number">An int, a bool, a type or the bits of a float; for a list, its length.</param>
/// <param name="Value">Any other value, with a string as its bytes; for a list, an array.</param>
/// <param name="IsList">Whether it is a list.</param>
internal readonly record struct AttrValue(string Name, AttrKind Kind, long Number, object? Value, bool IsList = false)
{
    const int ListField = 1, ListedFunctionField = 9;

    public bool IsBlank => Kind == AttrKind.String && Value is byte[] { Length: 0 };

    public float Float => BitConverter.Int32BitsToSingle((int)Number);

    /// <param name="enlist">Makes a function known where the op will run, and gives the name to call it by.</param>
    public byte[] ToProto(Func<Function, string> enlist)
    {
        if (Kind == AttrKind.Serialized) return (byte[])Value!;
        (var writer, int field) = (new ProtoWriter(), Field(Kind, IsList));
        object? only = Kind switch { AttrKind.Float => Float, AttrKind.Int or AttrKind.Bool or AttrKind.Type => Number, _ => Value };
        foreach (object? item in IsList ? (Array)Value! : new[] { only })
            _ = Kind switch
            {
                AttrKind.String => writer.Bytes(field, (byte[])item!),
                AttrKind.Float => writer.Float(field, (float)item!),
                AttrKind.Shape => writer.Bytes(field, TensorShape.ToProto((long[]?)item)),
                AttrKind.Tensor => writer.Bytes(field, ((Tensor)item!).ToProto().Span.ToArray()),
                AttrKind.Function => writer.Message(field, new ProtoWriter().Text(1, enlist((Function)item!))),
                _ => writer.Number(field, Convert.ToInt64(item)),
            };
        return (IsList ? new ProtoWriter().Message(ListField, writer) : writer).ToArray();
    }

    /// <summary>A serialized AttrValue, in the type that a generated method takes.</summary>
    /// <param name="proto">The AttrValue.</param>
    /// <param name="declared">The attr's type in its OpDef, if it is there. An empty list does not tell its own.</param>
    public static object Read(ProtoReader proto, string? declared)
    {
        bool isList = proto.Has(ListField) || declared?.StartsWith("list(", StringComparison.Ordinal) == true;
        ProtoReader items = isList ? proto.Message(ListField) : proto;
        AttrKind kind = Enum.GetValues<AttrKind>().FirstOrDefault(
            each => items.Has(Field(each, isList)) || declared == $"list({(each == AttrKind.Function ? "func" : $"{each}".ToLowerInvariant())})", AttrKind.String);
        int field = Field(kind, isList);
        Array values = kind switch
        {
            AttrKind.Int => items.Numbers(field).ToArray(),
            AttrKind.Float => items.Floats(field).ToArray(),
            AttrKind.Bool => items.Numbers(field).Select(number => number != 0).ToArray(),
            AttrKind.Type => items.Numbers(field).Select(number => (DataType)number).ToArray(),
            AttrKind.Shape => items.Messages(field).Select(TensorShape.FromProto).ToArray(),
            AttrKind.Tensor => items.Messages(field).Select(tensor => Tensor.FromProto(tensor.Span)).ToArray(),
            AttrKind.Function => items.Messages(field).Select(function => Function.Named(function.Text(1))).ToArray(),
            _ => items.Messages(field).Select(text => BinaryString.FromBytes(text.Span.ToArray())).ToArray(),
        };
        return isList || values.Length == 0 ? values : values.GetValue(values.Length - 1)!;
    }

    static int Field(AttrKind kind, bool isList) => isList && kind == AttrKind.Function ? ListedFunctionField : (int)kind;
}
