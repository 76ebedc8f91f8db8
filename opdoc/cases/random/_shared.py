"""Seeds for the specs of random ops, tests of what they draw, and maths that the written cases use too."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from opdoc.cases.generated.values import limits
from opdoc.cases.kit import Array, Builder, OneOf, Tensor, spec
from opdoc.cases.references import philox
from opdoc.model import DType

_LUCK = 1e-12  # The chance that one test fails on honest draws.
_AUTO_SELECT = 3
OTHER_NUMBERS = {"xla": "XLA draws other numbers from the same seed"}
BY_ATTRS = {"seed": OneOf(3, -5, 2**40), "seed2": OneOf(7, 0)}
BY_INPUT = {"seed": Tensor("2", low=0, high=10**6), "Tseed": OneOf("int32", "int64")}  # XLA takes only int32.
BY_KEY = {"key": Tensor("1", high=10**6), "counter": Tensor("2", high=10**6), "alg": OneOf(philox.PHILOX, _AUTO_SELECT)}
BY_STATE = {"state": Tensor("3", dtype="int64", high=10**6)}


def _with_state(g: Builder, state: Array, shape: list[int], **arguments: Any) -> Any:
    typed = {name: g.constant(arguments.pop(name), g.type) for name in ("minval", "maxval") if name in arguments}
    return g.op(g.variable(state), philox.PHILOX, g.constant(shape, "int32"), **typed, **arguments)


def _seeds(op: str) -> dict[str, Any]:
    if not op.startswith("Stateless"):
        return BY_STATE if op.startswith("Stateful") else BY_ATTRS
    if op == "StatelessRandomUniformFullInt":
        return BY_INPUT | {"Tseed": OneOf("int32", "int64", "uint32")}
    return BY_KEY if op.endswith(("V3", "Shuffle")) or (op.endswith("V2") and "Gamma" not in op) else BY_INPUT


def seeded_spec(*ops: str, domain: dict[str, Any], **options: Any) -> None:
    """Declares a spec of each op, adding the entries that seed it. Its name says how it is seeded."""
    for op in ops:
        seeds = _seeds(op)
        if "observe" in options:  # Drawing many numbers is slow, so special seeds are left to the exact references.
            seeds = {
                name: replace(each, special="none") if isinstance(each, Tensor) else each
                for name, each in seeds.items()
            }
        spec(op, domain=domain | seeds, build=_with_state if op.startswith("Stateful") else None, **options)


def philox_words(op: str, arguments: dict[str, Any], state: Array | None = None) -> Iterator[int]:
    """What the CPU draws from, given the op's seeds."""
    if op.startswith("Stateful"):
        assert state is not None
        low, high, key = unsigned(state)
    elif "key" in arguments:
        (low, high), (key,) = unsigned(arguments["counter"]), unsigned(arguments["key"])
    else:
        return philox.words(*philox.scramble(*unsigned(arguments["seed"])))
    return philox.words(key, low + (high << 64))


def unsigned(numbers: Array) -> list[int]:
    return [number % 2**64 for number in numbers.tolist()]


def chance_gap(count: int) -> float:
    """How far a share or a mean of `count` draws from 0 to 1 can stray, by Hoeffding's inequality and by the DKW."""
    return math.sqrt(math.log(2 / _LUCK) / (2 * max(count, 1)))


def is_uniform(least: Array, most: Array) -> Array:
    """For each column: whether numbers that lie between these bounds can be uniform draws from 0 to 1."""
    count = len(least)
    ranks = np.arange(count).reshape(-1, *(1,) * (least.ndim - 1)) / max(count, 1)
    is_near = (np.sort(least, axis=0) <= ranks + chance_gap(count)) & (
        np.sort(most, axis=0) >= ranks - chance_gap(count)
    )
    return np.asarray(is_near.all(axis=0))


def follows_rounded(draws: Array, cdf: Callable[[Array], Array], dtype: DType, scale: Any = 0) -> Array:
    """Each column, allowing for the rounding of each draw, and of what it was made from if that is of size `scale`."""
    blur = 2 * float(limits(dtype).eps) * (abs(draws) + scale) + float(limits(dtype).tiny)
    return is_uniform(cdf(draws - blur), cdf(draws + blur))


def follows_counted(draws: Array, cdf: Callable[[Array], Array]) -> Array:
    """Each column of whole numbers from 0 up."""
    is_count = np.all((draws >= 0) & (draws == np.floor(draws)), axis=0)
    return np.asarray(is_count & is_uniform(np.where(draws > 0, cdf(np.maximum(draws - 1, 0)), 0), cdf(draws)))


def truncated_normal_cdf(x: Array, low: Any, high: Any) -> Array:
    from scipy.special import ndtr

    side = np.where(low > 0, -1, 1)  # Only the lower tail keeps its digits.
    return np.asarray((ndtr(side * x) - ndtr(side * low)) / (ndtr(side * high) - ndtr(side * low)))


def gamma_cdf(alpha: Any, x: Array) -> Array:
    from scipy.special import gammainc

    return np.asarray(gammainc(alpha, np.maximum(x, 0)))


def gamma_gradient(alpha: Array, sample: Array) -> Array:
    """How a draw moves with `alpha` while its quantile stays."""
    from scipy.special import gammainc, gammaincc, gammaln

    def tail(shape: Array) -> Array:
        return np.asarray(np.where(sample < alpha, gammainc(shape, sample), -gammaincc(shape, sample)))

    step = 1e-5 * np.minimum(alpha, 1)
    density = np.exp((alpha - 1) * np.log(sample) - sample - gammaln(alpha))
    return np.asarray((tail(alpha - step) - tail(alpha + step)) / (2 * step) / density)


def fisher_yates(count: int, words: Iterator[int]) -> list[int]:
    order = list(range(count))
    for place in range(count - 1):
        other = place + next(words) % (count - place)
        order[place], order[other] = order[other], order[place]
    return order


def sobol_points(skip: int, count: int) -> Array:
    """In the first two dimensions, whose direction numbers are single bits and the rows of Pascal's triangle."""
    index = np.arange(skip + 1, skip + count + 1)[:, None]
    gray_code, directions, points = index ^ index >> 1, np.array([2**31, 2**31]), np.zeros((count, 2), np.int64)
    for bit in range(32):
        points ^= directions * (gray_code >> bit & 1)
        directions = directions >> 1 ^ directions * [0, 1]
    return np.asarray(points / 2**32)
