using System.Text.RegularExpressions;

namespace OpDoc.TensorFlow;

// The types and lengths that follow from the inputs and attrs.
public sealed partial class EagerOperation
{
    static readonly DataType[] UsualTypes = [DataType.Float, DataType.Double, DataType.Int32, DataType.Int64];

    void FitLiterals()
    {
        for (int i = 0; i < inputs.Length; i++)
            if (inputs[i].Literal is { } literal) inputs[i] = inputs[i].Fitted(TypeFor(ArgumentAt(i), literal));
    }

    /// <summary>The type that the op fixes, or that of a tensor which shares the type attr, or else one that the attr allows.</summary>
    DataType TypeFor(OpDefinition.Argument argument, Literal literal)
    {
        if (argument.TypeAttr == "") return argument.Type != 0 ? argument.Type : literal.Type;
        for (int i = 0; i < inputs.Length; i++)
        {
            if (ArgumentAt(i).TypeAttr != argument.TypeAttr) continue;
            if (inputs[i].Literal is not { } other) return inputs[i].Type;
            literal = Literal.Wider(literal, other);
        }
        OpDefinition.Attr attr = op.Attrs[argument.TypeAttr];
        return attr.Allows(literal.Type) ? literal.Type : AllowedType(attr, literal);
    }

    static DataType AllowedType(OpDefinition.Attr attr, Literal literal) => UsualTypes
        .Prepend((DataType)attr.Default.Number((int)AttrKind.Type)).Concat(attr.AllowedTypes)
        .FirstOrDefault(type => attr.Allows(type) && literal.Fits(type), literal.Type);

    // TensorFlow compares only the total length.
    void CheckLists()
    {
        for (int i = 0, start = 0; i < lengths!.Length; start += lengths[i++])
        {
            OpDefinition.Argument argument = op.Inputs[i];
            if (argument.IsList && Length(argument.LengthAttr) is int wanted && wanted != lengths[i])
                throw new TensorFlowException(
                    StatusCode.InvalidArgument, $"The input '{argument.Name}' of {op.Name} must have {wanted} tensors, as {argument.LengthAttr} says, but has {lengths[i]}.");
            if (!infersAttrs) continue;
            DataType[] types = Array.ConvertAll(inputs[start..(start + lengths[i])], input => input.Type);
            if (IsUnset(argument.NumberAttr)) SetAttrInt(argument.NumberAttr, types.Length);
            if (IsUnset(argument.TypeListAttr)) SetAttrTypeList(argument.TypeListAttr, types);
            if (IsUnset(argument.TypeAttr) && types.Length > 0) SetAttrType(argument.TypeAttr, types[0]);
        }
    }

    /// <summary>TensorFlow does not fill them in when it runs an op as a graph.</summary>
    void SetDefaults()
    {
        foreach ((string name, OpDefinition.Attr attr) in op.Attrs)
            if (IsUnset(name) && !attr.Default.Span.IsEmpty && !op.Inputs.Any(input => name == input.TypeAttr || name == input.LengthAttr))
                SetAttrValueProto(name, attr.Default.Span.ToArray());
    }

    bool IsUnset(string attr) => attr != "" && Position(attr) < 0;

    int[] OutputLengths()
    {
        var found = new int[op.Outputs.Length];
        for (int i = 0; i < found.Length; i++) found[i] = op.Outputs[i].IsList ? Length(op.Outputs[i].LengthAttr) : 1;
        return found;
    }

    /// <summary>The length that an <c>int</c> or <c>list(type)</c> attr gives a list.</summary>
    int Length(string attr)
    {
        int given = Position(attr);
        // TensorFlow refuses a length below the least, and says why.
        if (given >= 0 && attrs[given].Kind != AttrKind.Serialized) return (int)Math.Clamp(attrs[given].Number, 0, int.MaxValue);
        for (int i = 0; given < 0 && i < op.Inputs.Length; i++)
            if (op.Inputs[i].LengthAttr == attr) return lengths![i];
        ProtoReader value = Serialized(attr);
        return (int)Math.Clamp(value.Number((int)AttrKind.Int) + value.Message(1).Numbers((int)AttrKind.Type).Count(), 0, int.MaxValue);
    }

    /// <summary>An attr as <see cref="Operation.Attrs"/> gives it, whether it was set, inferred or left at its default.</summary>
    object? ReadAttr(string name)
    {
        if (op.Attrs.GetValueOrDefault(name) is not { } declared) return null;
        if (Position(name) is >= 0 and int given)
            return attrs[given] switch
            {
                { Kind: AttrKind.Bool, IsList: false } flag => flag.Number != 0,
                { Kind: AttrKind.Int, IsList: false } whole => whole.Number,
                { Kind: AttrKind.Int } list => list.Value,
                var other => AttrValue.Read(new(other.ToProto(EagerContext.Current.Enlist)), declared.Type),
            };
        if (Array.Exists(op.Inputs, input => input.NumberAttr == name)) return (long)Length(name);
        if (!Array.Exists(op.Inputs, input => input.TypeAttr == name || input.TypeListAttr == name)) return declared.DefaultValue;
        DataType[] types = [.. inputs.Where((_, at) => ArgumentAt(at).TypeAttr == name || ArgumentAt(at).TypeListAttr == name).Select(input => input.LastType)];
        return declared.Type == "type" ? types[0] : types;
    }

    /// <summary>If the op makes a dataset, the types of its elements; null if the op does not say.</summary>
    DataType[]? ElementTypes()
    {
        foreach (string attr in (ReadOnlySpan<string>)["output_types", "Toutput_types"])
        {
            if (!op.Attrs.ContainsKey(attr)) continue;
            return Position(attr) is >= 0 and int given
                ? attrs[given].Value as DataType[]
                : [.. inputs.Where((_, position) => ArgumentAt(position).TypeListAttr == attr).Select(input => input.Type)];
        }
        if (op.Name == "SparseTensorSliceDataset") return [DataType.Int64, inputs[1].Type, DataType.Int64];
        return op.Name.Contains("Dataset") && ReadsRecords().IsMatch(op.Name) ? [DataType.String] : inputs.FirstOrDefault()?.ElementTypes;
    }

    [GeneratedRegex(@"^(TextLine|TFRecord|FixedLengthRecord|(Experimental)?MatchingFiles)Dataset(V\d+)?$")]
    private static partial Regex ReadsRecords();
}
