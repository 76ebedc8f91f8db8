"""The value that TensorFlow fills gaps with."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from opdoc.cases.kit import Array, Builder


def zeros_of(dtype: np.dtype[Any], shape: Sequence[int] = ()) -> Array:
    """The zero of strings is the empty string."""
    return np.full(shape, b"" if dtype.kind == "O" else 0, dtype)


def zeros(g: Builder, *shape: int) -> Array:
    """Zeros of the case's dtype."""
    return zeros_of(g.dtype, shape)
