Imports System
Imports OpDoc.TensorFlow
Imports Acme.Audio

Module Program
    Sub Main()
        Using graph As New GraphBase(), session As New Session(graph)
            Dim weights As Output = graph.Constant(New Tensor(New Single(,) { {1, 2}, {3, 4} }))
            ' An op that has no method here can still be added by name.
            Dim x As Output = graph.NewOperation("Placeholder").SetAttrType("dtype", DataType.Float).FinishOperation()
            Dim product As Output = graph.NewOperation("MatMul").AddInput(x).AddInput(weights).FinishOperation()

            Dim results = session.Run({x}, {New Tensor(New Single(,) { {10, 1} })}, {product})
            Console.WriteLine(results(0)) ' [[13, 24]]
        End Using
    End Sub
End Module
