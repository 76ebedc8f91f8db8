"""When two tensors count as equal."""

import numpy as np

from opdoc.cases.kit.arrays import array, as_dtype, wide
from opdoc.model import DType

# An element passes if |actual - expected| <= tolerance * (1 + |expected|). Other dtypes must be equal.
TOLERANCES = {
    DType.float64: 1e-9,
    DType.complex128: 1e-9,
    DType.float32: 2e-5,
    DType.complex64: 2e-5,
    DType.float16: 1e-2,
    DType.bfloat16: 5e-2,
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
            limit = max(TOLERANCES.get(dtype, 0.0), tolerance)
            # Rounded to the output's type, a reference overflows to infinity where the op does.
            rounded = array(wanted, dtype) if dtype.is_complex or wanted.dtype.kind != "c" else wanted
            return bool(np.allclose(wide(found), wide(rounded), rtol=limit, atol=limit, equal_nan=True))
        if wanted.dtype.kind in "iu":
            wanted = array(wanted, dtype)  # Integer arithmetic wraps round.
        return bool(np.all(np.abs(found.astype(object) - wanted.astype(object)) <= tolerance))
