// Exercises the runtime. Prints a name and what was observed, a line each; test_runtime.py holds what is expected.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Numerics;
using System.Threading;
using System.Threading.Tasks;
using OpDoc.TensorFlow;
using static Observing;

using var graph = new Graph();
using var session = new Session(graph);

Output Int(int value) => graph.Constant(new Tensor(value));
Tensor Through(Tensor value) => session.Run(graph.Identity(graph.Constant(value)))[0];

long ResidentMegabytes()
{
    GC.Collect();
    GC.WaitForPendingFinalizers();
    GC.Collect(2, GCCollectionMode.Aggressive, true, true);
    return Process.GetCurrentProcess().WorkingSet64 >> 20;
}

Show("version", () => TensorFlowLibrary.Version);

// Tensors.
Show("scalars", () => Join(new[] { new Tensor(2), new Tensor(2L), new Tensor(.5f), new Tensor(.5), new Tensor(true), new Tensor("é"), new Tensor((Half)1.5), new Tensor(new Complex(1, 2)) }
    .Select(Through).Select(tensor => $"{tensor.Type}:{tensor}")));
Show("rank 3", () => Through(new Tensor(new int[,,] { { { 1, 2 } }, { { 3, 4 } } })));
Show("reshaped", () => Join(Through(new Tensor(new[] { 1, 2, 3, 4, 5, 6 }, [3, 1, 2])).Dim));
Show("empty", () => $"{Through(new Tensor(DataType.Float, [2, 0]))} {Through(new Tensor(DataType.String, [0]))}");
Show("zeros", () => $"{new Tensor(DataType.Int64, [2])} {new Tensor(DataType.String, [2])}");
Show("strings", () => Join(Through(new Tensor(new[] { "", "形状\0😀", new string('x', 100) })).Flat<string>().Select(text => text.Length)));
Show("binary strings", () => Enumerable.Range(0, 20000).All(seed =>
{
    var bytes = new byte[seed % 9];
    new Random(seed).NextBytes(bytes);
    return BinaryString.ToBytes(BinaryString.FromBytes(bytes)).SequenceEqual(bytes);
}));
Show("every type", () => Join(Enum.GetValues<DataType>().Except([DataType.String, DataType.Resource, DataType.Variant])
    .Select(type => Through(new Tensor(new[] { 0, 1 }, type)).ToString()).Distinct().Order(StringComparer.Ordinal)));
Show("negative int4", () => Through(new Tensor(new[] { -8, -1, 7 }, DataType.Int4)));
foreach (DataType type in Enum.GetValues<DataType>().Where(type => type == DataType.Bfloat16 || $"{type}".Contains('E')))
    Show($"rounding to {(int)type}", () =>
    {
        using var tensor = new Tensor(args[1].Split(',').Select(double.Parse).ToArray(), type);
        return Join(tensor.Flat<float>().Select(value => (double)value));
    });
Show("from a span", () => Tensor.FromSpan<double>([1, 2], [2, 1]));
Show("span writes in place", () =>
{
    using var tensor = new Tensor(DataType.Int32, [2]);
    tensor.AsSpan<int>()[1] = 7;
    return tensor.ToString();
});
Show("span leaves a constant alone", () =>
{
    Output constant = graph.Constant(new Tensor(new[] { 1, 2 }));
    using Tensor fetched = session.Run(constant)[0];
    fetched.AsSpan<int>()[0] = 9;
    return $"{fetched} {session.Run(constant)[0]}";
});
Show("span outlives a collection", () =>
{
    ReadOnlySpan<int> span = new Tensor(Enumerable.Repeat(3, 10_000_000).ToArray()).AsReadOnlySpan<int>();
    ResidentMegabytes();
    return span[^1];
});
Show("feeding and fetching share memory", () =>
{
    Output x = graph.Placeholder(DataType.Float);
    using var fed = new Tensor(DataType.Float, [1000]);
    using Tensor fetched = session.Run([x], [fed], [graph.Identity(x)])[0];
    return fetched.AsReadOnlySpan<float>() == fed.AsReadOnlySpan<float>();
});
Show("a queue keeps its strings", () =>
{
    Output queue = graph.FIFOQueueV2([DataType.String]), x = graph.Placeholder(DataType.String);
    using (var text = new Tensor(new string('q', 1 << 20))) session.Run([x], [text], [], [graph.QueueEnqueueV2(queue, [x])]);
    return session.Run(graph.QueueDequeueV2(queue, [DataType.String]))[0].Scalar<string>().Count(letter => letter == 'q');
});

