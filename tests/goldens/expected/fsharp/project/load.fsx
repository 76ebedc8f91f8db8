// For F# Interactive: run `dotnet build` in this folder, then `#load` this file.
#r "bin/Debug/net10.0/OpDoc.TensorFlow.Runtime.dll"
#r "bin/Debug/net10.0/OpDoc.TensorFlow.FSharp.dll"

fsi.AddPrinter(fun (tensor: OpDoc.TensorFlow.Tensor) -> tensor.ToString())
