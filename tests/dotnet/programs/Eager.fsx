// Prints the first line of Eager.cs, and then what only F# has.
#load "load.fsx"

open OpDoc.TensorFlow
open type OpDoc.TensorFlow.Ops

let a = new Tensor(array2D [ [ 1f; 2f ]; [ 3f; 4f ] ])
let y = Relu(MatMul(a, a, transpose_b = true) * 2f - 1)
let values, indices = TopKV2(y, 1)
let halves = Split(0, y, num_split = 2)
printfn $"{values} {indices} {halves[1]} {y[1, 0..0]} {(a ** 2)[0]} {(1 - a / 2)[0]}"

let graph = new Graph()
let doubled = -graph.Constant(a) * 2.0 + graph.Abs(graph.Constant(a))
let fetched = (new Session(graph)).Run(doubled[*, 1])
let flat = Reshape(a, Tensor.Stack(-1))
printfn $"{fetched[0]} {flat[1..]} {flat[..1]} {flat[0 .. -1]}"
