"""Quantized tensors that carry their range as two floats."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from opdoc.cases.kit import Array, Builder, wide


def decode(codes: Array, low: Any, high: Any) -> Array:
    """The lowest code of the dtype stands for `low`, and the highest for `high`."""
    limits = np.iinfo(codes.dtype)
    return np.asarray(wide(low) + (wide(codes) - limits.min) * (wide(high) - wide(low)) / (2**limits.bits - 1))


@dataclass(frozen=True)
class Ranged:
    codes: Array
    low: float
    high: float

    @property
    def range(self) -> tuple[float, float]:
        return self.low, self.high

    @property
    def real(self) -> Array:
        return decode(self.codes, self.low, self.high)


def ranged(g: Builder, *shape: int, low: float, step: float, dtype: Any = "quint8") -> Ranged:
    """Eight-bit codes from the whole of their range."""
    limits = np.iinfo(g.array(0, dtype).dtype)
    return Ranged(g.sample(*shape, low=limits.min, high=limits.max, dtype=dtype), low, low + 255 * step)


def check_decodes_to(g: Builder, outputs: Sequence[Any], real: Array, within: float) -> None:
    """For an op that chooses the range of its output."""
    g.check(
        f"in the range given with it, the output is within {within} of the real result",
        lambda codes, low, high: codes.shape == real.shape and np.all(abs(decode(codes, low, high) - real) <= within),
        outputs,
    )
