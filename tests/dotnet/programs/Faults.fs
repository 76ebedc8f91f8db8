// Faults met in other bindings. Faults.cs and Faults.vb print the same lines.
open System
open OpDoc.TensorFlow

let graph = new Graph()
let session = new Session(graph)

let ints (values: int list) = graph.Constant(new Tensor(Array.ofList values))
let scalar (value: int) = graph.Constant(new Tensor(value))
let text (value: string) = graph.Constant(new Tensor(value))
let runAll (outputs: Output[]) = session.Run(outputs) |> Array.map string |> String.concat " "
let run (operation: Operation) = runAll operation.Outputs
let nodeDef (operation: Operation) = Convert.ToHexString(operation.ToNodeDef())

let show name (observe: unit -> 'T) =
    let seen =
        try
            string (observe ())
        with
        | :? TensorFlowException as error -> string error.Code
        | error -> error.GetType().Name
    printfn "%s\t%s" name seen

let arithmetic name (apply: Graph -> Output -> Output -> Operation) (operand: int) =
    use body = new Graph()
    let x = body.Placeholder(DataType.Int32)[0]
    body.ToFunction(name, [| x |], (apply body x (body.Constant(new Tensor(operand)))).Outputs)

show "list input" (fun () -> run (graph.ConcatV2([| ints [ 1; 2 ]; ints [ 3 ] |], scalar 0)))
show "required attr" (fun () -> run (graph.Split(scalar 0, ints [ 1; 2; 3; 4 ], num_split = 2)))
show "outputs by name" (fun () ->
    let array = graph.TensorArrayV3(scalar 2, DataType.Float)
    $"""{array["handle"].OutputType} {array["flow"].OutputType}""")
show "empty output lists" (fun () ->
    let parsed = graph.ParseSingleExample(text "", [| graph.Constant(new Tensor([| 7L |])) |], 0, [||], [| "k" |], [||], [| [| 1L |] |])
    let sparse = [ "sparse_indices"; "sparse_values"; "sparse_shapes" ] |> List.sumBy (fun name -> parsed.OutputList(name).Length)
    $"""{sparse} {runAll (parsed.OutputList "dense_values")}""")
show "function attrs" (fun () ->
    let increment = arithmetic "increment" (fun g x y -> g.AddV2(x, y)) 1
    let decrement = arithmetic "decrement" (fun g x y -> g.Sub(x, y)) 1
    run (graph.If(graph.Constant(new Tensor(true)), [| ints [ 3 ] |], [| DataType.Int32 |], increment, decrement)))
let pair = graph.PlaceholderWithDefault(ints [ 1; 2 ], TensorShape.Unknown)
show "unknown rank" (fun () ->
    run (graph.EnsureShape(pair, TensorShape.Unknown)) + " " + run (graph.EnsureShape(pair, null)))
show "scalar shape" (fun () -> run (graph.EnsureShape(pair, [||])))
show "keywords" (fun () ->
    let yes, writer = graph.Constant(new Tensor(true)), graph.SummaryWriter()
    session.RunTargets(graph.Assert(yes, [| scalar 1 |]))
    graph.ImportEvent(writer, tfEvent = text "") |> ignore
    graph.WriteImageSummary(
        writer, step = graph.Constant(new Tensor(1L)), tag = text "tag",
        tensor = graph.Placeholder(DataType.Float), bad_color = graph.Placeholder(DataType.Uint8)) |> ignore
    runAll [|
        graph.Switch(scalar 5, yes)["output_true"]
        graph.GatherNd(parameters = ints [ 5; 6 ], indices = ints [ 1 ])[0]
        graph.StridedSlice(ints [ 5; 6; 7 ], ``begin`` = ints [ 1 ], ``end`` = ints [ 3 ], strides = ints [ 1 ])[0]
    |])
show "default names" (fun () ->
    use fresh = new Graph()
    $"{fresh.Placeholder(DataType.Float).Name} {fresh.Placeholder(DataType.Float).Name}")
show "bytes" (fun () ->
    let joined = graph.StringJoin([| text "a"; text "b" |], separator = BinaryString.FromBytes(0xFFuy, 0uy))
    Convert.ToHexString(session.Run(joined.Outputs).[0].Scalar<byte[]>()))
show "collections" (fun () ->
    [ 1..100 ] |> List.sumBy (fun _ ->
        let temporary = new Graph()
        let x = temporary.Placeholder(DataType.Float)
        let product = temporary.MatMul(x, temporary.Constant(new Tensor(array2D [ [ 3f ] ])))
        GC.Collect()
        GC.WaitForPendingFinalizers()
        (new Session(temporary)).Run(x.Outputs, [| new Tensor(array2D [ [ 2f ] ]) |], product.Outputs).[0].Scalar<float32>()))
show "null string" (fun () -> new Tensor([| "a"; null |]))
show "disposed tensor" (fun () ->
    let tensor = new Tensor(1)
    tensor.Dispose()
    graph.Const(tensor, DataType.Int32))
show "another graph" (fun () -> (new Graph()).Neg(scalar 1))
show "batch function" (fun () ->
    let twice = arithmetic "twice" (fun g x y -> g.Mul(x, y)) 2
    run (graph.BatchFunction([| ints [ 1; 2 ] |], [||], twice, 1, 2, 1000, [| DataType.Int32 |])))

let built = new Graph()
let feed name dtype = built.Placeholder(dtype, opName = name)[0]
let i, f, s = feed "i" DataType.Int32, feed "f" DataType.Float, feed "s" DataType.String
show "DebugNumericSummary" (fun () -> nodeDef (built.DebugNumericSummary(f)))
show "PrintV2" (fun () -> nodeDef (built.PrintV2(s)))
show "SnapshotDataset" (fun () -> nodeDef (built.SnapshotDataset(feed "v" DataType.Variant, s, [| DataType.Float |], [| [||] |])))
show "TPUReplicateMetadata" (fun () ->
    nodeDef (built.TPUReplicateMetadata(
        2, topology = BinaryString.FromBytes(0x0Auy, 0xFFuy, 0uy), use_tpu = false,
        device_assignment = [| 0; 1 |], host_compute_core = [| "a" |])))
show "DynamicEnqueueTPUEmbeddingRaggedTensorBatch" (fun () ->
    nodeDef (built.DynamicEnqueueTPUEmbeddingRaggedTensorBatch(
        [| i; i |], [| i; i |], [| f; f |], s, i, [| 0; 1 |], combiners = [| "sum"; "mean" |])))
