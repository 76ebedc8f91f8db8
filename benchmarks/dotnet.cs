// The jobs of floor.c through the C# binding, with the same arguments and output.
// `dropped` is AddV2 with its results left to the collector, and `scalar` is `matrix + 1`.
// `memory` prints instead the peak of resident memory that a 100 MB tensor adds on its way in and out.
using System;
using System.Diagnostics;
using System.Linq;
using OpDoc.TensorFlow;

const int LargeCount = 25_000_000;
(string job, int count, int rounds) = (args[0], int.Parse(args[1]), int.Parse(args[2]));

if (EagerCall(job) is { } call)
{
    for (int round = 0; round < rounds; round++)
    {
        long start = Stopwatch.GetTimestamp();
        for (int i = 0; i < count; i++) call();
        Console.WriteLine(Stopwatch.GetElapsedTime(start).TotalSeconds / count);
    }
    return;
}

for (int round = 0; round < rounds; round++)
{
    using var graph = new Graph();
    using var session = new Session(graph);
    Output x = graph.Placeholder(DataType.Float, job == "node" ? [2, 2] : null);
    Output y = job == "run" ? graph.AddV2(x, x) : graph.Identity(x);
    float[] values = job is "tensor" or "memory" ? Enumerable.Repeat(1f, LargeCount).ToArray() : [1f];

    void Run()
    {
        using Tensor input = job == "run" ? new Tensor(1f) : new Tensor(values);
        using Tensor output = session.Run([x], [input], [y])[0];
        if ((job == "run" ? output.Scalar<float>() - 1 : output.Flat<float>()[^1]) != 1) throw new Exception("wrong result");
    }

    if (job == "memory")
    {
        session.Run([x], [new Tensor(1f)], [y]);
        long before = Process.GetCurrentProcess().WorkingSet64;
        Run();
        Console.WriteLine((Process.GetCurrentProcess().PeakWorkingSet64 - before) / 1e6);
        continue;
    }
    if (job != "node") Run();
    var watch = Stopwatch.StartNew();
    for (int i = 0; i < count; i++)
    {
        if (job == "node") graph.MatMul(x, x, transpose_a: true);
        else Run();
    }
    Console.WriteLine(watch.Elapsed.TotalSeconds / count);
}

static Action EagerCall(string op)
{
    Tensor matrix = new(new float[,] { { 1, 1 }, { 1, 1 } }), image = new(new float[] { 1, 1, 1, 1 }, [1, 2, 2, 1]), zero = new(0), one = new(1);
    return op switch
    {
        "AddV2" => () => Ops.AddV2(matrix, matrix).Dispose(),
        "MatMul" => () => Ops.MatMul(matrix, matrix, transpose_a: true).Dispose(),
        "MaxPool" => () => Ops.MaxPool(image, [1, 2, 2, 1], [1, 1, 1, 1], "SAME").Dispose(),
        "ConcatV2" => () => Ops.ConcatV2([matrix, matrix, matrix], zero).Dispose(),
        "Split" => () => Array.ForEach(Ops.Split(zero, matrix, 2), half => half.Dispose()),
        "TopKV2" => () =>
        {
            (Tensor values, Tensor indices) = Ops.TopKV2(matrix, one);
            values.Dispose();
            indices.Dispose();
        },
        "dropped" => () => Ops.AddV2(matrix, matrix),
        "scalar" => () => (matrix + 1).Dispose(),
        _ => null,
    };
}
