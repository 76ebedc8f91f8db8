"""Arithmetic on sparse tensors, on generated inputs."""

from collections.abc import Callable
from typing import Any

import numpy as np

from opdoc.cases.generated.values import is_inexact
from opdoc.cases.kit import Array, Dims, OneOf, Partial, Size, Tensor, array, axes, spec
from opdoc.cases.sparse._shared import (
    adjoint,
    densified,
    grouped,
    out_of_bounds,
    present,
    sparse_input,
    sparse_product,
    stretched,
    values_at,
    where,
)

OTHER = {"other_marks": present(), "other": lambda other_marks, stretch: stretched(where(other_marks), stretch)}
PAIR = (
    sparse_input(can_be_vast=True)
    | OTHER
    | {3: lambda other: other, 4: lambda other: values_at(other), 5: lambda extent: extent}
)
UNLIKE_SHAPES = {5: lambda extent: extent + 1}


def _aligned(a_indices: Array, a_values: Array, b_indices: Array, b_values: Array) -> tuple[Array, Array, Array]:
    """Every index of either, and the values of each there."""
    indices, groups = grouped(np.concatenate([a_indices, b_indices]))
    a, b = np.zeros((2, len(indices)), a_values.dtype)
    a[groups[: len(a_values)]], b[groups[len(a_values) :]] = a_values, b_values
    return indices, a, b


def _add(a_indices: Array, a_values: Array, a_shape: Array, b_indices: Array, b_values: Array, **rest: Any) -> Any:
    indices, a, b = _aligned(a_indices, a_values, b_indices, b_values)
    _, in_a, in_b = _aligned(a_indices, np.ones(len(a_values)), b_indices, np.ones(len(b_values)))
    is_kept = ~(abs(a + b) < rest["thresh"]) | (rest["thresh"] == 0) | (in_a != in_b)
    return indices[is_kept], (a + b)[is_kept], a_shape


def _addend(indices: Array, thresh: Array) -> Tensor:
    """Against a threshold, sums must be exact."""
    return values_at(indices, step=0.25, special="none") if thresh else values_at(indices)


spec(
    {"SparseAdd": _add},
    domain=PAIR
    | {
        "Treal": lambda dtype: array(0, dtype).real.dtype,
        "thresh": OneOf(np.array(0), np.array(2)),
        1: lambda ordered, thresh: _addend(ordered, thresh),
        4: lambda other, thresh: _addend(other, thresh),
    },
    sweep=["T"],
    invalid=[UNLIKE_SHAPES],
)


def _add_gradient(gradient: Array, a: Array, b: Array, sums: Array, /) -> tuple[Array, ...]:
    def share(indices: Array) -> Array:
        _, own, passed = _aligned(indices, np.ones(len(indices), gradient.dtype), sums, gradient)
        return np.asarray(passed[own == 1])

    return share(a), share(b)


spec(
    {"SparseAddGrad": _add_gradient},
    domain=sparse_input()
    | OTHER
    | {
        0: lambda sum_indices: values_at(sum_indices),
        1: lambda ordered: ordered,
        2: lambda other: other,
        "every": OneOf(1, 2),  # A threshold leaves some sums out.
        3: lambda ordered, other, every: grouped(np.concatenate([ordered, other]))[0][::every],
    },
    accuracy="copied",
)


def _choice(choose: np.ufunc) -> Callable[..., Any]:
    def reference(a_indices: Array, a_values: Array, b_indices: Array, b_values: Array) -> tuple[Array, Array]:
        indices, a, b = _aligned(a_indices, a_values, b_indices, b_values)
        return indices, choose(a, b)

    return reference


spec(
    {"SparseSparseMaximum": _choice(np.maximum), "SparseSparseMinimum": _choice(np.minimum)},
    domain=PAIR,
    accuracy="exact",
    invalid=[UNLIKE_SHAPES],
)


def _divide(a: Array, b: Array) -> Any:
    if a.dtype.kind in "iu":
        return (a - np.fmod(a, b)) // b
    return Partial(a / b, unspecified=a.dtype.kind == "c" and ~np.isfinite(a * b / b))


def _with_dense(combine: Callable[[Array, Array], Any]) -> Callable[..., Any]:
    return lambda indices, values, shape, dense, /: combine(values, np.broadcast_to(dense, shape)[tuple(indices.T)])


