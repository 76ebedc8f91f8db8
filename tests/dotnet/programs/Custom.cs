// Custom ops beside the standard ones, on one graph and eagerly.
using System;
using Acme.Demo;
using OpDoc.TensorFlow;

using var graph = new Graph();
using var session = new Session(graph);
Output x = graph.Constant(new Tensor(new[] { 3, -1 }));
try
{
    if (args is [string library]) TensorFlowLibrary.LoadOps(library);
    Operation signs = graph.SplitSigns(graph.Neg(graph.AddScaled(x, x, scale: 10)));
    Output text = graph.Demo_RepeatText(graph.Constant(new Tensor("ab")), times: 2);
    Console.Write(string.Join<Tensor>(" ", session.Run(signs["negative"], signs["others"], text)));
    Console.Write($" {DemoOps.SplitSigns(Ops.Neg(DemoOps.AddScaled(new[] { 3, -1 }, new[] { 1, 1 }, scale: 2))).negative}");
}
catch (TensorFlowException error)
{
    Console.Write($"{error.Code}: {error.Message}");
}