// Graphs.
Show("names", () =>
{
    using var named = new Graph();
    foreach (string name in new[] { "a", "a_1", "a", "a", "a_2" }) named.NoOp(name);
    return Join(named.Select(operation => operation.Name)) + $" {named["a_3"].OpType} {named.FindOperation("b") is null}";
});
Show("described by hand", () => session.Run(graph.NewOperation("Cast").AddInput(graph.NewOperation("Const")
    .SetAttr("value", new Tensor(2.5f)).SetAttr("dtype", DataType.Float).FinishOperation())
    .SetAttr("DstT", DataType.Int32).SetAttr("Truncate", true).FinishOperation())[0]);
Show("an imported function", () =>
{
    using Graph body = new(), source = new(), target = new();
    Output x = body.Placeholder(DataType.Int32);
    body.ToFunction("negate", [x], [body.Neg(x)]).CopyTo(source);
    target.ImportGraphDef(source.ToGraphDef());
    return new Session(target).Run(target.PartitionedCall([target.Constant(new Tensor(6))], [DataType.Int32], Function.Named("negate")))[0];
});
Show("export and import", () =>
{
    using Graph source = new(), target = new();
    source.Neg(source.Constant(new Tensor(4)), "negated");
    target.ImportGraphDef(source.ToGraphDef(), prefix: "copy");
    return new Session(target).Run(target.GetOutput("copy/negated:0"))[0];
});
Show("inferred shapes", () => Join(graph.Placeholder(DataType.Float, [-1, 3])[0].Shape) + $" {graph.Placeholder(DataType.Float)[0].Shape is null}");
Show("scopes", () =>
{
    Operation first = graph.NoOp("first"), inside;
    using (graph.WithDevice("/device:CPU:0"))
    using (graph.WithControlDependencies(first)) inside = graph.NoOp();
    Operation outside = graph.NoOp();
    return $"{inside.Device} {inside.ControlInputs.Single().Name} {outside.Device.Length + outside.ControlInputs.Length}";
});
Show("devices", () => Join(session.ListDevices().Select(device => $"{device.Type} {device.Name} {device.MemoryBytes > 0}")));
Show("consumers", () =>
{
    Output source = Int(1);
    graph.Sub(Int(2), source, "reader");
    using (graph.WithControlDependencies(source.Operation)) graph.NoOp("waiter");
    return $"{Join(source.Consumers)} {Join(source.Operation.ControlOutputs)}";
});
Show("attrs", () =>
{
    static string Print(object value) => value is Array items ? $"{value.GetType().Name}({Join(items.Cast<object>().Select(Print))})" : $"{value}";
    Operation node = graph.NewOperation("Placeholder").SetAttr("dtype", DataType.Int64).SetAttrShape("shape", [-1, 2]).SetAttr("_i", -3L).SetAttr("_f", .5f)
        .SetAttr("_b", false).SetAttr("_s", "é").SetAttr("_t", new Tensor(new[] { 7 })).SetAttr("_g", Function.Named("g")).SetAttrIntList("_is", [1, -1])
        .SetAttrFloatList("_fs", [1.5f]).SetAttrBoolList("_bs", [true]).SetAttrShapeList("_shapes", [[], [3]]).SetAttrTensorList("_ts", [1, "a"]).FinishOperation();
    return Join(node.Attrs.OrderBy(attr => attr.Key, StringComparer.Ordinal).Select(attr => $"{attr.Key}={Print(attr.Value)}"))
        + $" {Print(graph.Squeeze(Int(1)).Attrs["squeeze_dims"])}";
});
Show("a missing device", () =>
{
    using var placed = new Graph();
    using (placed.WithDevice("/device:GPU:7")) return new Session(placed).Run(placed.Neg(placed.Constant(new Tensor(1))));
});
Show("defaults stay unset", () =>
{
    Output x = graph.Placeholder(DataType.Float);
    return graph.NewOperation("Neg").AddInput(x).OptionalBool("newer", false, false).OptionalFloat("nan", float.NaN, float.NaN).FinishOperation().OpType;
});
Show("nested functions", () =>
{
    using Graph inner = new(), test = new(), step = new();
    Output a = inner.Placeholder(DataType.Int32), b = test.Placeholder(DataType.Int32), c = step.Placeholder(DataType.Int32);
    using Function twice = inner.ToFunction("twice", [a], [inner.AddV2(a, a)]);
    using Function small = test.ToFunction("small", [b], [test.Less(b, test.Constant(new Tensor(100)))]);
    using Function body = step.ToFunction("body", [c], [step.PartitionedCall([c], [DataType.Int32], twice)]);
    return session.Run(graph.While([Int(1)], small, body))[0];
});
Show("dataset", () =>
{
    using var body = new Graph();
    Output x = body.Placeholder(DataType.Int64);
    Output Long(long value) => graph.Constant(new Tensor(value));
    Output range = graph.RangeDataset(Long(2), Long(4), Long(1), [DataType.Int64], [[]]);
    Output squares = graph.MapDataset(range, [], body.ToFunction("square", [x], [body.Mul(x, x)]), [DataType.Int64], [[]]);
    Output iterator = graph.IteratorV2("numbers", "", [DataType.Int64], [[]]), next = graph.IteratorGetNext(iterator, [DataType.Int64], [[]]);
    session.RunTargets(graph.MakeIterator(squares, iterator));
    return Join(Enumerable.Range(0, 3).Select(_ => Outcome(() => session.Run(next)[0])));
});
Show("gradient descent", () =>
{
    Output x = graph.Constant(new Tensor(new float[] { 0, 1, 2, 3 })), y = graph.Constant(new Tensor(new float[] { 1, 4, 7, 10 }));
    Output[] variables = [graph.VariableV2([], DataType.Float), graph.VariableV2([], DataType.Float)];
    Output loss = graph.Mean(graph.Square(graph.Sub(graph.AddV2(graph.Mul(x, variables[0]), variables[1]), y)), Int(0));
    Output[] gradients = graph.AddGradients([loss], variables);
    Output rate = graph.Constant(new Tensor(0.05f)), zero = graph.Constant(new Tensor(0f));
    Operation[] descend;
    using (graph.WithControlDependencies([.. gradients.Select(gradient => gradient.Operation)]))
        descend = [.. variables.Zip(gradients, (variable, gradient) => graph.ApplyGradientDescent(variable, rate, gradient))];
    session.RunTargets([.. variables.Select(variable => graph.Assign(variable, zero))]);
    for (int step = 0; step < 500; step++) session.RunTargets(descend);
    return Join(session.Run(variables).Select(value => $"{value.Scalar<float>():F3}"));
});
Show("saved model", () =>
{
    using SavedModel model = SavedModel.Load(args[0]);
    return model.Run(new Dictionary<string, Tensor> { ["x"] = new Tensor(new float[] { 1, 2 }) })["y"];
});
Show("error message", () =>
{
    try { return session.Run(graph.Placeholder(DataType.Float, opName: "hungry")); }
    catch (TensorFlowException error) { return $"{error.Code} {error.Message.Contains("placeholder tensor 'hungry'")}"; }
});

