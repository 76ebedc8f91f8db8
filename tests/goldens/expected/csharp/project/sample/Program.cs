using System;
using OpDoc.TensorFlow;

using var graph = new Graph();
Output weights = graph.Constant(new Tensor(new float[,] { { 1, 2 }, { 3, 4 } }));
// An op that has no method here can still be added by name.
Output x = graph.NewOperation("Placeholder").SetAttrType("dtype", DataType.Float).FinishOperation();
Output product = graph.NewOperation("MatMul").AddInput(x).AddInput(weights).FinishOperation();

using var session = new Session(graph);
Tensor[] results = session.Run([x], [new Tensor(new float[,] { { 10, 1 } })], [product]);
Console.WriteLine(results[0]); // [[13, 24]]
