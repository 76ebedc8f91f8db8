using System.Collections.Concurrent;

namespace OpDoc.TensorFlow;

/// <summary>Finds out whether a run may leave the memory of a feed in a variable, a queue or the like.</summary>
/// <remarks>Almost any op can hand on its input's memory, so every path to a node that keeps an input counts.</remarks>
internal sealed class Retention(GraphBase graph)
{
    // A graph only grows, so what running a node may keep never changes.
    readonly ConcurrentDictionary<Operation, HashSet<Output>> keptByRunning = new();

    public bool MayKeep(Output fed, IEnumerable<Operation> run) => run.Any(root => keptByRunning.GetOrAdd(root, Kept).Contains(fed));

    /// <summary>Whether any of these ops or functions, or any that they call, may keep an input.</summary>
    /// <param name="names">Ops and functions.</param>
    /// <param name="library">The FunctionDefs by name, which are read only if a name is no op's.</param>
    public static bool AnyKeeps(IEnumerable<string> names, Lazy<Dictionary<string, ProtoReader>> library)
    {
        IEnumerable<string> Callees(string name) =>
            OpDefinition.Find(name) is null && library.Value.TryGetValue(name, out ProtoReader function) ? function.Messages(3).SelectMany(Called) : [];
        return Walk.Reach(names, Callees).Any(name => OpDefinition.Find(name)?.MayKeepInput ?? !library.Value.ContainsKey(name));
    }

    /// <summary>A NodeDef's op, and the functions in its attrs.</summary>
    static IEnumerable<string> Called(ProtoReader node) => node.Map(5, value => value).Values
        .SelectMany(value => value.Messages(10).Concat(value.Message(1).Messages(9)))
        .Select(function => function.Text(1)).Where(name => name != "").Prepend(node.Text(2));

    HashSet<Output> Kept(Operation root)
    {
        static IEnumerable<Operation> Producers(Operation operation) => operation.Inputs.Select(input => input.Operation);
        var library = new Lazy<Dictionary<string, ProtoReader>>(() => Function.Definitions(Function.AllIn(graph)));
        List<Operation> keepers = [.. Walk.Reach([root], operation => Producers(operation).Concat(operation.ControlInputs))
            .Where(operation => operation.Inputs.Length > 0 && AnyKeeps(Called(new ProtoReader(operation.ToNodeDef())), library))];
        // A tensor list or a dataset that is fetched holds its tensors where they cannot be seen.
        if (root.Outputs.Any(output => output.OutputType == DataType.Variant)) keepers.Add(root);
        return [.. Walk.Reach(keepers, Producers).SelectMany(operation => operation.Inputs)];
    }
}

internal static class Walk
{
    /// <summary>The starting points, and all that repeated steps lead to.</summary>
    public static HashSet<T> Reach<T>(IEnumerable<T> start, Func<T, IEnumerable<T>> next)
    {
        HashSet<T> reached = [];
        for (var waiting = new Queue<T>(start); waiting.TryDequeue(out T? item);)
            if (reached.Add(item))
                foreach (T each in next(item)) waiting.Enqueue(each);
        return reached;
    }

    /// <summary>The same items, each after those that it leads to, unless they lead back to it.</summary>
    public static List<T> InOrder<T>(IEnumerable<T> start, Func<T, IEnumerable<T>> next)
    {
        (HashSet<T> reached, List<T> ordered) = ([], []);
        for (var waiting = new Stack<(T Item, bool IsDone)>(start.Select(item => (item, false))); waiting.TryPop(out var top);)
        {
            if (top.IsDone) ordered.Add(top.Item);
            if (top.IsDone || !reached.Add(top.Item)) continue;
            waiting.Push((top.Item, true));
            foreach (T each in next(top.Item)) waiting.Push((each, false));
        }
        return ordered;
    }
}
