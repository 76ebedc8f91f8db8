"""Rows of differing lengths, as lists, as ragged tensors and as sparse ones."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from opdoc.cases.kit import Array, Indices, OneOf, Size, array
from opdoc.cases.references.sparse import Sparse

Rows = Sequence[Sequence[Any]]

# For a spec's domain: `n` rows, which are short, all empty or longer, and have `total` items.
ROW_LENGTHS = {
    "n": Size(high=700),
    "lengths": OneOf(Indices("n", limit=5), Indices("n", limit=1), Indices("n", limit=19, low=1)),
    "total": lambda lengths: int(lengths.sum()),
}


def splits_of(lengths: Any) -> Array:
    return np.cumsum([0, *lengths], dtype=np.int64)


def rows_of(values: Array, splits: Array) -> list[list[Any]]:
    return [values[start:end].tolist() for start, end in itertools.pairwise(splits)]


def places(lengths: Any) -> Array:
    """The row and the column of each item."""
    rows = np.repeat(np.arange(len(lengths)), np.asarray(lengths, np.int64))
    return np.stack([rows, np.arange(len(rows)) - splits_of(lengths)[rows]], axis=1)


def ragged(rows: Rows, dtype: Any) -> tuple[Array, Array]:
    """The flat values, and the splits."""
    return array(list(itertools.chain(*rows)), dtype), splits_of(map(len, rows))


def left_aligned(rows: Rows, dtype: Any) -> Sparse:
    lengths = list(map(len, rows))
    return Sparse(places(lengths), ragged(rows, dtype)[0], array([len(rows), max(lengths, default=0)], "int64"))
