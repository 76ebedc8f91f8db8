namespace OpDoc.TensorFlow;

/// <summary>What the operators do: run an op on tensors, or add it to the graph of an output.</summary>
internal static class Arithmetic
{
    public static Tensor Apply(string op, Tensor x) => Eager.NewOperation(op).AddInput(x, nameof(x)).Execute().Output(0);

    public static Tensor Apply(string op, Tensor x, Tensor y) =>
        Eager.NewOperation(OpFor(op, x?.Type)).AddInput(x!, nameof(x)).AddInput(y, nameof(y)).Execute().Output(0);

    public static Output Apply(string op, Output x) => GraphOf(x).NewOperation(op).AddInput(x, nameof(x)).FinishOperation();

    public static Output Apply(string op, Output x, Output y) =>
        GraphOf(x).NewOperation(OpFor(op, x.OutputType)).AddInput(x, nameof(x)).AddInput(y, nameof(y)).FinishOperation();

    public static Output Apply(string op, Output x, Tensor y) => Apply(op, x, ConstantBeside(x, y));

    public static Output Apply(string op, Tensor x, Output y) => Apply(op, ConstantBeside(y, x), y);

    /// <summary>AddV2 takes no strings.</summary>
    static string OpFor(string op, DataType? type) => type == DataType.String && op == "AddV2" ? "Add" : op;

    static GraphBase GraphOf(Output operand) => (operand ?? throw new ArgumentNullException(nameof(operand))).Operation.Graph;

    static Output ConstantBeside(Output output, Tensor operand) =>
        GraphOf(output).Constant((operand ?? throw new ArgumentNullException(nameof(operand))).Fitted(output.OutputType));
}
