"""TPU ops that only TensorFlow's own graph rewrites and libraries call. Each is built into a graph, and not run."""

import re
from typing import Any

from opdoc.cases.kit import Builder, case
from opdoc.cases.tpu._shared import BATCH, ROWS, WIDTH, embedding_config
from opdoc.model import Arg, Attr, AttrKind, DType

_SYSTEM = (
    *("ConfigureDistributedTPU", "ShutdownDistributedTPU", "ConfigureAndInitializeGlobalTPU", "ShutdownTPUSystem"),
    *("DTensorSetGlobalTPUArray", "GetTpuTaskId", "GlobalIterId", "WorkerHeartbeat"),
    *("UpdateTaskIdAndGlobalCoreArray", "XlaHostCompute", "XlaRecvFromHost", "XlaSendToHost"),
    *("TPUCompile", "TPUCompileSucceededAssert", "TPUExecute", "TPUExecuteAndUpdateVariables", "TPUReshardVariables"),
    *("TPUOrdinalSelector", "TPUPartitionedCall", "TPURoundRobin", "TPUDummyInput"),
    *("TPUAnnotateTensorsWithDynamicShape", "TPUCopyWithDynamicShape"),
)
_EMBEDDING = (
    *("ExecuteTPUEmbeddingPartitioner", "ConfigureTPUEmbeddingMemory", "CollateTPUEmbeddingMemory"),
    *("ConfigureTPUEmbeddingHost", "ConnectTPUEmbeddingHosts", "FinalizeTPUEmbedding", "FinalizeTPUEmbeddingV2"),
    *("EnqueueTPUEmbeddingBatch", "TPUEmbeddingActivations"),
    *(
        name + version
        for name in (
            *("ComputeDedupDataSize", "ComputeDedupDataTupleMask", "XlaRecvTPUEmbeddingActivations"),
            *("XlaRecvTPUEmbeddingDeduplicationData", "XlaSendTPUEmbeddingGradients"),
        )
        for version in ("", "V2")
    ),
)
_OPTIMIZERS = ("Adagrad", "AdagradMomentum", "Adam", "Ftrl", "Sgd")
_SPARSE_CORE = (
    *("ConvertToCooTensor", "ConvertToListOfSparseCoreCooTensors", "ConvertToSparseCoreCsrWrappedCooTensor"),
    *("GetMinibatchSplitsWithPhysicalReplica", "GetMinibatchesInCsrWithPhysicalReplica"),
    *("GetStatsFromListOfSparseCoreCooTensors", "SortListOfSparseCoreCooTensors", "StoreMinibatchStatisticsInFdo"),
    *(
        f"XlaSparseDenseMatmul{variant}"
        for variant in (
            *("WithCsrInput", "WithStaticBufferSize", "GradWithCsrInput"),
            *("CustomCombinerOnTcWithCsrInput", "CustomCombinerOnTcGradWithCsrInput"),
            *("PositionalWeightedWithCsrInput", "PositionalWeightedGradWithAdagradAndCsrInput"),
            *(
                f"GradWith{optimizer}And{form}"
                for optimizer in _OPTIMIZERS
                for form in ("CsrInput", "StaticBufferSize")
            ),
            *(f"CustomCombinerOnTcGradWith{optimizer}AndCsrInput" for optimizer in _OPTIMIZERS),
        )
    ),
)

# These ops name their arguments alike, so a name is enough to choose a shape or a value.
_SHAPES: dict[str, tuple[int, ...]] = {
    r"embedding_(table|variable)(_accumulator)?|accumulator|momenta|velocity|linear|tables": (ROWS, WIDTH),
    r"(activation_)?gradients?|sliced_activations|preserved_received_unique_vectors": (BATCH, WIDTH),
    r".*learning_rates?|hyperparameters": (),
    r"num_minibatches.*|offsets|tpu_task_id_to_shard_id": (),
    r"max_ids|max_uniques|device_ordinal|mode_override|request|topology|compilation_status|.*_configs?": (),
    r"(new_format_|program_)?key": (3,),
    r"preserved_vectors": (BATCH, 1, WIDTH),
}
_ATTRS: dict[str, Any] = {
    "combiner": "sum",
    "table_name": "table",
    "feature_width": WIDTH,
    "table_vocab_size": ROWS,
    "input_size": BATCH,
    "sample_count": BATCH,
    "sample_count_list": [BATCH],
    "col_offset_list": [0],
    "device_var_reads_indices": [],
    "device_var_updates_indices": [],
    "num_weights": BATCH,
    "quantization_config_num_buckets": 0,
    "table_id": 0,
    "lookup_id": 0,
}
_BY_KIND: dict[AttrKind, Any] = {
    AttrKind.STRING: "",
    AttrKind.INT: 1,
    AttrKind.FLOAT: 0.5,
    AttrKind.BOOL: False,
    AttrKind.TYPE: "float32",
    AttrKind.SHAPE: [BATCH],
}


def _input(g: Builder, arg: Arg) -> Any:
    dtype = arg.dtype or DType.float32
    is_scalar = (g.op_name, arg.name) == ("ConvertToSparseCoreCsrWrappedCooTensor", "splits")
    shape = next((shape for names, shape in _SHAPES.items() if re.fullmatch(names, arg.name)), (BATCH,))
    placeholder = g.placeholder(dtype, () if dtype.is_handle or is_scalar else shape, arg.name)
    return [placeholder] if arg.is_list else placeholder


def _attr(g: Builder, attr: Attr) -> Any:
    if attr.kind is AttrKind.FUNC:
        return g.function(attr.name, lambda f, x: f.Neg(x), x=("float32", [BATCH]))
    if attr.name == "config":
        return embedding_config(4)
    return _ATTRS.get(attr.name, [_BY_KIND[attr.kind]] if attr.is_list else _BY_KIND[attr.kind])


def _build(g: Builder) -> None:
    signature = g.ops[g.op_name].signature
    g.op(*(_input(g, arg) for arg in signature.inputs), **{attr.name: _attr(g, attr) for attr in signature.required})


@case(*_SYSTEM, not_run="needs TPU hardware, and is meant only for TensorFlow's own TPU runtime")
def runtime_step(g: Builder) -> None:
    _build(g)


@case(*_EMBEDDING, not_run="needs TPU hardware, and state that TensorFlow's embedding rewrites prepare")
def embedding_step(g: Builder) -> None:
    _build(g)


@case("XlaSparseDenseMatmul", not_run="its kernel needs an attr that the op lacks")
def plain_product(g: Builder) -> None:
    _build(g)


@case(*_SPARSE_CORE, not_run="needs TPU hardware with SparseCores, which even its lowering asks the driver about")
def sparse_core_step(g: Builder) -> None:
    _build(g)
