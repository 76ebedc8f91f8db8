"""The elementwise arithmetic that cases and specs share, on arrays of 64 bits."""

from collections.abc import Callable

import numpy as np

from opdoc.cases.kit import Array

Unary = Callable[[Array], Array]
Binary = Callable[[Array, Array], Array]

COMPARISONS = {"Greater": np.greater, "GreaterEqual": np.greater_equal, "Less": np.less, "LessEqual": np.less_equal}
EQUALITIES = {"Equal": np.equal, "NotEqual": np.not_equal}
BITWISE = {"BitwiseAnd": np.bitwise_and, "BitwiseOr": np.bitwise_or, "BitwiseXor": np.bitwise_xor}
SHIFTS = {"LeftShift": np.left_shift, "RightShift": np.right_shift}
LOGIC = {"LogicalAnd": np.logical_and, "LogicalOr": np.logical_or}
CLASSIFIERS = {"IsFinite": np.isfinite, "IsInf": np.isinf, "IsNan": np.isnan}
PARTS: dict[str, Unary] = {"Angle": np.angle, "ComplexAbs": np.abs, "Imag": np.imag, "Real": np.real}

# The derivative of each function, in terms of the function's result y. A complex gradient needs its conjugate, which
# SigmoidGrad and TanhGrad leave to their caller.
DERIVATIVES: dict[str, Unary] = {
    "InvGrad": lambda y: -np.conj(y**2),
    "ReciprocalGrad": lambda y: -np.conj(y**2),
    "RsqrtGrad": lambda y: -np.conj(y**3) / 2,
    "SigmoidGrad": lambda y: y * (1 - y),
    "SqrtGrad": lambda y: 1 / np.conj(2 * y),
    "TanhGrad": lambda y: 1 - y**2,
}

# These give zero wherever x is zero, and these wherever y is.
UNLESS_X_IS_ZERO: dict[str, Binary] = {
    "Xdivy": np.divide,
    "Xlog1py": lambda x, y: x * log1p(y),
    "Xlogy": lambda x, y: x * np.log(y),
}
UNLESS_Y_IS_ZERO: dict[str, Binary] = {"DivNoNan": np.divide, "MulNoNan": np.multiply}


def from_parts(real: Array, imag: Array) -> Array:
    """Unlike `real + 1j * imag`, it keeps infinities and the signs of zeros."""
    result = np.empty(np.broadcast_shapes(real.shape, imag.shape), complex)
    result.real, result.imag = real, imag
    return result


def log1p(x: Array) -> Array:
    if x.dtype.kind != "c":
        return np.asarray(np.log1p(x))
    # NumPy's own adds one to a complex number first, which loses a small real part.
    real = np.where(abs(x) < 0.5, np.log1p(x.real * (2 + x.real) + x.imag**2) / 2, np.log(np.hypot(1 + x.real, x.imag)))
    return from_parts(real, np.arctan2(x.imag, 1 + x.real))


def sigmoid(x: Array) -> Array:
    return np.asarray(np.where(x.real < 0, np.exp(x) / (1 + np.exp(x)), 1 / (1 + np.exp(-x))))


def sign(x: Array) -> Array:
    return np.where(x == 0, 0, from_parts(x.real / abs(x), x.imag / abs(x))) if x.dtype.kind == "c" else np.sign(x)


def rounded_to_even(x: Array) -> Array:
    return x if x.dtype.kind in "iu" else np.rint(x)


def bits_set(x: Array, width: int) -> Array:
    return np.asarray(sum((x.astype(np.uint64) >> np.uint64(bit)) & np.uint64(1) for bit in range(width)))


def squared_difference(x: Array, y: Array) -> Array:
    return np.asarray((x - y) * np.conj(x - y))


def truncated_quotient(x: Array, y: Array) -> Array:
    if x.dtype.kind in "iu":
        return np.asarray((x - np.fmod(x, y)) // y)
    return np.asarray(x / y if x.dtype.kind == "c" else np.trunc(x / y))


def quotient(x: Array, y: Array) -> Array:
    return truncated_quotient(x, y) if x.dtype.kind in "iu" else np.asarray(x / y)
