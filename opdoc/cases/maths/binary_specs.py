"""Arithmetic, comparisons and logic on pairs of elements, on generated inputs."""

from collections.abc import Callable
from typing import Any

import numpy as np

from opdoc.cases.kit import Accuracy, Array, OneOf, Partial, Tensor, require, spec
from opdoc.cases.maths import formulas
from opdoc.cases.maths.formulas import Binary
from opdoc.cases.maths.silences import conditioned_if_complex, off_the_cuts, rounded
from opdoc.model import DType

BROADCAST = {0: Tensor("~dims"), 1: Tensor("~dims")}
DIVISION = {"x": Tensor("~dims"), "y": lambda dtype: Tensor("~dims", excluding=[0] if dtype.is_integer else [])}
# Zeros are common among these ordinary values, and so are ties.
COARSE = Tensor("~dims", low=-2, high=3, step=0.5)


def _is_not_complex(dtype: DType) -> bool:
    return not dtype.is_complex


def _of_finite(function: Binary) -> Callable[..., Partial]:
    return lambda x, y, /: off_the_cuts(function, x, y)


spec(
    {"Add": np.add, "AddV2": np.add, "Sub": np.subtract, "Mul": _of_finite(np.multiply), "Atan2": np.arctan2},
    {"SquaredDifference": _of_finite(formulas.squared_difference)},
    domain=BROADCAST,
    elementwise=True,
    signed_zeros="reference",
)
spec(
    {"Maximum": np.maximum, "Minimum": np.minimum},
    domain=BROADCAST,
    elementwise=True,
    accuracy="exact",
    signed_zeros="devices",
)
spec(
    "Div",
    "RealDiv",
    domain=DIVISION,
    reference=_of_finite(formulas.quotient),
    elementwise=True,
    signed_zeros="reference",
)


def _whole_quotient(exactly: Binary, to_whole: np.ufunc) -> Callable[..., Any]:
    def reference(x: Array, y: Array, dtype: DType) -> Any:
        if dtype.is_integer:
            return exactly(x, y)
        # Whether 1 // 0.1 is 9 or 10 depends on whether the quotient is rounded first.
        value = to_whole(rounded(x / y, dtype))
        return Partial(value, unspecified=np.isfinite(value) & (value != rounded(exactly(x, y), dtype)))

    return reference


spec(
    {
        "FloorDiv": _whole_quotient(np.floor_divide, np.floor),
        "TruncateDiv": _whole_quotient(formulas.truncated_quotient, np.trunc),
        "FloorMod": np.mod,
        "Mod": np.fmod,
        "TruncateMod": np.fmod,
    },
    domain=DIVISION,
    dtypes=_is_not_complex,
    elementwise=True,
    signed_zeros="devices",
)


def _unless_zero(function: Binary, position: int) -> Callable[..., Partial]:
    def reference(x: Array, y: Array) -> Partial:
        part, is_zero = off_the_cuts(function, x, y), (x, y)[position] == 0
        return Partial(np.where(is_zero, 0, part.value), unspecified=part.unspecified & ~is_zero)

    return reference


for op, function in formulas.UNLESS_X_IS_ZERO.items():
    spec(
        {op: _unless_zero(function, 0)},
        domain={"x": COARSE, "y": Tensor("~dims", low=-0.5)},
        elementwise=True,
        accuracy=conditioned_if_complex(function),
    )
spec(
    {op: _unless_zero(function, 1) for op, function in formulas.UNLESS_Y_IS_ZERO.items()},
    domain={"x": Tensor("~dims"), "y": COARSE},
    elementwise=True,
)


def _power(x: Array, y: Array) -> Partial:
    x, y = (each.copy() for each in np.broadcast_arrays(x, y))  # NumPy takes a scalar power of a half for a root.
    part = off_the_cuts(np.power, x, y)
    return Partial(part.value, unspecified=part.unspecified | ((x == 0) & (x.dtype.kind == "c")))


