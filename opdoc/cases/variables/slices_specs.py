"""Reading and updating parts of a variable, on generated inputs."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from opdoc.cases.generated.values import is_inexact, limits
from opdoc.cases.kit import Accuracy, Array, Dims, Indices, OneOf, Partial, Tensor, between, require, spec
from opdoc.cases.references.scattering import (
    COORDINATES,
    STRAY_COORDINATES,
    Domain,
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
from opdoc.model import DType

COPIED: dict[str, Any] = {"accuracy": "copied", "signed_zeros": "reference"}


def _both_kinds(references: dict[str, Callable[..., Any]]) -> dict[str, Callable[..., Any]]:
    return {kind + name: reference for name, reference in references.items() for kind in ("", "Resource")}


def _in_rows(combine: np.ufunc | None) -> Callable[..., Array]:
    return lambda old, indices, updates: scattered(combine, old, indices, updates)


def _rows(most_hits: int | None = None) -> Domain:
    """No row is named more than `most_hits` times."""

    def rows(n: int, picks: Sequence[int]) -> int:
        return max(n, math.ceil(math.prod(picks) / most_hits)) if most_hits else n

    def indices(rows: int, picks: Sequence[int], random: np.random.Generator) -> Any:
        require(math.prod(picks) <= 40_000)
        if not most_hits:
            return Indices(picks, limit=rows)
        return np.asarray(random.choice(rows * most_hits, tuple(picks), replace=False) // most_hits)

    return {
        "dims": Dims(max_rank=4, usual_rank=1),
        "picks": Dims(max_rank=3, usual_rank=1),
        "rows": rows,
        0: Tensor("rows dims"),
        "indices": indices,
        "updates": OneOf(Tensor("picks dims"), Tensor("")),
    }


_BAD_ROWS: list[Domain] = [
    {"indices": lambda picks, rows: np.full(picks, rows)},
    {"indices": lambda picks: np.full(picks, -1)},
    {"updates": Tensor("2 picks dims")},
    {"updates": lambda picks, dims: Tensor((*picks, 1, *dims))},
]


def _with_intermediate_range(combine: np.ufunc) -> Callable[..., Partial]:
    """Of two factors for one element, either may come first, and take the result out of the dtype's range."""

    def reference(old: Array, indices: Array, updates: Array, dtype: DType) -> Partial:
        if not is_inexact(dtype):
            return Partial(scattered(combine, old, indices, updates))
        exponents = [np.nan_to_num(abs(np.log(abs(each))), posinf=0) for each in (old, updates)]
        reach = scattered(np.add, exponents[0], indices, exponents[1])
        is_repeated = scattered(np.add, np.zeros(old.shape), indices, np.ones(())) > 1
        may_leave = is_repeated & (reach > -math.log(limits(dtype).tiny))
        return Partial(scattered(combine, old, indices, updates), undefined=may_leave)

    return reference


def _whole_quotients(old: Array, indices: Array, updates: Array) -> Partial:
    quotient = scattered(np.floor_divide, old, indices, updates)
    has_negative = scattered(np.logical_or, old < 0, indices, updates < 0)
    # Which way a negative quotient is rounded is not documented.
    return Partial(quotient, unspecified=has_negative & (scattered(np.multiply, quotient, indices, updates) != old))


spec(_both_kinds({"ScatterUpdate": _in_rows(None)}), domain=_rows(most_hits=1), invalid=_BAD_ROWS, **COPIED)
spec(
    _both_kinds({"ScatterAdd": _in_rows(np.add), "ScatterSub": _in_rows(np.subtract)}),
    domain=_rows(),
    accuracy=Accuracy(lambda old, indices, updates, dtype: size_of_terms(old, indices, updates, dtype)),
    dtypes=has_arithmetic,
    invalid=_BAD_ROWS,
)
spec(
    _both_kinds({"ScatterMax": _in_rows(np.maximum), "ScatterMin": _in_rows(np.minimum)}),
    domain=_rows(),
    accuracy="exact",
    dtypes=has_order,
    invalid=_BAD_ROWS,
)
spec(_both_kinds({"ScatterMul": _with_intermediate_range(np.multiply)}), domain=_rows(most_hits=2), invalid=_BAD_ROWS)
spec(
    _both_kinds({"ScatterDiv": _with_intermediate_range(np.divide)}),
    domain=_rows(most_hits=2),
    dtypes=is_inexact,
    invalid=_BAD_ROWS,
)
spec(
    _both_kinds({"ScatterDiv": _whole_quotients}),
    name="whole",
    domain=_rows(most_hits=2) | {"updates": OneOf(*(Tensor(shape, excluding=[0]) for shape in ("picks dims", "")))},
    dtypes=lambda dtype: dtype.is_integer,
    invalid=[{"updates": np.array(0)}],
)


def _few_enough_to_differ(dims: Sequence[int], depth: int, k: int) -> OneOf:
    count = min(k, (math.prod(dims[:depth]) + 1) // 2)
    return OneOf([count], [1, count, 1])


_INTO_A_VARIABLE = COORDINATES | {0: Tensor()}
spec(
    _both_kinds({"ScatterNdUpdate": at_coordinates(None)}),
    domain=_INTO_A_VARIABLE | {"is_unique": True, "picks": _few_enough_to_differ},
    invalid=STRAY_COORDINATES,
    **COPIED,
)
spec(
    _both_kinds({"ScatterNdAdd": at_coordinates(np.add), "ScatterNdSub": at_coordinates(np.subtract)}),
    domain=_INTO_A_VARIABLE,
    accuracy=Accuracy(size_of_terms_at_coordinates),
    dtypes=has_arithmetic,
    invalid=STRAY_COORDINATES,
)
spec(
    _both_kinds({"ScatterNdMax": at_coordinates(np.maximum), "ScatterNdMin": at_coordinates(np.minimum)}),
    domain=_INTO_A_VARIABLE,
    accuracy="exact",
    dtypes=has_order,
    invalid=STRAY_COORDINATES,
)
spec(
    _both_kinds({"StridedSliceAssign": with_slice_replaced}),
    domain=STRIDED_SLICE | {"ref": Tensor(), "value": Tensor("slice_shape")},
    invalid=[*BAD_SLICES, {"value": Tensor("2 slice_shape")}],
    **COPIED,
)

spec(
    {"ResourceGather": lambda resource, indices, batch_dims: gathered(resource, indices, batch_dims, batch_dims)},
    domain={
        "resource": Tensor(),
        "dims": Dims(min_rank=1, max_rank=5),
        "picks": Dims(max_rank=3, usual_rank=1),
        "batch_dims": lambda dims: between(0, len(dims) - 1),
        "indices": lambda dims, batch_dims, picks: batched_indices(dims, batch_dims, batch_dims, picks),
    },
    invalid=[
        {"indices": lambda dims: np.array([dims[0]])},
        {"batch_dims": 1, "indices": lambda dims: np.array([[dims[1]]] + [[0]] * (dims[0] - 1))},
    ],
    **COPIED,
)
spec(
    {"ResourceGatherNd": gathered_at_coordinates},
    domain=COORDINATES | {"resource": Tensor(), "picks": Dims(max_rank=3, usual_rank=1), "stray": ""},
    invalid=STRAY_COORDINATES,
    **COPIED,
)
