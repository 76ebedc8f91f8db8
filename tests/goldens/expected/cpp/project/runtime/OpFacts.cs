namespace OpDoc.TensorFlow;

/// <summary>What an OpDef does not say about the state of its op.</summary>
internal static class OpFacts
{
    /// <summary>How a name starts that the runtime gave.</summary>
    public const string GivenNamePrefix = "opdoc_unnamed_";

    /// <summary>With no <c>shared_name</c>, all the nodes of such an op stand for one resource.</summary>
    public static readonly string[] SharedWhenUnnamed =
    [
        "BoostedTreesEnsembleResourceHandleOp",
        "BoostedTreesQuantileStreamResourceHandleOp",
        "MutexV2",
        "RpcClient",
        "SummaryWriter",
        "VarHandleOp",
    ];

    /// <summary>Stateful ops whose names start so hold on to no input once they have run.</summary>
    public static readonly string[] OnlyReads =
    [
        "Case",
        "If",
        "StatefulPartitionedCall",
        "While",
        "AssignAddVariableOp",
        "AssignSubVariableOp",
        "ResourceApply",
        "ResourceGather",
        "ResourceScatter",
        "ResourceSparseApply",
        "ResourceStridedSliceAssign",
        "Multinomial",
        "ParameterizedTruncatedNormal",
        "RandomGamma",
        "RandomPoisson",
        "RandomStandardNormal",
        "RandomUniform",
        "TruncatedNormal",
        "Assert",
        "CheckNumerics",
        "LookupTableFind",
        "Print",
    ];
}
