"""Ops that come in generations, such as `Concat` and `ConcatV2`, and which of them TensorFlow uses today."""

import re
from collections.abc import Container, Sequence

# What TensorFlow 2's Python API builds. The newest is not always the one. Of several, the usual one is first.
IN_USE = """
AddV2 Add AdjustContrastv2 AnonymousIteratorV3 AnonymousMultiDeviceIteratorV3 AudioSummaryV2 AutoShardDataset
BatchDatasetV2 BatchMatMulV2 BatchMatMulV3 BiasAdd CSVDatasetV2 CTCLoss CTCLossV2 CacheDatasetV2 CheckNumerics
CollectiveGatherV2 CollectiveGather CollectiveReduceV2 CollectiveReduce ConcatV2 Conv2DBackpropFilter
Conv2DBackpropInput Conv3DBackpropFilterV2 Conv3DBackpropInputV2 DataServiceDatasetV4 DatasetCardinality
DatasetToGraphV2 DebugIdentityV2 DebugNumericSummaryV2 DirectedInterleaveDataset DrawBoundingBoxesV2 ExtractGlimpseV2
FIFOQueueV2 FixedLengthRecordDatasetV2 FusedBatchNormGradV3 FusedBatchNormV3 GatherV2 GetSessionHandle
GroupByWindowDataset HashTableV2 IgnoreErrorsDataset ImageProjectiveTransformV3 InTopKV2 InitializeTableFromTextFileV2
IteratorFromStringHandleV2 IteratorV2 LookupTableExportV2 LookupTableFindV2 LookupTableImportV2 LookupTableInsertV2
LookupTableSizeV2 MapDataset MatrixDiagPartV3 MatrixDiagV3 MatrixSetDiagV3 MaxPool MaxPoolGrad MaxPoolGradGrad
MutableDenseHashTableV2 MutableHashTableOfTensorsV2 MutableHashTableV2 NonMaxSuppressionV3 NonMaxSuppressionV4
NonMaxSuppressionV5 Pad PadV2 PaddedBatchDatasetV2 PaddingFIFOQueueV2 ParallelInterleaveDatasetV4 ParallelMapDatasetV2
ParseExampleDatasetV2 ParseExampleV2 ParseSequenceExampleV2 Placeholder PrintV2 PriorityQueueV2 QuantizeAndDequantizeV4
QuantizeAndDequantizeV2 QuantizedConcat QueueCloseV2 QueueDequeueManyV2 QueueDequeueUpToV2 QueueDequeueV2
QueueEnqueueManyV2 QueueEnqueueV2 QueueIsClosedV2 QueueSizeV2 RandomDataset RandomDatasetV2 RandomPoissonV2
RandomShuffleQueueV2 RebatchDatasetV2 RegisterDatasetV2 RestoreV2 ReverseV2 SampleDistortedBoundingBoxV2 SaveV2
ScanDataset SegmentMax SegmentMin SegmentProd SegmentSum SelectV2 Select SelfAdjointEigV2 ShuffleAndRepeatDataset
ShuffleDatasetV3 SnapshotDatasetV2 SparseCrossV2 SparseCross SqlDataset StackPopV2 StackPushV2 StackV2
StatelessRandomGammaV3 StatelessRandomNormalV2 StatelessRandomUniformFullIntV2 StatelessRandomUniformIntV2
StatelessRandomUniformV2 StatelessTruncatedNormalV2 StringSplitV2 StringSplit TFRecordDataset TakeWhileDataset
TensorArrayConcatV3 TensorListConcatV2 TensorListScatterV2 TopKV2 UnbatchDataset Unique UniqueDataset UniqueWithCounts
XlaVariadicReduceV2
""".split()  # noqa: SIM905
_RANKS = {name: rank for rank, name in enumerate(IN_USE)}
_RENAMED = {"Variable": "VarHandleOp"}  # Where today's op has another name altogether.
_SUFFIXES = ("V1", "", "v2", "V2", "V3", "V4", "V5")  # From the oldest.
_AFFIX = re.compile(r"^Experimental|[Vv]\d$")


def stem_of(name: str) -> str:
    """What all the generations of an op share."""
    return _AFFIX.sub("", name)


def generations_of(name: str, names: Container[str]) -> list[str]:
    """Those that are in `names`, from the oldest."""
    stem = stem_of(name)
    return [one for one in (f"Experimental{stem}", *(stem + suffix for suffix in _SUFFIXES)) if one in names]


def in_use(name: str, names: Container[str]) -> list[str]:
    """The generations of the op that TensorFlow builds, the usual one first. Empty if that is not known."""
    if (renamed := _RENAMED.get(stem_of(name), "")) in names:
        return [renamed]
    return sorted(_RANKS.keys() & generations_of(name, names), key=_RANKS.__getitem__)


def preferred(name: str, names: Container[str]) -> str:
    """The generation of the op to choose, which may be the op itself."""
    return next(iter(in_use(name, names) or reversed(generations_of(name, names))), name)


def generation_note(name: str, names: Container[str]) -> str:
    """A sentence of Markdown; empty if the op has no other generation."""
    others = [one for one in generations_of(name, names) if one != name]
    if not others:
        return ""
    usual, *rarer = in_use(name, names) or [""]
    if not usual:
        newest = preferred(name, names)
        if newest == name:
            return f"This is the newest generation, after {_listed(others)}."
        return f"The newest generation is `{newest}`."
    if usual != name:
        return f"TensorFlow uses `{usual}` today{', and this generation in some cases' * (name in rarer)}."
    rest = f"and {_listed(rarer)} in some cases" if rarer else f"rather than {_listed(others, 'or')}"
    return f"TensorFlow uses this generation today, {rest}."


def _listed(names: Sequence[str], conjunction: str = "and") -> str:
    *first, last = (f"`{name}`" for name in names)
    return f"{', '.join(first)} {conjunction} {last}" if first else last
