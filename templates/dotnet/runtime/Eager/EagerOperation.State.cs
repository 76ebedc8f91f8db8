namespace OpDoc.TensorFlow;

// Keeps the state and the memory of one call apart from those of another.
public sealed partial class EagerOperation
{
    /// <summary>A variable of this name is in no container, and is freed with its last handle.</summary>
    const string Anonymous = "cd2c89b7-88b7-44c8-ad83-06c2a9158347";

    /// <summary>Calls with equal attrs share a kernel, so two unnamed tables or queues would be one.</summary>
    void KeepStateApart()
    {
        if (op.Name == "OneShotIterator") NameIfBlank("container", SharedNames.Fresh()); // It refuses a shared name.
        else if (op.Name == "VarHandleOp") NameIfBlank(SharedNames.Attr, Anonymous);
        else if (op.MakesNamedResource)
            NameIfBlank(SharedNames.Attr, Serialized("use_node_name_sharing").Number((int)AttrKind.Bool) != 0 ? op.Name : SharedNames.Fresh());
    }

    void NameIfBlank(string attr, string name)
    {
        if (Position(attr) is not (>= 0 and int given) || attrs[given].IsBlank) SetAttrString(attr, name);
    }

    /// <summary>TensorFlow would make a kernel for each value, and keep it for good.</summary>
    Tensor Constant()
    {
        if (Position("value") is not (>= 0 and int given) || attrs[given].Value is not Tensor value) return Run(inputs, null)[0];
        var type = (DataType)Serialized("dtype").Number((int)AttrKind.Type);
        if (type != 0) value = value.Fitted(type);
        if (value.Type != type) throw new TensorFlowException(StatusCode.InvalidArgument, $"The dtype of a Const is {type}, but its value is of type {value.Type}.");
        return value.IsWritable ? value.Copy() : value.Alias();
    }

    /// <summary>Runs it so that no state and no result is left sharing memory that will be written.</summary>
    Tensor[] RunGuarded(int[]? outputLengths)
    {
        // A dense table takes the tensors that it imports for its buckets, and exports the buckets themselves.
        bool imports = op.Name.StartsWith(OpDefinition.TableImport, StringComparison.Ordinal), exports = op.Name == "LookupTableExportV2";
        if (!hasWritable && !imports && !exports) return Run(inputs, outputLengths);

        bool keeps = op.MayKeepInput || op.CallsFunctions || Array.Exists(op.Outputs, output => Tensor.IsOpaque(output.Type));
        using var standIns = new Disposables();
        Tensor[] given = Array.ConvertAll(inputs, input =>
            (input.IsWritable && keeps) || (imports && !Tensor.IsOpaque(input.Type)) ? standIns.Add(input.Copy())
            : input.IsWritable ? standIns.Add(input.Alias())
            : input);
        return Array.ConvertAll(Run(given, outputLengths), output =>
            !Tensor.IsOpaque(output.Type) && (exports || Array.Exists(inputs, input => input.IsWritable && input.Holds(output)))
                ? standIns.Add(output).Copy()
                : output);
    }
}
