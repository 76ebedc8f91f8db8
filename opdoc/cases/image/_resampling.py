"""Resampling an image as two matrices, which hold the weight of each input row or column in each output one."""

import numpy as np

from opdoc.cases.kit import Array, wide


def resample(images: Array, down: Array, across: Array) -> Array:
    return np.asarray(np.einsum("yh,bhwc,xw->byxc", down, wide(images), across))


def triangle(offsets: Array) -> Array:
    return np.asarray(np.maximum(1 - np.maximum(offsets, -offsets), 0))  # Not abs, which `backprop` cannot see through.


def linear_weights(places: Array, size: int) -> Array:
    return triangle(places[:, None] - np.arange(size))


def nearest_weights(places: Array, size: int) -> Array:
    return np.asarray(np.floor(places[:, None] + 0.5) == np.arange(size), float)
