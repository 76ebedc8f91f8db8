// Eager execution from C#. test_eager.py holds what is expected.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Threading.Tasks;
using OpDoc.TensorFlow;
using static Observing;
using static OpDoc.TensorFlow.Ops;

Eager.Configure(new SessionOptions { InterOpThreads = 3 });
var a = new Tensor(new float[,] { { 1, 2 }, { 3, 4 } });
var counts = new Tensor(new[] { 7, -7 });
string Typed(params Tensor[] tensors) => Join(tensors.Select(tensor => $"{tensor.Type}:{tensor}"));

Show("the common program", () =>
{
    Tensor y = Relu(MatMul(a, a, transpose_b: true) * 2f - 1);
    var (values, indices) = TopKV2(y, 1);
    return $"{values} {indices} {Split(0, y, num_split: 2)[1]} {y[1, 0..1]} {Tensor.Pow(a, 2)[0]} {(1 - a / 2)[0]}";
});
Show("named outputs", () => Unique([3, 3, 5]).idx);
Show("lists in a tuple", () => ParseSingleExample("", [new Tensor(new[] { 7L })], 0, [], ["k"], [], [[1]]) is ([], [], [], [var only]) ? only : "");
Show("by name", () => Eager.NewOperation("Cast").AddInput(a).SetAttr("DstT", DataType.Int32).Execute().Output(0).Type);
Show("devices", () => Join(Eager.ListDevices().Select(device => device.Type)));
Show("placement", () =>
{
    object On(string device) { using (Eager.WithDevice(device)) return Outcome(() => Neg(1)); }
    return $"{On("/device:CPU:0")} {On("/device:GPU:7") is StatusCode} {Neg(1)}";
});

// Scalars.
Show("beside a tensor", () => Typed(new Tensor(2L) * 3, 0.5 * new Tensor(1f), new Tensor((Half)1) + 1, new Tensor(2) * 2f, new Tensor(1.0) / 4, new Tensor(1UL) * ulong.MaxValue));
Show("where the op decides", () => Typed(Sqrt(4), Range(0, 1, 0.5f), Fill([2], 1.5), OneHot(1, 2, 1f, 0), StringLength("abc"), Const(1, DataType.Half)));
Show("the sign of zero", () => Typed(1f / Identity(0f), 1f / Identity(-0f)));
Show("collections", () => Typed(Reshape(a, [-1]), Identity([[1, 2.5f], [3, 4]]), Identity([counts, [0, 1]]), a * [10, 1], Reshape([5], [])));
Show("changed by the type", () => Join(new Func<object>[]
{
    () => counts * 0.5f, () => new Tensor((byte)1) + -1, () => counts + (1L << 40), () => a + 16777217, () => a * 1e300, () => a * 1e-300, () => a * true, () => Mul(a, "2"),
}.Select(Outcome).Distinct()));
Show("what a refusal says", () => Refusal(() => _ = counts * 0.5f));
Show("tensors are not converted", () => Refusal(() => AddV2(a, new Tensor(1))));

// Operators and slices.
Show("integers divide as in .NET", () => $"{counts / 2} {counts % 2} {-counts} {counts < 0}");
Show("text", () => "sum: " + (counts + counts) + " " + (new Tensor("a") + new Tensor("b")));
Show("slices", () => Join([a[^1], a[.., 1], a[1.., ..^1], a[^0..], a[Subscript.Range(step: -1), 0], a[Subscript.Ellipsis, Subscript.NewAxis][0], a[-1, -1]]));
Show("past the end", () => $"{Outcome(() => a[2])} {Outcome(() => a[^0])} {Outcome(() => a[0, 0, 0])}");
Show("rows", () =>
{
    List<Tensor> rows = [];
    foreach (Tensor row in a) rows.Add(row);
    return Join(rows);
});
Show("operators in a graph", () =>
{
    using var graph = new Graph();
    Output x = graph.Placeholder(DataType.Double), y = (1 - graph.Neg(x) * 0.5f + x / graph.Abs(x))[1..];
    return "y" + y.Operation.OpType + Typed(new Session(graph).Run([x], [new Tensor(new[] { 1.0, 4.0 })], [y]));
});

// State.
Show("variables", () =>
{
    Tensor[] handles = [VarHandleOp(DataType.Int32, []), VarHandleOp(DataType.Int32, [])];
    AssignVariableOp(handles[0], 1);
    AssignVariableOp(handles[1], 2);
    return Join(handles.Select(handle => ReadVariableOp(handle, DataType.Int32)));
});
Show("queues", () =>
{
    QueueEnqueueV2(FIFOQueueV2([DataType.Int32]), [1]);
    QueueEnqueueV2(FIFOQueueV2([DataType.Int32], shared_name: "q"), [1]);
    return $"{QueueSizeV2(FIFOQueueV2([DataType.Int32]))} {QueueSizeV2(FIFOQueueV2([DataType.Int32], shared_name: "q"))}";
});
foreach (bool spanFirst in new[] { false, true })
    Show($"writing, span first: {spanFirst}", () =>
    {
        Tensor fed = Neg(new Tensor(new[] { -1, -2 })), variable = VarHandleOp(DataType.Int32, [2]);
        Span<int> kept = spanFirst ? fed.AsSpan<int>() : default;
        AssignVariableOp(variable, fed);
        (Tensor same, Tensor part, Tensor dataset) = (Identity(fed), fed[..1], TensorDataset([fed], [[2]]));
        (spanFirst ? kept : fed.AsSpan<int>())[0] = 99;
        ReadVariableOp(variable, DataType.Int32).AsSpan<int>()[1] = 98;
        return Join([fed + 0, same, part, dataset.AsDataset().Single()[0], ReadVariableOp(variable, DataType.Int32)]);
    });
