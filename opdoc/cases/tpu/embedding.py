"""The embedding engine of TPU v2 to v4. Its configuration names the number of cores, so cases come for 4 and for 8."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from opdoc.cases.kit import Array, Builder, case, wide
from opdoc.cases.tpu._shared import BATCH, LEARNING_RATE, OPTIMIZERS, ROWS, WIDTH, embedding_config, replicated

_ONE_SHARD: dict[str, Any] = {"table_name": "table", "num_shards": 1, "shard_id": 0}
_SPLITS, _SAMPLES, _WEIGHTS = [0, 2, 3], [0, 0, 1], [1.0, 0.5, 2.0]  # Two ids for one sample, and one for the other.
_SUM = {"combiners": ["sum"]}
# How each op takes the ids of one core's batch.
_ENQUEUES: dict[str, Callable[[Builder, list[int], int], Any]] = {
    "EnqueueTPUEmbeddingArbitraryTensorBatch": lambda g, ids, core: g.EnqueueTPUEmbeddingArbitraryTensorBatch(
        [_SPLITS], [ids], [_WEIGHTS], "unspecified", device_ordinal=core, **_SUM
    ),
    "DynamicEnqueueTPUEmbeddingArbitraryTensorBatch": lambda g, ids, core: g.op(
        [_SPLITS], [ids], [_WEIGHTS], "unspecified", core, **_SUM
    ),
    "EnqueueTPUEmbeddingRaggedTensorBatch": lambda g, ids, core: g.op(
        [_SPLITS], [ids], [_WEIGHTS], "unspecified", table_ids=[0], device_ordinal=core, **_SUM
    ),
    "DynamicEnqueueTPUEmbeddingRaggedTensorBatch": lambda g, ids, core: g.op(
        [_SPLITS], [ids], [_WEIGHTS], "unspecified", core, table_ids=[0], **_SUM
    ),
    "EnqueueTPUEmbeddingSparseBatch": lambda g, ids, core: g.op(
        [_SAMPLES], [ids], [_WEIGHTS], "unspecified", device_ordinal=core, **_SUM
    ),
    "EnqueueTPUEmbeddingSparseTensorBatch": lambda g, ids, core: g.op(
        [_SAMPLES], [ids], [_WEIGHTS], "unspecified", table_ids=[0], device_ordinal=core, **_SUM
    ),
    "EnqueueTPUEmbeddingIntegerBatch": lambda g, ids, core: g.op([ids[:BATCH]], "unspecified", device_ordinal=core),
}


def _for_each_tpu(*ops: str) -> Callable[[Callable[[Builder, int], None]], None]:
    def declare(write: Callable[[Builder, int], None]) -> None:
        for cores in (4, 8):
            variant: Any = functools.update_wrapper(functools.partial(write, cores=cores), write)  # type: ignore[call-arg]
            variant.__name__ = f"{write.__name__}_on_{cores}_cores"
            case(*ops, needs="tpu")(variant)

    return declare


def _load_and_enqueue(g: Builder, cores: int) -> tuple[Array, list[Array]]:
    """The table, and for each core the matrix that turns it into that core's activations."""
    table = g.sample(ROWS, WIDTH)
    g.ConfigureTPUEmbedding(config=embedding_config(cores))
    g.LoadTPUEmbeddingStochasticGradientDescentParameters(table, **_ONE_SHARD)
    mixes = []
    for core in range(cores):
        ids = [(core + step) % ROWS for step in (0, 3, 5)]
        _ENQUEUES.get(g.op_name, _ENQUEUES["EnqueueTPUEmbeddingArbitraryTensorBatch"])(g, ids, core)
        mix = np.zeros((BATCH, ROWS))
        if g.op_name == "EnqueueTPUEmbeddingIntegerBatch":
            mix[range(BATCH), ids[:BATCH]] = 1
        else:
            mix[_SAMPLES, ids] = _WEIGHTS
        mixes.append(mix)
    return table, mixes


@_for_each_tpu(*_ENQUEUES, "RecvTPUEmbeddingActivations", "SendTPUEmbeddingGradients", "ConfigureTPUEmbedding")
def training_step(g: Builder, cores: int) -> None:
    table, mixes = _load_and_enqueue(g, cores)
    config, gradients = embedding_config(cores), [g.sample(BATCH, WIDTH) for _ in mixes]

    def step(gradient: Any) -> Any:
        (activations,) = g.RecvTPUEmbeddingActivations(num_outputs=1, config=config)
        return g.Identity(activations, after=[g.SendTPUEmbeddingGradients([gradient], [], config=config)])

    g.expect(replicated(g, gradients, step), [mix @ wide(table) for mix in mixes])
    descent = sum(mix.T @ wide(gradient) for mix, gradient in zip(mixes, gradients, strict=True))
    updated = g.RetrieveTPUEmbeddingStochasticGradientDescentParameters(**_ONE_SHARD)
    g.expect(updated, wide(table) - LEARNING_RATE * descent)


@_for_each_tpu(*(f"{verb}TPUEmbedding{name}Parameters" for name in OPTIMIZERS for verb in ("Load", "Retrieve")))
def round_trip(g: Builder, cores: int) -> None:
    rest = g.op_name.removeprefix("Load").removeprefix("Retrieve")
    optimizer = rest.removeprefix("TPUEmbedding").removesuffix("Parameters")
    tables = [g.sample(ROWS, WIDTH, low=0.25) for _ in g.ops[f"Load{rest}"].inputs]
    g.ConfigureTPUEmbedding(config=embedding_config(cores, optimizer))
    g.call(f"Load{rest}", *tables, **_ONE_SHARD)
    g.expect(g.call(f"Retrieve{rest}", **_ONE_SHARD), tables if len(tables) > 1 else tables[0])


@_for_each_tpu("LoadAllTPUEmbeddingParameters", "RetrieveAllTPUEmbeddingParameters")
def all_tables(g: Builder, cores: int) -> None:
    table, unused = g.sample(ROWS, WIDTH), g.array([])
    attrs = {"config": embedding_config(cores), "num_shards": 1, "shard_id": 0}
    g.ConfigureTPUEmbedding(config=attrs["config"])
    g.LoadAllTPUEmbeddingParameters([table], *[[unused]] * 7, **attrs)
    g.expect(g.RetrieveAllTPUEmbeddingParameters(NumTables=1, **attrs).parameters, [table])


@_for_each_tpu("IsTPUEmbeddingInitialized")
def once_configured(g: Builder, cores: int) -> None:
    g.ConfigureTPUEmbedding(config=embedding_config(cores))
    g.expect(g.op(config=embedding_config(cores)), True)
