namespace OpDoc.TensorFlow;

/// <summary>Runs a graph, and holds its variables and other state between runs.</summary>
/// <remarks>Any number of threads may run at once, and the graph may grow between runs.</remarks>
public sealed unsafe class Session : IDisposable
{
    readonly Handle handle;
    readonly Stragglers stragglers = new();
    readonly Retention retention;
    int closed;

    /// <summary>A session with TensorFlow's default options.</summary>
    public Session(GraphBase graph) : this(graph, null) { }

    /// <summary>A session with options.</summary>
    public Session(GraphBase graph, SessionOptions? options) : this(graph, options, Native.TF_NewSession) { }

    internal Session(GraphBase graph, SessionOptions? options, Func<nint, nint, nint, nint> create)
    {
        ArgumentNullException.ThrowIfNull(graph);
        (Graph, retention) = (graph, new Retention(graph));
        using Lease lease = graph.Lease();
        using Handle native = (options ?? new SessionOptions()).ToNative();
        handle = new Handle(create(lease.Pointer, native.DangerousGetHandle(), Status.Pointer), nameof(Session), stragglers.AfterThem(Delete));
        Status.Check();
    }

    /// <summary>The graph that it runs.</summary>
    public GraphBase Graph { get; }

    /// <summary>The devices that it can run on.</summary>
    public DeviceInfo[] ListDevices()
    {
        using Lease session = handle.Lease();
        return DeviceInfo.Take(Native.TF_SessionListDevices(session.Pointer, Status.Pointer));
    }

    /// <summary>Computes outputs that need no feed.</summary>
    /// <returns>A tensor for each output.</returns>
    public Tensor[] Run(params Output[] outputs) => Run(null, null, outputs);

    /// <summary>Runs operations for their effects alone, such as assigning a variable.</summary>
    public void RunTargets(params Operation[] targetOperations)
    {
        ArgumentNullException.ThrowIfNull(targetOperations);
        Run(null, null, null, targetOperations);
    }

    /// <summary>Runs as much of the graph as the outputs and targets need. A null array is an empty one.</summary>
    /// <param name="inputs">The outputs to feed, usually of placeholders.</param>
    /// <param name="inputValues">A tensor for each input.</param>
    /// <param name="outputs">The outputs to fetch.</param>
    /// <param name="targetOperations">Operations to run for their effects.</param>
    /// <returns>A tensor for each output.</returns>
    /// <exception cref="TensorFlowException">The run failed.</exception>
    public Tensor[] Run(Output[]? inputs, Tensor[]? inputValues, Output[]? outputs, Operation[]? targetOperations = null)
    {
        Port[] feeds = inputs is null ? [] : Graph.Ports(inputs, nameof(inputs));
        Port[] fetches = outputs is null ? [] : Graph.Ports(outputs, nameof(outputs));
        nint[] targets = targetOperations is null ? [] : Graph.Pointers(targetOperations, nameof(targetOperations));
        inputValues ??= [];
        if (inputValues.Length != feeds.Length)
            throw new ArgumentException($"There are {feeds.Length} inputs but {inputValues.Length} values.", nameof(inputValues));

        using Lease session = handle.Lease(), graph = Graph.Lease();
        using var standIns = new Disposables();
        Tensor[] given = inputValues;
        inputValues = ReadyToFeed(inputs, inputValues, outputs, targetOperations, standIns);
        using var values = new TensorLeases(inputValues, nameof(inputValues));
        var results = new nint[fetches.Length];
        fixed (nint* fed = values.Pointers)
            Native.TF_SessionRun(
                session.Pointer, runOptions: 0, feeds, fed, feeds.Length, fetches, results, fetches.Length,
                targets, targets.Length, runMetadata: 0, Status.Pointer);
        if (Status.Take() is not { } error)
        {
            Tensor[] fetched = Array.ConvertAll(results, result => Tensor.Fetched(result, inputValues, handle));
            // So that a gradient through it is refused, and not taken for zero.
            if (GradientTape.AnyIsOpen) GradientTape.Record("Session.Run", given, fetched, _ => null);
            return fetched;
        }
        stragglers.NoteFailure();
        foreach (nint partial in results) Native.TF_DeleteTensor(partial);
        throw error;
    }

