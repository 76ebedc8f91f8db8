"""Slicing, gathering and scattering, on generated inputs."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from opdoc.cases.array.copying import affordable, copying_spec
from opdoc.cases.kit import Accuracy, Array, Builder, Dims, Indices, OneOf, Tensor, axis, between, spec
from opdoc.cases.references.scattering import (
    COORDINATES,
    STRAY_COORDINATES,
    at_coordinates,
    batched_indices,
    gathered,
    gathered_at_coordinates,
    has_arithmetic,
    has_order,
    scattered,
    size_of_terms,
    size_of_terms_at_coordinates,
)
from opdoc.cases.references.strided_slices import BAD_SLICES, STRIDED_SLICE, with_slice_replaced
from opdoc.cases.references.zeros import zeros_of


def _spans(size: int) -> OneOf:
    """A start and a size, of which -1 means all the rest."""
    return OneOf((size // 2, (size + 1) // 2), (0, size), (size // 3, -1), (0, size // 2), (size, 0), (size, -1))


copying_spec(
    "Slice",
    domain={
        "input": Tensor(),
        "spans": lambda dims: list(map(_spans, dims)),
        "begin": lambda spans: [start for start, _ in spans],
        "size": lambda spans: [size for _, size in spans],
    },
    reference=lambda x, spans: x[(*(slice(start, None if size < 0 else start + size) for start, size in spans), ...)],
    invalid=[
        {"begin": [-1, 0]},
        {"size": [-2, 1]},
        {"size": lambda dims: list(dims)},
        {"size": [2**31 - 1, 1]},
        {"begin": lambda dims: [dims[0] + 1, 0], "size": [-1, -1]},
    ],
)
copying_spec(
    {"StridedSlice": lambda x, subscript: np.asarray(x[subscript], x.dtype)},
    domain=STRIDED_SLICE | {"input": Tensor()},
    invalid=BAD_SLICES,
)
copying_spec(
    {"StridedSliceGrad": lambda dims, subscript, dy: with_slice_replaced(zeros_of(dy.dtype, dims), subscript, dy)},
    domain=STRIDED_SLICE | {"shape": lambda dims: affordable(dims, 120_000), "dy": Tensor("slice_shape")},
    invalid=[{"dy": Tensor("2 slice_shape")}],
)
copying_spec(
    {"TensorStridedSliceUpdate": with_slice_replaced},
    domain=STRIDED_SLICE | {"input": Tensor(), "value": Tensor("slice_shape")},
    invalid=[*BAD_SLICES, {"value": Tensor("2 slice_shape")}],
)

_GATHER = {
    "params": Tensor(),
    "dims": Dims(min_rank=1, max_rank=5),
    "picks": Dims(max_rank=3, usual_rank=1),
    "indices": batched_indices,
}
copying_spec(
    {"Gather": gathered},
    domain=_GATHER | {"axis": 0, "shared": 0},
    invalid=[{"indices": lambda dims: np.array([dims[0]])}, {"indices": np.array([-1])}],
)
# Its documentation leaves an index out of range to each device.
copying_spec(
    {"GatherV2": gathered},
    domain=_GATHER
    | {
        "axis": lambda dims: axis(len(dims)),
        "shared": lambda dims, axis: between(0, axis % len(dims)),
        "batch_dims": lambda shared, picks: OneOf(shared, -len(picks)) if picks else shared,
    },
    invalid=[{"batch_dims": 1}],
)
copying_spec(
    {"GatherNd": gathered_at_coordinates},
    domain=COORDINATES
    | {
        "params": Tensor(),
        "picks": Dims(max_rank=3, usual_rank=1),
        "depth": lambda dims: OneOf(*range(1, len(dims) + 1), 0),
    },
    invalid=STRAY_COORDINATES,
)

_ONTO_A_TENSOR = COORDINATES | {0: Tensor()}
copying_spec({"TensorScatterUpdate": at_coordinates(None)}, domain=_ONTO_A_TENSOR, invalid=STRAY_COORDINATES)
spec(
    {
        "ScatterNdNonAliasingAdd": at_coordinates(np.add),
        "TensorScatterAdd": at_coordinates(np.add),
        "TensorScatterSub": at_coordinates(np.subtract),
    },
    domain=_ONTO_A_TENSOR,
    accuracy=Accuracy(size_of_terms_at_coordinates),
    dtypes=has_arithmetic,
    invalid=STRAY_COORDINATES,
)
spec(
    {"TensorScatterMax": at_coordinates(np.maximum), "TensorScatterMin": at_coordinates(np.minimum)},
    domain=_ONTO_A_TENSOR,
    accuracy="exact",
    dtypes=has_order,
    invalid=STRAY_COORDINATES,
)


def _scatter_nd(indices: Array, updates: Array, shape: Sequence[int], attrs: Mapping[str, Any]) -> Array:
    return at_coordinates(np.add)(zeros_of(updates.dtype, shape), indices, updates, attrs)


spec(
    {"ScatterNd": _scatter_nd},
    domain=COORDINATES | {"shape": lambda dims: affordable(dims, 120_000)},
    accuracy="terms",
    invalid=STRAY_COORDINATES,
)


def _on_a_copy(g: Builder, x: Array, i: Array, v: Array) -> Any:
    """They write to their input, and a fed tensor may share its memory with the caller."""
    return g.op(g.DeepCopy(x), i, v)


def _in_rows(combine: np.ufunc | None) -> Callable[..., Array]:
    return lambda x, i, v: scattered(combine, x, i, v)


_ROWS = {
    "dims": Dims(max_rank=6, usual_rank=1),
    "x": Tensor("n dims"),
    "i": Indices("k", limit="n"),
    "v": Tensor("k dims"),
}
copying_spec(
    {"InplaceUpdate": _in_rows(None)},
    domain=_ROWS | {"n": lambda j, k: j + k, "i": Indices("k", limit="n", unique=True)},
    build=_on_a_copy,
)
spec(
    {"InplaceAdd": _in_rows(np.add), "InplaceSub": _in_rows(np.subtract)},
    domain=_ROWS,
    build=_on_a_copy,
    accuracy=Accuracy(lambda x, i, v, dtype: size_of_terms(x, i, v, dtype)),
    dtypes=has_arithmetic,
)
