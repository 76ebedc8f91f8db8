"""The wrong shapes, values and attrs that `corruptions` puts into a program, each with its words."""

import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Literal

import numpy as np

from opdoc.cases.kit import Array, array
from opdoc.model import Attr, AttrKind, DType, Shape

# "size" keeps a tensor's rank and leaves it some elements, and "form" does not. "huge" may rightly take for ever.
Change = Literal["form", "size", "value", "huge"]

_NEGATIVE, _OUT_OF_RANGE = -7, 1000
# Too much to allocate, and their products overflow. The second is still the first once it is cut to 32 bits.
_HUGE = {DType.int32: 2**31 - 1, DType.int64: 2**62 + 2**31 - 1}
_WRONG_FLOATS = {"is negative": float(_NEGATIVE), "is zero": 0.0, "is NaN": math.nan, "is huge": 1e30}

RESHAPES: Mapping[str, Callable[[Array], Array]] = {
    "has an axis more": lambda values: np.stack([values, values], axis=-1).view(values.dtype),
    "is empty": lambda values: np.atleast_1d(values)[..., :0],
    "has no rows": lambda values: values[:0],
    "is a scalar": lambda values: values.ravel()[:1].reshape(()),
    "has an axis fewer": lambda values: values[0, ...],
    "has rank 9": lambda values: values.reshape((1,) * (9 - values.ndim) + values.shape),
}
_LEAST_RANK = {"is a scalar": 1, "has rank 9": 1, "has no rows": 2, "has an axis fewer": 2}


def misshapen(values: Array, dtype: DType) -> Iterator[tuple[str, Change, Array]]:
    if not values.size:
        one = b"a" if dtype is DType.string else 1
        yield "is not empty", "form", array(np.full([size or 1 for size in values.shape], one, object), dtype)
        return
    for words, reshape in RESHAPES.items():
        if values.ndim >= _LEAST_RANK.get(words, 0):
            yield words, "form", reshape(values)
    if values.ndim:
        yield "is longer", "size", np.resize(values, (len(values) + 1, *values.shape[1:]))
        if len(values) > 1:
            yield "is shorter", "size", values[:-1]
    if values.ndim > 1:
        yield "is wider", "size", np.resize(values, (*values.shape[:-1], values.shape[-1] + 1))
        if values.shape[-1] > 1:
            yield "is narrower", "size", values[..., :-1]


def wrong_values(values: Array, dtype: DType, is_pure: bool) -> Iterator[tuple[str, Change, Array]]:
    def ending_in(number: int) -> Array:
        return np.append(values.ravel()[:-1], number).astype(values.dtype).reshape(values.shape)

    if values.size and dtype in _HUGE:
        yield "is negative", "value", np.full_like(values, _NEGATIVE)
        yield "is zero", "value", np.zeros_like(values)
        yield "is out of range", "value", ending_in(_OUT_OF_RANGE)
        yield "is huge", "huge", np.full_like(values, _HUGE[dtype])
        if values.size > 1:
            yield "is reversed", "value", values[::-1]
            yield "ends in a huge number", "huge", ending_in(_HUGE[dtype])
    elif dtype.is_floating:
        for words, number in _WRONG_FLOATS.items():
            with np.errstate(over="ignore"):
                yield words, "value", np.full_like(values, number)
    elif dtype is DType.string and is_pure:
        for words, part in ("is blank", 0), ("is cut short", 0.5):
            cut = [text[: int(len(text) * part)] for text in values.flat]
            yield words, "value", array(cut, dtype).reshape(values.shape)


def wrong_attrs(attr: Attr, value: Any, is_pure: bool) -> Iterator[tuple[str, Change, Any]]:
    if attr.is_list and value:
        yield "is shorter", "size", value[:-1]
    for words, change, item in _wrong_items(attr, value, is_pure):
        if not attr.is_list:
            yield words, change, item
        elif value:
            # The ends of a list of four or five are for the batch and the channels, and are checked first.
            inner = range(1, len(value) - 1) if len(value) > 3 else range(len(value))
            yield words, change, tuple(item if position in inner else old for position, old in enumerate(value))


def _wrong_items(attr: Attr, value: Any, is_pure: bool) -> list[tuple[str, Change, Any]]:
    match attr.kind:
        case AttrKind.INT:
            numbers: list[tuple[str, Change, Any]] = [
                ("is negative", "value", _NEGATIVE),
                ("is zero", "value", 0),
                ("is out of range", "value", _OUT_OF_RANGE),
                ("is huge", "huge", _HUGE[DType.int32]),
                ("is past 32 bits", "huge", _HUGE[DType.int64]),
            ]
            least = -math.inf if attr.is_list or attr.minimum is None else attr.minimum
            return [entry for entry in numbers if entry[2] >= least]
        case AttrKind.FLOAT:
            return [(words, "value", number) for words, number in _WRONG_FLOATS.items()]
        case AttrKind.SHAPE:
            return [("is a scalar's", "form", Shape(())), ("overflows", "huge", Shape((_HUGE[DType.int32],) * 3))]
        case AttrKind.STRING if is_pure and not attr.allowed and not attr.is_list:
            return [("is cut short", "value", value[: len(value) // 2])]
    return []


def wrong_dtype(attr: Attr, value: Any) -> Iterator[tuple[str, Change, Any]]:
    """For an op that takes a handle, which holds what it holds whatever the attr says."""
    own = value if attr.is_list else [value]
    others = [dtype for dtype in (DType.float64, DType.int32) if dtype not in own]
    for other in [dtype for dtype in others if not attr.allowed or dtype in attr.allowed][:1]:
        yield "is another dtype", "value", (other,) * len(own) if attr.is_list else other
