"""The Philox 4x32-10 generator (Salmon et al., 2011), and how TensorFlow turns its words into numbers."""

import itertools
import math
from collections.abc import Iterator

PHILOX = 1  # The value of an `alg` input.
THREEFRY = 2
_WORD = 2**32


def words(key: int, counter: int) -> Iterator[int]:
    """The stream of 32-bit words from a 64-bit key and a 128-bit counter."""
    for block in itertools.count(counter):
        a, b, c, d = (block >> shift & _WORD - 1 for shift in (0, 32, 64, 96))
        high_key, low_key = divmod(key, _WORD)
        for _ in range(10):
            (high_a, low_a), (high_c, low_c) = divmod(0xD2511F53 * a, _WORD), divmod(0xCD9E8D57 * c, _WORD)
            a, b, c, d = high_c ^ b ^ low_key, low_c, high_a ^ d ^ high_key, low_a
            low_key, high_key = (low_key + 0x9E3779B9) % _WORD, (high_key + 0xBB67AE85) % _WORD
        yield from (a, b, c, d)


def long_words(stream: Iterator[int]) -> Iterator[int]:
    return (low + _WORD * high for low, high in zip(stream, stream, strict=True))


def scramble(first_seed: int, second_seed: int) -> tuple[int, int]:
    """The key and counter that a stateless op derives from its seed."""
    mixed = long_words(words(0x02461E29_3EC8F720, first_seed + (second_seed << 64)))
    return next(mixed), next(mixed) << 64


def uniforms(stream: Iterator[int], bits: int = 23) -> Iterator[float]:
    """The low bits of a word are the fraction of a float32, or of a narrower type."""
    return (word % 2**bits / 2**bits for word in stream)


def normals(stream: Iterator[int]) -> Iterator[float]:
    return box_muller(uniforms(stream))


def box_muller(fractions: Iterator[float]) -> Iterator[float]:
    for size, turn in zip(fractions, fractions, strict=True):
        yield from (math.sqrt(-2 * math.log(max(size, 1e-7))) * wave(math.tau * turn) for wave in (math.sin, math.cos))


def truncated_normals(stream: Iterator[int]) -> Iterator[float]:
    """Holds for the first four, after which the kernel jumps ahead."""
    return (value for value in normals(stream) if abs(value) < 2)
