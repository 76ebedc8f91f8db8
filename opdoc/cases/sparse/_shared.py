"""Sparse tensors as entries of a spec's domain, and the maths of their indices."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from opdoc.cases.kit import Array, Dims, Indices, OneOf, Size, Tensor

DIMS = Dims(min_rank=1, max_rank=5, size=Size(high=5003))
# Which elements are there: about half, none, all or a few. An element is there if it drew a zero.
_DRAWS = (2, None, 1, 9)


def present(shape: str = "dims") -> OneOf:
    """An entry that marks the elements that are there with zeros."""
    return OneOf(*(Indices(shape, limit=limit) if limit else Indices(shape, low=1, limit=2) for limit in _DRAWS))


def where(marks: Array) -> Array:
    return np.argwhere(marks == 0)


def values_at(indices: Array, **options: Any) -> Tensor:
    return Tensor([len(indices)], **options)


def sparse_input(first: int = 0, is_ordered: bool = True, can_be_vast: bool = False) -> dict[str | int, Any]:
    """Entries for the three inputs from position `first`. `shape` is `dims`, perhaps with a very long first axis."""

    def in_any_order(ordered: Array, random: np.random.Generator) -> Array:
        return random.permutation(ordered)

    return {
        "dims": DIMS,
        "marks": present(),
        "stretch": OneOf(1, 2**33) if can_be_vast else 1,
        "extent": lambda dims, stretch: stretched(np.array(dims), stretch),
        "ordered": lambda marks, stretch: stretched(where(marks), stretch),
        first: OneOf(lambda ordered: ordered, *([] if is_ordered else [in_any_order])),
        first + 1: lambda ordered: values_at(ordered),
        first + 2: lambda extent: extent,
    }


def stretched(coordinates: Array, stretch: int) -> Array:
    return np.asarray(coordinates * np.where(np.arange(coordinates.shape[-1]), 1, stretch))


def out_of_bounds(position: int = 0) -> dict[str | int, Any]:
    """For `invalid`."""
    return {position: lambda ordered, extent: ordered + extent}


def flat(indices: Array, shape: Sequence[int] | Array) -> Array:
    return np.asarray(indices @ np.array([math.prod(shape[axis + 1 :]) for axis in range(len(shape))], np.int64))


def grouped(indices: Array) -> tuple[Array, Array]:
    """The different indices in row-major order, and which of those each one is."""
    keys = flat(indices, indices.max(axis=0, initial=0) + 1)
    _, first, groups = np.unique(keys, return_index=True, return_inverse=True)
    return indices[first], groups


def densified(indices: Array, values: Array, shape: Any) -> Array:
    """Values at the same index add up."""
    dense = np.zeros(shape, values.dtype)
    np.add.at(dense, tuple(indices.T), values)
    return dense


def adjoint(matrices: Array) -> Array:
    return matrices.conj().swapaxes(-1, -2)


def sparse_product(a: Array, is_there: Array, b: Array) -> Array:
    """`a @ b`, where an element that `a` lacks adds nothing even against a NaN or an infinity."""
    if np.isfinite(b).all():
        return np.asarray(a @ b)
    return np.asarray(np.where(is_there[..., None], a[..., None] * b[..., None, :, :], 0).sum(axis=-2))
