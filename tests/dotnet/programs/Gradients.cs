// Tapes, graphs, rules, variables and checkpoints. It takes the folder that tests/gradients/conftest.py fills.
using System;
using System.Linq;
using System.Threading.Tasks;
using OpDoc.TensorFlow;
using static Observing;
using static OpDoc.TensorFlow.Ops;

string folder = args[0];

void Taped(string name, Func<Tensor, Tensor> function, Tensor at) => See(name, () =>
{
    using var tape = new GradientTape();
    tape.Watch(at);
    return tape.Gradient(function(at), at)[0];
});

void InGraph(string name, Func<Graph, Output, Output> function, Tensor at) => See(name, () =>
{
    using var graph = new Graph();
    using var session = new Session(graph);
    Output x = graph.Placeholder(at.Type);
    return session.Run([x], [at], graph.AddGradients([function(graph, x)], [x]))[0];
});

void See(string name, Func<object> observe) => Show(name, () =>
{
    try { return observe(); }
    catch (Exception error) { return $"refused: {error.Message.ReplaceLineEndings(" ")}"; }
});

Taped("tape: a value used twice", x => x * x + x, 3f);
InGraph("graph: a value used twice", (g, x) => x * x + x, 3f);
Taped("tape: flat", x => Floor(x), 3.5f);
InGraph("graph: flat", (g, x) => g.Floor(x), 3.5f);
Taped("tape: stopped", x => x * StopGradient(x), 3f);
InGraph("graph: stopped", (g, x) => x * g.StopGradient(x), 3f);
Taped("tape: no rule", x => Lu(x).lu, [[2f]]);
InGraph("graph: no rule", (g, x) => g.Lu(x), [[2f]]);
Taped("tape: no rule, off the path", x => x * Lu([[2f]]).lu, [[3f]]);
InGraph("graph: no rule, off the path", (g, x) => x * g.Lu(g.Constant([[2f]])), [[3f]]);
Taped("tape: through a string", x => x + ParseTensor(SerializeTensor(x), DataType.Float), 3f);
InGraph("graph: through a string", (g, x) => x + g.ParseTensor(g.SerializeTensor(x), DataType.Float), 3f);
Taped("tape: unconnected", x => Neg(1f), 3f);
InGraph("graph: unconnected", (g, x) => g.Neg(g.Constant(1f)), 3f);
InGraph("graph: whole numbers", (g, x) => g.Square(x), 3);
See("tape: second derivative", () =>
{
    using var tape = new GradientTape();
    Tensor x = 2f;
    tape.Watch(x);
    return tape.Gradient(tape.Gradient(x * x * x, x)[0], x)[0];
});
See("tape: nested", () =>
{
    using var outer = new GradientTape();
    Tensor x = 2f, slope;
    outer.Watch(x);
    using (var inner = new GradientTape())
    {
        inner.Watch(x);
        slope = inner.Gradient(x * x * x, x)[0];
    }
    return outer.Gradient(slope, x)[0];
});
See("tape: not watched", () =>
{
    using var tape = new GradientTape();
    Tensor x = new(2f), y = new(3f);
    tape.Watch(x);
    return tape.Gradient(x * (y * y), y)[0];
});
See("graph: a scalar dx", () =>
{
    using var graph = new Graph();
    Output x = graph.Constant([1f, 2f]);
    return new Session(graph).Run(graph.AddGradients([-x], [x], [graph.Constant(10f)]))[0];
});
See("graph: a reference", () =>
{
    using var graph = new Graph();
    using var session = new Session(graph);
    Output variable = graph.VariableV2([], DataType.Float);
    session.RunTargets(graph.Assign(variable, graph.Constant(3f)));
    return session.Run(graph.AddGradients([graph.Square(variable)], [variable]))[0];
});
InGraph("an empty batch", (g, x) => g.MaxPool(x, [1, 2, 2, 1], [1, 1, 1, 1], "SAME"), new Tensor(DataType.Float, [0, 2, 2, 1]));
InGraph("graph: deep", (g, x) => Enumerable.Range(0, 5000).Aggregate(x, (y, _) => g.Identity(y)), 3f);

