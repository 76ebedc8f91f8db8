"""Threefry-2x32 with 20 rounds."""

import numpy as np

from opdoc.cases.kit import Array

THREEFRY = 2  # Its number among XLA's algorithms.


def threefry(key: int, counter: int, count: int) -> Array:
    """The 64-bit blocks from `counter` onwards."""
    mask, counters = 2**32 - 1, np.uint64(counter) + np.arange(count, dtype=np.uint64)
    keys = [key & mask, key >> 32, key & mask ^ key >> 32 ^ 0x1BD11BDA]
    x, y = counters + keys[0] & mask, (counters >> 32) + keys[1] & mask
    for group in range(1, 6):
        for bits in (13, 15, 26, 6) if group % 2 else (17, 29, 16, 24):
            x = x + y & mask
            y = (y << bits | y >> 32 - bits) & mask ^ x
        x, y = x + keys[group % 3] & mask, y + keys[(group + 1) % 3] + group & mask
    return np.asarray(x | y << 32)
