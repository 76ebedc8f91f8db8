' Prints the same lines as Faults.cs.
Imports System
Imports System.Linq
Imports OpDoc.TensorFlow

Module Faults
    ReadOnly graph As New Graph()
    ReadOnly session As New Session(graph)

    Function Ints(ParamArray values As Integer()) As Output
        Return graph.Constant(New Tensor(values))
    End Function

    Function Int(value As Integer) As Output
        Return graph.Constant(New Tensor(value))
    End Function

    Function Text(value As String) As Output
        Return graph.Constant(New Tensor(value))
    End Function

    Function Run(ParamArray outputs As Output()) As String
        Return String.Join(" ", session.Run(outputs).AsEnumerable())
    End Function

    Sub Show(name As String, observe As Func(Of Object))
        Try
            Console.WriteLine($"{name}{vbTab}{observe()}")
        Catch problem As Exception
            Console.WriteLine($"{name}{vbTab}{problem.GetType().Name}")
        End Try
    End Sub

    Function MultiplyTemporaries() As Single
        Dim temporary As New Graph()
        Dim x As Output = temporary.Placeholder(DataType.Float)
        Dim product As Output = temporary.MatMul(x, temporary.Constant(New Tensor(New Single(,) {{3}})))
        GC.Collect()
        GC.WaitForPendingFinalizers()
        Return New Session(temporary).Run({x}, {New Tensor(New Single(,) {{2}})}, {product})(0).Scalar(Of Single)()
    End Function

    Function Keywords() As String
        Dim yes As Output = graph.Constant(New Tensor(True)), writer As Output = graph.SummaryWriter()
        session.RunTargets(graph.Assert(yes, {Int(1)}))
        graph.ImportEvent(writer, tfEvent:=Text(""))
        graph.WriteImageSummary(
            writer, step:=graph.Constant(New Tensor(1L)), Text("tag"), graph.Placeholder(DataType.Float), graph.Placeholder(DataType.Uint8))
        Return Run(
            graph.GatherNd(parameters:=Ints(5, 6), indices:=Ints(1)),
            graph.StridedSlice(Ints(5, 6, 7), begin:=Ints(1), end:=Ints(3), strides:=Ints(1)))
    End Function

    Sub Main()
        Dim array = graph.TensorArrayV3(Int(2), DataType.Float)
        Show("types of outputs", Function() $"{array("handle").OutputType} {array("flow").OutputType}")
        Dim parsed = graph.ParseSingleExample(Text(""), {Text("")}, 0, {}, {"k"}, {}, {New Long() {}})
        Show("lengths of empty lists", Function() {"sparse_indices", "sparse_values", "sparse_shapes"}.Sum(Function(name) parsed.OutputList(name).Length))
        Show("iterating over outputs", Function() Run(graph.Split(Int(0), Ints(1, 2, 3, 4), num_split:=2).Outputs))
        Show("bytes as a scalar", Function() Convert.ToHexString(session.Run(Text(BinaryString.FromBytes(&HFF, 0)))(0).Scalar(Of Byte())()))
        Show("keywords as names", AddressOf Keywords)
        Dim pair = graph.PlaceholderWithDefault(Ints(1, 2), TensorShape.Unknown)
        Show("null shape", Function() Run(graph.EnsureShape(pair, Nothing)))
        Show("class of a refusal", Function() Run(graph.EnsureShape(pair, {})))
        Show("collections", Function() Enumerable.Range(0, 100).Sum(Function(round) MultiplyTemporaries()))
        Show("null string", Function() New Tensor({"a", Nothing}))
        Dim disposed As New Tensor(1)
        disposed.Dispose()
        Show("disposed tensor", Function() graph.Const(disposed, DataType.Int32))
        Show("another graph", Function() New Graph().Neg(Int(1)))
    End Sub
End Module
