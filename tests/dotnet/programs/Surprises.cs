// Where TensorFlow alone would give a wrong result, crash or leak. test_surprises.py holds what is expected.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Numerics;
using OpDoc.TensorFlow;
using static Observing;

using var graph = new Graph();
using var session = new Session(graph);

Output Constant(Tensor value) => graph.Constant(value);
Tensor Fetch(Output output) => session.Run(output)[0];
Output Variable(Graph owner, int value, out Operation assign, string name = null)
{
    Output handle = owner.VarHandleOp(DataType.Int32, TensorShape.Unknown, shared_name: name);
    assign = owner.AssignVariableOp(handle, owner.Constant(value));
    return handle;
}
Tensor Read(Output handle) => Fetch(graph.ReadVariableOp(handle, DataType.Int32));

// Shared state.
foreach ((string kind, string name) in new[] { ("unnamed", null), ("blank", ""), ("named", "both") })
    Show($"{kind} variables", () =>
    {
        Output first = Variable(graph, 1, out Operation one, name), second = Variable(graph, 2, out Operation two, name);
        session.RunTargets(one);
        session.RunTargets(two);
        return $"{Read(first)} {Read(second)}";
    });
Show("a graph imported twice", () =>
{
    using var source = new Graph();
    Output handle = Variable(source, 1, out _);
    source.AssignAddVariableOp(handle, source.Constant(1));
    foreach (string prefix in new[] { "a", "b" })
    {
        graph.ImportGraphDef(source.ToGraphDef(), prefix);
        session.RunTargets(graph[$"{prefix}/AssignVariableOp"]);
    }
    session.RunTargets(graph["b/AssignAddVariableOp"]);
    return $"{Read(graph["a/VarHandleOp"])} {Read(graph["b/VarHandleOp"])}";
});
Show("unnamed mutexes", () =>
{
    Tensor[] locks;
    using (var impatient = new Session(graph, new SessionOptions { Timeout = TimeSpan.FromSeconds(20) }))
        locks = impatient.Run(graph.MutexLock(graph.MutexV2()), graph.MutexLock(graph.MutexV2()));
    return locks.Select(Disposed).Count(each => each is not null); // They outlive their session.
});

// Memory that is written after it was fed.
Output x = graph.Placeholder(DataType.Int32);
foreach (bool spanFirst in new[] { false, true })
{
    string Written(Output[] fetches, Operation[] targets, Func<Tensor[], object> read)
    {
        using var fed = new Tensor(new[] { 1, 2 });
        Span<int> kept = spanFirst ? fed.AsSpan<int>() : default;
        Tensor[] fetched = session.Run([x], [fed], fetches, targets);
        (spanFirst ? kept : fed.AsSpan<int>())[0] = 99;
        return $"{fed} {read(fetched)}";
    }

    string when = spanFirst ? "an earlier span" : "a later span";
    Output variable = Variable(graph, 0, out _), queue = graph.FIFOQueueV2([DataType.Int32]);
    Show($"{when}, a variable", () => Written([], [graph.AssignVariableOp(variable, graph.Identity(x))], _ => Read(variable)));
    Show($"{when}, a fetch", () => Written([graph.Identity(x)], [], fetched => fetched[0]));
    Show($"{when}, a queue", () => Written([], [graph.QueueEnqueueV2(queue, [x])], _ => Fetch(graph.QueueDequeueV2(queue, [DataType.Int32]))));
    Show($"{when}, a function", () =>
    {
        using var body = new Graph();
        Output handle = body.Placeholder(DataType.Resource), value = body.Placeholder(DataType.Int32);
        Function store = body.ToFunction($"store_{spanFirst}", [handle, value], [], [body.AssignVariableOp(handle, value)]);
        return Written([], [graph.StatefulPartitionedCall([variable, x], [], store)], _ => Read(variable));
    });
    Show($"{when}, a variant", () => Written([graph.OptionalFromValue([x])], [], fetched => Ops.OptionalGetValue(fetched[0], [DataType.Int32], [null])[0]));
}
Show("a dense table leaves its import alone", () =>
{
    Output keys = graph.Placeholder(DataType.Int64), values = graph.Placeholder(DataType.Int64);
    Output table = graph.MutableDenseHashTableV2(Constant(-1L), Constant(-2L), DataType.Int64, initial_num_buckets: 4);
    Tensor[] fed = [new(new long[,] { { -1 }, { -1 }, { -1 }, { -1 } }), new(DataType.Int64, [4, 1])];
    session.Run([keys, values], fed, [], [graph.LookupTableImportV2(table, keys, values)]);
    session.RunTargets(graph.LookupTableInsertV2(table, Constant(new[] { 1L }), Constant(new[] { 7L })));
    return fed[1].Flat<long>().Sum();
});
Show("refilling copies nothing", () =>
{
    // This runs before anything large, so a copy of the 64 MB would raise the peak.
    using var plain = new Graph();
    using var runner = new Session(plain);
    Output input = plain.Placeholder(DataType.Float), sum = plain.Sum(input, plain.Constant(0));
    using var batch = new Tensor(DataType.Float, [16 << 20]);
    ref float start = ref batch.AsSpan<float>()[0];
    runner.Run([input], [new Tensor(new[] { 1f })], [sum]);
    long before = System.Diagnostics.Process.GetCurrentProcess().PeakWorkingSet64;
    float[] sums = [.. Enumerable.Range(1, 2).Select(round =>
    {
        batch.AsSpan<float>()[0] = round;
        return runner.Run([input], [batch], [sum])[0].Scalar<float>();
    })];
    return $"{Join(sums)} {start} {System.Diagnostics.Process.GetCurrentProcess().PeakWorkingSet64 - before < 32 << 20}";
});

