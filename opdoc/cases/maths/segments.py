"""Reductions over segments of rows."""

from collections.abc import Callable
from typing import Any

import numpy as np

from opdoc.cases.kit import Array, Builder, case, wide
from opdoc.cases.maths import segment_maths
from opdoc.cases.maths.formulas import quotient
from opdoc.cases.maths.segment_maths import DIVISORS, STEPS, back_to_rows, by_segment, named, sizes


@case(named("Segment{}", STEPS | {"Mean": np.add}), dtype="float32")
def of_sorted_rows(g: Builder, step: np.ufunc) -> None:
    data, ids = g.sample(4, 2, high=5), g.array([0, 0, 0, 1], "int32")
    reduced = by_segment(step, wide(data), ids, 2)
    g.expect(
        g.op(data, ids),
        quotient(reduced, sizes(ids, 2, 2).astype(reduced.dtype)) if g.op_name == "SegmentMean" else reduced,
    )


@case("SegmentSum", refused="not increasing|out of range")
def unsorted_ids(g: Builder) -> None:
    g.fetch(g.SegmentSum(g.sample(3), g.array([1, 0, 1], "int32")))


@case(named("Segment{}V2", STEPS), dtype="float32", needs="xla")
def with_a_known_count(g: Builder, step: np.ufunc) -> None:
    data, ids = g.sample(4, 2, high=5), g.array([0, 0, 0, 1], "int32")
    g.expect(g.op(data, ids, 2), by_segment(step, wide(data), ids, 2))


@case(named("UnsortedSegment{}", STEPS), dtype="float32")
def negative_ids_are_dropped(g: Builder, step: np.ufunc) -> None:
    data, ids = g.sample(5, 2, high=5), g.array([1, 0, -1, 1, 0], "int32")
    g.expect(g.op(data, ids, 2), by_segment(step, wide(data), ids, 2))


@case({"UnsortedSegmentMax": np.finfo(np.float32).min, "UnsortedSegmentProd": 1, "UnsortedSegmentSum": 0})
def empty_segment(g: Builder, filler: float) -> None:
    data = g.sample(2)
    g.expect(g.op(data, g.array([2, 0], "int32"), 3), [data[1], filler, data[0]])


@case("UnsortedSegmentSum", refused="out of range")
def id_out_of_range(g: Builder) -> None:
    g.fetch(g.UnsortedSegmentSum(g.sample(2), g.array([0, 2], "int32"), 2))


def _selection(g: Builder) -> tuple[Array, Array]:
    """Rows to pick from four, and their segments."""
    return g.array([3, 0, 1, 3], "int32"), g.array([0, 0, 0, 1], "int32")


@case(named("SparseSegment{}", DIVISORS), dtype="float32")
def of_chosen_rows(g: Builder, divisor: Callable[[Any], Any]) -> None:
    data = g.sample(4, 2)
    indices, ids = _selection(g)
    g.expect(g.op(data, indices, ids), segment_maths.of_chosen_rows(divisor, wide(data), indices, ids, 2))


@case(named("SparseSegment{}WithNumSegments", DIVISORS), dtype="float32")
def last_segment_is_empty(g: Builder, divisor: Callable[[Any], Any]) -> None:
    data = g.sample(4, 2)
    indices, ids = _selection(g)
    g.expect(g.op(data, indices, ids, 3), segment_maths.of_chosen_rows(divisor, wide(data), indices, ids, 3))


@case(named("SparseSegment{}Grad", DIVISORS), dtype="float32")
def back_to_every_row(g: Builder, divisor: Callable[[Any], Any]) -> None:
    grad = g.sample(2, 2)
    indices, ids = _selection(g)
    g.expect(g.op(grad, indices, ids, 4), back_to_rows(divisor, wide(grad), indices, ids, 4))


@case(named("SparseSegment{}GradV2", DIVISORS), dtype="float32")
def back_to_the_chosen_rows(g: Builder, divisor: Callable[[Any], Any]) -> None:
    grad = g.sample(2, 2)
    indices, ids = _selection(g)
    chosen = np.unique(indices)
    g.expect(g.op(grad, indices, ids, 4), (back_to_rows(divisor, wide(grad), indices, ids, 4)[chosen], chosen))
