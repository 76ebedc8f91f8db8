#include "Graph.h"
#include "Ops.h"

using namespace System;
using namespace OpDoc::TensorFlow;

// .NET makes no executable from C++/CLI. The C# program in host/ calls this.
public ref struct Sample { static void Run(); };

void Sample::Run()
{
    auto graph = gcnew Graph();
    Output^ weights = graph->Constant(gcnew Tensor(gcnew array<float, 2> { { 1, 2 }, { 3, 4 } }));
    Output^ x = graph->Constant(gcnew Tensor(gcnew array<float, 2> { { 10, 1 } }));
    // An op that has no method here can still be added by name.
    Operation^ product = graph->NewOperation("MatMul", nullptr)->AddInput(x, "a")->AddInput(weights, "b")->FinishOperation();

    auto session = gcnew Session(graph);
    Console::WriteLine(session->Run(product->Outputs)[0]); // [[13, 24]]
    delete session;
    delete graph;
}
