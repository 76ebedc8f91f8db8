"""Queues. None is given more than it has room for, nor asked for more than it holds while open, as that would block."""

from typing import Any

import numpy as np

from opdoc.cases.kit import Array, Builder, Dims, OneOf, Refused, Size, Tensor, spec

_ROWS = {
    "m": Size(high=1031),
    "dims": Dims(max_rank=4, usual_rank=1),
    "kind": OneOf("float32", "string", "int8", "float16", "complex64", "bool"),
    "rows": lambda kind: Tensor("m dims", dtype=kind),
}
_ROOM = {"capacity": lambda rows: OneOf(-1, len(rows) + 1)}


def _holding(g: Builder, rows: Array, maker: str = "FIFOQueueV2", **attrs: Any) -> Any:
    queue = g.call(maker, component_types=[rows.dtype], shapes=[rows.shape[1:]], **attrs)
    g.QueueEnqueueManyV2(queue, [rows])
    return queue


def _taken(g: Builder, rows: Array, count: int, attrs: dict[str, Any]) -> list[Any]:
    queue = _holding(g, rows, **attrs)
    g.QueueCloseV2(queue)
    take = g.op_name if "Dequeue" in g.op_name else "QueueDequeueManyV2"
    return [g.call(take, queue, count, component_types=[rows.dtype]), g.QueueSizeV2(queue)]


def _first(rows: Array, count: int, op: str) -> tuple[Array, int]:
    if count > len(rows) and not ("UpTo" in op and len(rows)):
        raise Refused
    return rows[:count], len(rows[count:])


_FIRST: dict[str, Any] = {"build": _taken, "reference": _first, "accuracy": "copied", "is_round_trip": True}
_SOME = {**_ROWS, "count": lambda rows: OneOf(len(rows), len(rows) // 2, 0, len(rows) + 1)}

spec("FIFOQueueV2", domain={**_SOME, **_ROOM}, **_FIRST)
spec("QueueEnqueueManyV2", "QueueDequeueManyV2", "QueueDequeueUpToV2", domain=_SOME, **_FIRST)


def _one_at_a_time(g: Builder, rows: Array) -> Any:
    queue = g.FIFOQueueV2(component_types=[rows.dtype])
    for position in range(len(rows)):
        g.QueueEnqueueV2(queue, [rows[position, ...]])
    return g.Pack([g.QueueDequeueV2(queue, component_types=[rows.dtype])[0] for _ in rows])


spec(
    "QueueEnqueueV2",
    "QueueDequeueV2",
    domain={**_ROWS, "m": Size(1, 4)},
    build=_one_at_a_time,
    reference=lambda rows: rows,
    accuracy="copied",
    is_round_trip=True,
)


def _padded(g: Builder, rows: Array, other: Array) -> Any:
    queue = g.op(component_types=[rows.dtype], shapes=[[None, None]])
    for item in rows, other:
        g.QueueEnqueueV2(queue, [item])
    return g.QueueDequeueManyV2(queue, 2, component_types=[rows.dtype])


def _padded_reference(rows: Array, other: Array) -> Array:
    both = np.full((2, *np.maximum(rows.shape, other.shape)), b"" if rows.dtype == object else 0, rows.dtype)
    for padded, item in zip(both, (rows, other), strict=True):
        padded[: item.shape[0], : item.shape[1]] = item
    return both


spec(
    "PaddingFIFOQueueV2",
    domain={
        **dict.fromkeys("abcd", Size(high=131)),
        "kind": _ROWS["kind"],
        "rows": lambda kind: Tensor("a b", dtype=kind),
        "other": lambda kind: Tensor("c d", dtype=kind),
    },
    build=_padded,
    reference=_padded_reference,
    accuracy="copied",
)


def _by_priority(g: Builder, rows: Array, priorities: Array, attrs: dict[str, Any]) -> Any:
    queue = g.op(component_types=[rows.dtype], shapes=[rows.shape[1:]], **attrs)
    g.QueueEnqueueManyV2(queue, [priorities, rows])
    return g.QueueDequeueManyV2(queue, len(rows), component_types=["int64", rows.dtype])


spec(
    "PriorityQueueV2",
    domain={**_ROWS, **_ROOM, "priorities": Tensor("m", dtype="int64", distinct=True, special="none")},
    build=_by_priority,
    reference=lambda rows, priorities: (np.sort(priorities), rows[np.argsort(priorities)]),
    accuracy="copied",
)


def _shuffled(g: Builder, rows: Array, attrs: dict[str, Any]) -> Any:
    queue = _holding(g, rows, g.op_name, **attrs)
    g.QueueCloseV2(queue)
    return g.QueueDequeueManyV2(queue, len(rows), component_types=[rows.dtype])


spec(
    "RandomShuffleQueueV2",
    domain={
        "m": _ROWS["m"],
        "rows": lambda m: np.arange(m),
        "min_after_dequeue": OneOf(0, 1),
        "seed": OneOf(7, 8),
        "seed2": OneOf(2, 0),
    },
    build=_shuffled,
    observe=lambda outputs, rows: (
        np.array_equal(np.sort(outputs[0]), rows),
        len(rows) < 16 or not np.array_equal(outputs[0], rows),
    ),
    claim="every element comes out once, in a new order",
)
