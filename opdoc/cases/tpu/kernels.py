"""Ordinary computations that have a kernel only in the TPU build."""

import numpy as np

from opdoc.cases.kit import Builder, case

_ROWS = [[1.5, -2.0, 4.0, 0.25], [3.0, 7.0, -1.0, 5.0]]


@case("KthOrderStatistic", needs="xla")
def second_largest(g: Builder) -> None:
    g.expect(g.op(g.array(_ROWS), k=2), [1.5, 5.0])


@case("TopKUnique", "TopKWithUnique", needs="xla")
def two_largest(g: Builder) -> None:
    g.expect(g.op(g.array(_ROWS), k=2), [[[4.0, 1.5], [7.0, 5.0]], [[2, 0], [1, 3]]])


@case("MakeUnique", needs="xla")
def of_repeated_values(g: Builder) -> None:
    x = g.array([[2.0, 2.0, -1.5, 2.0]])
    nudged = g.op(x)
    g.expect(nudged, x)
    g.check("no two elements of a row are equal", lambda row: len(np.unique(row)) == row.size, nudged)
