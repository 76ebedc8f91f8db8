// The faults that are about .NET's own objects. tests/binding_faults.py has the right values, and all the other faults.
using System;
using System.Linq;
using OpDoc.TensorFlow;

using var graph = new Graph();
using var session = new Session(graph);

Output Ints(params int[] values) => graph.Constant(new Tensor(values));
Output Int(int value) => graph.Constant(new Tensor(value));
Output Text(string value) => graph.Constant(new Tensor(value));
string Run(params Output[] outputs) => string.Join(" ", session.Run(outputs).AsEnumerable());

void Show(string name, Func<object> observe)
{
    try { Console.WriteLine($"{name}\t{observe()}"); }
    catch (Exception error) { Console.WriteLine($"{name}\t{error.GetType().Name}"); }
}

Operation array = graph.TensorArrayV3(Int(2), DataType.Float);
Show("types of outputs", () => $"{array["handle"].OutputType} {array["flow"].OutputType}");
Operation parsed = graph.ParseSingleExample(Text(""), [Text("")], 0, [], ["k"], [], [[]]);
Show("lengths of empty lists", () =>
    new[] { "sparse_indices", "sparse_values", "sparse_shapes" }.Sum(name => parsed.OutputList(name).Length));
Show("iterating over outputs", () => Run(graph.Split(Int(0), Ints(1, 2, 3, 4), num_split: 2).Outputs));
Show("bytes as a scalar", () => Convert.ToHexString(session.Run(Text(BinaryString.FromBytes(0xFF, 0x00)))[0].Scalar<byte[]>()));
Show("keywords as names", () =>
{
    Output writer = graph.SummaryWriter();
    session.RunTargets(graph.Assert(graph.Constant(new Tensor(true)), [Int(1)]));
    graph.ImportEvent(writer, tfEvent: Text(""));
    graph.WriteImageSummary(
        writer, step: graph.Constant(new Tensor(1L)), Text("tag"), graph.Placeholder(DataType.Float), graph.Placeholder(DataType.Uint8));
    return Run(
        graph.GatherNd(parameters: Ints(5, 6), indices: Ints(1)),
        graph.StridedSlice(Ints(5, 6, 7), begin: Ints(1), end: Ints(3), strides: Ints(1)));
});
Output pair = graph.PlaceholderWithDefault(Ints(1, 2), TensorShape.Unknown);
Show("null shape", () => Run(graph.EnsureShape(pair, null)));
Show("class of a refusal", () => Run(graph.EnsureShape(pair, [])));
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
