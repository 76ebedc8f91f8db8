"""Reductions and scans, on generated inputs."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from opdoc.cases.generated.values import is_inexact, limits
from opdoc.cases.kit import Accuracy, Array, Dims, OneOf, Partial, Refused, Size, Tensor, axes, axis, spec
from opdoc.cases.maths import reducing
from opdoc.model import DType

Reduce = Callable[..., Any]  # Applies a NumPy reduction, such as `np.sum`, to an array over the op's axes.

OVER_AXES = {0: Tensor(), "reduction_indices": lambda dims: axes(len(dims))}
ALONG_AN_AXIS = {0: Tensor(), "dims": Dims(min_rank=1), 1: lambda dims: axis(len(dims))}


def _factors(min_rank: int) -> dict[int | str, Any]:
    """In longer products, the roundings of a few factors repeat and add up."""
    return {
        0: lambda dims, dtype: reducing.factors("dims", math.prod(dims), dtype),
        "dims": Dims(min_rank, size=Size(high=5003)),
    }


def _is_not_quantized(dtype: DType) -> bool:
    return not dtype.is_quantized


def _over_axes(reference: Callable[[Array, Reduce, DType], Any]) -> Callable[..., Any]:
    def with_axes(input: Array, reduction_indices: list[int], keep_dims: bool, dtype: DType) -> Any:
        def reduce(function: Callable[..., Any], values: Array, **options: Any) -> Array:
            return np.asarray(function(values, tuple(reduction_indices), keepdims=keep_dims, **options), values.dtype)

        return reference(input, reduce, dtype)

    return with_axes


def _plainly(function: Callable[..., Any]) -> Callable[..., Any]:
    return _over_axes(lambda x, reduce, dtype: reduce(function, x))


@_over_axes
def _mean(x: Array, reduce: Reduce, dtype: DType) -> Partial:
    count = reduce(np.sum, np.ones(x.shape, int))
    value = reducing.mean(reduce(np.sum, reducing.summable(x)), count)
    return Partial(value, unspecified=(count == 0) & dtype.is_integer)


@_over_axes
def _product(x: Array, reduce: Reduce, dtype: DType) -> Partial:
    is_open = reducing.depends_on_order(x, lambda sizes: reduce(np.prod, sizes), dtype)
    return Partial(reduce(np.prod, x), undefined=is_open)


@_over_axes
def _norm(x: Array, reduce: Reduce, dtype: DType) -> Any:
    squares = reduce(np.sum, abs(x.astype(complex)) ** 2)
    if dtype.is_integer:
        return Partial(np.floor(np.sqrt(squares)), undefined=squares > min(limits(dtype).max, 2**52))
    return np.where(np.isnan(squares), np.nan, reduce(np.hypot.reduce, abs(x), initial=0))


def _extreme(function: Callable[..., Any], of_nothing: float) -> Callable[..., Any]:
    def reference(x: Array, reduce: Reduce, dtype: DType) -> Any:
        whole = limits(dtype).max if of_nothing > 0 else limits(dtype).min
        return reduce(function, x, initial=of_nothing if is_inexact(dtype) else whole)

    return _over_axes(reference)


spec({"Sum": _plainly(np.sum), "Mean": _mean}, domain=OVER_AXES, dtypes=_is_not_quantized, accuracy="terms")
spec({"EuclideanNorm": _norm}, domain=OVER_AXES, dtypes=_is_not_quantized, accuracy="terms")
spec({"Prod": _product}, domain=OVER_AXES | _factors(0), dtypes=_is_not_quantized, accuracy=reducing.OF_PRODUCTS)
spec(
    {"Max": _extreme(np.max, -np.inf), "Min": _extreme(np.min, np.inf)},
    domain=OVER_AXES,
    accuracy="exact",
    signed_zeros="devices",
)
# Mostly the value that does not settle the result, so that both results are seen.
spec({"All": _plainly(np.all)}, domain=OVER_AXES | {0: Tensor(among=[True] * 5 + [False])}, accuracy="exact")
spec({"Any": _plainly(np.any)}, domain=OVER_AXES | {0: Tensor(among=[False] * 5 + [True])}, accuracy="exact")

spec(
    "Mean",
    name="count",  # There are more elements than the dtype can count.
    domain={"input": lambda dtype: np.ones(2**dtype.bits), "reduction_indices": [0], "keep_dims": False},
    reference=_mean,
    dtypes=["int8", "uint8", "int16", "float16"],
)


def _position(function: Callable[..., Any]) -> Callable[..., Partial]:
    def reference(input: Array, dimension: int, output_type: DType) -> Partial:
        if not input.shape[dimension]:
            raise Refused
        # Among ties it is the first, as tf.math.argmax and argmin promise.
        position = function(input, dimension)
        return Partial(position, np.isnan(input).any(dimension), undefined=position > limits(output_type).max)

    return reference


spec(
    {"ArgMax": _position(np.argmax), "ArgMin": _position(np.argmin)},
    domain=ALONG_AN_AXIS | {"Tidx": OneOf("int32", "int64")},
    accuracy="exact",
)
spec(
    {"ArgMax": _position(np.argmax)},
    name="short_axis",  # It is mostly refused, which would leave a third of the other inputs untried.
    domain={"input": Tensor("3 4", special="none"), "dimension": OneOf(1, -1), "Tidx": "int16", "output_type": "int64"},
    dtypes=["float32"],
    accuracy="exact",
)


def _scan(step: np.ufunc, x: Array, axis: int, exclusive: bool, reverse: bool) -> Array:
    x = np.flip(x, axis) if reverse else x
    totals = step.accumulate(np.delete(np.insert(x, 0, step.identity, axis), -1, axis) if exclusive else x, axis)
    return np.flip(totals, axis) if reverse else totals


def _running_sum(x: Array, axis: int, exclusive: bool, reverse: bool) -> Array:
    return _scan(np.add, x, axis, exclusive, reverse)


def _running_product(x: Array, axis: int, exclusive: bool, reverse: bool, dtype: DType) -> Partial:
    def multiply(values: Array) -> Array:
        return _scan(np.multiply, values, axis, exclusive, reverse)

    return Partial(multiply(x), undefined=reducing.depends_on_order(x, multiply, dtype))


def _running_logsumexp(x: Array, axis: int, exclusive: bool, reverse: bool) -> Partial:
    # The documentation lets the lowest number stand for the logarithm of nothing.
    totals = _scan(np.logaddexp, x, axis, exclusive, reverse)
    return Partial(totals, unspecified=np.isneginf(totals))


def _size_of_logarithms(x: Array, axis: int, exclusive: bool, reverse: bool, dtype: DType) -> Array:
    """A logarithm near zero is as far off as its argument is, and each step adds its own rounding."""
    growth = 1 if dtype.bits == 16 else max(1, math.sqrt(x.shape[axis]) / 8)
    return np.asarray((1 + abs(np.nan_to_num(_scan(np.logaddexp, x, axis, exclusive, reverse), neginf=0))) * growth)


spec({"Cumsum": _running_sum}, domain=ALONG_AN_AXIS, accuracy="terms")
spec({"Cumprod": _running_product}, domain=ALONG_AN_AXIS | _factors(1), accuracy=reducing.OF_PRODUCTS)
spec({"CumulativeLogsumexp": _running_logsumexp}, domain=ALONG_AN_AXIS, accuracy=Accuracy(_size_of_logarithms))
