"""Reductions and scans, on generated inputs."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from opdoc.cases.generated.values import limits
from opdoc.cases.kit import Array, Dims, Partial, Tensor, axes, axis, spec
from opdoc.model import DType

OVER_AXES = {0: Tensor(), "dims": Dims(), "reduction_indices": lambda dims: axes(len(dims))}


def _over_axes(reduce: Callable[..., Any]) -> Callable[..., Any]:
    return lambda x, reduction_indices, keep_dims: reduce(x, axis=tuple(reduction_indices), keepdims=keep_dims)


def _mean(x: Array, reduction_indices: list[int], keep_dims: bool) -> Partial:
    total = np.sum(x, axis=tuple(reduction_indices), keepdims=keep_dims)
    count = np.prod([x.shape[number] for number in reduction_indices], dtype=int)
    if x.dtype.kind in "iu":
        exact = np.sum(x.astype(object), axis=tuple(reduction_indices), keepdims=keep_dims)
        towards_zero = np.vectorize(lambda total: int(Fraction(total, int(count) or 1)), otypes=[object])
        return Partial(towards_zero(exact), unspecified=not count)
    return Partial(total / count)


def _extreme(reduce: Callable[..., Any], of_nothing: float) -> Callable[..., Any]:
    def reference(x: Array, reduction_indices: list[int], keep_dims: bool, dtype: DType) -> Any:
        whole = dtype.is_integer or dtype.is_quantized
        initial = (limits(dtype).max if of_nothing > 0 else limits(dtype).min) if whole else of_nothing
        return reduce(x, axis=tuple(reduction_indices), keepdims=keep_dims, initial=initial)

    return reference


spec({"Sum": _over_axes(np.sum), "Mean": _mean}, domain=OVER_AXES, accuracy="terms")
spec({"Max": _extreme(np.max, -np.inf), "Min": _extreme(np.min, np.inf)}, domain=OVER_AXES, accuracy="exact")
spec({"All": _over_axes(np.all), "Any": _over_axes(np.any)}, domain=OVER_AXES, accuracy="exact")


def _cumsum(x: Array, axis: int, exclusive: bool, reverse: bool) -> Array:
    x = np.flip(x, axis) if reverse else x
    shifted = np.delete(np.insert(x, 0, 0, axis), -1, axis) if exclusive else x
    sums = np.cumsum(shifted, axis)
    return np.flip(sums, axis) if reverse else sums


spec(
    "Cumsum",
    domain={"x": Tensor(), "dims": Dims(min_rank=1), "axis": lambda dims: axis(len(dims))},
    reference=_cumsum,
    accuracy="terms",
)
