"""Padding a tensor with its mirror image, and the gradient of that."""

from typing import Any

import numpy as np

from opdoc.cases.kit import Array


def _sources(size: int, margins: Array, mode: Any) -> Array:
    """Where along an axis each element of the padded tensor comes from."""
    return np.asarray(np.pad(np.arange(size), margins, mode.lower()))


def mirrored(x: Array, paddings: Array, mode: str) -> Array:
    for axis, margins in enumerate(paddings):
        x = np.take(x, _sources(x.shape[axis], margins, mode), axis)
    return x


def folded_back(grad: Array, paddings: Array, mode: str) -> Array:
    for axis, margins in enumerate(paddings):
        rows = np.moveaxis(grad, axis, 0)
        sums = np.zeros_like(rows[margins.sum() :])
        np.add.at(sums, _sources(len(sums), margins, mode), rows)
        grad = np.moveaxis(sums, 0, axis)
    return grad
