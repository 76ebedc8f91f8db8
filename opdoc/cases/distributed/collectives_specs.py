"""Collectives in a group of one, and tensors sent within a process, on generated inputs."""

import zlib
from typing import Any

import numpy as np

from opdoc.cases.distributed.collectives import CHANNEL
from opdoc.cases.kit import Array, Builder, Dims, OneOf, Size, Tensor, between, spec

DATA = {"x": Tensor(), "dims": Dims(min_rank=1, size=Size(low=1))}
UNCHANGED: dict[str, Any] = {"reference": lambda x: x, "is_round_trip": True, "accuracy": "copied"}


def _alone(g: Builder, x: Array, attrs: dict[str, Any]) -> Any:
    # A process remembers the dtype, the shape and the kind of collective that go with each key.
    key = zlib.crc32(repr((g.op_name, x.dtype, x.shape, attrs)).encode()) >> 1
    optional = {"shape": x.shape, "ordering_token": [], "subdiv_offsets": [0]}
    needed = {member.name for member in g.ops[g.op_name].signature.parameters} & optional.keys()
    return g.op(x, group_size=1, group_key=1, instance_key=key, **{name: optional[name] for name in needed}, **attrs)


spec(
    "CollectiveReduce",
    "CollectiveReduceV2",
    "CollectiveGather",
    "CollectiveGatherV2",
    "CollectiveBcastSend",
    "CollectiveBcastSendV2",
    domain=DATA | {"merge_op": OneOf("Add", "Mul", "Min", "Max")},
    build=_alone,
    **UNCHANGED,
)


def _sent_and_received(g: Builder, x: Array) -> Any:
    g.Send(x, **CHANNEL)
    return g.Recv(tensor_type=g.type, **CHANNEL)


spec("Send", "Recv", domain={"x": Tensor()}, build=_sent_and_received, needs="graph", **UNCHANGED)
spec(
    "CollectiveAssignGroupV2",
    domain={
        "m": Size(1, 40),
        "n": Size(1, 40),
        "group_assignment": lambda m, n, random: random.permutation(m * n).reshape(m, n).tolist(),
        "device_index": lambda m, n: between(0, m * n - 1),
        "base_key": OneOf(100, 1),
    },
    reference=lambda group_assignment, device_index, base_key, n: (
        n,
        base_key + np.argwhere(np.equal(group_assignment, device_index))[0, 0],
    ),
    invalid=[{"device_index": lambda m, n: m * n}],
)
