// Faults met in other bindings. Faults.vb and Faults.fs print the same lines.
using System;
using System.Linq;
using OpDoc.TensorFlow;

using var graph = new Graph();
using var session = new Session(graph);

Output Ints(params int[] values) => graph.Constant(new Tensor(values));
Output Int(int value) => graph.Constant(new Tensor(value));
Output Text(string value) => graph.Constant(new Tensor(value));
string Run(params Output[] outputs) => string.Join(" ", session.Run(outputs).AsEnumerable());
string NodeDef(Operation operation) => Convert.ToHexString(operation.ToNodeDef());

void Show(string name, Func<object> observe)
{
    try { Console.WriteLine($"{name}\t{observe()}"); }
    catch (TensorFlowException error) { Console.WriteLine($"{name}\t{error.Code}"); }
    catch (Exception error) { Console.WriteLine($"{name}\t{error.GetType().Name}"); }
}

Function Arithmetic(string name, Func<Graph, Output, Output, Operation> apply, int operand)
{
    using var body = new Graph();
    Output x = body.Placeholder(DataType.Int32);
    return body.ToFunction(name, [x], [apply(body, x, body.Constant(new Tensor(operand)))]);
}

Show("list input", () => Run(graph.ConcatV2([Ints(1, 2), Ints(3)], Int(0))));
Show("required attr", () => Run(graph.Split(Int(0), Ints(1, 2, 3, 4), num_split: 2).Outputs));
Show("outputs by name", () =>
{
    Operation array = graph.TensorArrayV3(Int(2), DataType.Float);
    return $"{array["handle"].OutputType} {array["flow"].OutputType}";
});
Show("empty output lists", () =>
{
    Operation parsed = graph.ParseSingleExample(Text(""), [graph.Constant(new Tensor(new[] { 7L }))], 0, [], ["k"], [], [[1]]);
    int sparse = new[] { "sparse_indices", "sparse_values", "sparse_shapes" }.Sum(name => parsed.OutputList(name).Length);
    return $"{sparse} {Run(parsed.OutputList("dense_values"))}";
});
Show("function attrs", () => Run(graph.If(
    graph.Constant(new Tensor(true)), [Ints(3)], [DataType.Int32],
    Arithmetic("increment", (g, x, y) => g.AddV2(x, y), 1), Arithmetic("decrement", (g, x, y) => g.Sub(x, y), 1))));
// TensorFlow's shape function refuses an unknown rank for an input whose rank it knows, so that is hidden first.
Output pair = graph.PlaceholderWithDefault(Ints(1, 2), TensorShape.Unknown);
Show("unknown rank", () => Run(graph.EnsureShape(pair, TensorShape.Unknown), graph.EnsureShape(pair, null)));
Show("scalar shape", () => Run(graph.EnsureShape(pair, [])));
Show("keywords", () =>
{
    Output yes = graph.Constant(new Tensor(true)), writer = graph.SummaryWriter();
    session.RunTargets(graph.Assert(yes, [Int(1)]));
    graph.ImportEvent(writer, tfEvent: Text(""));
    graph.WriteImageSummary(
        writer, step: graph.Constant(new Tensor(1L)), Text("tag"), graph.Placeholder(DataType.Float), graph.Placeholder(DataType.Uint8));
    return Run(
        graph.Switch(Int(5), yes)["output_true"],
        graph.GatherNd(parameters: Ints(5, 6), indices: Ints(1)),
        graph.StridedSlice(Ints(5, 6, 7), begin: Ints(1), end: Ints(3), strides: Ints(1)));
});
Show("default names", () =>
{
    using var fresh = new Graph();
    return $"{fresh.Placeholder(DataType.Float).Name} {fresh.Placeholder(DataType.Float).Name}";
});
Show("bytes", () => Convert.ToHexString(
    session.Run(graph.StringJoin([Text("a"), Text("b")], separator: BinaryString.FromBytes(0xFF, 0x00)))[0].Scalar<byte[]>()));
Show("collections", () => Enumerable.Range(0, 100).Sum(_ =>
{
    var temporary = new Graph();
    Output x = temporary.Placeholder(DataType.Float);
    Output product = temporary.MatMul(x, temporary.Constant(new Tensor(new float[,] { { 3 } })));
    GC.Collect();
    GC.WaitForPendingFinalizers();
    return new Session(temporary).Run([x], [new Tensor(new float[,] { { 2 } })], [product])[0].Scalar<float>();
}));
Show("null string", () => new Tensor(new[] { "a", null }));
Show("disposed tensor", () =>
{
    var tensor = new Tensor(1);
    tensor.Dispose();
    return graph.Const(tensor, DataType.Int32);
});
Show("another graph", () => new Graph().Neg(Int(1)));
Show("batch function", () => Run(graph.BatchFunction(
    [Ints(1, 2)], [], Arithmetic("twice", (g, x, y) => g.Mul(x, y), 2), 1, 2, 1000, [DataType.Int32])));

using var built = new Graph();
Output Feed(string name, DataType type) => built.Placeholder(type, opName: name);
Output i = Feed("i", DataType.Int32), f = Feed("f", DataType.Float), s = Feed("s", DataType.String);
Show("DebugNumericSummary", () => NodeDef(built.DebugNumericSummary(f)));
Show("PrintV2", () => NodeDef(built.PrintV2(s)));
Show("SnapshotDataset", () => NodeDef(built.SnapshotDataset(Feed("v", DataType.Variant), s, [DataType.Float], [[]])));
Show("TPUReplicateMetadata", () => NodeDef(built.TPUReplicateMetadata(
    2, topology: BinaryString.FromBytes(0x0A, 0xFF, 0x00), use_tpu: false, device_assignment: [0, 1], host_compute_core: ["a"])));
Show("DynamicEnqueueTPUEmbeddingRaggedTensorBatch", () => NodeDef(built.DynamicEnqueueTPUEmbeddingRaggedTensorBatch(
    [i, i], [i, i], [f, f], s, i, [0, 1], combiners: ["sum", "mean"])));
