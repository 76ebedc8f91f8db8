"""Nearest neighbours, k-means seeding and isotonic regression."""

import numpy as np

from opdoc.cases.kit import Builder, case, wide


@case("NearestNeighbors")
def two_nearest_centers(g: Builder) -> None:
    points, centers = g.array([[0, 1], [4, 2.5]]), g.array([[5, 3], [-1, 0], [2, 2]])
    squares = ((wide(points)[:, None] - centers) ** 2).sum(axis=-1)
    g.expect(g.op(points, centers, 2), [np.argsort(squares)[:, :2], np.sort(squares)[:, :2]])


@case("KmeansPlusPlusInitialization")
def never_repeats_a_point(g: Builder) -> None:
    points = g.array([[0, 1], [0, 1], [0, 1], [4, 2], [4, 2], [-3, 5]])
    g.check(
        "the centers are the three distinct points",
        lambda centers: sorted(centers.tolist()) == [[-3, 5], [0, 1], [4, 2]],
        g.op(points, 3, 7, 1),
    )


@case("KMC2ChainInitialization")
def only_one_candidate_is_distant(g: Builder) -> None:
    g.expect(g.op(g.array([0, 0, 2.5, 0]), 7), 2)


@case("IsotonicRegression", dtype="float32")
def pools_what_does_not_decrease(g: Builder) -> None:
    # The kernels give the floating type that holds the input exactly.
    is_long = g.type.is_integer and g.dtype.itemsize > 2
    output = g.type if g.type.is_floating else "float64" if is_long else "float32"
    g.expect(g.op(g.array([[9, 4, 7, 1, 2]]), output_dtype=output), [[[9, 5.5, 5.5, 1.5, 1.5]], [[0, 1, 1, 2, 2]]])
