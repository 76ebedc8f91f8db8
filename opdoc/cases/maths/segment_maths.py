"""Reductions over segments of rows, for cases and specs."""

from collections.abc import Callable
from typing import Any

import numpy as np

from opdoc.cases.kit import Array

STEPS: dict[str, np.ufunc] = {"Max": np.maximum, "Min": np.minimum, "Prod": np.multiply, "Sum": np.add}
# What the sum of a segment of n rows is divided by.
DIVISORS: dict[str, Callable[[Any], Any]] = {"Mean": lambda n: n, "SqrtN": np.sqrt, "Sum": np.ones_like}


def named(pattern: str, table: dict[str, Any]) -> dict[str, Any]:
    return {pattern.format(name): value for name, value in table.items()}


def by_segment(step: np.ufunc, data: Array, ids: Array, count: int, if_empty: Any = 0) -> Array:
    """Rows whose id is negative are dropped."""
    rows, ids = data[ids >= 0], ids[ids >= 0]
    order = np.argsort(ids, kind="stable")
    present, starts = np.unique(ids[order], return_index=True)
    result = np.full((count, *rows.shape[1:]), if_empty, data.dtype)
    if present.size:
        result[present] = step.reduceat(rows[order], starts)
    return result


def sizes(ids: Array, count: int, rank: int) -> Array:
    """How many rows each segment has, or one if it has none, as a column of this rank."""
    return np.maximum(np.bincount(ids, minlength=count), 1).reshape(count, *[1] * (rank - 1))


def of_chosen_rows(divisor: Callable[[Any], Any], data: Array, indices: Array, ids: Array, count: int) -> Array:
    totals = by_segment(np.add, data[indices], ids, count)
    return totals if data.dtype.kind in "iu" else totals / divisor(sizes(ids, count, data.ndim))


def back_to_rows(divisor: Callable[[Any], Any], grad: Array, indices: Array, ids: Array, count: int) -> Array:
    """The gradient of `of_chosen_rows`, for data of `count` rows."""
    return by_segment(np.add, (grad / divisor(sizes(ids, len(grad), grad.ndim)))[ids], indices, count)