// Misuse, each of which ends a C program.
Output feed = graph.Placeholder(DataType.Int32);
Show("null input", () => graph.Neg(null));
Show("null in a list", () => graph.AddN([feed, null]));
Show("null attr", () => graph.Const(null, DataType.Int32));
Show("null feed", () => session.Run([feed], [null], [feed]));
Show("feed of the wrong type", () => session.Run([feed], [new Tensor("text")], [graph.Neg(feed)]));
Show("too few feeds", () => session.Run([feed], [], [feed]));
Show("disposed feed", () => session.Run([feed], [Disposed(new Tensor(1))], [feed]));
Show("disposed session", () => Disposed(new Session(graph)).Run(Int(1)));
Show("disposed graph", () => Disposed(new Graph()).NoOp());
Show("operation of a disposed graph", () => { Operation operation = new Graph().NoOp(); operation.Graph.Dispose(); return operation.Name; });
Show("disposed function", () => graph.PartitionedCall([], [], Disposed(new Graph().ToFunction("gone", [], []))));
Show("foreign fetch", () => session.Run(new Graph().Constant(new Tensor(1))));
Show("foreign gradient", () => graph.AddGradients([feed], [new Graph().Constant(new Tensor(1))]));
Show("unconnected gradient", () => graph.AddGradients([graph.Neg(graph.Constant(new Tensor(1f)))], [graph.Constant(new Tensor(1f))]));
Show("gradient of a loop", () => { Output x = graph.Placeholder(DataType.Float); return graph.AddGradients([graph.Exit(x)], [x]); });
Show("no such output", () => graph.NoOp()[0]);
Show("no such output name", () => graph.Neg(feed)["z"]);
Show("no such op", () => graph.NewOperation("Nonesuch").FinishOperation());
Show("no such type", () => graph.Placeholder((DataType)77));
Show("negative size", () => graph.Placeholder(DataType.Float, [-2]));
Show("overflowing shape", () => new Tensor(DataType.Float, [1L << 40, 1L << 40]));
Show("too much memory", () => new Tensor(DataType.Uint8, [1L << 60]));
Show("too few values", () => new Tensor(new[] { 1 }, [2]));
Show("lossy conversion", () => new Tensor(new[] { 128 }, DataType.Qint8));
Show("wrong element type", () => new Tensor(1).Flat<long>());
Show("span of strings", () => new Tensor("a").AsSpan<byte>().Length);
Show("data of a resource", () => session.Run(graph.VarHandleOp(DataType.Float, []))[0].Flat<byte>());
Show("NUL in a name", () => graph.NoOp("a\0b"));
Show("bad GraphDef", () => { graph.ImportGraphDef([0xFF]); return "imported"; });
Show("missing model", () => SavedModel.Load(args[0] + "/none"));
Show("finished twice", () => { var description = graph.NewOperation("NoOp"); description.FinishOperation(); return description.FinishOperation(); });
Show("a refused node leaves nothing", () =>
{
    using var clean = new Graph();
    Outcome(() => clean.NewOperation("NoOp").SetAttrTensor("_value", Disposed(new Tensor(1))).FinishOperation());
    return clean.Count();
});

