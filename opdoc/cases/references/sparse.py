"""Sparse tensors, made from dense arrays whose zeros are the missing elements."""

from typing import Any, NamedTuple

import numpy as np

from opdoc.cases.kit import Array, Builder, array
from opdoc.cases.references.zeros import zeros


class Sparse(NamedTuple):
    indices: Array
    values: Array
    shape: Array


def sparse(dense: Array, mask: Any = None) -> Sparse:
    """The elements of `dense` where `mask` is set, or else those that are not zero or empty, in row-major order."""
    present = np.asarray(dense if mask is None else mask).astype(bool)
    return Sparse(array(np.argwhere(present), "int64"), dense[present], array(dense.shape, "int64"))


def patterned(g: Builder, pattern: Any) -> Array:
    """A dense array with a positive sample wherever `pattern` is set."""
    present = np.asarray(pattern, dtype=bool)
    dense = zeros(g, *present.shape)
    dense[present] = True if g.dtype == bool else g.sample(present.sum(), low=1)
    return dense


def row_major(indices: Array) -> Array:
    """The order that sorts them. Equal ones keep theirs."""
    return np.lexsort(indices.T[::-1])


def with_empty_rows_filled(indices: Array, values: Array, rows: int, default: Array) -> tuple[Array, ...]:
    """The new indices and values, which rows were empty, and where each old value went."""
    is_empty = np.bincount(indices[:, 0], minlength=rows) == 0
    added = np.zeros((is_empty.sum(), indices.shape[1]), np.int64)
    added[:, 0] = np.flatnonzero(is_empty)
    every = np.concatenate([indices, added])
    order = row_major(every[:, :1])
    filled = np.concatenate([values, np.broadcast_to(default, len(added))])
    return every[order], filled[order], is_empty, np.argsort(order)[: len(values)]