WITH_DENSE = sparse_input(is_ordered=False) | {"dense": Tensor("~dims")}
spec(
    {"SparseDenseCwiseAdd": _with_dense(np.add), "SparseDenseCwiseMul": _with_dense(np.multiply)},
    domain=WITH_DENSE,
    invalid=[out_of_bounds(), {"dense": Tensor("2 dims")}],
)
spec(
    {"SparseDenseCwiseDiv": _with_dense(_divide)},
    # Whole numbers have no quotient by zero, nor the least of them by -1.
    domain=WITH_DENSE | {"dense": lambda dtype: Tensor("~dims", excluding=[] if is_inexact(dtype) else [0, -1])},
    invalid=[out_of_bounds()],
)
spec(
    "SparseTensorDenseAdd",
    domain=sparse_input(is_ordered=False) | {"b": Tensor()},
    reference=lambda indices, values, shape, b, /: densified(indices, values, shape) + b,
    invalid=[out_of_bounds(), {"b": Tensor("dims 2")}],
)


def _matmul(a_indices: Array, a_values: Array, a_shape: Array, b: Array, adjoint_a: bool, adjoint_b: bool) -> Array:
    a, is_there = (densified(a_indices, values, a_shape) for values in (a_values, np.ones(len(a_values), bool)))
    a, is_there = (adjoint(a), is_there.T) if adjoint_a else (a, is_there)
    return sparse_product(a, is_there, adjoint(b) if adjoint_b else b)


spec(
    {"SparseTensorDenseMatMul": _matmul},
    domain=sparse_input(is_ordered=False)
    | {
        "dims": lambda m, k, adjoint_a: (k, m) if adjoint_a else (m, k),
        "b": lambda adjoint_b: Tensor("n k" if adjoint_b else "k n"),
    },
    dtypes=lambda dtype: is_inexact(dtype) or dtype.is_integer,
    accuracy="terms",
    invalid=[out_of_bounds(), {"b": lambda k: Tensor([k + 1, 2])}],
)


def _reduction(combine: np.ufunc) -> Callable[..., Any]:
    def reference(indices: Array, values: Array, shape: Array, /, reduction_axes: Any, keep_dims: bool, op: str) -> Any:
        is_kept = np.full(len(shape), bool(reduction_axes))  # No axes stand for all of them.
        is_kept[reduction_axes] = False
        places, groups = grouped(indices * is_kept)
        starts = np.searchsorted(np.sort(groups), np.arange(len(places)))
        roomy = np.longdouble if values.dtype.kind == "f" else None  # So that no partial sum overflows.
        reduced = combine.reduceat(values[np.argsort(groups)], starts, dtype=roomy).astype(values.dtype)
        sizes = np.where(is_kept, shape, 1)
        is_shown = is_kept | keep_dims
        if op.endswith("Sparse"):
            return places[:, is_shown], reduced, sizes[is_shown]
        return densified(places, reduced, sizes).reshape(sizes[is_shown])

    return reference


AXES = {"reduction_axes": lambda dims: axes(len(dims))}
NO_SUCH_AXIS = [{"reduction_axes": lambda dims: [len(dims)]}]
for suffix in ("", "Sparse"):
    reduced = sparse_input(is_ordered=False, can_be_vast=bool(suffix)) | AXES
    spec({f"SparseReduceSum{suffix}": _reduction(np.add)}, domain=reduced, accuracy="terms", invalid=NO_SUCH_AXIS)
    spec({f"SparseReduceMax{suffix}": _reduction(np.maximum)}, domain=reduced, accuracy="exact", invalid=NO_SUCH_AXIS)


def _softmax(sp_indices: Array, sp_values: Array) -> Array:
    rows, groups = grouped(sp_indices[:, :-1])
    peaks = np.full(len(rows), -np.inf)
    np.maximum.at(peaks, groups, sp_values)
    weights = np.exp(sp_values - peaks[groups])
    return np.asarray(weights / np.bincount(groups, weights, len(rows))[groups])


spec(
    {"SparseSoftmax": _softmax},
    domain=sparse_input(can_be_vast=True) | {"dims": Dims(min_rank=2, max_rank=5, size=Size(high=5003))},
    accuracy="conditioned",
)