// Threads and memory.
Show("concurrent runs", () =>
{
    Output doubled = graph.AddV2(feed, feed);
    int right = 0;
    Parallel.For(0, 4000, new ParallelOptions { MaxDegreeOfParallelism = 8 }, i =>
    {
        if (i % 10 == 0) graph.Neg(feed);
        if (i % 200 == 0) GC.Collect();
        if (session.Run([feed], [new Tensor(i)], [doubled])[0].Scalar<int>() == 2 * i) Interlocked.Increment(ref right);
    });
    return right;
});
Output blocked = graph.QueueDequeueV2(graph.FIFOQueueV2([DataType.Int32]), [DataType.Int32]);
Show("timeout", () => new Session(graph, new SessionOptions { Timeout = TimeSpan.FromMilliseconds(50) }).Run(blocked));
Show("disposing cancels a run", () =>
{
    var other = new Session(graph);
    Task<object> run = Task.Run(() => Outcome(() => other.Run(blocked)));
    Thread.Sleep(300);
    other.Dispose();
    return run.Result is StatusCode.Cancelled or nameof(ObjectDisposedException);
});
Show("megabytes leaked", () =>
{
    Output text = graph.Placeholder(DataType.String), numbers = graph.Placeholder(DataType.Float);
    Output[] outputs = [graph.StringJoin([text, text]), graph.Neg(numbers)];
    (string words, float[] values) = (new string('w', 500), new float[250]);
    long After(int runs)
    {
        for (int i = 0; i < runs; i++)
        {
            Tensor[] fed = [new Tensor(words), new Tensor(values)];
            Tensor[] fetched = session.Run([text, numbers], fed, outputs);
            if (i % 2 == 0) foreach (Tensor tensor in fed.Concat(fetched)) tensor.Dispose();  // The rest are left to the collector.
            if (i % 1000 == 0) GC.Collect(0);
        }
        return ResidentMegabytes();
    }
    long before = After(10_000);
    return After(100_000) - before;
});
