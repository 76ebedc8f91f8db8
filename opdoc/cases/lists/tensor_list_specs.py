"""Tensor lists. Each is made from the rows of a tensor, and stacked again to be seen."""

from typing import Any

import numpy as np

from opdoc.cases.kit import Array, Builder, Indices, OneOf, Size, Tensor, between, spec
from opdoc.cases.lists.rows import MOVES_DATA, PARTS, ROWS, SOME_ROWS, blank, scattered

# How much of the elements' shape a list is told.
_TOLD = {"told": OneOf("all", "rank", "nothing")}


def _shape(g: Builder, dims: tuple[int, ...], told: str = "all") -> Any:
    return g.constant({"all": dims, "rank": [-1] * len(dims), "nothing": -1}[told], "int32")


def _list_of(g: Builder, rows: Array, told: str = "all") -> Any:
    return g.TensorListFromTensor(rows, _shape(g, rows.shape[1:], told))


def _stacked(g: Builder, handle: Any, dims: tuple[int, ...], **attrs: Any) -> Any:
    return g.TensorListStack(handle, _shape(g, dims), element_dtype=g.dtype, **attrs)


spec(
    "TensorListFromTensor",
    "TensorListStack",
    domain={**ROWS, **_TOLD, "count": lambda n: OneOf(-1, n)},
    build=lambda g, rows, dims, told, count: _stacked(g, _list_of(g, rows, told), dims, num_elements=count),
    reference=lambda rows: rows,
    is_round_trip=True,
    **MOVES_DATA,
)

spec(
    "TensorListLength",
    domain=ROWS,
    build=lambda g, rows: g.op(_list_of(g, rows)),
    reference=lambda n: n,
    accuracy="copied",
)

_PLACE = {**SOME_ROWS, "at": lambda n: between(0, n - 1)}
_NO_SUCH_PLACE = [{"at": lambda n: n}, {"at": -1}]

spec(
    "TensorListGetItem",
    domain={**_PLACE, **_TOLD},
    build=lambda g, rows, dims, at, told: g.op(_list_of(g, rows, told), np.int32(at), _shape(g, dims), g.dtype),
    reference=lambda rows, at: rows[at, ...],
    invalid=_NO_SUCH_PLACE,
    **MOVES_DATA,
)

spec(
    "TensorListSetItem",
    domain={**_PLACE, "item": Tensor(), "resize_if_index_out_of_bounds": False},
    build=lambda g, rows, dims, at, item: _stacked(g, g.op(_list_of(g, rows), np.int32(at), item), dims),
    reference=lambda rows, at, item: scattered(rows, [at], item[None]),
    invalid=_NO_SUCH_PLACE,
    **MOVES_DATA,
)


def _pushed(g: Builder, items: Array, dims: tuple[int, ...], room: int, told: str) -> list[Any]:
    handle = g.EmptyTensorList(_shape(g, dims, told), len(items) + room, element_dtype=g.dtype)
    for position in range(len(items)):
        handle = g.TensorListPushBack(handle, items[position, ...])
    return [_stacked(g, handle, dims), g.TensorListLength(handle)]


spec(
    "EmptyTensorList",
    "TensorListPushBack",
    domain={**ROWS, **_TOLD, "n": Size(1, 4), "room": OneOf(0, 2)},
    build=lambda g, rows, dims, room, told: _pushed(g, rows, dims, room, told),
    reference=lambda rows: (rows, len(rows)),
    invalid=[{"room": -1}],
    **MOVES_DATA,
)


def _popped(g: Builder, rows: Array, dims: tuple[int, ...]) -> list[Any]:
    rest, last = g.op(_list_of(g, rows), _shape(g, dims), element_dtype=g.dtype)
    return [last, _stacked(g, rest, dims)]


spec(
    "TensorListPopBack",
    domain=SOME_ROWS,
    build=_popped,
    reference=lambda rows: (rows[-1, ...], rows[:-1]),
    invalid=[{"n": 0}],
    **MOVES_DATA,
)

