namespace OpDoc.TensorFlow;

/// <summary>The process's TFE_Context, which holds the kernels, functions and named resources of eager ops.</summary>
internal sealed class EagerContext
{
    static readonly Lock Starting = new();
    static volatile EagerContext? current;
    static byte[] config = [];

    /// <summary>A TFE_Op for each thread, since resetting one is quicker than making one.</summary>
    [ThreadStatic] static Handle? threadOperation;

    /// <summary>A second context, which runs each op as a graph of its own. That is slower.</summary>
    static readonly Lazy<EagerContext> Rewriting = new(() =>
    {
        _ = Current; // The options are settled from here on.
        var context = new EagerContext();
        Native.TFE_ContextSetRunEagerOpAsFunction(context.Pointer, 1, Status.Pointer);
        return context;
    });

    /// <summary>The FunctionDefs that it has, by name.</summary>
    readonly Dictionary<string, ProtoReader> functions = [];

    EagerContext()
    {
        using var options = new Handle(Native.TFE_NewContextOptions(), nameof(Eager), Native.TFE_DeleteContextOptions);
        Native.TFE_ContextOptionsSetConfig(options.DangerousGetHandle(), config, (nuint)config.Length, Status.Pointer);
        Status.Check();
        Pointer = Native.TFE_NewContext(options.DangerousGetHandle(), Status.Pointer);
        Status.Check();
    }

    public static EagerContext Current
    {
        get
        {
            if (current is { } started) return started;
            lock (Starting) return current ??= new EagerContext();
        }
    }

    public nint Pointer { get; }

    public Stragglers Stragglers { get; } = new();

    public static void Configure(byte[] proto)
    {
        lock (Starting) config = current is null ? proto : throw new InvalidOperationException("Call Eager.Configure before the first eager op.");
    }

    /// <summary>This thread's TFE_Op, emptied and set to an op.</summary>
    public static nint Begin(OpDefinition op, byte[]? device, nint status)
    {
        if (op.NeedsRewriting) Abandon();
        nint operation = (threadOperation ?? NewThreadOperation(op)).DangerousGetHandle();
        Native.TFE_OpReset(operation, op.NativeName, device, status);
        Status.Check(status);
        return operation;
    }

    /// <summary>Drops this thread's TFE_Op, which after a failure still holds its inputs, or which is of the other context.</summary>
    public static void Abandon()
    {
        threadOperation?.Dispose();
        threadOperation = null;
    }

    /// <summary>Forgets all state, as conformance does between cases. No other thread may have run an op, and no result may be left.</summary>
    public static void Restart()
    {
        Abandon();
        current?.Stragglers.AfterThem(Native.TFE_DeleteContext)(current.Pointer);
        current = null;
    }

    /// <summary>Adds a function and those that it calls, and gives the name to call it by.</summary>
    public string Enlist(Function function)
    {
        EagerFunction renamed = function.ForEager();
        lock (functions)
        {
            if (functions.ContainsKey(renamed.Name)) return renamed.Name;
            foreach (byte[] definition in renamed.Definitions)
            {
                Native.TFE_ContextAddFunctionDef(Pointer, definition, (nuint)definition.Length, Status.Pointer);
                Status.Check();
            }
            foreach (ProtoReader added in renamed.Definitions.Select(definition => new ProtoReader(definition))) functions[added.Message(1).Text(1)] = added;
            return renamed.Name;
        }
    }

    /// <summary>The FunctionDef that ops call by this name, if there is one.</summary>
    public ProtoReader? Definition(string name)
    {
        lock (functions) return functions.TryGetValue(name, out ProtoReader found) ? found : null;
    }

    static Handle NewThreadOperation(OpDefinition op)
    {
        var made = new Handle(Native.TFE_NewOp((op.NeedsRewriting ? Rewriting.Value : Current).Pointer, op.NativeName, Status.Pointer), nameof(Eager), Native.TFE_DeleteOp);
        Status.Check();
        return threadOperation = made;
    }
}
