"""Reductions over segments of rows."""

from collections.abc import Callable
from typing import Any

import numpy as np

from opdoc.cases.kit import Array, Builder, case, wide

Reduction = Callable[..., Any]

_REDUCTIONS: dict[str, Reduction] = {"Max": np.max, "Min": np.min, "Prod": np.prod, "Sum": np.sum}
# What the sum of a segment of n rows is divided by.
_DIVISORS: dict[str, Callable[[Any], Any]] = {"Mean": lambda n: n, "SqrtN": np.sqrt, "Sum": np.ones_like}


def _named(pattern: str, table: dict[str, Any]) -> dict[str, Any]:
    return {pattern.format(name): value for name, value in table.items()}


def _by_segment(reduce: Reduction, data: Array, ids: Array) -> list[Array]:
    return [reduce(wide(data)[ids == segment], axis=0) for segment in range(ids.max() + 1)]


def _mean(rows: Array, axis: int) -> Any:
    return np.trunc(rows.mean(axis)) if rows.dtype.kind in "iu" else rows.mean(axis)


@case(_named("Segment{}", _REDUCTIONS | {"Mean": _mean}), dtype="float32")
def of_sorted_rows(g: Builder, reduce: Reduction) -> None:
    data, ids = g.sample(4, 2, high=5), g.array([0, 0, 0, 1], "int32")
    g.expect(g.op(data, ids), _by_segment(reduce, data, ids))


@case("SegmentSum", refused="not increasing|out of range")
def unsorted_ids(g: Builder) -> None:
    g.fetch(g.SegmentSum(g.sample(3), g.array([1, 0, 1], "int32")))


@case(_named("Segment{}V2", _REDUCTIONS), dtype="float32", needs="xla")
def with_a_known_count(g: Builder, reduce: Reduction) -> None:
    data, ids = g.sample(4, 2, high=5), g.array([0, 0, 0, 1], "int32")
    g.expect(g.op(data, ids, 2), _by_segment(reduce, data, ids))


@case(_named("UnsortedSegment{}", _REDUCTIONS), dtype="float32")
def negative_ids_are_dropped(g: Builder, reduce: Reduction) -> None:
    data, ids = g.sample(5, 2, high=5), g.array([1, 0, -1, 1, 0], "int32")
    g.expect(g.op(data, ids, 2), _by_segment(reduce, data, ids))


@case({"UnsortedSegmentMax": np.finfo(np.float32).min, "UnsortedSegmentProd": 1, "UnsortedSegmentSum": 0})
def empty_segment(g: Builder, filler: float) -> None:
    data = g.sample(2)
    g.expect(g.op(data, g.array([2, 0], "int32"), 3), [data[1], filler, data[0]])


@case("UnsortedSegmentSum", refused="out of range")
def id_out_of_range(g: Builder) -> None:
    g.fetch(g.UnsortedSegmentSum(g.sample(2), g.array([0, 2], "int32"), 2))


def _selection(g: Builder, divisor: Callable[[Any], Any]) -> tuple[Array, Array, Array]:
    """Rows to pick from four, their segments, and the matrix that does the same to the data."""
    indices, ids = g.array([3, 0, 1, 3], "int32"), g.array([0, 0, 0, 1], "int32")
    counts = np.zeros((2, 4))
    np.add.at(counts, (ids, indices), 1)
    return indices, ids, counts / divisor(counts.sum(1, keepdims=True))


@case(_named("SparseSegment{}", _DIVISORS), dtype="float32")
def of_chosen_rows(g: Builder, divisor: Callable[[Any], Any]) -> None:
    data = g.sample(4, 2)
    indices, ids, matrix = _selection(g, divisor)
    g.expect(g.op(data, indices, ids), matrix @ wide(data))


@case(_named("SparseSegment{}WithNumSegments", _DIVISORS), dtype="float32")
def last_segment_is_empty(g: Builder, divisor: Callable[[Any], Any]) -> None:
    data = g.sample(4, 2)
    indices, ids, matrix = _selection(g, divisor)
    g.expect(g.op(data, indices, ids, 3), [*(matrix @ wide(data)), [0, 0]])


@case(_named("SparseSegment{}Grad", _DIVISORS), dtype="float32")
def back_to_every_row(g: Builder, divisor: Callable[[Any], Any]) -> None:
    grad = g.sample(2, 2)
    indices, ids, matrix = _selection(g, divisor)
    g.expect(g.op(grad, indices, ids, 4), matrix.T @ wide(grad))


@case(_named("SparseSegment{}GradV2", _DIVISORS), dtype="float32")
def back_to_the_chosen_rows(g: Builder, divisor: Callable[[Any], Any]) -> None:
    grad = g.sample(2, 2)
    indices, ids, matrix = _selection(g, divisor)
    chosen = np.unique(indices)
    g.expect(g.op(grad, indices, ids, 4), ((matrix.T @ wide(grad))[chosen], chosen))