spec(
    "Pow",
    domain={
        "x": lambda dtype: Tensor("~dims", low=None if dtype.is_integer else -0.5),
        "y": lambda dtype: Tensor("~dims", low=0, special="in range") if dtype.is_integer else Tensor("~dims"),
    },
    reference=_power,
    elementwise=True,
    # A complex power is the exponential of y log x, whose rounding the result inherits.
    accuracy=Accuracy(lambda x, y: abs(x**y) * (1 + abs(y * np.log(x))) if x.dtype.kind == "c" else 0),
    signed_zeros="reference",
)
spec(
    "NextAfter",
    domain=BROADCAST,
    reference=lambda x1, x2, dtype: np.nextafter(x1.astype(dtype.name), x2.astype(dtype.name)),
    elementwise=True,
    accuracy="copied",  # It is documented to give subnormal numbers.
    signed_zeros="reference",
)

spec(formulas.COMPARISONS, domain={"x": COARSE, "y": COARSE}, elementwise=True, accuracy="exact")
spec(
    {
        op: lambda x, y, shapes_fit, compare=compare: compare(x, y) if shapes_fit else compare(0, 1)
        for op, compare in formulas.EQUALITIES.items()
    },
    domain={
        "shapes_fit": lambda incompatible_shape_error: incompatible_shape_error or OneOf(True, False),
        "x": lambda shapes_fit: COARSE if shapes_fit else Tensor("2"),
        "y": lambda shapes_fit: COARSE if shapes_fit else Tensor("3"),
    },
    elementwise=True,
    accuracy="exact",
)


def _is_near(x: Array, y: Array, tolerance: float, dtype: DType) -> Partial:
    distance, limit = abs(x - y), rounded(tolerance, DType.float32)
    return Partial(distance < limit, undefined=(rounded(distance, dtype) < rounded(limit, dtype)) != (distance < limit))


spec(
    "ApproximateEqual",
    domain={"x": Tensor(step=0.5), "y": Tensor(step=0.5), "tolerance": OneOf(1e-5, 2.0, 0.75, 0.0)},
    reference=_is_near,
    dtypes=lambda dtype: dtype.is_floating,
    elementwise=True,
    accuracy="exact",
)

spec(formulas.LOGIC, formulas.BITWISE, domain=BROADCAST, elementwise=True, accuracy="exact")
spec(
    # A shift by less than nothing, or by the width or more, is documented to depend on the implementation.
    {
        op: lambda x, y, dtype, shift=shift: Partial(shift(x, y), undefined=(y < 0) | (y >= dtype.bits))
        for op, shift in formulas.SHIFTS.items()
    },
    domain={"x": Tensor("~dims", low=-100, high=100), "y": lambda dtype: Tensor("~dims", low=0, high=dtype.bits - 1)},
    elementwise=True,
    accuracy="exact",
)


def _clipped(t: Array, low: Array, high: Array) -> Partial:
    return Partial(np.where(t < low, low, np.where(t > high, high, t)), unspecified=~(low <= high))


spec(
    "ClipByValue",
    domain={
        "t": Tensor(),
        "clip_value_min": OneOf(Tensor(high=2), Tensor("", high=2)),
        "clip_value_max": OneOf(Tensor(low=1), Tensor("", low=1)),
    },
    reference=_clipped,
    dtypes=_is_not_complex,
    elementwise=True,
    accuracy="exact",
)


def _one_for_each_row(dims: tuple[int, ...]) -> Tensor:
    require(dims)
    return Tensor(dims[:1])


spec(
    "Select",
    domain={"condition": OneOf(Tensor(), Tensor(""), _one_for_each_row), "t": Tensor(), "e": Tensor()},
    reference=lambda condition, t, e: np.where(condition.T, t.T, e.T).T,
    accuracy="copied",
)
spec(
    "SelectV2",
    domain={"condition": Tensor("~dims"), "t": Tensor("~dims"), "e": Tensor("~dims")},
    reference=lambda condition, t, e: np.where(condition, t, e),
    accuracy="copied",
)

# The kernel adds in groups of eight, with separate code for each remainder.
ADDENDS = {"count": OneOf(3, 1, 2, 4, 5, 6, 7, 8, 9, 10, 17), "inputs": lambda count: [Tensor()] * count}
spec("AddN", domain=ADDENDS, reference=lambda inputs: np.sum(inputs, axis=0), accuracy="terms")
