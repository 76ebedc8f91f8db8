"""Moving blocks of an image, whose channels come last, into its batch or its depth, and back."""

import math
from collections.abc import Sequence

import numpy as np

from opdoc.cases.kit import Array

Margins = Sequence[Sequence[int]]


def space_to_batch(x: Array, block_shape: Sequence[int], paddings: Margins) -> Array:
    count = len(block_shape)
    padded = np.pad(x, np.array([(0, 0), *paddings, *[(0, 0)] * (x.ndim - count - 1)]))
    blocks = [size // block for size, block in zip(padded.shape[1:], block_shape, strict=False)]
    rest = x.shape[count + 1 :]
    split = padded.reshape(len(x), *np.column_stack([blocks, block_shape]).flat, *rest)
    moved = np.moveaxis(split, range(2, 2 * count + 1, 2), range(count))
    return moved.reshape(len(x) * math.prod(block_shape), *blocks, *rest)


def batch_to_space(x: Array, block_shape: Sequence[int], crops: Margins) -> Array:
    count, images = len(block_shape), len(x) // math.prod(block_shape)
    moved = np.moveaxis(x.reshape(*block_shape, images, *x.shape[1:]), range(count), range(2, 2 * count + 1, 2))
    sizes = [size * block for size, block in zip(x.shape[1:], block_shape, strict=False)]
    kept = (slice(before, size - after) for size, (before, after) in zip(sizes, crops, strict=True))
    return moved.reshape(images, *sizes, *x.shape[count + 1 :])[:, *kept]


def space_to_depth(x: Array, block: int) -> Array:
    images, height, width, channels = x.shape
    split = x.reshape(images, height // block, block, width // block, block, channels)
    return split.swapaxes(2, 3).reshape(images, height // block, width // block, block * block * channels)


def depth_to_space(x: Array, block: int) -> Array:
    images, height, width, depth = x.shape
    split = x.reshape(images, height, width, block, block, depth // block**2)
    return split.swapaxes(2, 3).reshape(images, height * block, width * block, depth // block**2)
