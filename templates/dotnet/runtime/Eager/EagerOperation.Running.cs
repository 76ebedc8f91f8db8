using System.Runtime.CompilerServices;
using System.Text.RegularExpressions;

namespace OpDoc.TensorFlow;

// The calls to TensorFlow. A small op takes two microseconds, so these allocate only the results.
public sealed unsafe partial class EagerOperation
{
    const int MostOnStack = 8;

    Tensor[] Run(Tensor[] given, int[]? outputLengths)
    {
        int count = outputLengths is null ? op.Outputs.Length : 0;
        foreach (int length in outputLengths.AsSpan()) count = checked(count + length);
        InlineArray8<Lease> fewLeases = default;
        InlineArray8<nint> fewHandles = default, fewResults = default;
        Span<Lease> leases = given.Length <= MostOnStack ? fewLeases[..given.Length] : new Lease[given.Length];
        Span<nint> handles = given.Length <= MostOnStack ? fewHandles[..] : new nint[given.Length];
        Span<nint> results = count <= MostOnStack ? fewResults[..] : new nint[count];
        nint status = Status.Pointer;
        bool succeeded = false;
        try
        {
            for (int i = 0; i < given.Length; i++) handles[i] = (leases[i] = given[i].LeaseEagerHandle()).Pointer;
            fixed (nint* input = handles, output = results) count = Call(input, output, count, status);
            succeeded = true;
        }
        finally
        {
            if (!succeeded || op.NeedsRewriting) EagerContext.Abandon();
            foreach (Lease lease in leases) lease.Dispose();
        }
        var outputs = new Tensor[count];
        for (int i = 0; i < count; i++) outputs[i] = Tensor.FromEagerHandle(results[i], status);
        return outputs;
    }

    /// <summary>Returns the number of results.</summary>
    int Call(nint* handles, nint* results, int room, nint status)
    {
        nint call = EagerContext.Begin(op, Eager.Device, status);
        for (int i = 0; i < attrCount; i++) Apply(call, attrs[i], status);
        if (lengths is null || infersAttrs)
        {
            for (int i = 0; i < inputs.Length; i++)
            {
                Native.TFE_OpAddInput(call, handles[i], status);
                Status.Check(status);
            }
        }
        else
        {
            for (int i = 0; i < lengths.Length; handles += lengths[i++])
            {
                if (op.Inputs[i].IsList) Native.TFE_OpAddInputList(call, handles, lengths[i], status);
                else Native.TFE_OpAddInput(call, *handles, status);
                Status.Check(status);
            }
        }
        Native.TFE_Execute(call, results, &room, status);
        return Native.TF_GetCode(status) == StatusCode.Ok ? room : throw Failure();
    }

    void Apply(nint call, in AttrValue attr, nint status)
    {
        byte[] name = op.Attrs.TryGetValue(attr.Name, out OpDefinition.Attr? declared) ? declared.NativeName : BinaryString.ToBytes(attr.Name + '\0');
        switch (attr.Kind, attr.IsList)
        {
            case (AttrKind.Int, false): Native.TFE_OpSetAttrInt(call, name, attr.Number); break;
            case (AttrKind.Float, false): Native.TFE_OpSetAttrFloat(call, name, attr.Float); break;
            case (AttrKind.Bool, false): Native.TFE_OpSetAttrBool(call, name, (byte)attr.Number); break;
            case (AttrKind.Type, false): Native.TFE_OpSetAttrType(call, name, Known((DataType)attr.Number, attr.Name)); break;
            case (AttrKind.String, false): Native.TFE_OpSetAttrString(call, name, (byte[])attr.Value!, (nuint)((byte[])attr.Value!).Length); break;
            case (AttrKind.Int, true): Native.TFE_OpSetAttrIntList(call, name, (long[])attr.Value!, (int)attr.Number); break;
            default:
                if (attr.Kind == AttrKind.Type) foreach (DataType type in (DataType[])attr.Value!) Known(type, attr.Name);
                byte[] proto = attr.ToProto(static function => EagerContext.Current.Enlist(function));
                Native.TFE_OpSetAttrValueProto(call, name, proto, (nuint)proto.Length, status);
                Status.Check(status);
                break;
        }
    }

    /// <summary>Zero is TensorFlow's own way to give no type.</summary>
    DataType Known(DataType type, string attr) => type == 0 || Enum.IsDefined(type)
        ? type
        : throw new TensorFlowException(StatusCode.InvalidArgument, $"The attr '{attr}' of {op.Name} is {type}, which is no type.");

    /// <summary>TensorFlow's error, with the input's name where it gives only a position.</summary>
    TensorFlowException Failure()
    {
        TensorFlowException error = Status.Take()!;
        if (op.CallsFunctions || op.HasState) EagerContext.Current.Stragglers.NoteFailure();
        return InputPosition().Match(error.Message) is { Success: true } match && int.Parse(match.Groups[1].Value) is int position && position < inputs.Length
            ? new(error.Code, $"{op.Name}: input '{ArgumentAt(position).Name}': {error.Message}")
            : error;
    }

    [GeneratedRegex(@"input #([0-9]{1,9})\(zero-based\)")]
    private static partial Regex InputPosition();
}
