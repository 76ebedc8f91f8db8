namespace OpDoc.TensorFlow;

/// <summary>Feeds resource handles, which a session refuses unless they name a tensor in its own store.</summary>
/// <remarks>
/// So a handle goes in wrapped as a variant, which keeps even an anonymous resource whole. A few nodes, added to the
/// graph when it is first fed a handle, unwrap it and put it in the store for the length of the run.
/// </remarks>
internal sealed class HandleFeeder
{
    /// <summary>The container in a handle that names a stored tensor.</summary>
    const string Store = "TensorHandle";

    readonly Output wrapped, storedName, forgottenName;
    readonly Operation forget;

    public HandleFeeder(GraphBase graph)
    {
        OperationDescription Node(string opType) => new(graph, opType, $"feed_handle/{opType}", scope: null);
        // With a default, a placeholder does not stop the graph from becoming a function.
        Output Open(Output initial) => Node("PlaceholderWithDefault").AddInput(initial).SetAttrShape("shape", []).FinishOperation();
        using var blank = new Tensor("");
        wrapped = Open(Node("OptionalNone").FinishOperation());
        Output handle = Node("OptionalGetValue").AddInput(wrapped)
            .SetAttrTypeList("output_types", [DataType.Resource]).SetAttrShapeList("output_shapes", [null]).FinishOperation();
        storedName = Node("GetSessionHandle").AddInput(handle).FinishOperation();
        forgottenName = Open(Node("Const").SetAttrTensor("value", blank).SetAttrType("dtype", DataType.String).FinishOperation());
        forget = Node("DeleteSessionTensor").AddInput(forgottenName).FinishOperation();
    }

    /// <summary>What to feed to an input in place of a resource. It lasts until <paramref name="made"/> is disposed.</summary>
    public static Tensor StandIn(Session session, Output input, Tensor resource, Disposables made)
    {
        if (input.OutputType == DataType.Resource) return session.Graph.HandleFeeder.Put(session, resource, made);
        // What GetSessionHandleV2 gave stands for a stored tensor of any type.
        ProtoReader handle = resource.ToProto().Message(14);
        if (handle.Text(2) != Store) throw new TensorFlowException(StatusCode.InvalidArgument, $"{input} takes {input.OutputType}, but was fed a Resource.");
        return made.Add(Tensor.SerializedHandle(handle.Span));
    }

    Tensor Put(Session session, Tensor resource, Disposables made)
    {
        using Tensor variant = Eager.NewOperation("OptionalFromValue").AddInputList([resource]).Execute().Output(0);
        Tensor name = made.Add(new Stored(this, session, session.Run([wrapped], [variant], [storedName])[0])).Name;
        return made.Add(Tensor.SerializedHandle(new ProtoWriter().Text(2, Store).Text(3, name.Scalar<string>()).ToArray()));
    }

    sealed record Stored(HandleFeeder Feeder, Session Session, Tensor Name) : IDisposable
    {
        public void Dispose()
        {
            try
            {
                using (Name) Session.Run([Feeder.forgottenName], [Name], null, [Feeder.forget]);
            }
            catch (Exception error) when (error is ObjectDisposedException or TensorFlowException { Code: StatusCode.Cancelled })
            {
                // The session was disposed during the run, and its store goes with it.
            }
        }
    }
}