// Every constructor and reader, over every type and some shapes.
Show("round trips", () =>
{
    var random = new Random(1);
    List<string> faults = [];
    long[][] shapes = [[], [0], [1], [0, 3], [2, 0], [2, 0, 2], .. Enumerable.Range(0, 8).Select(_ => random.GetItems([0L, 1, 2, 3], random.Next(4)))];
    foreach (DataType type in Enum.GetValues<DataType>().Except([DataType.Resource, DataType.Variant]))
        foreach (long[] shape in shapes)
        {
            int[] bits = random.GetItems([0, 1], (int)shape.Aggregate(1L, (count, size) => count * size));
            Array values = type == DataType.String ? Array.ConvertAll(bits, bit => new string('a', bit)) : bits;
            Tensor made = new(values, type, shape);
            foreach ((Tensor tensor, int[] wanted) in new[]
            {
                (made, bits), (new Tensor(type, shape), new int[bits.Length]), (Fetch(Constant(made)), bits), (Ops.Identity(made), bits),
            })
            {
                object found = Outcome(() => tensor.Type == type && tensor.Shape.SequenceEqual(shape) && tensor.Length == wanted.Length
                    && tensor.ToString() != "" && Numbers(tensor).SequenceEqual(wanted)
                    && (type == DataType.String
                        ? tensor.Flat<byte[]>().Select(text => text.Length).SequenceEqual(wanted)
                        : tensor.AsReadOnlySpan<byte>().ToArray().AsSpan().SequenceEqual(tensor.AsSpan<byte>())));
                if (found is not true) faults.Add($"{type}[{Join(shape)}]:{found}");
            }
        }
    return $"faults: {Join(faults)}";
});
static IEnumerable<int> Numbers(Tensor tensor) => tensor.Type switch
{
    DataType.String => tensor.Flat<string>().Select(text => text.Length),
    DataType.Complex64 or DataType.Complex128 => tensor.Flat<Complex>().Select(value => (int)value.Real),
    _ => new Func<Array>[]
    {
        tensor.Flat<float>, tensor.Flat<double>, tensor.Flat<bool>, tensor.Flat<sbyte>, tensor.Flat<byte>, tensor.Flat<short>,
        tensor.Flat<ushort>, tensor.Flat<int>, tensor.Flat<uint>, tensor.Flat<long>, tensor.Flat<ulong>,
    }.Select(Outcome).OfType<Array>().First().Cast<object>().Select(Convert.ToInt32),
};
Show("empty arrays", () => Join(new[]
{
    new Tensor(new string[0]), new Tensor(new byte[0][]), new Tensor(new float[0, 2]), new Tensor(new float[][] { [], [] }), Tensor.FromSpan<int>([], [0]),
}.Select(tensor => $"{tensor.Type}[{Join(tensor.Shape)}]{Numbers(tensor).Count()}")));
Show("bytes as one string", () => new Tensor(new byte[] { 0xFF, 0xD8 }, DataType.String) is { Shape: [] } text ? Convert.ToHexString(text.Scalar<byte[]>()) : "");
Show("arrays of arrays", () => $"{new Tensor(new float[][] { [1, 2], [3, 4] })} {new Tensor(new int[][][] { [[1], [2]], [[3], [4]] }, DataType.Half)}");
Show("ragged arrays", () => Refusal(() => new Tensor(new float[][] { [1, 2], [3] })));

