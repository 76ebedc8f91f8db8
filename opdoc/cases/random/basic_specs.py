"""Uniform and normal numbers and the state of the generator, on generated inputs.

Each op's draws must follow its distribution on every device. On the CPU they must also be those of Philox.
"""

import itertools
import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from opdoc.cases.generated.values import limits
from opdoc.cases.kit import Array, Builder, Dims, OneOf, Size, Tensor, spec
from opdoc.cases.random._shared import (
    BY_INPUT,
    BY_STATE,
    OTHER_NUMBERS,
    follows_rounded,
    is_uniform,
    philox_words,
    seeded_spec,
    truncated_normal_cdf,
    unsigned,
)
from opdoc.cases.references import philox
from opdoc.model import DType

UNIFORM = ("StatelessRandomUniform", "StatelessRandomUniformV2", "StatefulUniform")
NORMAL = ("StatelessRandomNormal", "StatelessRandomNormalV2", "StatefulStandardNormalV2")
BOUNDED = ("StatelessRandomUniformInt", "StatelessRandomUniformIntV2", "StatefulUniformInt")
BITS = ("StatelessRandomUniformFullInt", "StatelessRandomUniformFullIntV2", "StatefulUniformFullInt")

MANY = {"dims": Dims(size=Size(high=40)), "shape": OneOf([20_011], lambda dims: list(dims))}
FEW = {"dims": Dims(max_rank=2, size=Size(high=37)), "shape": lambda dims: list(dims)}
NEGATIVE_SIZE = {"shape": [2, -1]}


def _is_floating(dtype: DType) -> bool:
    return dtype.is_floating and dtype.is_ordinary


def _is_word(dtype: DType) -> bool:
    return dtype.is_integer and limits(dtype).bits >= 32


def _uniform(outputs: list[Array], shape: list[int], dtype: DType) -> tuple[Any, ...]:
    draws = outputs[0].ravel()
    is_within = (draws >= 0) & (draws < 1)
    return list(outputs[0].shape) == shape, is_within.all(), follows_rounded(draws, np.asarray, dtype, scale=0.5)


def _normal(reach: float) -> Callable[..., Any]:
    def observe(outputs: list[Array], shape: list[int], dtype: DType) -> tuple[Any, ...]:
        draws = outputs[0].ravel()
        follows = follows_rounded(draws, lambda x: truncated_normal_cdf(x, -reach, reach), dtype, scale=0.5)
        return list(outputs[0].shape) == shape, np.all(abs(draws) <= reach), follows

    return observe


def _ends(dtype: DType) -> tuple[int, int]:
    return int(limits(dtype).min), int(limits(dtype).max)


def _whole(outputs: list[Array], shape: list[int], dtype: DType, minval: Any = None, maxval: Any = None) -> Any:
    low, end = (_ends(dtype)[0], _ends(dtype)[1] + 1) if minval is None else (minval, maxval)
    above = outputs[0].ravel().astype(np.uint64) - np.uint64(low % 2**64)
    follows = is_uniform(above / float(end - low), (above + 1.0) / float(end - low))
    return list(outputs[0].shape) == shape, np.all(above <= np.uint64(end - low - 1)), follows


def _spans(dtype: DType) -> OneOf:
    least, most = _ends(dtype)
    return OneOf((1, 7), (least, most), (least, least + 1), (most - 3, most), (max(least, -5), 2**24 + 3))


SPAN = {"span": _spans, "minval": lambda span: span[0], "maxval": lambda span: span[1]}
FRACTIONS: dict[str, Any] = {"domain": MANY, "dtypes": _is_floating, "invalid": [NEGATIVE_SIZE]}
WORDS: dict[str, Any] = {"observe": _whole, "dtypes": _is_word, "claim": "the draws are uniform over the range"}