Show("a dense table's export", () =>
{
    Tensor table = MutableDenseHashTableV2(-1L, -2L, DataType.Int64, initial_num_buckets: 4);
    Tensor exported = LookupTableExportV2(table, DataType.Int64, DataType.Int64).values;
    LookupTableInsertV2(table, [1L], [7L]);
    return exported.Flat<long>().Sum();
});

// Functions and datasets.
Function Times(long factor)
{
    using Graph inner = new(), outer = new();
    Output x = inner.Placeholder(DataType.Int64), y = outer.Placeholder(DataType.Int64);
    return outer.ToFunction("outer", [y], [outer.PartitionedCall([y], [DataType.Int64], inner.ToFunction("inner", [x], [x * factor]))]);
}
Show("functions of one name", () => Join([.. Times(2).Call(5), .. Times(3).Call(5), .. If(false, [5L], [DataType.Int64], Times(2), Times(4))]));
Tensor numbers = RangeDataset(1, 4, 1, [DataType.Int64], [[]]);
Show("a dataset, twice", () =>
{
    IEnumerable<Tensor[]> doubled = MapDataset(numbers, [], Times(2), [DataType.Int64], [[]]).AsDataset();
    return Join(doubled.Concat(doubled.Take(1)).Select(element => element[0]));
});
Show("a dataset of slices", () => Join(TensorSliceDataset([a, counts], [[2], []]).AsDataset().Select(Join)));
Show("a dataset of lines", () =>
{
    File.WriteAllLines(args[0], ["x", "y"]);
    return Join(TextLineDataset(args[0], "", 0).AsDataset().Select(Join));
});
Show("a scope for each element", () =>
{
    using IEnumerator<Tensor[]> elements = numbers.AsDataset().GetEnumerator();
    for (long sum = 0; ; )
    {
        using var scope = new TensorScope();
        if (!elements.MoveNext()) return sum;
        sum += elements.Current[0].Scalar<long>();
    }
});

// Misuse.
Show("null", () => $"{Outcome(() => Neg(null))} {Outcome(() => AddN([a, null]))}");
Show("disposed", () => Neg(Disposed(Neg(a))));
Show("an empty list", () => Outcome(() => AddN([])) is StatusCode);
Show("lists of two lengths", () => DynamicStitch([0, 1], [1f]));
Show("a negative length", () => Outcome(() => Split(0, a, -1)) is StatusCode);
Show("no such type", () => Cast(a, (DataType)77));
Show("a reference", () => Eager.NewOperation("VariableV2"));
Show("too few inputs", () => Eager.NewOperation("AddV2").AddInput(a).Execute());
Show("a list for a tensor", () => Eager.NewOperation("Neg").AddInputList([a]));
Show("too few arguments", () => Times(2).Call());
Show("no dataset", () => a.AsDataset());
Show("late options", () => { Eager.Configure(new SessionOptions()); return ""; });
Show("after a failure", () => $"{Outcome(() => MatMul(a, counts))} {a[0] + 1}");

// Scopes, threads and memory.
Show("scopes", () =>
{
    Tensor lost, kept, fromTask;
    string inside;
    using (new TensorScope())
    {
        using (var inner = new TensorScope()) (lost, kept, fromTask) = (a[0] + 1, inner.Keep(a[0] + 2), Task.Run(() => new Tensor(1)).Result);
        inside = $"{lost}, {kept}, {fromTask}";
    }
    return $"{inside}; {kept}, {a[0] + 1}";
});
Show("threads", () => ParallelEnumerable.Range(0, 20_000).WithDegreeOfParallelism(8).Count(i =>
{
    using TensorScope scope = i % 2 == 0 ? new() : null;
    return Sum(a * i, [0, 1]).Scalar<float>() == 10 * i;
}));
Show("disposing during use", () => Join(Enumerable.Range(0, 300).Select(_ =>
{
    Tensor shared = a + 0;
    Task<object> reader = Task.Run(() => Outcome(() => { while ((shared + 1).Flat<float>()[3] == 5 && shared.Flat<float>()[3] == 4) { } return "wrong"; }));
    System.Threading.Thread.Sleep(1);
    shared.Dispose();
    return reader.Result;
}).Distinct()));
Show("megabytes, disposed", () => Growth(1_000_000, () => AddV2(a, a).Dispose()));
Show("megabytes, dropped", () => Growth(1_000_000, () => AddV2(a, a)));
Show("megabytes, in one scope", () => { using var scope = new TensorScope(); return Growth(1_000_000, () => AddV2(a, a)); });
float next = 0;
Show("megabytes, constants", () => Growth(100_000, () => _ = Const(++next, DataType.Float) * next));
Show("megabytes, large", () => Growth(600, () => Fill([1 << 18], 1f)));
Show("megabytes, variables", () => Growth(600, () => AssignVariableOp(VarHandleOp(DataType.Float, null), Fill([1 << 18], 1f))));
