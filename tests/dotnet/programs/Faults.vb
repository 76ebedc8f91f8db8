' Faults met in other bindings. Faults.cs and Faults.fs print the same lines.
Imports System
Imports System.Linq
Imports OpDoc.TensorFlow

Module Faults
    ReadOnly graph As New Graph(), built As New Graph()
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

    Function NodeDef(operation As Operation) As String
        Return Convert.ToHexString(operation.ToNodeDef())
    End Function

    Sub Show(name As String, observe As Func(Of Object))
        Try
            Console.WriteLine($"{name}{vbTab}{observe()}")
        Catch problem As TensorFlowException
            Console.WriteLine($"{name}{vbTab}{problem.Code}")
        Catch problem As Exception
            Console.WriteLine($"{name}{vbTab}{problem.GetType().Name}")
        End Try
    End Sub

    Function Arithmetic(name As String, apply As Func(Of Graph, Output, Output, Operation), operand As Integer) As [Function]
        Using body As New Graph()
            Dim x As Output = body.Placeholder(DataType.Int32)
            Return body.ToFunction(name, {x}, {apply(body, x, body.Constant(New Tensor(operand)))})
        End Using
    End Function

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
            graph.Switch(Int(5), yes)("output_true"),
            graph.GatherNd(parameters:=Ints(5, 6), indices:=Ints(1)),
            graph.StridedSlice(Ints(5, 6, 7), begin:=Ints(1), end:=Ints(3), strides:=Ints(1)))
    End Function

    Sub Main()
        Show("list input", Function() Run(graph.ConcatV2({Ints(1, 2), Ints(3)}, Int(0))))
        Show("required attr", Function() Run(graph.Split(Int(0), Ints(1, 2, 3, 4), num_split:=2).Outputs))
        Dim array = graph.TensorArrayV3(Int(2), DataType.Float)
        Show("outputs by name", Function() $"{array("handle").OutputType} {array("flow").OutputType}")
        Dim parsed = graph.ParseSingleExample(Text(""), {graph.Constant(New Tensor({7L}))}, 0, {}, {"k"}, {}, {New Long() {1}})
        Dim sparse = {"sparse_indices", "sparse_values", "sparse_shapes"}.Sum(Function(name) parsed.OutputList(name).Length)
        Show("empty output lists", Function() $"{sparse} {Run(parsed.OutputList("dense_values"))}")
        Show("function attrs", Function() Run(graph.If(
            graph.Constant(New Tensor(True)), {Ints(3)}, {DataType.Int32},
            Arithmetic("increment", Function(g, x, y) g.AddV2(x, y), 1), Arithmetic("decrement", Function(g, x, y) g.Sub(x, y), 1))))
        Dim pair = graph.PlaceholderWithDefault(Ints(1, 2), TensorShape.Unknown)
        Show("unknown rank", Function() Run(graph.EnsureShape(pair, TensorShape.Unknown), graph.EnsureShape(pair, Nothing)))
        Show("scalar shape", Function() Run(graph.EnsureShape(pair, {})))
        Show("keywords", AddressOf Keywords)
        Dim fresh As New Graph()
        Show("default names", Function() $"{fresh.Placeholder(DataType.Float).Name} {fresh.Placeholder(DataType.Float).Name}")
        Dim joined = graph.StringJoin({Text("a"), Text("b")}, separator:=BinaryString.FromBytes(&HFF, 0))
        Show("bytes", Function() Convert.ToHexString(session.Run(joined)(0).Scalar(Of Byte())()))
        Show("collections", Function() Enumerable.Range(0, 100).Sum(Function(round) MultiplyTemporaries()))
        Show("null string", Function() New Tensor({"a", Nothing}))
        Dim disposed As New Tensor(1)
        disposed.Dispose()
        Show("disposed tensor", Function() graph.Const(disposed, DataType.Int32))
        Show("another graph", Function() fresh.Neg(Int(1)))
        Show("batch function", Function() Run(graph.BatchFunction(
            {Ints(1, 2)}, {}, Arithmetic("twice", Function(g, x, y) g.Mul(x, y), 2), 1, 2, 1000, {DataType.Int32})))

        Dim feed = Function(name As String, type As DataType) built.Placeholder(type, opName:=name)(0)
        Dim i = feed("i", DataType.Int32), f = feed("f", DataType.Float), s = feed("s", DataType.String)
        Show("DebugNumericSummary", Function() NodeDef(built.DebugNumericSummary(f)))
        Show("PrintV2", Function() NodeDef(built.PrintV2(s)))
        Show("SnapshotDataset", Function() NodeDef(built.SnapshotDataset(feed("v", DataType.Variant), s, {DataType.Float}, {New Long() {}})))
        Show("TPUReplicateMetadata", Function() NodeDef(built.TPUReplicateMetadata(
            2, topology:=BinaryString.FromBytes(&HA, &HFF, 0), use_tpu:=False, device_assignment:={0, 1}, host_compute_core:={"a"})))
        Show("DynamicEnqueueTPUEmbeddingRaggedTensorBatch", Function() NodeDef(built.DynamicEnqueueTPUEmbeddingRaggedTensorBatch(
            {i, i}, {i, i}, {f, f}, s, i, {0, 1}, combiners:={"sum", "mean"})))
    End Sub
End Module
