"""References for gradient ops, worked out from the reference of the forward op."""

from collections.abc import Callable

import numpy as np

from opdoc.cases.kit import Array, wide

_STEP = 2.0**-60


def directional(function: Callable[[Array], Array], x: Array, direction: Array) -> Array:
    """How fast `function` changes as `x` moves along `direction`.

    The step is imaginary, so nothing is subtracted and no digits are lost. `function` must take complex numbers.
    """
    return np.asarray(np.imag(function(wide(x) + 1j * _STEP * wide(direction))) / _STEP)


def backprop(function: Callable[[Array], Array], x: Array, upstream: Array | float = 1.0) -> Array:
    """The gradient of `sum(function(x) * upstream)` with respect to `x`."""
    directions, weights = np.eye(x.size).reshape(x.size, *x.shape), wide(upstream)
    return np.reshape([np.sum(directional(function, x, one) * weights) for one in directions], x.shape)
