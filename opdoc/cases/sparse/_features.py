"""What is done to rows of features."""

import functools
import itertools
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from opdoc.cases.kit import Array
from opdoc.cases.references import hashes
from opdoc.cases.references.ragged import Rows

SET_OPERATIONS: dict[str, Callable[[set[Any], set[Any]], set[Any]]] = {
    "a-b": set.difference,
    "b-a": lambda a, b: b - a,
    "intersection": set.intersection,
    "union": set.union,
}


def combined_sets(first: Rows, second: Rows, operation: str) -> Rows:
    return [sorted(SET_OPERATIONS[operation](set(a), set(b))) for a, b in zip(first, second, strict=True)]


def totals(rows: Array, ids: Array, weights: Array, shape: tuple[int, int]) -> Array:
    """The total weight of each id in each row. Ids that do not fit are left out, and no weights stand for ones."""
    fits, found = (ids >= 0) & (ids < shape[1]), np.zeros(shape, weights.dtype)
    np.add.at(found, (rows[fits], ids[fits]), weights[fits] if weights.size else 1)
    return found


def crosses(columns: Sequence[Rows], combine: Callable[[tuple[Any, ...]], Any]) -> Rows:
    return [list(map(combine, itertools.product(*row))) for row in zip(*columns, strict=True)]


def bucket(feature_hashes: Iterable[int], num_buckets: int) -> int:
    return functools.reduce(hashes.combine, feature_hashes) % (num_buckets or 2**63 - 1)
