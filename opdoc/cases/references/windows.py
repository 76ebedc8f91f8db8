"""Sliding windows, from which convolution, pooling and patch extraction follow. Channels come last."""

from collections.abc import Sequence
from functools import cache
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
    taps = _taps(x.shape, tuple(ksize), tuple(strides), padding, tuple(dilations), tuple(explicit_paddings))
    pixels = wide(x).reshape(len(x), -1, x.shape[-1])
    outside = np.full_like(pixels[:, :1], fill, dtype=np.result_type(pixels, fill))
    return np.concatenate([pixels, outside], axis=1)[:, taps]


@cache
def _taps(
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
    padded = np.pad(np.arange(sizes.prod()).reshape(sizes), margins, constant_values=-1)
    every = np.lib.stride_tricks.sliding_window_view(padded, tuple(reach))
    kept = every[tuple(slice(None, None, step) for step in (*stride, *dilation))]
    return kept.reshape(*kept.shape[: len(sizes)], -1)


def convolve(x: Array, kernel: Array, **attrs: Any) -> Array:
    patches = windows(x, (1, *kernel.shape[:-2], 1), **attrs)
    return np.tensordot(patches, wide(kernel).reshape(-1, *kernel.shape[-2:]), axes=2)


def convolve_depthwise(x: Array, kernel: Array, **attrs: Any) -> Array:
    patches = windows(x, (1, *kernel.shape[:-2], 1), **attrs)
    products = patches[..., None] * wide(kernel).reshape(-1, *kernel.shape[-2:])
    return np.reshape(products.sum(axis=-3), (*patches.shape[:-2], -1))


def max_pool(x: Array, **attrs: Any) -> Array:
    return np.asarray(windows(x, fill=-np.inf, **attrs).max(axis=-2))


def average_pool(x: Array, **attrs: Any) -> Array:
    """Padding does not count towards an average."""
    return np.asarray(windows(x, **attrs).sum(axis=-2) / windows(np.ones(x.shape), **attrs).sum(axis=-2))
