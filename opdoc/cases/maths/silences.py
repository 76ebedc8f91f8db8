"""Where the documentation of arithmetic says nothing, so that a reference should not either."""

from collections.abc import Callable
from typing import Any

import numpy as np

from opdoc.cases.generated.values import limits
from opdoc.cases.kit import Accuracy, Array, Partial, array, wide
from opdoc.cases.maths.formulas import from_parts
from opdoc.model import DType


def rounded(values: object, dtype: DType) -> Array:
    return wide(array(values, dtype))


def is_out_of_range(values: Array, dtype: DType) -> Array:
    """Whether each would overflow, or lose digits by being too small."""
    return np.asarray((abs(values) > float(limits(dtype).max)) | (abs(values) < float(limits(dtype).tiny)))


def off_the_cuts(function: Callable[..., Any], *inputs: Array) -> Partial:
    """`function`, except at complex infinities, at poles, and on branch cuts, where the sign of a zero decides."""
    value = function(*inputs)
    if inputs[0].dtype.kind != "c":
        return Partial(value)
    flipped = (from_parts(*(np.where(part == 0, -part, part) for part in (x.real, x.imag))) for x in inputs)
    is_finite = np.all(np.broadcast_arrays(*map(np.isfinite, inputs)), axis=0)
    return Partial(value, unspecified=~is_finite | (function(*flipped) != value))


def conditioned_if_complex(function: Callable[..., Any]) -> Accuracy:
    """Libraries give a real function to its last digits, but build a complex one from parts that may cancel."""

    def scale(*inputs: Array) -> Any:
        if inputs[0].dtype.kind != "c":
            return 0
        *others, last = inputs
        shift = abs(function(*others, last * (1 + 1e-7)) - function(*inputs))
        return np.where(np.isfinite(shift), shift * 1e7 / 4, 0)

    return Accuracy(lambda **inputs: scale(*inputs.values()))
