"""Working out a formula together with how far rounding each of its steps could move the result."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from opdoc.cases.kit import Array


@dataclass(frozen=True, eq=False)
class Rounded(NDArrayOperatorsMixin):
    value: Array
    limits: Any  # The `finfo` of the dtype that each step is rounded to.
    error: Any = 0.0  # A first-order bound, in units of `limits.eps`. It is infinite once a step may overflow.

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any, **options: Any) -> "Rounded":
        known = [each if isinstance(each, Rounded) else Rounded(np.asarray(each), self.limits) for each in operands]
        result = ufunc(*(each.value for each in known))
        size = abs(result)
        error = _carried(ufunc, size, known[0], known[-1])
        if ufunc not in (np.absolute, np.negative, np.maximum, np.sign):
            # A result that underflows is lost whole.
            lost = float(self.limits.tiny) / (1 if self.limits.dtype == np.float16 else float(self.limits.eps))
            error = error + size / 2 + lost
        is_finite = np.isfinite(known[0].value) & np.isfinite(known[-1].value)
        overflows = is_finite & (size > float(self.limits.max) * 0.9) & (known[-1].value != 0)
        is_lost = overflows | np.isinf(known[0].error) | np.isinf(known[-1].error)
        return Rounded(result, self.limits, np.where(is_lost, np.inf, np.where(np.isfinite(result), error, 0)))

    @property
    def may_be_zero(self) -> Any:
        """Though it is not, so that a first-order bound says nothing of its sign or its reciprocal."""
        return (self.value != 0) & (abs(self.value) <= 2 * self.error * float(self.limits.eps))


def _carried(ufunc: np.ufunc, size: Array, a: Rounded, b: Rounded) -> Any:
    """The error that a result of this size inherits from its operands."""
    eps = float(a.limits.eps)
    match ufunc:
        case np.add | np.subtract | np.maximum:
            return a.error + b.error
        case np.multiply:
            return abs(a.value) * b.error + abs(b.value) * a.error
        case np.divide:
            return np.where(b.may_be_zero, np.inf, np.nan_to_num((a.error + size * b.error) / abs(b.value)))
        case np.absolute | np.negative:
            return a.error
        case np.exp:
            return size * a.error
        case np.sign:
            return np.where(abs(a.value) <= a.error * eps, 2 / eps, 0)
        case np.sqrt | np.power:
            exponent = 0.5 if ufunc is np.sqrt else b.value
            is_on_the_cut = (a.value.real < 0) & (abs(a.value.imag) <= 4 * a.error * eps) & np.any(exponent % 1)
            moved = abs((abs(a.value) + a.error * eps) ** exponent - size) / eps
            slope = np.nan_to_num(abs(exponent) * size / abs(a.value) * a.error, posinf=0)
            return np.where(is_on_the_cut, np.inf, np.where(abs(a.value) <= 2 * a.error * eps, moved, slope))
    raise NotImplementedError(ufunc)
