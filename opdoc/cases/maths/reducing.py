"""What the specs of reductions, scans and segments share."""

from typing import Any

import numpy as np

from opdoc.cases.generated.values import is_inexact, limits
from opdoc.cases.kit import Accuracy, Array, Tensor
from opdoc.model import DType

# Each factor rounds the whole product, where a term rounds only the part of a sum that came before it.
OF_PRODUCTS = Accuracy("terms", factor=2)


def factors(shape: str, count: int, dtype: DType) -> Tensor:
    """Values of which `count` can be multiplied without reaching zero or infinity."""
    if count <= 20:
        return Tensor(shape)
    if not is_inexact(dtype):
        return Tensor(shape, among=(1, 3, 5, 7))
    steps = np.linspace(-1, 1, 16) * min(0.5, 16 / count)
    turns = np.exp(1j * np.arange(16)) if dtype.is_complex else np.resize([1, 1, -1], 16)
    return Tensor(shape, among=tuple(np.exp(steps) * turns))


def depends_on_order(x: Array, multiply: Any, dtype: DType) -> Any:
    """Whether multiplying in some order would overflow or underflow on the way. `multiply` reduces an array."""
    if not is_inexact(dtype):
        return False
    sizes = np.where(np.isfinite(x) & (x != 0), abs(x), 1)
    info = limits(dtype)
    return (multiply(np.maximum(sizes, 1)) > float(info.max)) | (multiply(np.minimum(sizes, 1)) < float(info.tiny))


def mean(total: Array, count: Any) -> Array:
    """Whole numbers, which come as Python's so that their total is exact, are rounded towards zero."""
    if total.dtype != object:
        return np.asarray(total / count)
    sizes = np.asarray(abs(total), object) // np.maximum(count, 1).astype(object)
    return np.asarray(np.where(total < 0, -1, 1).astype(object) * np.asarray(sizes, object), object)


def summable(x: Array) -> Array:
    return x.astype(object) if x.dtype.kind in "iu" else x