Function Made(Func<Graph, Output, Output> function)
{
    using var body = new Graph();
    Output x = body.Placeholder(DataType.Float);
    return body.ToFunction($"f{Guid.NewGuid():N}", [x], [function(body, x)]);
}
Function square = Made((g, x) => x * x * 2), cube = Made((g, x) => x * g.PartitionedCall([x], [DataType.Float], square));
Function noisy = Made((g, x) => x * g.RandomUniform(g.Shape(x), DataType.Float));
Taped("tape: a call", x => cube.Call(x)[0], 2f);
InGraph("graph: a call", (g, x) => g.PartitionedCall([x], [DataType.Float], cube), 2f);
Taped("tape: a random call", x => noisy.Call(x)[0], 2f);
InGraph("graph: a random call", (g, x) => g.StatefulPartitionedCall([x], [DataType.Float], noisy), 2f);

using (SavedModel model = SavedModel.Load($"{folder}/model"))
{
    SavedModel.Signature signature = model.Signatures["serving_default"];
    (Output x, Output y) = (signature.Inputs["x"], signature.Outputs.Values.Single());
    Output[] variables = [.. y.Operation.Inputs.Where(input => input.OutputType == DataType.Resource)];
    See("model", () => Join(model.Session.Run([x], [[[1f, -2f]]], model.Graph.AddGradients([y], [x, .. variables]))));
    Taped("tape: through a session", input => input + model.Session.Run([x], [input], [y])[0], [[1f, -2f]]);
}

GradientRules.Register("Rint", step => [step.Gradient(0) * 2 * step.Input(0)]);
GradientRules.Register("LeakyRelu", step => [step.Op("AddN", [step.Gradient(0), step.Gradient(0)]) * step.Attr<float>("alpha")]);
GradientRules.Register("Ceil", step => [step.Constant(1, DataType.Float)]);
Taped("tape: own rule", x => LeakyRelu(Rint(x), alpha: 4), 3f);
InGraph("graph: own rule", (g, x) => g.LeakyRelu(g.Rint(x), alpha: 4), 3f);
Taped("tape: own rule of the wrong shape", x => Ceil(x), [1f, 2f]);

Variable weight = new([1f, 2f], "weight");
See("variable: changed after its use", () =>
{
    using var tape = new GradientTape();
    Tensor y = Square(weight) + ResourceGather(weight.Handle, 1, DataType.Float);
    weight.AssignAdd([10, 10]);
    return $"{tape.Gradient(y, weight)[0]} {weight}";
});
See("variable: another shape", () => { weight.Assign(1); return weight; });
Variable count = new(7L, "layer/count");
Checkpoint.Save($"{folder}/eager", weight, count);
See("checkpoint: from Python", () => { Checkpoint.Restore($"{folder}/python", weight); return weight; });
See("checkpoint: missing", () => { Checkpoint.Restore($"{folder}/eager", weight, new Variable(1f, "other")); return weight; });
See("checkpoint: another shape", () => { Checkpoint.Restore($"{folder}/eager", weight, new Variable([1L], "layer/count")); return weight; });
See("checkpoint: after refusals", () => weight);
See("checkpoint: one name twice", () => { Checkpoint.Save($"{folder}/twice", weight, weight); return weight; });
See("variable: in a graph", () =>
{
    using var graph = new Graph();
    using var session = new Session(graph);
    var own = new GraphVariable(graph.Constant([0f, 0f]), "weight");
    Checkpoint.Restore(session, $"{folder}/eager", own);
    Output y = graph.Square(own) + graph.ResourceGather(own.Handle, graph.Constant(1), DataType.Float);
    session.RunTargets(own.AssignSub(graph.AddGradients([y], [own])[0]));
    Checkpoint.Save(session, $"{folder}/graph", own);
    session.RunTargets(own.Initializer);
    return session.Run(own)[0];
});

// What only .NET has: tensors that are disposed or written to, and tasks.
Taped("disposed on the way", x =>
{
    using var scope = new TensorScope();
    return scope.Keep(Square(x * x));
}, 2f);
Taped("written on the way", x =>
{
    Tensor factor = new(3f), y = x * factor;
    factor.AsSpan<float>()[0] = 5;
    y += x * factor;
    factor.AsSpan<float>()[0] = 100;
    return y;
}, 2f);
Taped("in a task", x => Task.Run(() => x * x).Result, 3f);
Variable large = new(Fill([250_000], 1f));
Show("growth", () => Growth(400, () =>
{
    using var tape = new GradientTape();
    large.AssignSub(tape.Gradient(Tanh(large), large)[0]);
}));
