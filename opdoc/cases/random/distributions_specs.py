"""Distributions with parameters, shuffles, random rounding and quasi-random points, on generated inputs."""

import math
from typing import Any

import numpy as np

from opdoc.cases.generated.values import limits
from opdoc.cases.kit import Accuracy, Array, Dims, OneOf, Size, Tensor, spec
from opdoc.cases.random._shared import (
    BY_KEY,
    chance_gap,
    fisher_yates,
    follows_counted,
    follows_rounded,
    gamma_cdf,
    gamma_gradient,
    philox_words,
    seeded_spec,
    sobol_points,
    truncated_normal_cdf,
)
from opdoc.model import DType

# There are `draws` draws for each element of parameters whose shape is `dims`.
DRAWN = {
    "dims": Dims(max_rank=3, size=Size(high=9), usual_rank=1),
    "draws": OneOf(lambda dims: 8000 // max(math.prod(dims), 1), 0),
    "shape": lambda op, draws, dims: [draws, *dims] if op.startswith("State") else [draws],
}


def _parameter(*values: float, shape: str = "dims") -> Tensor:
    return Tensor(shape, among=values, special="none")


def _has_shape(outputs: list[Array], draws: int, dims: tuple[int, ...]) -> bool:
    return bool(outputs[0].shape == (draws, *dims))


def _gamma(outputs: list[Array], alpha: Array, draws: int, dims: tuple[int, ...], dtype: DType) -> tuple[Any, ...]:
    follows = follows_rounded(outputs[0], lambda x: gamma_cdf(alpha, x), dtype)
    return _has_shape(outputs, draws, dims), np.all(outputs[0] >= 0), follows


GAMMA: dict[str, Any] = {
    "domain": DRAWN | {"alpha": OneOf(_parameter(0.5, 1, 3, 1.25), _parameter(0.01, 0.999, 40, 5000))},
    "observe": _gamma,
    "claim": "each column is gamma with its alpha",
}
seeded_spec("RandomGamma", sweep=["T"], **GAMMA)
seeded_spec("StatelessRandomGammaV2", "StatelessRandomGammaV3", **GAMMA)
spec(
    {"RandomGammaGrad": gamma_gradient},
    domain={
        "alpha": Tensor(low=0.05, high=30, special="in range"),
        "sample": Tensor("~dims", low=0.01, high=60, special="in range"),
        "dims": Dims(size=Size(high=131)),
    },
    elementwise=True,
    accuracy=Accuracy("conditioned", at_least=1e-5),  # The reference is a finite difference.
)


def _poisson(outputs: list[Array], rates: Array, draws: int, dims: tuple[int, ...]) -> tuple[Any, ...]:
    from scipy.special import pdtr

    return _has_shape(outputs, draws, dims), follows_counted(outputs[0], lambda count: pdtr(count, rates))


# The kernel takes another path from 10. Every dtype holds each count exactly.
RATES = OneOf(_parameter(2, 15, 9.75, 10, 1), _parameter(0, 0.01, 100, 1000))
for name, rate, rate_type in (("RandomPoissonV2", "rate", "R"), ("StatelessRandomPoisson", "lam", "Rtype")):
    seeded_spec(
        name,
        domain=DRAWN | {rate: RATES},
        observe=lambda outputs, draws, dims, rate=None, lam=None: _poisson(
            outputs, lam if rate is None else rate, draws, dims
        ),
        claim="each column is Poisson with its rate",
        sweep=[rate_type],
    )


def _binomial(outputs: list[Array], counts: Array, probs: Array, draws: int, dims: tuple[int, ...]) -> tuple[Any, ...]:
    from scipy.special import bdtr

    trials = counts.astype(int)
    follows = follows_counted(outputs[0], lambda count: bdtr(np.minimum(count, trials), trials, probs))
    return _has_shape(outputs, draws, dims), np.all(outputs[0] <= counts), follows


seeded_spec(
    "StatefulRandomBinomial",
    "StatelessRandomBinomial",
    domain=DRAWN
    | {
        "counts": OneOf(_parameter(5, 60, 20, 21), _parameter(0, 1, 2000)),
        "probs": OneOf(_parameter(0.25, 0.625, 0.5, shape="~dims"), _parameter(0, 1, 0.001, 0.999, shape="~dims")),
    },
    observe=_binomial,
    claim="each column is binomial with its parameters",
    sweep=["T"],
    dtypes=lambda dtype: dtype.is_floating,
)


def _truncated(outputs: list[Array], means: Array, spread: Array, dtype: DType, **rest: Any) -> Any:
    minvals, maxvals = rest["minvals"], rest["maxvals"]
    draws = outputs[0] if "stddevs" in rest else outputs[0].T

    def cdf(x: Array) -> Array:
        return truncated_normal_cdf(*((part - means) / spread for part in (x, minvals, maxvals)))

    is_within = np.all((minvals <= draws) & (draws <= maxvals) & np.isfinite(draws))
    return list(outputs[0].shape) == rest["shape"], is_within, follows_rounded(draws, cdf, dtype, abs(means))


CUT_OFF = DRAWN | {
    "means": _parameter(1, 0, -2.5),
    "spread": _parameter(2, 1, 0.25),
    # In standard deviations. The kernel has a path for the middle, for narrow ranges and for each tail.
    "window": OneOf((-0.5, 2), (-2, 2), (3, np.inf), (-np.inf, -5), (7, 8), (0, 0.125), (-np.inf, np.inf)),
    "minvals": lambda means, spread, window: np.asarray(means + spread * window[0]),
    "maxvals": lambda means, spread, window: np.asarray(means + spread * window[1]),
}
for name, deviations, layout in (
    ("StatelessParameterizedTruncatedNormal", "stddevs", {}),
    ("ParameterizedTruncatedNormal", "stdevs", {"dims": (Size(1, 9),), "shape": lambda dims, draws: [*dims, draws]}),
):
    seeded_spec(
        name,
        domain=CUT_OFF | layout | {deviations: lambda spread: spread},
        observe=_truncated,
        claim="the draws are normal between the bounds",
        invalid=[{"window": (2, 1)}, {deviations: lambda spread: -spread}],
    )


def _multinomial(outputs: list[Array], logits: Array, num_samples: int) -> tuple[Any, ...]:
    """Nothing is said of the chances in a row that has no softmax, but a draw must still be a class."""
    draws, rows = outputs[0].T, np.arange(len(logits))
    has_softmax = np.isfinite(logits.max(axis=1))
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    running = weights.cumsum(axis=1) / weights.sum(axis=1, keepdims=True)
    classes = draws.clip(0, logits.shape[1] - 1)
    follows = follows_counted(classes, lambda each: running[rows, each]) & np.all(
        logits[rows, classes] > -np.inf, axis=0
    )
    return draws.shape == (num_samples, len(logits)), np.all(draws == classes), follows | ~has_softmax


seeded_spec(
    "Multinomial",
    "StatelessMultinomial",
    domain={"logits": Tensor("m k"), "m": Size(high=3), "k": Size(1, 131), "num_samples": OneOf(1500, 1, 0)},
    observe=_multinomial,
    claim="each draw is a class, and each row follows the softmax of its logits",
    dtypes=lambda dtype: dtype.is_floating,
    invalid=[{"num_samples": -1}, {"logits": Tensor("2 0")}],
)

SHUFFLED = {"value": Tensor(), "dims": Dims(max_rank=4, size=Size(high=67))}


def _is_shuffled(outputs: list[Array], value: Array) -> tuple[bool, bool]:
    after, before = (list(map(repr, np.atleast_1d(each).tolist())) for each in (outputs[0], value))
    # Twenty different rows keep their order by a chance of under 1 in 10^18.
    return sorted(after) == sorted(before), after != before or len(set(before)) < 20


def _shuffled(value: Array, op: str, **seeds: Any) -> Array:
    return value[fisher_yates(len(value), philox_words(op, seeds))] if value.ndim else value


seeded_spec("RandomShuffle", domain=SHUFFLED, observe=_is_shuffled, claim="the rows are permuted", accuracy="copied")
seeded_spec("StatelessShuffle", domain=SHUFFLED, reference=_shuffled, accuracy="copied")
spec(
    "RandomIndexShuffle",
    domain={
        "n": Size(1, 5003),
        "index": lambda n: np.arange(n),
        "seed": Tensor("3", low=0, high=10**6),
        "max_index": OneOf(lambda n: np.array(n - 1), lambda n: np.full(n, n - 1)),
        "rounds": OneOf(4, 6, 20),
    },
    observe=lambda outputs, index: _is_shuffled(outputs, index),
    claim="the indices are permuted",
    invalid=[{"index": lambda n: np.arange(n) + 1}, {"seed": Tensor("2")}],
)


def _rounds_fairly(outputs: list[Array], input: Array, Tout: DType) -> tuple[Any, ...]:
    is_held = (input >= limits(Tout).min) & (input <= limits(Tout).max)
    errors = np.where(is_held, outputs[0] - input, 0)
    is_fair = [abs(side.sum()) <= side.size * chance_gap(side.size) for side in (errors[input < 0], errors[input > 0])]
    return abs(errors) < 1, all(is_fair)


spec(
    "StochasticCastToInt",
    domain=BY_KEY | {"input": OneOf(Tensor(edges=[127, -128, 32767]), Tensor(among=[-2.25, 0.25, 6.125]))},
    observe=_rounds_fairly,
    claim="each number that fits goes to a neighbour, without bias",
)


def _sobol(outputs: list[Array]) -> tuple[Array, Array]:
    return outputs[0][:, :2], (outputs[0] >= 0) & (outputs[0] < 1)


spec(
    "SobolSample",
    domain={
        "k": Size(1, 40),
        "n": Size(1, 5003),
        "dim": lambda k: k,
        "num_results": lambda n: n,
        "skip": OneOf(0, 1, 1000, 2**25 - 3, 2**30),
    },
    observe=_sobol,
    reference=lambda k, n, skip: (sobol_points(skip, n)[:, :k], np.ones((n, k), bool)),
    claim="the points lie in [0, 1), and are Sobol's in the first two dimensions",
    invalid=[{"dim": 0}, {"skip": -1}, {"num_results": -1}],
)
