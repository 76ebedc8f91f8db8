"""Replicated computations, what crosses replicas, and infeed and outfeed."""

from typing import Any

import numpy as np

from opdoc.cases.helpers.messages import parsed
from opdoc.cases.kit import Array, Builder, case, wide
from opdoc.cases.tpu._shared import replicated

_REPLICATION = ("TPUReplicateMetadata", "TPUReplicatedInput", "TPUReplicatedOutput")


@case(*_REPLICATION, needs="tpu")
def two_replicas(g: Builder) -> None:
    xs = [g.sample(3), g.sample(3)]
    g.expect(replicated(g, xs, g.Square), [wide(x) ** 2 for x in xs])


@case(*_REPLICATION, needs="tpu")
def four_replicas(g: Builder) -> None:
    xs = [g.sample(2) for _ in range(4)]
    g.expect(replicated(g, xs, g.Neg), [-x for x in xs])


@case("TPUReplicatedInput", needs="tpu")
def packed(g: Builder) -> None:
    x = g.sample(3)
    shared = g.TPUReplicatedInput([x], is_packed=True)
    g.TPUReplicateMetadata(num_replicas=2)
    g.expect(g.TPUReplicatedOutput(g.Neg(shared), num_replicas=2), [-x, -x])


# In a session, the bridge finds these two faults at another step, and words them differently.
@case("TPUReplicateMetadata", "TPUReplicatedInput", needs="tpu", refused="inputs inconsistent|requires 3 operands")
def too_few_inputs(g: Builder) -> None:
    x = g.TPUReplicatedInput([g.sample(3), g.sample(3)])
    g.TPUReplicateMetadata(num_replicas=3)
    g.fetch(g.TPUReplicatedOutput(g.Neg(x), num_replicas=3))


@case("TPUReplicatedOutput", needs="tpu", refused="outputs inconsistent|requires 2 results")
def too_many_outputs(g: Builder) -> None:
    x = g.TPUReplicatedInput([g.sample(3), g.sample(3)])
    g.TPUReplicateMetadata(num_replicas=2)
    g.fetch(g.TPUReplicatedOutput(g.Neg(x), num_replicas=3))


@case("TPUCompilationResult", needs="tpu")
def compiles_cleanly(g: Builder) -> None:
    g.fetch(replicated(g, [g.sample(3)], g.Neg))

    def is_ok(result: Array) -> bool:
        return not parsed("tensorflow.tpu.CompilationResultProto", result.item()).status_code

    g.check("the status is OK", is_ok, g.op())


@case("CrossReplicaSum", needs="tpu")
def both_replicas(g: Builder) -> None:
    xs = [g.sample(3), g.sample(3)]
    total = wide(xs[0]) + wide(xs[1])
    g.expect(replicated(g, xs, lambda x: g.op(x, [[0, 1]])), [total, total])


@case("CrossReplicaSum", needs="tpu")
def two_groups(g: Builder) -> None:
    xs = [g.sample(2) for _ in range(4)]
    even, odd = wide(xs[0]) + wide(xs[2]), wide(xs[1]) + wide(xs[3])
    g.expect(replicated(g, xs, lambda x: g.op(x, [[0, 2], [1, 3]])), [even, odd, even, odd])


@case("AllToAll", needs="tpu")
def columns_become_rows(g: Builder) -> None:
    xs = [g.sample(1, 2), g.sample(1, 2)]
    results = replicated(g, xs, lambda x: g.op(x, [[0, 1]], concat_dimension=0, split_dimension=1, split_count=2))
    g.expect(results, np.split(np.concatenate(xs), 2, axis=1))


@case("CollectivePermute", needs="tpu")
def swap(g: Builder) -> None:
    xs = [g.sample(3), g.sample(3)]
    g.expect(replicated(g, xs, lambda x: g.op(x, [[0, 1], [1, 0]])), xs[::-1])


