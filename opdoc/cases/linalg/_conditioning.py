"""Well-conditioned matrices from any generated ones, in batches."""

from typing import Any

import numpy as np

from opdoc.cases.generated.values import limits
from opdoc.cases.kit import Array
from opdoc.cases.linalg._matrices import adjoint_of, band
from opdoc.model import DType


def is_finite(matrices: Array) -> Any:
    return np.isfinite(matrices).all(axis=(-2, -1), keepdims=True)


def largest(matrices: Array) -> Any:
    """The largest finite magnitude in each."""
    return abs(matrices).max(axis=(-2, -1), keepdims=True, initial=0, where=np.isfinite(abs(matrices)))


def divided(matrices: Array, sizes: Array) -> Array:
    """A size of zero counts as one."""
    return np.asarray(matrices / np.where(sizes == 0, 1, sizes))


def or_identity(matrices: Array) -> Array:
    """LAPACK refuses infinities and NaNs."""
    return np.where(is_finite(matrices), matrices, np.eye(*matrices.shape[-2:]))


def near_identity(noise: Array, dtype: DType) -> Array:
    """Its singular values are within a factor of four of each other."""
    if not noise.size:
        return noise
    unit = divided(np.where(np.isfinite(abs(noise)), noise, 0), largest(noise))
    unit = divided(unit, np.linalg.norm(unit, 2, axis=(-2, -1), keepdims=True))
    size = np.clip(
        np.where(largest(noise), largest(noise), 1), float(limits(dtype).tiny) ** 0.7, float(limits(dtype).max) ** 0.7
    )
    return np.where(np.isfinite(noise), size / 4 * (0.6 * unit + np.eye(*noise.shape[-2:])), noise)


def shuffled(noise: Array, dtype: DType, random: np.random.Generator) -> Array:
    """So that a solver has to exchange rows."""
    return random.permutation(near_identity(noise, dtype), axis=-2)


def hermitian(matrices: Array) -> Array:
    return np.asarray(np.tril(matrices, -1) + adjoint_of(np.tril(matrices, -1)) + band(matrices.real, 0, 0))