seeded_spec("RandomUniform", *UNIFORM, observe=_uniform, claim="the draws are uniform in [0, 1)", **FRACTIONS)
seeded_spec("RandomStandardNormal", *NORMAL, observe=_normal(10), claim="the draws are standard normal", **FRACTIONS)
WITHIN_TWO: dict[str, Any] = {"observe": _normal(2), "claim": "the draws are normal within ±2"}
seeded_spec("TruncatedNormal", "StatelessTruncatedNormal", "StatelessTruncatedNormalV2", **WITHIN_TWO, **FRACTIONS)
# Its written case shows that float16 kills the process under XLA, which would happen here for each input.
seeded_spec("StatefulTruncatedNormal", domain=MANY, dtypes=["float32", "float64", "bfloat16"], **WITHIN_TWO)
EMPTY_RANGES = [{"span": (3, 3)}, {"span": (4, 3)}]
seeded_spec("RandomUniformInt", domain=MANY | SPAN, sweep=["Tout"], invalid=EMPTY_RANGES, **WORDS)
seeded_spec(*BOUNDED, domain=MANY | SPAN, invalid=EMPTY_RANGES, **WORDS)
seeded_spec(*BITS, domain=MANY, **WORDS)
spec("NonDeterministicInts", domain=MANY, **WORDS)


def _fractions(words: Iterator[int], dtype: DType) -> Iterator[float]:
    if dtype is DType.float64:
        return ((high % 2**20 << 32 | low) / 2**52 for high, low in zip(words, words, strict=True))
    return philox.uniforms(words, limits(dtype).nmant)


def _normals(words: Iterator[int], dtype: DType) -> Iterator[float]:
    return philox.box_muller(_fractions(words, dtype if dtype is DType.float64 else DType.float32))


def _integers(words: Iterator[int], dtype: DType) -> Iterator[int]:
    return philox.long_words(words) if limits(dtype).bits == 64 else words


def _from_philox(convert: Callable[..., Iterator[Any]]) -> Callable[..., Array]:
    def reference(op: str, shape: list[int], dtype: DType, state: Any = None, **arguments: Any) -> Array:
        stream = convert(philox_words(op, arguments, state), dtype)
        draws = np.array(list(itertools.islice(stream, math.prod(shape))), float if dtype.is_floating else object)
        if "minval" in arguments:
            draws = arguments["minval"] + draws % (arguments["maxval"] - arguments["minval"])
        return draws.reshape(shape)

    return reference


PHILOX: dict[str, Any] = {"name": "philox", "not_on": OTHER_NUMBERS}
seeded_spec(*UNIFORM, domain=FEW, reference=_from_philox(_fractions), dtypes=_is_floating, accuracy="copied", **PHILOX)
seeded_spec(*NORMAL, domain=FEW, reference=_from_philox(_normals), dtypes=_is_floating, accuracy="largest", **PHILOX)
for names, entries in ((BOUNDED, FEW | SPAN), (BITS, FEW)):
    seeded_spec(*names, domain=entries, reference=_from_philox(_integers), dtypes=_is_word, accuracy="copied", **PHILOX)


def _key_and_counter(seed: Array, op: str) -> tuple[Any, ...]:
    key, counter = philox.scramble(*unsigned(seed))
    both = np.array([key], np.uint64), np.array([0, counter >> 64], np.uint64)
    return (*both, philox.PHILOX) if op.endswith("Alg") else both


spec(
    "StatelessRandomGetKeyCounter",
    "StatelessRandomGetKeyCounterAlg",
    domain=BY_INPUT,
    reference=_key_and_counter,
    accuracy="exact",
    not_on=OTHER_NUMBERS,
    invalid=[{"seed": Tensor("3")}],
)


def _skip(g: Builder, state: Array, delta: Array) -> Any:
    variable = g.variable(state)
    before = g.op(variable, philox.PHILOX, delta)
    return before, g.ReadVariableOp(variable, dtype="int64")


def _skipped(state: Array, delta: Array, op: str) -> tuple[Array, ...]:
    low, high, key = unsigned(state)
    counter = low + (high << 64) + 256 * int(delta)
    after = np.array([counter % 2**64, counter >> 64, key], object)
    return (state, after) if op == "RngReadAndSkip" else (after,)


spec(
    "RngSkip",
    "RngReadAndSkip",
    domain=BY_STATE | {"delta": Tensor("", low=0, high=2**55, special="in range")},
    build=_skip,
    reference=_skipped,
    accuracy="exact",
)