@case(
    {
        "CrossReplicaSum": ([[0]], {}),
        "CollectivePermute": ([[0, 0]], {}),
        "AllToAll": ([[0]], {"concat_dimension": 0, "split_dimension": 1, "split_count": 1}),
    },
    needs="xla",
    dtype="float32",
)
def one_replica(g: Builder, row: tuple[list[list[int]], dict[str, Any]]) -> None:
    x = g.sample(2, 3)
    g.expect(g.op(x, row[0], **row[1]), x)


@case(
    {
        "TPUPartitionedInput": False,
        "TPUPartitionedOutput": False,
        "TPUPartitionedInputV2": True,
        "TPUPartitionedOutputV2": True,
    },
    not_run="needs TPU hardware and sharding annotations, which no case has yet",
)
def halves(g: Builder, is_v2: bool) -> None:
    suffix, attrs = ("V2", {"partition_dims": [2, 1]}) if is_v2 else ("", {"partition_dim": 0})
    whole = g.call(f"TPUPartitionedInput{suffix}", [g.sample(1, 3), g.sample(1, 3)], **attrs)
    g.fetch(g.call(f"TPUPartitionedOutput{suffix}", whole, num_splits=2, **attrs))


@case("InfeedEnqueue", "InfeedDequeue", "Prelinearize", "InfeedEnqueuePrelinearizedBuffer", needs="tpu")
def infeed(g: Builder) -> None:
    fed, x = g.sample(2, 3), g.sample(2, 3)
    if "Prelinearize" in g.op_name:
        g.InfeedEnqueuePrelinearizedBuffer(g.Prelinearize(fed, shape=[2, 3]), device_ordinal=0)
    else:
        g.InfeedEnqueue(fed, shape=[2, 3], device_ordinal=0)
    results = replicated(g, [x], lambda x: g.Sub(g.InfeedDequeue(dtype="float32", shape=[2, 3]), x))
    g.expect(results, [wide(fed) - x])


@case("InfeedEnqueueTuple", "InfeedDequeueTuple", "PrelinearizeTuple", needs="tpu")
def infeed_pair(g: Builder) -> None:
    values, indices, x = g.sample(3), g.array([2, 0], "int32"), g.sample(2)
    if g.op_name == "PrelinearizeTuple":
        g.InfeedEnqueuePrelinearizedBuffer(g.op([values, indices], shapes=[[3], [2]]), device_ordinal=0)
    else:
        g.InfeedEnqueueTuple([values, indices], shapes=[[3], [2]], device_ordinal=0)

    def body(x: Any) -> Any:
        return g.Sub(g.GatherV2(*g.InfeedDequeueTuple(dtypes=["float32", "int32"], shapes=[[3], [2]]), 0), x)

    g.expect(replicated(g, [x], body), [wide(values)[indices] - x])


@case("OutfeedEnqueue", "OutfeedDequeue", "OutfeedDequeueV2", needs="tpu")
def outfeed(g: Builder) -> None:
    x = g.sample(2, 3)
    g.fetch(replicated(g, [x], lambda x: g.Identity(x, after=[g.OutfeedEnqueue(g.Neg(x))])))
    dequeue = g.OutfeedDequeueV2 if g.op_name.endswith("V2") else g.OutfeedDequeue
    g.expect(dequeue(device_ordinal=0, dtype="float32", shape=[2, 3]), -x)


@case("OutfeedEnqueueTuple", "OutfeedDequeueTuple", "OutfeedDequeueTupleV2", needs="tpu")
def outfeed_pair(g: Builder) -> None:
    x = g.sample(3)
    g.fetch(replicated(g, [x], lambda x: g.Identity(x, after=[g.OutfeedEnqueueTuple([g.Neg(x), g.Square(x)])])))
    dequeue = g.OutfeedDequeueTupleV2 if g.op_name.endswith("V2") else g.OutfeedDequeueTuple
    g.expect(dequeue(device_ordinal=0, dtypes=["float32"] * 2, shapes=[[3], [3]]), [-x, wide(x) ** 2])
