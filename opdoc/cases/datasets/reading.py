"""Reading a dataset of any length through an iterator, for the specs."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from opdoc.cases.helpers.datasets import iterator_over, spec
from opdoc.cases.kit import Array, Builder, Size, array

LENGTH = Size(high=601)  # Each element costs a call of the iterator.
PADDING = -1

_MOST = 20_000
_UNKNOWN_LENGTH = -2


def everything(g: Builder, dataset: Any, dtype: Any = "int64", rank: int = 0) -> list[Any]:
    """The elements, padded and stacked, and whether the dataset's cardinality is their number or unknown."""
    # An empty dataset gives no batch, so an element of ours goes first.
    blank = _padding(dtype)
    ours = g.TensorDataset([g.constant(np.resize(blank, [0] * rank))], output_shapes=[[0] * rank])
    joined = g.ConcatenateDataset(ours, dataset, **spec(dtype, shape=[None] * rank))
    stacked = spec(dtype, shape=[None] * (rank + 1))
    widths = [g.constant([-1] * rank, "int64")]
    batch = g.PaddedBatchDatasetV2(joined, _MOST, widths, [g.constant(blank)], False, stacked["output_shapes"])
    (rows,) = g.IteratorGetNext(iterator_over(g, batch, stacked), **stacked)
    rows = g.Slice(rows, [1] + [0] * rank, [-1] * (rank + 1))
    claimed, count = g.DatasetCardinality(dataset), g.GatherV2(g.Shape(rows, out_type="int64"), 0, 0)
    return [rows, g.LogicalOr(g.Equal(claimed, count), g.Equal(claimed, _UNKNOWN_LENGTH))]


def holding(elements: Sequence[Any] | Array, dtype: Any = "int64", rank: int = 0) -> tuple[Array, bool]:
    """What `everything` gives for a dataset of these elements."""
    shape = np.max([[0] * rank, *map(np.shape, elements)], axis=0).astype(int)
    rows = np.resize(_padding(dtype), (len(elements), *shape))
    for position, element in enumerate(elements):
        corner: tuple[Any, ...] = (position, *map(slice, np.shape(element)))
        rows[corner] = element
    return rows, True


def in_batches(elements: Array, size: int, drop_remainder: bool = False) -> list[Array]:
    batches = [elements[start : start + size] for start in range(0, len(elements), size)]
    return [batch for batch in batches if len(batch) == size or not drop_remainder]


def _padding(dtype: Any) -> Array:
    return array(str(PADDING) if dtype == "string" else PADDING, dtype)
