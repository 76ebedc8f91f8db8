"""Reductions, running totals, orderings, histograms and ranges."""

from collections.abc import Callable
from typing import Any

import numpy as np

from opdoc.cases.kit import Builder, case, wide
from opdoc.cases.maths.orderings import largest

Reduction = Callable[..., Any]


def _whole_if_integer(function: Reduction) -> Reduction:
    return lambda x, **how: np.trunc(function(x, **how)) if x.dtype.kind in "iu" else function(x, **how)


_REDUCTIONS: dict[str, Reduction] = {
    "EuclideanNorm": _whole_if_integer(lambda x, **how: np.sqrt(np.sum(np.abs(x) ** 2, **how))),
    "Max": np.max,
    "Mean": _whole_if_integer(np.mean),
    "Min": np.min,
    "Prod": np.prod,
    "Sum": np.sum,
}


@case(_REDUCTIONS, dtype="float32")
def of_each_row(g: Builder, reference: Reduction) -> None:
    x = g.sample(2, 3, high=5)
    g.expect(g.op(x, 1), reference(wide(x), axis=1))


@case(_REDUCTIONS)
def two_axes_kept(g: Builder, reference: Reduction) -> None:
    x = g.sample(2, 3, 2)
    g.expect(g.op(x, [0, -1], keep_dims=True), reference(wide(x), axis=(0, -1), keepdims=True))


@case({"Max": -np.inf, "Prod": 1, "Sum": 0})
def of_nothing(g: Builder, identity: float) -> None:
    g.expect(g.op(g.array(np.zeros((2, 0))), 1), [identity, identity])


@case("Sum", refused="Invalid reduction dimension")
def axis_out_of_range(g: Builder) -> None:
    g.fetch(g.Sum(g.sample(2, 3), 2))


@case({"All": np.all, "Any": np.any})
def of_each_row_kept(g: Builder, reference: Reduction) -> None:
    x = np.array([[True, True], [True, False], [False, False]])
    g.expect(g.op(x, 1, keep_dims=True), reference(x, axis=1, keepdims=True))


@case({"ArgMax": np.argmax, "ArgMin": np.argmin}, dtype="float32")
def position_in_each_row(g: Builder, reference: Reduction) -> None:
    x = g.array([[False, True], [True, False]]) if g.dtype == bool else g.sample(2, 4)
    g.expect(g.op(x, 1), reference(wide(x), axis=1))


@case({"ArgMax": np.argmax, "ArgMin": np.argmin})
def down_columns_as_int32(g: Builder, reference: Reduction) -> None:
    x = g.sample(3, 4)
    g.expect(g.op(x, 0, output_type="int32"), reference(x, axis=0))


_SCANS = {"Cumprod": np.multiply, "Cumsum": np.add, "CumulativeLogsumexp": np.logaddexp}


@case(_SCANS, dtype="float32")
def along_rows(g: Builder, step: np.ufunc) -> None:
    x = g.sample(2, 3, high=4)
    g.expect(g.op(x, 1), step.accumulate(wide(x), axis=1))


@case(_SCANS)
def exclusive_from_the_end(g: Builder, step: np.ufunc) -> None:
    x = g.sample(4)
    # The last is left out of the check: for nothing at all, CumulativeLogsumexp may give the lowest float or -inf.
    expected = [step.reduce(wide(x[start:])) for start in (1, 2, 3)]
    g.expect(g.Slice(g.op(x, 0, exclusive=True, reverse=True), [0], [3]), expected)


@case("TopKV2", dtype="float32")
def two_largest_of_each_row(g: Builder) -> None:
    x = g.sample(2, 4)
    g.expect(g.TopKV2(x, 2), largest(x, 2))


@case("TopKV2")
def ties_keep_their_order(g: Builder) -> None:
    x = g.array([1, 5, 3, 5, 3])
    g.expect(g.TopKV2(x, 3, index_type="int64"), ([5, 5, 3], [1, 3, 2]))


@case("TopKV2", refused="at least k|must have last dimension >= k")
def more_than_there_are(g: Builder) -> None:
    g.fetch(g.TopKV2(g.sample(2), 3))


@case("ApproxTopK", dtype="float32")
def exact_on_a_short_row(g: Builder) -> None:
    x = g.sample(2, 4)
    g.expect(g.ApproxTopK(x, k=2), largest(x, 2))


@case("ApproxTopK", needs="xla")
def smallest_of_each_column(g: Builder) -> None:
    x = g.sample(4, 2)
    g.expect(g.op(x, k=2, reduction_dimension=0, is_max_k=False), (np.sort(x, 0)[:2], np.argsort(x, 0)[:2]))


@case("NthElement", dtype="float32")
def second_smallest(g: Builder) -> None:
    x = g.sample(2, 4)
    g.expect(g.NthElement(x, 1), np.sort(wide(x))[:, 1])


@case("NthElement")
def second_largest(g: Builder) -> None:
    x = g.sample(5)
    g.expect(g.NthElement(x, 1, reverse=True), np.sort(x)[-2])


@case({"LowerBound": "left", "UpperBound": "right"}, dtype="float32")
def where_to_insert(g: Builder, side: Any) -> None:
    ordered = np.sort(wide(g.sample(4, low=0)))
    haystack, needles = ordered[[0, 1, 1, 3]], ordered[[1, 2, 0]]
    g.expect(g.op(g.array([haystack]), g.array([needles])), [np.searchsorted(haystack, needles, side)])


@case("Bincount", "DenseBincount", dtype="float32")
def weighted(g: Builder) -> None:
    values, weights = g.array([1, 3, 1, 0, 3], "int32"), g.sample(5)
    g.expect(g.op(values, 5, weights), [wide(weights)[values == n].sum() for n in range(5)])


@case("DenseBincount")
def presence_in_each_row(g: Builder) -> None:
    values = g.array([[1, 1, 3], [0, 2, 2]], "int32")
    g.expect(g.DenseBincount(values, 4, g.array([]), binary_output=True), [[0, 1, 0, 1], [1, 0, 1, 0]])


@case("Bincount", refused="non-negative")
def negative_value(g: Builder) -> None:
    g.fetch(g.Bincount(g.array([1, -1], "int32"), 2, g.array([])))


@case("HistogramFixedWidth", dtype="float32")
def outliers_join_the_end_bins(g: Builder) -> None:
    values = g.array([-3, 1, 2, 3, 5, 20])
    g.expect(g.op(values, g.array([0, 8]), 4), np.histogram(np.clip(values, 0, 8), 4, (0, 8))[0])


@case("Range", dtype="int32", sweep="Tidx")
def in_steps_of_three(g: Builder) -> None:
    g.expect(g.Range(*(g.constant(n, g.type) for n in (2, 11, 3))), [2, 5, 8])


@case("Range")
def downwards_in_fractions(g: Builder) -> None:
    g.expect(g.Range(1.0, 0.0, -0.25), [1, 0.75, 0.5, 0.25])


@case("Range", refused="delta != 0")
def zero_step(g: Builder) -> None:
    g.fetch(g.Range(0, 5, 0))


@case("LinSpace", dtype="float32")
def both_ends_included(g: Builder) -> None:
    g.expect(g.LinSpace(g.array(1), g.array(3), 5), np.linspace(1, 3, 5))
