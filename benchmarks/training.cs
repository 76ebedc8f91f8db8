// The network of training.py. `eager` prints the time of a step for each round, and `graph FILE` writes its GraphDef.
using System;
using System.Diagnostics;
using System.IO;
using System.Linq;
using OpDoc.TensorFlow;
using static OpDoc.TensorFlow.Ops;

Tensor[] first = [.. new Tensor[] { [64, 64], [64], [64, 10], [10] }.Select(shape => StatelessRandomNormal(shape, [1, 0]) * 0.1f)];
if (args[0] == "graph")
{
    using var g = new Graph();
    GraphVariable[] v = Array.ConvertAll(first, value => new GraphVariable(g.Constant(value)));
    Output hidden = g.Relu(g.BiasAdd(g.MatMul(g.Placeholder(DataType.Float, [-1, 64], "x"), v[0]), v[1]));
    Output logits = g.BiasAdd(g.MatMul(hidden, v[2]), v[3]);
    Output mean = g.Mean(g.SparseSoftmaxCrossEntropyWithLogits(logits, g.Placeholder(DataType.Int32, [-1], "labels")), g.Constant(0), opName: "loss");
    Output rate = g.Constant(0.01f);
    using (g.WithControlDependencies([.. v.Zip(g.AddGradients([mean], v), (each, gradient) => g.ResourceApplyGradientDescent(each.Handle, rate, gradient))]))
        g.NoOp("step");
    using (g.WithControlDependencies([.. v.Select(each => each.Initializer)])) g.NoOp("start");
    File.WriteAllBytes(args[1], g.ToGraphDef());
    return;
}

Variable[] w = Array.ConvertAll(first, value => new Variable(value));
Tensor x = StatelessRandomNormal([32, 64], [2, 0]), labels = Range(0, 32, 1) % 10;
for (int round = 0, count = int.Parse(args[1]); round < int.Parse(args[2]); round++)
{
    long start = Stopwatch.GetTimestamp();
    for (int step = 0; step < count; step++)
    {
        using var scope = new TensorScope();
        using var tape = new GradientTape();
        Tensor logits = BiasAdd(MatMul(Relu(BiasAdd(MatMul(x, w[0]), w[1])), w[2]), w[3]);
        Tensor[] gradients = tape.Gradient(Mean(SparseSoftmaxCrossEntropyWithLogits(logits, labels).loss, 0), w);
        for (int i = 0; i < w.Length; i++) ResourceApplyGradientDescent(w[i].Handle, 0.01f, gradients[i]);
    }
    Console.WriteLine(Stopwatch.GetElapsedTime(start).TotalSeconds / count);
}