// Resource handles.
Output fedHandle = graph.Placeholder(DataType.Resource), readFed = graph.ReadVariableOp(fedHandle, DataType.Int32);
Show("a fetched handle", () =>
{
    Tensor handle = Fetch(Variable(graph, 5, out Operation assign));
    session.RunTargets(assign);
    session.Run([fedHandle], [handle], [], [graph.AssignAddVariableOp(fedHandle, Constant(1))]);
    return session.Run([fedHandle], [handle], [readFed])[0];
});
Show("an anonymous handle", () =>
{
    Tensor table = Fetch(graph.AnonymousMutableHashTable(DataType.Int64, DataType.Int64));
    session.Run([fedHandle], [table], [], [graph.LookupTableInsertV2(fedHandle, Constant(1L), Constant(2L))]);
    return $"{session.Run([fedHandle], [table], [graph.LookupTableSizeV2(fedHandle)])[0]} {Ops.LookupTableSizeV2(table)}";
});
Show("an eager handle", () =>
{
    Tensor handle = Ops.VarHandleOp(DataType.Int32, []);
    Ops.AssignVariableOp(handle, 8);
    return session.Run([fedHandle], [handle], [readFed])[0];
});
Show("a stored tensor's handle", () => session.Run([x], [Fetch(graph.GetSessionHandleV2(Constant(4)))], [graph.Neg(x)])[0]);
Show("a handle for a number", () => session.Run([x], [Fetch(Variable(graph, 5, out _))], [graph.Neg(x)]));

// Models.
using SavedModel model = SavedModel.Load(args[0]);
Tensor pair = new(new float[] { 1, 2 });
Show("signatures", () => Join(model.Signatures.Keys));
Show("composite outputs", () => Join(model.Run(new Dictionary<string, Tensor> { ["x"] = Ops.Identity(pair) }).Select(each => $"{each.Key}={each.Value}")));
Show("wrong dtype", () => Refusal(() => model.Run(new Dictionary<string, Tensor> { ["x"] = new(new[] { 1, 2 }) })));
Show("wrong shape", () => Refusal(() => model.Run(new Dictionary<string, Tensor> { ["x"] = new(1f) })));
Show("missing input", () => Refusal(() => model.Run(new Dictionary<string, Tensor>())));
Show("saved_model.pb", () => Refusal(() => graph.ImportGraphDef(File.ReadAllBytes(Path.Combine(args[0], "saved_model.pb")))));
Show("disposing after a failure", () => Join(Enumerable.Range(0, 300).Select(_ =>
{
    using SavedModel failing = SavedModel.Load(args[1]);
    return Outcome(() => failing.Run(new Dictionary<string, Tensor> { ["x"] = pair })) is StatusCode;
}).Distinct()));

// Nothing is disposed.
Output text = graph.StringJoin([Constant(new string('a', 1 << 20)), graph.AsString(x)]), numbers = graph.Fill(Constant(new[] { 1 << 18 }), x);
Show("megabytes for strings", () => Growth(600, () => session.Run([x], [1], [text])));
Show("megabytes for spans", () => Growth(600, () => _ = session.Run([x], [1], [numbers])[0].AsReadOnlySpan<int>()[^1]));
Show("megabytes for writable spans", () => Growth(600, () => session.Run([x], [1], [numbers])[0].AsSpan<int>()[^1] = 2));
Show("spans outlive collections", () =>
{
    ReadOnlySpan<int> read = session.Run([x], [3], [numbers])[0].AsReadOnlySpan<int>();
    Span<int> written = session.Run([x], [4], [numbers])[0].AsSpan<int>();
    Growth(100, () => session.Run([x], [1], [numbers]));
    GC.Collect();
    return $"{read[^1]} {written[^1]}";
});
