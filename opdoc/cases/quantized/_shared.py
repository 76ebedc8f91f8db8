"""Rounding to codes, for the specs, and maths that the written cases use too."""

from typing import Any

import numpy as np

from opdoc.cases.generated.values import limits
from opdoc.cases.kit import Array, OneOf, Size, Tensor
from opdoc.model import DType

EPS = float(np.finfo(np.float32).eps)
ROUNDINGS: dict[str, Any] = {
    "HALF_TO_EVEN": np.round,
    "HALF_UP": lambda x: np.floor(x + 0.5),
    "HALF_AWAY_FROM_ZERO": lambda x: np.trunc(x + np.copysign(0.5, x)),
}
# Batches of small images, and windows that fit in them.
IMAGES = {"b": Size(1, 5), "h": Size(3, 23), "w": Size(3, 23), "c": Size(1, 37)}
STRIDES = OneOf([1, 1, 1, 1], [1, 2, 2, 1], [1, 3, 3, 1])


def ends_of(dtype: DType) -> tuple[int, int]:
    return int(limits(dtype).min), int(limits(dtype).max)


def codes(shape: str, dtype: DType, **options: Any) -> Tensor:
    """From the whole of the dtype."""
    return Tensor(shape, *ends_of(dtype), dtype=dtype, **options)


def is_tie(steps: Array) -> Array:
    return np.asarray(abs(steps) % 1 == 0.5)


def is_close_call(steps: Array, step: Any, reach: Any = 0, eps: float = EPS) -> Array:
    """Whether rounding errors can decide which whole number is nearest. A true tie in steps of 2^n has none."""
    is_exact = is_tie(steps) & (np.frexp(step)[0] == 0.5) & (abs(steps) + reach < 0.5 / eps)
    return np.asarray((abs(abs(steps) % 1 - 0.5) <= 4 * eps * (abs(steps) + reach)) & ~is_exact)


def along(values: Any, axis: int, rank: int) -> Array:
    """One value for each slice along `axis`, ready to broadcast. An axis of -1 stands for a single value."""
    return np.reshape(values, [-1 if position == axis else 1 for position in range(rank)] if axis >= 0 else ())


def any_axis(dims: tuple[int, ...]) -> OneOf:
    return OneOf(-1, *range(len(dims)))


def for_each_slice(value: float, dims: tuple[int, ...], axis: int) -> Array:
    """`value`, or multiples of it along `axis`."""
    return np.asarray(value * np.resize([1, 0.5, 2], dims[axis]) if axis >= 0 else value)


def grid(low: Any, high: Any, num_bits: int = 8, narrow_range: bool = False) -> tuple[Array, Array, Array]:
    """The ends and the step of a range, once it has been nudged to put zero on the grid."""
    steps = 2**num_bits - 1 - narrow_range
    step = np.subtract(high, low) / steps
    start = np.clip(ROUNDINGS["HALF_AWAY_FROM_ZERO"](low / step), -steps, 0) * step
    return start, start + steps * step, step


def dimension_numbers(rank: int, is_channels_last: bool = False) -> bytes:
    """A UniformQuantizedConvolutionDimensionNumbersAttr, whose nine fields each give an axis or the spatial axes."""
    if is_channels_last:
        data, kernel = [[0], [rank - 1], [*range(1, rank - 1)]], [[rank - 2], [rank - 1], [*range(rank - 2)]]
    else:
        data, kernel = [[0], [1], [*range(2, rank)]], [[1], [0], [*range(2, rank)]]
    fields = enumerate([*data, *kernel, *data], 1)
    return bytes(byte for field, axes in fields for axis in axes for byte in (field << 3, axis))
