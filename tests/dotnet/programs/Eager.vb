' Prints the first line of Eager.cs.
Imports System
Imports OpDoc.TensorFlow
Imports OpDoc.TensorFlow.Ops

Module Program
    Sub Main()
        Using New TensorScope()
            Dim a = Reshape(New Single() {1, 2, 3, 4}, Tensor.Stack(2, -1))
            Dim y As Tensor = Relu(MatMul(a, a, transpose_b:=True) * 2.0F - 1)
            Dim top = TopKV2(y, 1)
            Console.WriteLine($"{top.values} {top.indices} {Ops.Split(0, y, num_split:=2)(1)} {y(1, Subscript.Range(0, 1))} {(a ^ 2)(0)} {(1 - a / 2)(0)}")
        End Using
    End Sub
End Module