    /// <summary>Cancels the runs in progress, and frees the session once they have returned and no variant or resource that it gave is left.</summary>
    public void Dispose()
    {
        if (Interlocked.Exchange(ref closed, 1) == 1) return;
        using Lease session = handle.Lease();
        handle.Dispose();
        Native.TF_CloseSession(session.Pointer, Status.Pointer);
        Status.Take();
    }

    /// <summary>The values, with a stand-in for each resource, and for each whose memory the run must not be left with.</summary>
    Tensor[] ReadyToFeed(Output[]? inputs, Tensor[] inputValues, Output[]? outputs, Operation[]? targets, Disposables standIns)
    {
        Tensor[] values = Check.Items(inputValues, nameof(inputValues), value => value);
        for (int i = 0; i < values.Length; i++)
        {
            Tensor value = values[i];
            if (value.Type == DataType.Resource) values[i] = HandleFeeder.StandIn(this, inputs![i], value, standIns);
            else if ((value.IsWritable || (Graph.MayWriteToFeeds && value.Type != DataType.Variant))
                && retention.MayKeep(inputs![i], (outputs ?? []).Select(output => output.Operation).Concat(targets ?? [])))
                values[i] = standIns.Add(value.Copy());
        }
        return values;
    }

    static void Delete(nint session)
    {
        nint status = Native.TF_NewStatus();
        Native.TF_CloseSession(session, status);
        Native.TF_DeleteSession(session, status);
        Native.TF_DeleteStatus(status);
    }
}

/// <summary>How a <see cref="Session"/> runs. What is left null keeps TensorFlow's default.</summary>
public sealed class SessionOptions
{
    /// <summary>New options that run a graph exactly as it was built.</summary>
    public static SessionOptions Unoptimized => new() { Optimize = false };

    /// <summary>Whether TensorFlow may rewrite the graph before it runs it, as it does by default.</summary>
    /// <remarks>Rewriting folds constants, and drops an op that has an effect but is not marked stateful.</remarks>
    public bool? Optimize { get; set; }

    /// <summary>The server to run on; by default, this process.</summary>
    public string? Target { get; set; }

    /// <summary>A serialized <c>ConfigProto</c>. The other properties override it.</summary>
    public byte[]? Config { get; set; }

    /// <summary>The threads that one operation may use.</summary>
    public int? IntraOpThreads { get; set; }

    /// <summary>The threads that run operations side by side.</summary>
    public int? InterOpThreads { get; set; }

    /// <summary>Whether an operation moves to another device when the one it asks for cannot run it.</summary>
    public bool? AllowSoftPlacement { get; set; }

    /// <summary>How long a run may block before it fails with <see cref="StatusCode.DeadlineExceeded"/>.</summary>
    public TimeSpan? Timeout { get; set; }

    /// <summary>The serialized ConfigProto.</summary>
    internal byte[] ToConfig()
    {
        var overrides = new ProtoWriter();
        if (IntraOpThreads is { } intra) overrides.Number(2, intra);
        if (InterOpThreads is { } inter) overrides.Number(5, inter);
        if (AllowSoftPlacement is { } soft) overrides.Number(7, soft ? 1 : 0);
        if (Timeout is { } timeout) overrides.Number(11, (long)Math.Ceiling(timeout.TotalMilliseconds));
        if (Optimize is { } optimize)
        {
            // graph_options, with optimizer_options.opt_level and rewrite_options.disable_meta_optimizer.
            overrides.Message(10, new ProtoWriter()
                .Message(3, new ProtoWriter().Number(3, optimize ? 0 : -1))
                .Message(10, new ProtoWriter().Number(19, optimize ? 0 : 1)));
        }
        return [.. Config ?? [], .. overrides.ToArray()];
    }

    internal Handle ToNative()
    {
        byte[] config = ToConfig();
        var options = new Handle(Native.TF_NewSessionOptions(), nameof(SessionOptions), Native.TF_DeleteSessionOptions);
        Native.TF_SetTarget(options.DangerousGetHandle(), Check.Name(Target ?? "", nameof(Target)));
        Native.TF_SetConfig(options.DangerousGetHandle(), config, (nuint)config.Length, Status.Pointer);
        Status.Check();
        return options;
    }
}
