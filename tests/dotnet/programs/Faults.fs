// Prints the same lines as Faults.cs.
open System
open OpDoc.TensorFlow

let graph = new Graph()
let session = new Session(graph)

let ints (values: int list) = graph.Constant(new Tensor(Array.ofList values))
let scalar (value: int) = graph.Constant(new Tensor(value))
let text (value: string) = graph.Constant(new Tensor(value))
let runAll (outputs: Output[]) = session.Run(outputs) |> Array.map string |> String.concat " "
let run (operation: Operation) = runAll operation.Outputs

let show name (observe: unit -> 'T) =
    let seen =
        try
            string (observe ())
        with error ->
            error.GetType().Name
    printfn "%s\t%s" name seen

let array = graph.TensorArrayV3(scalar 2, DataType.Float)
show "types of outputs" (fun () -> $"""{array["handle"].OutputType} {array["flow"].OutputType}""")
let parsed = graph.ParseSingleExample(text "", [| text "" |], 0, [||], [| "k" |], [||], [| [||] |])
show "lengths of empty lists" (fun () ->
    [ "sparse_indices"; "sparse_values"; "sparse_shapes" ] |> List.sumBy (fun name -> parsed.OutputList(name).Length))
show "iterating over outputs" (fun () -> run (graph.Split(scalar 0, ints [ 1; 2; 3; 4 ], num_split = 2)))
show "bytes as a scalar" (fun () ->
    Convert.ToHexString(session.Run(text (BinaryString.FromBytes(0xFFuy, 0uy))).[0].Scalar<byte[]>()))
show "keywords as names" (fun () ->
    let writer = graph.SummaryWriter()
    session.RunTargets(graph.Assert(graph.Constant(new Tensor(true)), [| scalar 1 |]))
    graph.ImportEvent(writer, tfEvent = text "") |> ignore
    graph.WriteImageSummary(
        writer, step = graph.Constant(new Tensor(1L)), tag = text "tag",
        tensor = graph.Placeholder(DataType.Float), bad_color = graph.Placeholder(DataType.Uint8)) |> ignore
    runAll [|
        graph.GatherNd(parameters = ints [ 5; 6 ], indices = ints [ 1 ])[0]
        graph.StridedSlice(ints [ 5; 6; 7 ], ``begin`` = ints [ 1 ], ``end`` = ints [ 3 ], strides = ints [ 1 ])[0]
    |])
let pair = graph.PlaceholderWithDefault(ints [ 1; 2 ], TensorShape.Unknown)
show "null shape" (fun () -> run (graph.EnsureShape(pair, null)))
show "class of a refusal" (fun () -> run (graph.EnsureShape(pair, [||])))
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
