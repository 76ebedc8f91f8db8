using System.Text.RegularExpressions;

namespace OpDoc.TensorFlow;

/// <summary>Differentiates a call of a function: its body is repeated op by op, since the call kept none of its values.</summary>
internal sealed class CallGradient(RuleStep step)
{
    readonly GradientOps ops = step.Target;
    readonly List<ForwardOp> repeated = [];
    bool readsState;

    /// <summary>The FunctionDef that an op calls, if it is a plain call.</summary>
    public static ProtoReader? Callee(GradientOps ops, string type, Func<string, object?> attr) =>
        ops.FunctionNamed(type is "PartitionedCall" or "StatefulPartitionedCall" ? $"{attr("f")}" : type);

    public void Differentiate(ProtoReader function)
    {
        object[] arguments = After(step.Forward.Inputs, step.Forward.Outputs), results = Repeat(function, arguments);
        if (readsState && ops is EagerGradientOps) step.Refuse("its function reads state, which may have changed since. Run its ops one by one");
        if (readsState && OpsIn(function).FirstOrDefault(type => Regex.IsMatch(type, BuiltInRules.WritesState)) is { } writer)
            step.Refuse($"its function changes the state that it reads, with {writer}");
        int[] reached = [.. Enumerable.Range(0, results.Length).Where(at => step.Flowing[at] is not null)];
        int[] wanted = [.. Enumerable.Range(0, arguments.Length).Where(at => step.Wanted[at])];
        object[] seeds = [.. reached.Select(at => step.Flowing[at]!)];
        // An update that waits for a gradient then waits for every read too.
        object?[] found = new Backward(ops, repeated)
            .Flow([.. reached.Select(at => results[at])], readsState ? After(seeds, results) : seeds, [.. wanted.Select(at => arguments[at])]);
        for (int i = 0; i < wanted.Length; i++) step.Given[wanted[i]] = found[i];
    }

    static IEnumerable<string> DataInputs(ProtoReader node) => node.Messages(3).Select(input => $"{input}").Where(input => !input.StartsWith('^'));

    object[] After(object[] values, object[] others) => ops.Apply(GradientOps.Find("IdentityN"), [(object[])[.. values, .. others]], [])[..values.Length];

    /// <summary>The names of the ops and functions that it uses, however deeply.</summary>
    HashSet<string> OpsIn(ProtoReader function) => Walk.Reach(
        [function.Message(1).Text(1)],
        name => ops.FunctionNamed(name)?.Messages(3).SelectMany(node => node.Map(5, attr => attr).Values
            .SelectMany(attr => attr.Messages((int)AttrKind.Function).Concat(attr.Message(1).Messages(9))).Select(callee => callee.Text(1)).Append(node.Text(2))) ?? []);

    object[] Repeat(ProtoReader function, object[] arguments)
    {
        var signature = new OpDefinition(function.Message(1));
        Dictionary<string, object> values = signature.Inputs.Select(input => input.Name).Zip(arguments).ToDictionary();
        Dictionary<string, ProtoReader> nodes = function.Messages(3).ToDictionary(node => node.Text(1));
        Dictionary<string, string> returned = function.Map(4, name => $"{name}");
        IEnumerable<string> NodesOf(IEnumerable<string> names) => names.Where(name => name.Contains(':')).Select(name => name.Split(':')[0]);
        object Value(string name) => values.GetValueOrDefault(name) ?? step.Refuse($"its function passes '{name}' as a list, or has a loop of nodes");

        foreach (string name in Walk.InOrder(NodesOf(returned.Values), name => NodesOf(DataInputs(nodes[name]))))
        {
            string type = nodes[name].Text(2);
            OpDefinition op = ops.FunctionNamed(type) is { } direct ? new(direct.Message(1)) : GradientOps.Find(type);
            Dictionary<string, ProtoReader> attrs = nodes[name].Map(5, value => value);
            Func<string, object?> attr = ForwardOp.AttrsOf(op, new(attrs));
            object[] inputs = [.. DataInputs(nodes[name]).Select(Value)];
            var outputs = new Queue<object>(Callee(ops, type, attr) is { } callee ? Repeat(callee, inputs) : Repeat(op, inputs, attrs, attr));
            foreach (OpDefinition.Argument output in op.Outputs)
                for (int i = 0, count = ForwardOp.Length(output, attr); i < count; i++) values[$"{name}:{output.Name}:{i}"] = outputs.Dequeue();
        }
        return [.. signature.Outputs.Select(output => Value(returned[output.Name]))];
    }

    object[] Repeat(OpDefinition op, object[] inputs, Dictionary<string, ProtoReader> attrs, Func<string, object?> attr)
    {
        if (op.HasState && !Regex.IsMatch(op.Name, BuiltInRules.Repeatable)) step.Refuse($"its function has a {op.Name}, which may not give the same result twice");
        readsState |= Array.Exists(op.Inputs, input => input.Type == DataType.Resource);
        int taken = 0;
        object[] grouped = Array.ConvertAll(op.Inputs, input => input.IsList ? inputs[taken..(taken += ForwardOp.Length(input, attr))] : inputs[taken++]);
        object[] outputs = ops.Apply(op, grouped, [.. attrs.Where(each => op.Attrs.ContainsKey(each.Key)).SelectMany(each => new object[] { each.Key, each.Value })]);
        repeated.Add(new(op.Name, inputs, outputs, attr));
        return outputs;
    }
}
