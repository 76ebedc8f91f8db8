"""Batch normalization and local response normalization."""

from typing import Any

import numpy as np

from opdoc.cases.kit import Array, Builder, case, wide
from opdoc.cases.nn._formulas import local_response, moments, standardize
from opdoc.cases.references.derivatives import backprop

BATCH_NORMS = ("FusedBatchNorm", "FusedBatchNormV2", "FusedBatchNormV3")
BATCH_NORM_GRADIENTS = ("FusedBatchNormGrad", "FusedBatchNormGradV2", "FusedBatchNormGradV3")
PIXELS = (0, 1, 2)


def per_channel(g: Builder, count: int) -> list[Array]:
    return [g.sample(2, low=0.5, high=3, dtype="float32") for _ in range(count)]


@case(*BATCH_NORMS, dtype="float32")
def training(g: Builder) -> None:
    x, (scale, offset) = g.sample(1, 2, 2, 2), per_channel(g, 2)
    mean, variance = moments(x)
    # The output divides by the biased variance, but the one reported is unbiased.
    expected = [standardize(x, mean, variance) * scale + offset, mean, variance * 4 / 3]
    g.expect(g.op(x, scale, offset, [], [])[:3], expected)


@case(*BATCH_NORMS)
def inference_with_channels_first(g: Builder) -> None:
    x, (scale, offset, mean, variance) = g.sample(1, 2, 3, 2), per_channel(g, 4)
    found = g.op(
        np.moveaxis(x, 3, 1), scale, offset, mean, variance, epsilon=0.5, data_format="NCHW", is_training=False
    )
    g.expect(found.y, np.moveaxis(standardize(x, mean, variance, 0.5) * scale + offset, 3, 1))


@case("FusedBatchNormV3")
def running_averages(g: Builder) -> None:
    x, (scale, offset, old_mean, old_variance) = g.sample(1, 2, 2, 2), per_channel(g, 4)
    mean, variance = moments(x)
    found = g.op(x, scale, offset, old_mean, old_variance, exponential_avg_factor=0.25)
    g.expect(found[1:3], [0.75 * old_mean + 0.25 * mean, 0.75 * old_variance + 0.25 * variance * 4 / 3])


@case("FusedBatchNormV3", refused="Dimensions must be equal")
def scale_for_other_channels(g: Builder) -> None:
    g.fetch(g.op(g.sample(1, 1, 2, 3), g.sample(2), g.sample(2), [], []).y)


def check_gradient(g: Builder, is_training: bool) -> None:
    x, upstream, (scale, mean, variance) = g.sample(1, 2, 2, 2), g.sample(1, 2, 2, 2), per_channel(g, 3)
    if is_training:
        mean, variance = (g.array(moment, "float32") for moment in moments(x))

    def normalized(batch: Array) -> Array:
        return standardize(batch, *(moments(batch) if is_training else (mean, variance)))

    workspace = [[0.0]] if g.op_name.endswith("V3") else []
    found = g.op(upstream, x, scale, mean, variance, *workspace, **({} if is_training else {"is_training": False}))
    g.expect(found.x_backprop, backprop(normalized, x, wide(upstream) * scale))
    g.expect(found.scale_backprop, (wide(upstream) * normalized(x)).sum(axis=PIXELS))
    g.expect(found.offset_backprop, wide(upstream).sum(axis=PIXELS))


@case(*BATCH_NORM_GRADIENTS, dtype="float32")
def through_the_batch_statistics(g: Builder) -> None:
    check_gradient(g, is_training=True)


@case(*BATCH_NORM_GRADIENTS)
def with_fixed_statistics(g: Builder) -> None:
    check_gradient(g, is_training=False)


NEIGHBOURS: dict[str, Any] = {"depth_radius": 1, "bias": 2.0, "alpha": 0.5, "beta": 0.75}


@case("LRN", dtype="float32")
def across_all_channels(g: Builder) -> None:
    x = g.sample(1, 1, 2, 4)
    g.expect(g.op(x), local_response(x))


@case("LRN")
def across_neighbouring_channels(g: Builder) -> None:
    x = g.sample(1, 1, 2, 4)
    g.expect(g.op(x, **NEIGHBOURS), local_response(x, **NEIGHBOURS))


@case("LRNGrad", dtype="float32")
def through_neighbouring_channels(g: Builder) -> None:
    x, upstream = g.sample(1, 1, 1, 4), g.sample(1, 1, 1, 4)
    found = g.op(upstream, x, g.array(local_response(x, **NEIGHBOURS)), **NEIGHBOURS)
    g.expect(found, backprop(lambda moved: local_response(moved, **NEIGHBOURS), x, upstream))


@case(*BATCH_NORMS)
def keeps_the_moments_for_the_gradient(g: Builder) -> None:
    x, (scale, offset) = g.sample(1, 2, 2, 2), per_channel(g, 2)
    g.expect(g.op(x, scale, offset, [], [])[3:5], list(moments(x)))
