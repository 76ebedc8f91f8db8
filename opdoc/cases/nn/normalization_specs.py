"""Batch normalization and local response normalization, on generated inputs."""

import math
from functools import partial
from typing import Any

import numpy as np

from opdoc.cases.kit import Accuracy, Array, OneOf, Partial, Size, Tensor, spec
from opdoc.cases.nn._formulas import channel_sums, local_response, moments, neighbour_sums, standardize
from opdoc.cases.nn._sliding import channels_last, in_format

LONG_SUMS = 2e-5  # The relative error of adding a channel's elements in float32.


def _batch(data_format: str) -> Tensor:
    return Tensor(" ".join(data_format.lower()))


def _normalized(
    x: Array,
    scale: Array,
    offset: Array,
    mean: Array,
    variance: Array,
    is_training: bool,
    data_format: str,
    epsilon: float,
    exponential_avg_factor: float,
    op: str,
) -> tuple[Any, ...]:
    x = channels_last(x, data_format)
    count = math.prod(x.shape[:-1])
    used = moments(x) if is_training else (mean, variance)
    y = in_format(standardize(x, *used, epsilon) * scale + offset, data_format)
    # The output divides by the biased variance, but the one reported is unbiased.
    reported = [used[0], used[1] * count / max(count - 1, 1)]
    if is_training and exponential_avg_factor != 1:
        reported = [
            (1 - exponential_avg_factor) * old + exponential_avg_factor * new
            for old, new in zip((mean, variance), reported, strict=True)
        ]
    statistics = (Partial(each, unspecified=not count, undefined=not is_training) for each in reported)
    return y, *statistics, *[None] * (3 if op.endswith("V3") else 2)


def _terms(
    x: Array,
    scale: Array,
    offset: Array,
    mean: Array,
    variance: Array,
    is_training: bool,
    data_format: str,
    epsilon: float,
) -> tuple[Array, ...]:
    x = channels_last(x, data_format)
    size, spread = (moments(abs(x))[0], moments(x)[1]) if is_training else (abs(mean), variance)
    y = in_format(standardize(abs(x), -size, spread, epsilon) * abs(scale) + abs(offset), data_format)
    return y, size + (abs(mean) if mean.size else 0), spread + LONG_SUMS * size**2


def _population(tensor: Tensor) -> Any:
    return lambda is_training, exponential_avg_factor: (
        Tensor("0") if is_training and exponential_avg_factor == 1 else tensor
    )


VARIANCES = Tensor("c", 0, 4, special="in range")
BATCHES = {"x": _batch, "scale": Tensor("c"), "epsilon": OneOf(1e-4, 0.5, 2**-20)}
spec(
    "FusedBatchNorm",
    "FusedBatchNormV2",
    "FusedBatchNormV3",
    domain={
        **BATCHES,
        "offset": Tensor("c"),
        "mean": _population(Tensor("c")),
        "variance": _population(VARIANCES),
        "exponential_avg_factor": OneOf(1.0, 0.25),
    },
    reference=_normalized,
    accuracy=Accuracy(_terms, at_least=LONG_SUMS),
)


def _through_normalization(
    y_backprop: Array,
    x: Array,
    scale: Array,
    reserve_space_1: Array,
    reserve_space_2: Array,
    is_training: bool,
    data_format: str,
    epsilon: float,
    as_terms: bool = False,
) -> tuple[Any, ...]:
    upstream, x, mean, sign = channels_last(y_backprop, data_format), channels_last(x, data_format), reserve_space_1, -1
    if as_terms:
        upstream, x, scale, mean, sign = abs(upstream), abs(x), abs(scale), -abs(mean), 1
    normal = standardize(x, mean, reserve_space_2, epsilon)
    to_scale, to_offset = channel_sums(upstream * normal), channel_sums(upstream)
    if is_training:
        upstream = upstream + sign * (to_offset + normal * to_scale) / math.prod(x.shape[:-1])
    to_x = in_format(upstream * scale / np.sqrt(reserve_space_2 + epsilon), data_format)
    return to_x, to_scale, to_offset, None, None


def _saved(position: int, otherwise: Tensor) -> Any:
    return lambda x, data_format, is_training: (
        moments(channels_last(x, data_format))[position] if is_training and x.size else otherwise
    )


spec(
    "FusedBatchNormGrad",
    "FusedBatchNormGradV2",
    "FusedBatchNormGradV3",
    domain={
        **BATCHES,
        "y_backprop": _batch,
        "reserve_space_1": _saved(0, Tensor("c")),
        "reserve_space_2": _saved(1, VARIANCES),
        5: np.zeros(1),
    },
    reference=_through_normalization,
    accuracy=Accuracy(partial(_through_normalization, as_terms=True), at_least=LONG_SUMS),
)


def _through_neighbours(
    input_grads: Array,
    input_image: Array,
    output_image: Array,
    depth_radius: int,
    bias: float,
    alpha: float,
    beta: float,
    as_terms: bool = False,
) -> Partial:
    norm = bias + alpha * neighbour_sums(input_image**2, depth_radius)
    direct, shares, slope = input_grads / norm**beta, input_grads * output_image / norm, -2 * alpha * beta * input_image
    if as_terms:
        direct, shares, slope = abs(direct), abs(shares), abs(slope)
    # An infinite gradient flows in along two paths, and may meet itself.
    return Partial(
        direct + slope * neighbour_sums(shares, depth_radius),
        undefined=neighbour_sums(np.isinf(input_grads), depth_radius) > 0,
    )


NEIGHBOURS = {
    "c": Size(high=1031),
    "depth_radius": OneOf(5, 1, 0, 2),
    "bias": OneOf(1.0, 2.0, 0.25),
    "alpha": OneOf(1.0, 0.5, 2**-10),
    "beta": OneOf(0.5, 0.75, 1.0, 2.0),
}
spec("LRN", domain={**NEIGHBOURS, "input": Tensor("n h w c")}, reference=local_response, accuracy=Accuracy(factor=2))
spec(
    "LRNGrad",
    domain={
        **NEIGHBOURS,
        **dict.fromkeys(("input_grads", "input_image"), Tensor("n h w c")),
        "output_image": lambda input_image, depth_radius, bias, alpha, beta: local_response(
            input_image, depth_radius, bias, alpha, beta
        ),
    },
    reference=_through_neighbours,
    accuracy=Accuracy(partial(_through_neighbours, as_terms=True), factor=2),
)
