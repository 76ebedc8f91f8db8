"""Gathering and scattering, which tensors and variables share: the references, and the domains of the indices."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from opdoc.cases.kit import Array, Dims, Indices, OneOf, Refused, Tensor, between, require, wide
from opdoc.cases.references.zeros import zeros_of
from opdoc.model import DType

Domain = dict[str | int, Any]


def scattered(combine: np.ufunc | None, old: Array, places: Any, updates: Array) -> Array:
    """`places` are indices as NumPy takes them. With no `combine`, the last update replaces what was there."""
    new = wide(old).copy()
    if combine:
        combine.at(new, places, wide(updates))
    else:
        new[places] = wide(updates)[()]
    return new


def size_of_terms(old: Array, places: Any, updates: Array, dtype: DType) -> Array:
    """What the error of a scattered sum is relative to. It grows as that of the accuracy "terms" does."""
    hits = scattered(np.add, np.zeros(old.shape), places, np.ones(()))
    # The errors of adding one scalar over and over all go the same way.
    spread = np.sqrt(hits) / 8 if updates.ndim else hits / 32
    growth = 1 if dtype in (DType.float16, DType.bfloat16) else np.maximum(1, spread)
    return np.asarray(scattered(np.add, abs(old), places, abs(updates)) * growth)


def gathered(params: Array, indices: Array, axis: int = 0, batch_dims: int = 0) -> Array:
    axis, batch_dims = axis % params.ndim, batch_dims + indices.ndim * (batch_dims < 0)
    batch, middle, after = params.shape[:batch_dims], params.shape[batch_dims:axis], params.shape[axis + 1 :]
    picks = indices.shape[batch_dims:]
    table = params.reshape(math.prod(batch), math.prod(middle), params.shape[axis], math.prod(after))
    found = np.take_along_axis(table, indices.reshape(len(table), 1, math.prod(picks), 1), 2)
    return found.reshape((*batch, *middle, *picks, *after))


def _is_inside(indices: Array, shape: Sequence[int], attrs: Mapping[str, Any]) -> Array:
    is_inside = np.all((indices >= 0) & (indices < np.array(shape[: indices.shape[-1]], int)), axis=-1)
    if not is_inside.all() and attrs.get("bad_indices_policy") != "IGNORE":
        raise Refused
    return np.asarray(is_inside)


def gathered_at_coordinates(params: Array, indices: Array, attrs: Mapping[str, Any]) -> Array:
    is_inside = _is_inside(indices, params.shape, attrs)
    found = zeros_of(params.dtype, indices.shape[:-1] + params.shape[indices.shape[-1] :])
    found[is_inside] = params[(*indices[is_inside].T, ...)]
    return found


def at_coordinates(combine: np.ufunc | None) -> Callable[..., Array]:
    def reference(old: Array, indices: Array, updates: Array, attrs: Mapping[str, Any]) -> Array:
        is_inside = _is_inside(indices, old.shape, attrs)
        return scattered(combine, old, tuple(indices[is_inside].T), updates[is_inside])

    return reference


def size_of_terms_at_coordinates(
    old: Array, indices: Array, updates: Array, attrs: Mapping[str, Any], dtype: DType
) -> Array:
    is_inside = _is_inside(indices, old.shape, attrs)
    return size_of_terms(old, tuple(indices[is_inside].T), updates[is_inside], dtype)


def _coordinates(
    dims: Sequence[int], picks: Sequence[int], depth: int, stray: str, is_unique: bool, random: np.random.Generator
) -> Array:
    count, places = math.prod(picks), math.prod(dims[:depth])
    require(count <= places or (places and not is_unique))
    require(count * max(math.prod(dims[depth:]), 1) <= 400_000)
    flat = random.choice(places or 1, count, replace=not is_unique)
    columns = np.unravel_index(flat, [size or 1 for size in dims[:depth]]) if depth else ()
    found = np.array(columns, int).reshape(depth, count).T.copy()
    if stray:
        require(found.size)
        found[0, -1] = -1 if stray == "negative" else dims[depth - 1]
    return found.reshape(*picks, depth)


def _strays(bad_indices_policy: str = "") -> Any:
    return OneOf("past the end", "negative") if bad_indices_policy in ("IGNORE", "ERROR") else ""


COORDINATES: Domain = {
    "dims": Dims(min_rank=1),
    "picks": Dims(min_rank=1, max_rank=3, usual_rank=1),
    "depth": lambda dims: between(1, len(dims)),
    "is_unique": False,
    "stray": _strays,
    "indices": _coordinates,
    "updates": lambda dims, picks, depth: Tensor((*picks, *dims[depth:])),
    "bad_indices_policy": OneOf("", "IGNORE", "ERROR", "DEFAULT"),
}
STRAY_COORDINATES: list[Domain] = [{"stray": "past the end"}, {"stray": "negative"}]


def batched_indices(dims: Sequence[int], axis: int, shared: int, picks: Sequence[int]) -> Indices:
    """For a gather whose first `shared` axes are a batch."""
    require(math.prod(picks) * math.prod(dims) <= 400_000 * max(dims[axis], 1))
    return Indices((*dims[:shared], *picks), limit=dims[axis])


def has_arithmetic(dtype: DType) -> bool:
    return dtype not in (DType.string, DType.bool)


def has_order(dtype: DType) -> bool:
    return dtype is not DType.string and not dtype.is_complex
