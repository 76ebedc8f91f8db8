"""Sliding windows, from which convolution, pooling and patch extraction follow. Channels come last."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from opdoc.cases.kit import Array, wide


def windows(
    x: Array,
    ksize: Sequence[int],
    strides: Sequence[int],
    padding: str,
    dilations: Sequence[int] = (),
    explicit_paddings: Sequence[int] = (),
    fill: float = 0,
) -> Array:
    """Shape [batch, *positions, tap, channel]. As in the attrs, each list covers the batch and channel axes too."""
    taps = taps_of(x.shape, tuple(ksize), tuple(strides), padding, tuple(dilations), tuple(explicit_paddings))
    return gathered(x, taps, fill)


@lru_cache(64)
def taps_of(
    shape: tuple[int, ...],
    ksize: tuple[int, ...],
    strides: tuple[int, ...],
    padding: str,
    dilations: tuple[int, ...],
    explicit: tuple[int, ...],
) -> Array:
    """The number of the pixel under each tap of each window, or -1 in the padding."""
    sizes, stride, dilation = (np.array(each[1:-1]) for each in (shape, strides, dilations or (1,) * len(shape)))
    reach = (np.array(ksize[1:-1]) - 1) * dilation + 1
    total = np.maximum((sizes - 1) // stride * stride + reach - sizes, 0) * (padding == "SAME")
    margins = np.reshape(explicit[2:-2], (-1, 2)) if explicit else np.stack([total // 2, total - total // 2], axis=1)
    positions = (sizes + margins.sum(axis=1) - reach) // stride + 1
    if not positions.all():
        return np.zeros((*positions, math.prod(ksize[1:-1])), int)
    padded = np.pad(np.arange(sizes.prod()).reshape(sizes), margins, constant_values=-1)
    every = np.lib.stride_tricks.sliding_window_view(padded, tuple(reach))
    return every[tuple(slice(None, None, step) for step in (*stride, *dilation))].reshape(*positions, -1)


def gathered(x: Array, taps: Array, fill: float = 0) -> Array:
    pixels = wide(x).reshape(len(x), math.prod(x.shape[1:-1]), x.shape[-1])
    outside = np.full((len(x), 1, x.shape[-1]), fill, np.result_type(pixels, fill))
    return np.concatenate([pixels, outside], axis=1)[:, taps]


def scattered(patches: Array, taps: Array, extents: Sequence[int]) -> Array:
    """The transpose of `gathered`: each pixel gets the sum of the taps that lie on it."""
    batch, channels, pixels = len(patches), patches.shape[-1], math.prod(extents)
    sums = np.zeros((batch, pixels + 1, channels), patches.dtype)
    np.add.at(sums.reshape(-1), np.arange(sums.size).reshape(sums.shape)[:, taps].ravel(), patches.ravel())
    return sums[:, :-1].reshape(batch, *extents, channels)


def by_group(patches: Array, groups: int) -> Array:
    """Shape [group, window, tap and channel]."""
    *windows, taps, channels = patches.shape
    count, depth = math.prod(windows), channels // groups
    return np.moveaxis(patches.reshape(count, taps, groups, depth), 2, 0).reshape(groups, count, taps * depth)


def convolve(x: Array, kernel: Array, **attrs: Any) -> Array:
    """If the kernel has fewer input channels than `x`, each group of that many has its share of the output's."""
    patches, groups = windows(x, (1, *kernel.shape[:-2], 1), **attrs), x.shape[-1] // kernel.shape[-2]
    weights = wide(kernel).reshape(-1, groups, kernel.shape[-1] // groups).swapaxes(0, 1)
    return np.reshape((by_group(patches, groups) @ weights).swapaxes(0, 1), (*patches.shape[:-2], kernel.shape[-1]))


def convolve_depthwise(x: Array, kernel: Array, **attrs: Any) -> Array:
    return convolve(x, kernel.reshape(*kernel.shape[:-2], 1, -1), **attrs)


def max_pool(x: Array, **attrs: Any) -> Array:
    return np.asarray(windows(x, fill=-np.inf, **attrs).max(axis=-2))


def average_pool(x: Array, **attrs: Any) -> Array:
    """Padding does not count towards an average."""
    return np.asarray(windows(x, **attrs).sum(axis=-2) / windows(np.ones(x.shape), **attrs).sum(axis=-2))
