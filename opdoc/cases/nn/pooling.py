"""Pooling and its gradients."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from opdoc.cases.kit import Array, Builder, case, close, wide
from opdoc.cases.references.derivatives import backprop, directional
from opdoc.cases.references.windows import average_pool, max_pool


@dataclass(frozen=True)
class Pool:
    shape: tuple[int, ...]
    ksize: list[int]
    strides: list[int]
    padding: str

    @property
    def attrs(self) -> dict[str, Any]:
        return {"ksize": self.ksize, "strides": self.strides, "padding": self.padding}

    def sample(self, g: Builder) -> Array:
        """Distinct values, so that each window has one maximum."""
        return g.array(g.random.permutation(np.prod(self.shape)).reshape(self.shape))

    def maxima(self, x: Array) -> Array:
        return max_pool(x, **self.attrs)

    def averages(self, x: Array) -> Array:
        return average_pool(x, **self.attrs)


PLANE = Pool((1, 3, 4, 1), [1, 2, 2, 1], [1, 1, 2, 1], "VALID")
VOLUME = Pool((1, 2, 2, 3, 1), [1, 2, 1, 2, 1], [1, 1, 1, 1, 1], "VALID")
PADDED = Pool((2, 3, 3, 2), [1, 2, 3, 1], [1, 2, 2, 1], "SAME")
PADDED_VOLUME = replace(VOLUME, strides=[1, 1, 1, 2, 1], padding="SAME")


def check_pool(g: Builder, pool: Pool) -> None:
    x = pool.sample(g)
    g.expect(g.op(x, **pool.attrs), pool.averages(x) if g.op_name.startswith("Avg") else pool.maxima(x))


def check_gradient(g: Builder, pool: Pool) -> None:
    x = pool.sample(g)
    upstream = g.sample(*pool.maxima(x).shape)
    if g.op_name.startswith("Avg"):
        g.expect(g.op(list(x.shape), upstream, **pool.attrs), backprop(pool.averages, x, upstream))
    else:
        g.expect(g.op(x, g.array(pool.maxima(x)), upstream, **pool.attrs), backprop(pool.maxima, x, upstream))


@case(
    {"AvgPool": PLANE, "MaxPool": PLANE, "MaxPoolV2": PLANE, "AvgPool3D": VOLUME, "MaxPool3D": VOLUME}, dtype="float32"
)
def without_padding(g: Builder, pool: Pool) -> None:
    check_pool(g, pool)


@case({"AvgPool": PADDED, "MaxPool": PADDED, "AvgPool3D": PADDED_VOLUME, "MaxPool3D": PADDED_VOLUME})
def padding_is_ignored(g: Builder, pool: Pool) -> None:
    check_pool(g, pool)


@case("AvgPool", "MaxPool", refused="Negative dimension size")
def window_larger_than_the_image(g: Builder) -> None:
    g.fetch(g.op(g.sample(1, 2, 2, 1), ksize=[1, 4, 4, 1], strides=[1, 1, 1, 1], padding="VALID"))


@case("MaxPool", refused="must be rank 4")
def image_without_a_batch_axis(g: Builder) -> None:
    g.fetch(g.op(g.sample(2, 2, 1), **PLANE.attrs))


@case(
    dict.fromkeys(["AvgPoolGrad", "MaxPoolGrad", "MaxPoolGradV2"], PLANE),
    dict.fromkeys(["AvgPool3DGrad", "MaxPool3DGrad"], VOLUME),
    dtype="float32",
)
def of_overlapping_windows(g: Builder, pool: Pool) -> None:
    check_gradient(g, pool)


@case({"AvgPoolGrad": PADDED, "MaxPoolGrad": PADDED, "AvgPool3DGrad": PADDED_VOLUME, "MaxPool3DGrad": PADDED_VOLUME})
def of_padded_windows(g: Builder, pool: Pool) -> None:
    check_gradient(g, pool)


@case({"MaxPoolGradGrad": PLANE, "MaxPoolGradGradV2": PLANE, "MaxPool3DGradGrad": VOLUME}, dtype="float32")
def picks_where_the_maxima_were(g: Builder, pool: Pool) -> None:
    x, upstream = pool.sample(g), g.sample(*pool.shape)
    g.expect(g.op(x, g.array(pool.maxima(x)), upstream, **pool.attrs), directional(pool.maxima, x, upstream))


def flat_argmax(pool: Pool, x: Array) -> Array:
    """Where each maximum is in the flattened batch. `Pool.sample` is a permutation, which argsort inverts."""
    return np.asarray(np.argsort(wide(x).ravel())[pool.maxima(x).astype(int)])


@case("MaxPoolWithArgmax", dtype="float32")
def maxima_and_their_places(g: Builder) -> None:
    x = PLANE.sample(g)
    g.expect(g.op(x, **PLANE.attrs), [PLANE.maxima(x), flat_argmax(PLANE, x)])


@case("MaxPoolWithArgmax")
def places_counted_across_the_batch(g: Builder) -> None:
    x = PADDED.sample(g)
    g.expect(g.op(x, **PADDED.attrs, include_batch_in_index=True), [PADDED.maxima(x), flat_argmax(PADDED, x)])


@case("MaxPoolGradWithArgmax", dtype="float32")
def flows_to_the_given_places(g: Builder) -> None:
    x, upstream = PLANE.sample(g), g.sample(1, 2, 2, 1)
    g.expect(g.op(x, upstream, flat_argmax(PLANE, x), **PLANE.attrs), backprop(PLANE.maxima, x, upstream))


@case("MaxPoolGradGradWithArgmax", not_run="no kernel on this device")
def picks_from_the_given_places(g: Builder) -> None:
    x, upstream = g.placeholder(g.type, PLANE.shape), g.placeholder(g.type, PLANE.shape, "grad")
    g.op(x, upstream, g.placeholder("int64", [1, 2, 2, 1], "argmax"), **PLANE.attrs)


def pool_between(x: Array, rows: Any, columns: Any, reduce: Callable[..., Any], overlap: bool) -> Array:
    """Reduces the cells between the cuts of one image. With `overlap`, each includes the next cut."""
    down, across = ([slice(a, b + overlap) for a, b in itertools.pairwise(cuts)] for cuts in (rows, columns))
    return np.array([[[reduce(wide(x)[0, row, column], axis=(0, 1)) for column in across] for row in down]])


def check_fractional(g: Builder, reduce: Callable[..., Any], overlapping: bool, **attrs: Any) -> None:
    x = g.array(12 * g.random.permutation(15).reshape(1, 3, 5, 1))  # Twelves, so that averages are whole.
    pooled = g.op(x, pooling_ratio=[1, 1.5, 1.6, 1], overlapping=overlapping, deterministic=True, seed=7, **attrs)
    cuts = [g.PlaceholderWithDefault(sequence, shape=[None]) for sequence in pooled[1:]]  # Drops a wrong shape.
    g.check(
        "the cuts part the image into 2 by 3 cells",
        lambda rows, columns: (sorted(np.diff(rows)), sorted(np.diff(columns))) == ([1, 2], [1, 2, 2]),
        cuts,
    )
    g.check(
        "each output pools the cell between its cuts",
        lambda y, rows, columns: close(y, pool_between(x, rows, columns, reduce, overlapping)),
        pooled.output,
        cuts,
    )


FRACTIONAL = {"FractionalAvgPool": np.mean, "FractionalMaxPool": np.max}


@case(FRACTIONAL, dtype="float32", varies="run")
def at_random_cuts(g: Builder, reduce: Callable[..., Any]) -> None:
    check_fractional(g, reduce, overlapping=False)


@case(FRACTIONAL, varies="run")
def overlapping_at_pseudo_random_cuts(g: Builder, reduce: Callable[..., Any]) -> None:
    check_fractional(g, reduce, overlapping=True, pseudo_random=True)


@case(*FRACTIONAL)
def one_more_cut_than_cells(g: Builder) -> None:
    g.expect(g.op(g.sample(1, 4, 2, 1), pooling_ratio=[1, 2, 2, 1])[1:], [[0, 2, 4], [0, 2]])


@case("FractionalAvgPoolGrad", dtype="float32")
def shared_within_each_cell(g: Builder) -> None:
    upstream, rows, columns = g.array([[[[4], [8]], [[-12], [3]]]]), [0, 2, 3], [0, 2, 3]
    expected = backprop(lambda x: pool_between(x, rows, columns, np.mean, False), np.zeros((1, 3, 3, 1)), upstream)
    g.expect(g.op([1, 3, 3, 1], upstream, rows, columns), expected)


@case("FractionalMaxPoolGrad", dtype="float32")
def of_overlapping_cells(g: Builder) -> None:
    x, upstream, rows, columns = PLANE.sample(g), g.sample(1, 2, 2, 1), [0, 1, 3], [0, 2, 4]

    def maxima(image: Array) -> Array:
        return pool_between(image, rows, columns, np.max, True)

    g.expect(g.op(x, g.array(maxima(x)), upstream, rows, columns, overlapping=True), backprop(maxima, x, upstream))


@case("FractionalAvgPool", "FractionalMaxPool", varies="run")
def at_evenly_spread_cuts(g: Builder) -> None:
    rows = g.Reshape(g.Range(0.0, 3000.0, 1.0), [1, 3000, 1, 1])
    pooled = g.op(rows, pooling_ratio=[1, 1.5, 1, 1], pseudo_random=True).output
    g.check("no cell strays far from its place", lambda x: abs(x.ravel() - 1.5 * np.arange(2000)).max() < 3, pooled)
