"""What an OpDef does not say about the state of its op. The .NET and Java runtimes are given these facts."""

# With no `shared_name`, all the nodes of such an op stand for one resource, where those of a table or a queue each have
# their own. The runtimes give each node a name: this prefix and 32 random hexadecimal digits.
SHARED_WHEN_UNNAMED = (
    "BoostedTreesEnsembleResourceHandleOp",
    "BoostedTreesQuantileStreamResourceHandleOp",
    "MutexV2",
    "RpcClient",
    "SummaryWriter",
    "VarHandleOp",
)
GIVEN_NAME_PREFIX = "opdoc_unnamed_"

# Stateful ops whose names start so hold on to no input once they have run, though a function that they call may. Any
# other might, as AssignVariableOp and a queue do, and is given a copy of memory that the caller can still write to.
ONLY_READS = (
    *("Case", "If", "StatefulPartitionedCall", "While"),
    *("AssignAddVariableOp", "AssignSubVariableOp", "ResourceApply", "ResourceGather", "ResourceScatter"),
    *("ResourceSparseApply", "ResourceStridedSliceAssign"),
    *("Multinomial", "ParameterizedTruncatedNormal", "RandomGamma", "RandomPoisson", "RandomStandardNormal"),
    *("RandomUniform", "TruncatedNormal"),
    *("Assert", "CheckNumerics", "LookupTableFind", "Print"),
)
