open System
open OpDoc.TensorFlow

do
    use graph = new Graph()
    let weights = graph.Constant(new Tensor(array2D [ [ 1f; 2f ]; [ 3f; 4f ] ]))
    // An op that has no method here can still be added by name.
    let x = graph.NewOperation("Placeholder").SetAttrType("dtype", DataType.Float).FinishOperation()
    let product = graph.NewOperation("MatMul").AddInput(x).AddInput(weights).FinishOperation()

    use session = new Session(graph)
    let results = session.Run(x.Outputs, [| new Tensor(array2D [ [ 10f; 1f ] ]) |], product.Outputs)
    Console.WriteLine(results[0]) // [[13, 24]]
