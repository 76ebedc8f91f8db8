"""NumPy's subscripts, as the inputs and masks of the ops that take a strided slice."""

from collections.abc import Callable, Sequence
from types import EllipsisType
from typing import Any

import numpy as np

from opdoc.cases.kit import Array, Dims, OneOf

Item = slice | int | EllipsisType | None
Subscript = tuple[Item, ...]

_IGNORED = 1  # Stands where a mask says that the value does not count. Zero would often give the same slice.


def _items(size: int) -> OneOf:
    forwards = np.s_[1:, :, 0:size, -2:, :-1:3, -size - 3 : size + 3, 1::2, :: 2**31 - 1]
    backwards = np.s_[::-1, size + 3 : -size - 3 : -2, -1:0:-1]
    empty = np.s_[size:0, 0:size:-1]
    return OneOf(*forwards, *backwards, *empty, *([0, -1, size // 2] if size else []))


def _subscripts(items: Sequence[Item]) -> OneOf:
    return OneOf(
        (*items,),
        (*items[:-1],),
        (None, *items),
        (..., *items[1:]),
        (*items[:1], None, ..., *items[2:], None),
    )


def _field(of_slice: Callable[[slice], int | None], of_index: Callable[[int], int]) -> Callable[[Subscript], list[int]]:
    def value(item: Item) -> int:
        given = of_slice(item) if isinstance(item, slice) else of_index(item) if isinstance(item, int) else None
        return _IGNORED if given is None else given

    return lambda subscript: list(map(value, subscript))


def _mask(is_set: Callable[[Item], bool]) -> Callable[[Subscript], int]:
    return lambda subscript: sum(is_set(item) << position for position, item in enumerate(subscript))


STRIDED_SLICE: dict[str | int, Any] = {
    "dims": Dims(min_rank=1),
    "items": lambda dims: list(map(_items, dims)),
    "subscript": _subscripts,
    "slice_shape": lambda dims, subscript: np.broadcast_to(0, dims)[subscript].shape,
    "begin": _field(lambda item: item.start, lambda index: index),
    "end": _field(lambda item: item.stop, lambda index: index + 1),
    "strides": _field(lambda item: item.step, lambda index: 1),
    "begin_mask": _mask(lambda item: isinstance(item, slice) and item.start is None),
    "end_mask": _mask(lambda item: isinstance(item, slice) and item.stop is None),
    "ellipsis_mask": _mask(lambda item: item is ...),
    "new_axis_mask": _mask(lambda item: item is None),
    "shrink_axis_mask": _mask(lambda item: isinstance(item, int)),
}
BAD_SLICES: list[dict[str | int, Any]] = [
    {"strides": lambda subscript: [0] * len(subscript)},
    {"ellipsis_mask": 0b11},
    {"shrink_axis_mask": 1, "begin_mask": 0, "begin": lambda dims: list(dims), "strides": lambda dims: [1] * len(dims)},
]


def with_slice_replaced(old: Array, subscript: Any, value: Array) -> Array:
    new = old.copy()
    new[subscript] = value[()]  # Or else a scalar string would be stored as an array.
    return new
