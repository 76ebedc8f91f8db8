"""The value that TensorFlow fills gaps with."""

import numpy as np

from opdoc.cases.kit import Array, Builder


def zeros(g: Builder, *shape: int) -> Array:
    """Zeros of the case's dtype. The zero of strings is the empty string."""
    return np.full(shape, b"" if g.dtype == object else 0, g.dtype)
