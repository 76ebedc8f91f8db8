"""Tensor arrays and stacks."""

from typing import Any

import numpy as np

from opdoc.cases.kit import Array, Builder, Indices, OneOf, Size, Tensor, between, spec
from opdoc.cases.lists.rows import MOVES_DATA, PARTS, ROWS, blank, scattered


def _array_of(g: Builder, rows: Array, **attrs: Any) -> tuple[Any, Any]:
    handle, flow = g.TensorArrayV3(len(rows), dtype=g.dtype, **{"element_shape": rows.shape[1:], **attrs})
    return handle, g.TensorArrayScatterV3(handle, np.arange(len(rows), dtype=np.int32), rows, flow)


def _gathered(g: Builder, handle: Any, flow: Any, n: int) -> Any:
    return g.TensorArrayGatherV3(handle, np.arange(n, dtype=np.int32), flow, dtype=g.dtype)


# XLA unrolls a scatter into one write for each row.
_FEW = Size(high=11)
_PLACE = {**ROWS, "n": Size(1, _FEW.high), "at": lambda n: between(0, n - 1)}
_NO_SUCH_PLACE = [{"at": lambda n: n}, {"at": -1}]


def _read_back(g: Builder, rows: Array, at: int, attrs: dict[str, Any]) -> list[Any]:
    handle, flow = _array_of(g, rows, **{name: value for name, value in attrs.items() if name != "dtype"})
    reads = 1 if attrs.get("clear_after_read", True) else 2
    found = [g.TensorArrayReadV3(handle, np.int32(at), flow, dtype=g.dtype) for _ in range(reads)]
    return [found[-1], g.TensorArraySizeV3(handle, flow)]


spec(
    "TensorArrayV3",
    domain={**_PLACE, "element_shape": lambda dims: OneOf(list(dims), None), "dynamic_size": False},
    build=_read_back,
    reference=lambda rows, at: (rows[at, ...], len(rows)),
    **MOVES_DATA,
)

spec(
    "TensorArrayReadV3",
    domain=_PLACE,
    build=_read_back,
    reference=lambda rows, at: (rows[at, ...], len(rows)),
    invalid=_NO_SUCH_PLACE,
    **MOVES_DATA,
)


def _written(g: Builder, n: int, at: int, item: Array) -> Any:
    handle, flow = g.TensorArrayV3(n, dtype=g.dtype, element_shape=item.shape)
    return _gathered(g, handle, g.op(handle, np.int32(at), item, flow), n)


spec(
    "TensorArrayWriteV3",
    domain={**_PLACE, "item": Tensor()},
    build=_written,
    reference=lambda n, at, item: scattered(blank(item[None], n), [at], item[None]),
    invalid=_NO_SUCH_PLACE,
    **MOVES_DATA,
)


def _picked(g: Builder, rows: Array, indices: Array, attrs: dict[str, Any]) -> Any:
    handle, flow = _array_of(g, rows, clear_after_read=False)
    return g.op(handle, indices, flow, **attrs)


spec(
    "TensorArrayGatherV3",
    domain={
        **ROWS,
        "n": _FEW,
        "k": _FEW,
        "indices": Indices("k", limit="n"),
        "element_shape": lambda dims: OneOf(list(dims), None),
    },
    build=_picked,
    reference=lambda rows, indices: rows[indices],
    invalid=[{"indices": lambda n: np.array([n])}],
    **MOVES_DATA,
)


def _spread(g: Builder, n: int, indices: Array, value: Array) -> Any:
    handle, flow = g.TensorArrayV3(n, dtype=g.dtype, element_shape=value.shape[1:])
    return _gathered(g, handle, g.op(handle, indices, value, flow), n)


spec(
    "TensorArrayScatterV3",
    domain={
        "n": _PLACE["n"],
        "dims": ROWS["dims"],
        "k": _FEW,
        "indices": Indices("k", limit="n", unique=True),
        "value": Tensor("k dims"),
    },
    build=_spread,
    reference=lambda n, indices, value: scattered(blank(value, n), indices, value),
    **MOVES_DATA,
)


def _split(g: Builder, whole: Array, sizes: list[int]) -> tuple[Any, Any]:
    handle, flow = g.TensorArrayV3(len(sizes), dtype=g.dtype)
    return handle, g.TensorArraySplitV3(handle, whole, sizes, flow)


def _last_part(g: Builder, whole: Array, sizes: list[int]) -> Any:
    handle, flow = _split(g, whole, sizes)
    return g.TensorArrayReadV3(handle, len(sizes) - 1, flow, dtype=g.dtype)


spec(
    "TensorArraySplitV3",
    domain=PARTS,
    build=_last_part,
    reference=lambda whole, sizes: whole[sum(sizes[:-1]) :],
    **MOVES_DATA,
)

spec(
    "TensorArrayConcatV3",
    domain={**PARTS, "element_shape_except0": lambda dims: OneOf(None, list(dims))},
    build=lambda g, whole, sizes, attrs: g.op(*_split(g, whole, sizes), **attrs),
    reference=lambda whole, sizes: (whole, np.array(sizes)),
    **MOVES_DATA,
)


def _pushed_and_popped(g: Builder, rows: Array, swaps: bool) -> list[Any]:
    stack = g.StackV2(len(rows), elem_type=g.dtype)
    for position in range(len(rows)):
        g.StackPushV2(stack, rows[position, ...], swap_memory=swaps)
    return [g.Pack([g.StackPopV2(stack, elem_type=g.dtype) for _ in rows])]


spec(
    "StackPushV2",
    "StackPopV2",
    domain={**ROWS, "n": Size(1, 4), "swaps": OneOf(False, True)},
    build=_pushed_and_popped,
    reference=lambda rows: rows[::-1],
    is_round_trip=True,
    **MOVES_DATA,
)
