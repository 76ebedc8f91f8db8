"""Checking that draws follow a distribution, and the several ways in which random ops are seeded."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from opdoc.cases.kit import Array, Builder, wide
from opdoc.cases.references import philox

Cdf = Callable[[Array], Array]

DRAWS = 2000
# By the Dvoretzky-Kiefer-Wolfowitz inequality, honest draws stray further with a chance of under 1 in 10^8.
_LARGEST_GAP = 0.07


def follows(draws: Array, cdf: Cdf, is_discrete: bool = False) -> bool:
    """Whether the share of draws up to each value is near to what `cdf` says."""
    ordered = np.sort(draws.astype(np.float64).ravel())
    up_to, below = (np.searchsorted(ordered, ordered, side) / ordered.size for side in ("right", "left"))
    gaps = np.abs([up_to - cdf(ordered), below - cdf(ordered - is_discrete)])
    return ordered.size == DRAWS and bool(gaps.max() < _LARGEST_GAP)


def has_chances(draws: Array, weights: Any) -> bool:
    """Whether the draws are 0, 1, 2 and so on, in proportion to `weights`."""
    running = np.cumsum([0, *weights]) / np.sum(weights)
    is_possible = np.isin(wide(draws), np.flatnonzero(weights)).all()
    return bool(is_possible) and follows(draws, lambda k: running[k.astype(int) + 1], is_discrete=True)


def normal_cdf(x: Any) -> Array:
    return np.asarray(np.vectorize(math.erfc)(-np.asarray(x) / math.sqrt(2)) / 2)


def is_truncated_normal(draws: Array, low: float = -2, high: float = 2) -> bool:
    start, end = normal_cdf([low, high])
    return (
        low <= draws.min() and draws.max() <= high and follows(draws, lambda x: (normal_cdf(x) - start) / (end - start))
    )


@dataclass(frozen=True)
class Seeding:
    """The arguments that seed an op, and the Philox words that they stand for on the CPU."""

    arguments: dict[str, Any]
    words: Iterator[int]


def seeding(g: Builder, algorithm: int = philox.PHILOX) -> Seeding:
    """Seeds the op under test through whichever it has: a state variable, a key and counter, a seed input or attrs."""
    first, second = map(int, g.random.integers(1, 100, 2))
    names: Sequence[str] = [arg.name for arg in g.ops[g.op_name].inputs]
    if "resource" in names:
        state = g.variable(g.array([second, 0, first], "int64"), "state")
        return Seeding({"resource": state, "algorithm": algorithm}, philox.words(first, second))
    if "key" in names:
        key, counter = g.array([first], "uint64"), g.array([second, 0], "uint64")
        return Seeding({"key": key, "counter": counter, "alg": algorithm}, philox.words(first, second))
    if "seed" in names:
        return Seeding({"seed": g.array([first, second], "int32")}, philox.words(*philox.scramble(first, second)))
    return Seeding({"seed": first, "seed2": second}, philox.words(first, second << 64))


def draw(g: Builder, **arguments: Any) -> Any:
    """Calls the op under test with seeds."""
    return g.op(**arguments, **seeding(g).arguments)
