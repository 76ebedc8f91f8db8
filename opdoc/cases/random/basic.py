"""Uniform and normal numbers, in each way of seeding them, and the state of the generator."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from opdoc.cases.kit import Array, Builder, case, wide
from opdoc.cases.random._shared import OTHER_NUMBERS
from opdoc.cases.references import philox
from opdoc.cases.references.distributions import DRAWS, follows, has_chances, is_truncated_normal, normal_cdf, seeding


@dataclass(frozen=True)
class Distribution:
    claim: str
    holds: Callable[[Array], bool]
    from_words: Callable[[Iterator[int]], Iterator[float]]
    dtype: str = "float32"
    bounds: dict[str, int] = field(default_factory=dict)

    def arguments(self, g: Builder, dtype: Any) -> dict[str, Any]:
        return {name: g.constant(bound, dtype) for name, bound in self.bounds.items()} or {"dtype": dtype}


def fills_its_dtype(draws: Array) -> bool:
    limits = np.iinfo(draws.dtype)
    return follows(draws, lambda x: (x - limits.min) / 2.0**limits.bits)


UNIFORM = Distribution(
    "the draws are uniform in [0, 1)",
    lambda x: x.min() >= 0 and x.max() < 1 and follows(x, np.asarray),
    philox.uniforms,
)
# Under XLA, RandomUniform reaches 1 now and then in the 16-bit types. `stays_below_one` shows that without luck.
UP_TO_ONE = Distribution(
    "the draws are uniform from 0 to 1",
    lambda x: x.min() >= 0 and x.max() <= 1 and follows(x, np.asarray),
    philox.uniforms,
)
NORMAL = Distribution("the draws are standard normal", lambda x: follows(x, normal_cdf), philox.normals)
TRUNCATED = Distribution("the draws are normal within ±2", is_truncated_normal, philox.truncated_normals)
DIE = Distribution(
    "1 to 6 are equally likely",
    lambda x: has_chances(x, [0, 1, 1, 1, 1, 1, 1]),
    lambda words: (1 + word % 6 for word in words),
    "int32",
    {"minval": 1, "maxval": 7},
)
BITS = Distribution("the draws are uniform over the whole dtype", fills_its_dtype, iter, "int32")

SEEDED_BY_ATTRS = {"RandomUniform": UNIFORM, "RandomStandardNormal": NORMAL, "TruncatedNormal": TRUNCATED}
SEEDED_BY_INPUT = {
    "StatelessRandomUniform": UNIFORM,
    "StatelessRandomNormal": NORMAL,
    "StatelessTruncatedNormal": TRUNCATED,
    "StatelessRandomUniformInt": DIE,
    "StatelessRandomUniformFullInt": BITS,
}
GIVEN_THE_ALGORITHM = {f"{name}V2": distribution for name, distribution in SEEDED_BY_INPUT.items()} | {
    "StatefulUniform": UNIFORM,
    "StatefulStandardNormalV2": NORMAL,
    "StatefulTruncatedNormal": TRUNCATED,
    "StatefulUniformInt": DIE,
    "StatefulUniformFullInt": BITS,
}
# XLA has the same Philox words, but makes a fraction from their high bits.
SAME_UNDER_XLA = {name: kind for name, kind in GIVEN_THE_ALGORITHM.items() if kind in (DIE, BITS)}
OTHERWISE_UNDER_XLA = {
    name: kind
    for name, kind in (SEEDED_BY_ATTRS | {"RandomUniformInt": DIE} | SEEDED_BY_INPUT | GIVEN_THE_ALGORITHM).items()
    if name not in SAME_UNDER_XLA
}


def check_distribution(g: Builder, distribution: Distribution, algorithm: int = philox.PHILOX) -> None:
    if not (g.type.is_floating if distribution.dtype == "float32" else g.type.is_integer):
        g.skip("the distribution is not over this dtype")
    found = g.op(shape=[DRAWS], **distribution.arguments(g, g.type), **seeding(g, algorithm).arguments)
    g.check(distribution.claim, lambda draws: distribution.holds(draws if g.type.is_integer else wide(draws)), found)


@case(SAME_UNDER_XLA)
@case(OTHERWISE_UNDER_XLA, not_on=OTHER_NUMBERS)
def from_the_philox_stream(g: Builder, distribution: Distribution) -> None:
    seeds = seeding(g)
    found = g.op(shape=[4], **distribution.arguments(g, distribution.dtype), **seeds.arguments)
    g.expect(found, g.array(list(itertools.islice(distribution.from_words(seeds.words), 4)), distribution.dtype))


def over(dtype: str) -> dict[str, Distribution]:
    return {name: kind for name, kind in (SEEDED_BY_INPUT | GIVEN_THE_ALGORITHM).items() if kind.dtype == dtype}


@case(SEEDED_BY_ATTRS | {"RandomUniform": UP_TO_ONE}, over("float32"), dtype="float32", sweep="dtype", varies="device")
@case({"RandomUniformInt": DIE}, dtype="int32", sweep="Tout", varies="device")
@case(over("int32"), dtype="int32", sweep="dtype", varies="device")
def many_draws(g: Builder, distribution: Distribution) -> None:
    check_distribution(g, distribution)


@case({"StatelessRandomUniformV2": UNIFORM, "StatelessRandomNormalV2": NORMAL}, needs="xla")
def with_threefry(g: Builder, distribution: Distribution) -> None:
    check_distribution(g, distribution, philox.THREEFRY)


@case("RandomUniform", dtype="float32", sweep="dtype", varies="device")
def stays_below_one(g: Builder) -> None:
    largest = g.Max(g.op([100_000], dtype=g.type, seed=3, seed2=7), 0)
    g.check("the largest of many draws is just below 1", lambda x: 0.99 < float(x) < 1, largest)


@case("RandomUniformInt", refused="Need minval < maxval", not_on={"xla": "XLA does not check the bounds"})
def from_an_empty_range(g: Builder) -> None:
    g.fetch(g.op([2], 3, 3))


@case("StatelessRandomUniform", refused="must be rank 1")
def with_a_single_seed(g: Builder) -> None:
    g.fetch(g.op([2], g.array(7, "int32")))


@case("NonDeterministicInts", dtype="int64", sweep="dtype", varies="run")
def fresh_entropy(g: Builder) -> None:
    if not g.type.is_integer:
        g.skip("the distribution is not over this dtype")
    g.check(BITS.claim, BITS.holds, g.op([DRAWS], dtype=g.type))


@case("RngSkip", "RngReadAndSkip")
def advances_256_for_each_number(g: Builder) -> None:
    state = g.variable(g.array([10, 0, 42], "int64"), "state")
    before = g.op(state, philox.PHILOX, 3)
    if g.op_name == "RngReadAndSkip":
        g.expect(before, [10, 0, 42])
    g.expect(g.ReadVariableOp(state, dtype="int64"), [10 + 3 * 256, 0, 42])


@case("StatefulUniform", not_on=OTHER_NUMBERS)
def advances_the_state(g: Builder) -> None:
    state = g.variable(g.array([-1, 0, 42], "int64"), "state")  # The low half of the counter is about to carry.
    g.expect(g.op(state, philox.PHILOX, [2]), list(itertools.islice(philox.uniforms(philox.words(42, 2**64 - 1)), 2)))
    g.expect(g.ReadVariableOp(state, dtype="int64"), [2 * 256 - 1, 1, 42])


@case("StatelessRandomGetKeyCounter", "StatelessRandomGetKeyCounterAlg", not_on=OTHER_NUMBERS)
def scrambles_the_seed(g: Builder) -> None:
    key, counter = philox.scramble(3, 7)
    found = g.op(g.array([3, 7], "int64"))
    g.expect(found[:2], [np.array([key], np.uint64), np.array([0, counter >> 64], np.uint64)])


@case("StatelessRandomGetKeyCounter", "StatelessRandomGetKeyCounterAlg", dtype="int32", sweep="Tseed", varies="device")
def depends_on_the_seed_alone(g: Builder) -> None:
    keys = [g.op(g.array(seed)).key for seed in ([3, 7], [3, 7], [7, 3])]
    g.check("only equal seeds give equal keys", lambda first, same, other: first == same != other, keys)


@case("StatelessRandomGetAlg", varies="device")
def names_an_algorithm_that_works(g: Builder) -> None:
    algorithm = g.op()
    found = g.StatelessRandomUniformV2([DRAWS], g.array([3], "uint64"), g.array([7, 0], "uint64"), algorithm)
    g.check("it is Philox, ThreeFry or the device's own choice", lambda number: number in (1, 2, 3), algorithm)
    g.check(UNIFORM.claim, UNIFORM.holds, found)
