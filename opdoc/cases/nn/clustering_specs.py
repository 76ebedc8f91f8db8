"""Nearest neighbours, k-means seeding and isotonic regression, on generated inputs."""

from typing import Any

import numpy as np

from opdoc.cases.generated.values import limits
from opdoc.cases.kit import Accuracy, Array, OneOf, Partial, Size, Tensor, spec
from opdoc.model import DType


def _squared_distances(points: Array, centers: Array) -> Array:
    return np.asarray(((points[:, None] - centers) ** 2).sum(axis=-1))


spec(
    "NearestNeighbors",
    domain={
        "n": Size(1, 1031),
        "m": Size(1, 1031),
        "d": Size(1, 19),
        "points": Tensor("n d", -4, 4, special="in range"),
        "centers": Tensor("m d", -4, 4, special="in range"),
        "k": lambda m: OneOf(min(m, 2), 1, m, m + 2),
    },
    observe=lambda outputs, points, centers: (
        np.take_along_axis(_squared_distances(points, centers), outputs[0], axis=1),
        outputs[1],
    ),
    reference=lambda points, centers, k: (np.sort(_squared_distances(points, centers))[:, :k],) * 2,
    claim="the chosen centers are the nearest, and the distances are theirs",
    accuracy=Accuracy(lambda points, centers: (points**2).sum(axis=1, keepdims=True) + (centers**2).sum(axis=1).max()),
)


def _are_different_points(outputs: list[Array], points: Array, num_to_sample: int) -> tuple[Any, ...]:
    is_point = (outputs[0][:, None] == points).all(axis=-1)
    return is_point.any(axis=1), is_point.any(axis=0).sum() == num_to_sample == len(is_point)


spec(
    "KmeansPlusPlusInitialization",
    domain={
        "n": Size(1, 131),
        "d": Size(1, 19),
        "points": Tensor("n d", special="none", distinct=True),
        "num_to_sample": lambda n: OneOf(min(n, 2), 1, n // 2 or 1),
        "seed": OneOf(7, 0, -3),
        "num_retries_per_sample": OneOf(0, 2, -1),
    },
    observe=_are_different_points,
    claim="the samples are as many different points as were asked for",
    invalid=[{"num_to_sample": lambda n: n + 1}],
)
spec(
    "KMC2ChainInitialization",
    domain={"n": Size(low=1), "distances": Tensor("n", 0, 4, special="in range"), "seed": OneOf(7, 0, -3)},
    observe=lambda outputs, distances: (
        0 <= outputs[0] < len(distances) and (distances[outputs[0]] > 0 or distances.max() < 1e-30)
    ),
    claim="the chosen candidate is not on a center, unless all are",
)


def _decreasing_fit(input: Array, dtype: DType) -> tuple[Partial, Partial]:
    """Each value is the least, over the starts up to it, of the greatest mean over the ends from it on."""
    start, end = np.ogrid[: input.shape[-1], : input.shape[-1]]
    means = np.cumsum(np.where(start <= end, input[..., None, :], 0.0), axis=-1) / (end - start + 1)
    greatest = np.flip(np.maximum.accumulate(np.flip(means, -1), axis=-1), -1)
    fit = np.where(start <= end, greatest, np.inf).min(axis=-2, initial=np.inf)
    is_moot = ~(abs(1.0 * input).sum(axis=-1, keepdims=True) < (limits(dtype).max if dtype.is_floating else np.inf))
    return Partial(fit, undefined=is_moot), Partial(np.ones(np.diff(fit).shape, bool), undefined=is_moot)


def _fit_and_segments(outputs: list[Array]) -> tuple[Array, Array]:
    steps = np.diff(outputs[1])
    return outputs[0], (steps == 1) | ((steps == 0) & (np.diff(outputs[0]) == 0))


def _exact_float(dtype: DType) -> DType:
    return dtype if dtype.is_floating else DType.float64 if limits(dtype).bits > 16 else DType.float32


spec(
    "IsotonicRegression",
    domain={"m": Size(high=19), "n": Size(1, 131), "input": Tensor("m n"), "output_dtype": _exact_float},
    observe=_fit_and_segments,
    reference=_decreasing_fit,
    claim="the output is the best decreasing fit, and is level within each segment",
    accuracy=Accuracy(lambda input: abs(1.0 * input).max(axis=-1, keepdims=True)),
)
