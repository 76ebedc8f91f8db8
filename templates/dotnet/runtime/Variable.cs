namespace OpDoc.TensorFlow;

/// <summary>A tensor that eager ops can change. Where a <see cref="Tensor"/> is expected, it stands for its present value.</summary>
/// <remarks>Every <see cref="GradientTape"/> follows it. No <see cref="TensorScope"/> disposes it.</remarks>
public sealed class Variable : IDisposable
{
    readonly long[] shape;

    /// <summary>A variable with the type, the shape and the value of a tensor.</summary>
    /// <param name="initial">Its first value.</param>
    /// <param name="name">What a <see cref="Checkpoint"/> calls it.</param>
    public Variable(Tensor initial, string name = "")
    {
        ArgumentNullException.ThrowIfNull(initial);
        (Name, Type, shape) = (Check.Name(name), initial.Type, initial.Shape);
        Handle = Eager.NewOperation("VarHandleOp").SetAttrType("dtype", Type).SetAttrShape("shape", shape).Execute().Output(0);
        Handle.Scope = null;
        Assign(initial);
    }

    /// <summary>What a <see cref="Checkpoint"/> calls it.</summary>
    public string Name { get; }

    /// <summary>The type of its elements.</summary>
    public DataType Type { get; }

    /// <summary>The size of each dimension.</summary>
    public long[] Shape => [.. shape];

    /// <summary>What ops such as <c>ResourceApplyAdam</c> and <c>ResourceGather</c> take.</summary>
    public Tensor Handle { get; }

    /// <summary>Its present value.</summary>
    public static implicit operator Tensor(Variable variable) => (variable ?? throw new ArgumentNullException(nameof(variable))).Read();

    /// <summary>Its present value, which later changes leave as it is.</summary>
    public Tensor Read() => Eager.NewOperation("ReadVariableOp").AddInput(Handle).SetAttrType("dtype", Type).Execute().Output(0);

    /// <summary>Gives it another value of its shape.</summary>
    public void Assign(Tensor value) => Change("AssignVariableOp", value);

    /// <summary>Adds a value of its shape to it.</summary>
    public void AssignAdd(Tensor value) => Change("AssignAddVariableOp", value);

    /// <summary>Subtracts a value of its shape from it.</summary>
    public void AssignSub(Tensor value) => Change("AssignSubVariableOp", value);

    /// <summary>Frees it.</summary>
    public void Dispose() => Handle.Dispose();

    /// <summary>Its present value.</summary>
    public override string ToString()
    {
        using Tensor value = Read();
        return value.ToString();
    }

    internal static void RequireFit(string name, DataType type, long[]? shape, Tensor value)
    {
        if (value.Type != type || !TensorShape.Fits(value.Shape, shape))
            throw new ArgumentException(
                $"The variable '{name}' is a {type} of shape {TensorShape.Format(shape ?? [])}, and cannot take a {value.Type} of shape {TensorShape.Format(value.Shape)}.");
    }

    void Change(string op, Tensor value)
    {
        ArgumentNullException.ThrowIfNull(value);
        RequireFit(Name, Type, shape, value = value.Fitted(Type));
        Eager.NewOperation(op).AddInput(Handle).AddInput(value).Execute();
    }
}

/// <summary>A variable of a graph, of which each session has its own. Where an <see cref="Output"/> is expected, it stands for its <see cref="Value"/>.</summary>
public sealed class GraphVariable
{
    readonly Lazy<(Output Value, Operation Assignment)> restorer;

    /// <summary>Adds a variable to the graph of its first value. Run <see cref="Initializer"/>, or restore it, before it is used.</summary>
    /// <param name="initial">Its first value, which gives its type and shape.</param>
    /// <param name="name">What the graph and a <see cref="Checkpoint"/> call it.</param>
    public GraphVariable(Output initial, string name = "")
    {
        ArgumentNullException.ThrowIfNull(initial);
        GraphBase graph = initial.Operation.Graph;
        (Name, Type, Shape) = (Check.Name(name), initial.OutputType, initial.Shape);
        Handle = graph.NewOperation("VarHandleOp", name == "" ? null : name).SetAttrType("dtype", Type).SetAttrShape("shape", Shape).FinishOperation();
        (Initializer, Value) = (Assign(initial), Read());
        restorer = new(() =>
        {
            Output fed = graph.NewOperation("Placeholder").SetAttrType("dtype", Type).FinishOperation();
            return (fed, Assign(fed));
        });
    }

    /// <summary>What a <see cref="Checkpoint"/> calls it.</summary>
    public string Name { get; }

    /// <summary>The type of its elements.</summary>
    public DataType Type { get; }

    /// <summary>What is known of its shape.</summary>
    public long[]? Shape { get; }

    /// <summary>What ops such as <c>ResourceApplyAdam</c> and <c>ResourceGather</c> take.</summary>
    public Output Handle { get; }

    /// <summary>Gives it its first value.</summary>
    public Operation Initializer { get; }

    /// <summary>Its value, read once in each run.</summary>
    public Output Value { get; }

    internal (Output Value, Operation Assignment) Restorer => restorer.Value;

    /// <summary>Its <see cref="Value"/>.</summary>
    public static implicit operator Output(GraphVariable variable) => (variable ?? throw new ArgumentNullException(nameof(variable))).Value;

    /// <summary>Adds another read, which can wait for a change through <see cref="GraphBase.WithControlDependencies"/>.</summary>
    public Output Read() => On("ReadVariableOp").SetAttrType("dtype", Type).FinishOperation();

    /// <summary>Adds an operation that gives it another value of its shape.</summary>
    public Operation Assign(Output value) => On("AssignVariableOp").AddInput(value, nameof(value)).SetAttrBool("validate_shape", true).FinishOperation();

    /// <summary>Adds an operation that adds a value of its shape to it.</summary>
    public Operation AssignAdd(Output value) => On("AssignAddVariableOp").AddInput(value, nameof(value)).FinishOperation();

    /// <summary>Adds an operation that subtracts a value of its shape from it.</summary>
    public Operation AssignSub(Output value) => On("AssignSubVariableOp").AddInput(value, nameof(value)).FinishOperation();

    OperationDescription On(string op) => Handle.Operation.Graph.NewOperation(op).AddInput(Handle);
}