spec(
    "TensorListReserve",
    domain={**_PLACE, "item": Tensor(), "rows": Tensor("n dims", special="none")},
    build=lambda g, n, dims, at, item: _stacked(
        g, g.TensorListSetItem(g.op(_shape(g, dims), n, element_dtype=g.dtype), np.int32(at), item), dims
    ),
    reference=lambda rows, n, at, item: scattered(blank(rows, n), [at], item[None]),
    **MOVES_DATA,
)

spec(
    "TensorListGather",
    domain={**ROWS, "indices": Indices("k", limit="n")},
    build=lambda g, rows, dims, indices: g.op(_list_of(g, rows), indices, _shape(g, dims), element_dtype=g.dtype),
    reference=lambda rows, indices: rows[indices],
    invalid=[{"indices": lambda n: np.array([n])}, {"indices": np.array([-1])}],
    **MOVES_DATA,
)

spec(
    "TensorListResize",
    domain={**ROWS, "m": Size()},
    build=lambda g, rows, dims, m: _stacked(g, g.op(_list_of(g, rows), m), dims),
    reference=lambda rows, m: np.concatenate([rows, blank(rows, m)])[:m],
    accuracy="copied",
)

_SCATTER = {**ROWS, "k": Size(high=67), "tensor": Tensor("k dims"), "indices": Indices("k", limit="n", unique=True)}

spec(
    "TensorListScatter",
    domain=_SCATTER,
    build=lambda g, tensor, indices, dims: _stacked(g, g.op(tensor, indices, _shape(g, dims)), dims),
    reference=lambda tensor, indices: scattered(blank(tensor, indices.max(initial=-1) + 1), indices, tensor),
    **MOVES_DATA,
)

spec(
    "TensorListScatterV2",
    domain=_SCATTER,
    build=lambda g, tensor, indices, dims, n: _stacked(g, g.op(tensor, indices, _shape(g, dims), n), dims),
    reference=lambda tensor, indices, n: scattered(blank(tensor, n), indices, tensor),
    **MOVES_DATA,
)

spec(
    "TensorListScatterIntoExistingList",
    domain=_SCATTER,
    build=lambda g, rows, tensor, indices, dims: _stacked(g, g.op(_list_of(g, rows), tensor, indices), dims),
    reference=lambda rows, tensor, indices: scattered(rows, indices, tensor),
    **MOVES_DATA,
)

spec(
    "TensorListConcatLists",
    domain={**ROWS, "more": Tensor("m dims")},
    build=lambda g, rows, more, dims: _stacked(g, g.op(_list_of(g, rows), _list_of(g, more), g.dtype), dims),
    reference=lambda rows, more: np.concatenate([rows, more]),
    **MOVES_DATA,
)


def _split(g: Builder, whole: Array, sizes: list[int], dims: tuple[int, ...]) -> Any:
    return g.TensorListSplit(whole, _part_shape(sizes, dims), sizes)


def _part_shape(sizes: list[int], dims: tuple[int, ...]) -> list[int]:
    return [sizes[0] if len(set(sizes)) == 1 else -1, *dims]


spec(
    "TensorListSplit",
    domain=PARTS,
    build=lambda g, whole, sizes, dims: g.TensorListGetItem(
        _split(g, whole, sizes, dims), len(sizes) - 1, _part_shape(sizes, dims), element_dtype=g.dtype
    ),
    reference=lambda whole, sizes: whole[sum(sizes[:-1]) :],
    **MOVES_DATA,
)


def _joined(g: Builder, whole: Array, sizes: list[int], dims: tuple[int, ...]) -> Any:
    leading: dict[str, Any] = {"leading_dims": []} if g.op_name.endswith("V2") else {}
    return g.op(_split(g, whole, sizes, dims), element_shape=_part_shape(sizes, dims), element_dtype=g.dtype, **leading)


spec(
    "TensorListConcat",
    "TensorListConcatV2",
    domain=PARTS,
    build=_joined,
    reference=lambda whole, sizes: (whole, np.array(sizes)),
    **MOVES_DATA,
)
