"""When two tensors count as equal."""

import numpy as np

from opdoc.cases.kit.arrays import array, as_dtype, wide
from opdoc.model import DType

# The relative error allowed, and the noise: what is left of a value that cancels, as a share of its tensor's scale.
TOLERANCES = {
    DType.float64: (1e-9, 1e-12),
    DType.complex128: (1e-9, 1e-12),
    DType.float32: (2e-5, 2e-6),
    DType.complex64: (2e-5, 2e-6),
    DType.float16: (1e-2, 2e-3),
    DType.bfloat16: (5e-2, 8e-3),
}


def close(actual: object, expected: object, tolerance: float = 0.0) -> bool:
    """Whether the shapes are equal and the values agree, under the tolerance of `actual`'s dtype.

    `tolerance` loosens that for an op that approximates. On integers it is a number of steps.
    """
    found = np.asarray(actual)
    dtype = as_dtype(found.dtype)
    wanted = array(expected, dtype) if dtype is DType.string else np.asarray(expected)
    if found.shape != wanted.shape:
        return False
    if dtype in (DType.string, DType.bool):
        return bool(np.all((array(found, dtype)) == wanted))
    with np.errstate(all="ignore"):
        if dtype.is_floating or dtype.is_complex:
            relative, noise = TOLERANCES.get(dtype, (0.0, 0.0))
            # Rounded to the output's type, a reference overflows to infinity where the op does.
            rounded = array(wanted, dtype) if dtype.is_complex or wanted.dtype.kind != "c" else wanted
            sizes = abs(wide(rounded))
            scale = min(np.max(sizes, where=np.isfinite(sizes), initial=0), 2) or 1
            floor = max(noise * scale, tolerance * min(scale, 1))
            return bool(np.allclose(wide(found), wide(rounded), max(relative, tolerance), floor, equal_nan=True))
        if wanted.dtype.kind in "iu":
            wanted = array(wanted, dtype)  # Integer arithmetic wraps round.
        return bool(np.all(np.abs(found.astype(object) - wanted.astype(object)) <= tolerance))
