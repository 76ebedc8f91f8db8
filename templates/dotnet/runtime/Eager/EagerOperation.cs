namespace OpDoc.TensorFlow;

/// <summary>One call of an op: add its inputs in order, set its attrs, then call <see cref="Execute"/>.</summary>
public sealed partial class EagerOperation : AttrSetters<EagerOperation>
{
    readonly OpDefinition op;

    /// <summary>The tensors of the inputs, with lists flattened.</summary>
    Tensor[] inputs;

    /// <summary>How many tensors each input has; null if the op takes no list.</summary>
    int[]? lengths;

    AttrValue[] attrs = [];
    int argumentCount, tensorCount, attrCount;
    bool hasLiteral, hasWritable, infersAttrs, executed;

    internal EagerOperation(OpDefinition op) => (this.op, inputs) = (op, new Tensor[op.Inputs.Length]);

    /// <summary>Adds the next input.</summary>
    /// <param name="input">A tensor.</param>
    /// <param name="name">What an exception calls it.</param>
    public EagerOperation AddInput(Tensor input, string name = "input")
    {
        ArgumentNullException.ThrowIfNull(input, name);
        TakeArgument(isList: false, name);
        Append(input);
        return this;
    }

    /// <summary>Adds the next input, which is a list.</summary>
    /// <param name="inputs">Tensors.</param>
    /// <param name="name">What an exception calls it.</param>
    public EagerOperation AddInputList(Tensor[] inputs, string name = "inputs")
    {
        ArgumentNullException.ThrowIfNull(inputs, name);
        for (int i = 0; i < inputs.Length; i++)
            if (inputs[i] is null) throw Check.NullItem(name, i);
        int position = TakeArgument(isList: true, name);
        // TensorFlow's own inference reads the first tensor of a list that has none, and looks for a second list in the wrong place.
        infersAttrs |= inputs.Length == 0 || lengths is not null;
        if (lengths is null) (lengths = new int[op.Inputs.Length]).AsSpan().Fill(1);
        lengths[position] = inputs.Length;
        Array.Resize(ref this.inputs, this.inputs.Length + inputs.Length - 1);
        foreach (Tensor input in inputs) Append(input);
        return this;
    }

    /// <summary>Runs the op.</summary>
    /// <exception cref="TensorFlowException">TensorFlow refuses an input or an attr, or the op fails.</exception>
    public EagerResults Execute()
    {
        // Every eager op comes through here: operators, slices, functions and datasets too.
        RequireUnexecuted();
        if (argumentCount < op.Inputs.Length) throw new InvalidOperationException($"{op.Name} also needs the input '{op.Inputs[argumentCount].Name}'.");
        if (hasLiteral) FitLiterals();
        if (lengths is not null) CheckLists();
        if (op.HasState) KeepStateApart();
        if (op.NeedsRewriting) SetDefaults();
        executed = true;
        int[]? outputLengths = op.GivesLists ? OutputLengths() : null;
        Tensor[] outputs = op.Name == "Const" ? [Constant()] : op.HasState || hasWritable ? RunGuarded(outputLengths) : Run(inputs, outputLengths);
        if (outputs is [{ Type: DataType.Variant } dataset]) dataset.ElementTypes = ElementTypes();
        if (GradientTape.AnyIsOpen) GradientTape.Record(op.Name, inputs, outputs, ReadAttr);
        return new EagerResults(outputs, outputLengths);
    }

    private protected override void Add(in AttrValue attr)
    {
        RequireUnexecuted();
        int position = Position(attr.Name);
        if (position < 0 && (position = attrCount++) == attrs.Length) Array.Resize(ref attrs, Math.Max(2 * attrs.Length, Math.Clamp(op.Attrs.Count - 1, 1, 4)));
        attrs[position] = attr;
    }

    int Position(string attr)
    {
        for (int i = 0; i < attrCount; i++)
            if (attrs[i].Name == attr) return i;
        return -1;
    }

    /// <summary>The AttrValue that an attr was given, or else its default.</summary>
    ProtoReader Serialized(string attr) =>
        Position(attr) is >= 0 and int given ? new(attrs[given].ToProto(function => function.Name)) : op.Attrs.GetValueOrDefault(attr)?.Default ?? default;

    void RequireUnexecuted()
    {
        if (executed) throw new InvalidOperationException($"This {op.Name} has been executed already.");
    }

    int TakeArgument(bool isList, string name)
    {
        RequireUnexecuted();
        if (argumentCount < op.Inputs.Length && op.Inputs[argumentCount].IsList == isList) return argumentCount++;
        throw new ArgumentException(
            argumentCount == op.Inputs.Length ? $"{op.Name} takes only {argumentCount} inputs."
            : $"The input '{op.Inputs[argumentCount].Name}' of {op.Name} is {(isList ? "one tensor, not a list" : "a list")}.", name);
    }

    void Append(Tensor input)
    {
        hasLiteral |= input.Literal is not null;
        hasWritable |= input.IsWritable;
        inputs[tensorCount++] = input;
    }

    /// <summary>The input that the tensor at a position belongs to.</summary>
    OpDefinition.Argument ArgumentAt(int position)
    {
        if (lengths is null) return op.Inputs[position];
        int argument = 0;
        while ((position -= lengths[argument]) >= 0) argument++;
        return op.Inputs[argument];
    }
}
