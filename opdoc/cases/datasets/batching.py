"""Datasets that group elements into batches and windows, or take them apart."""

from typing import Any

import numpy as np

from opdoc.cases.helpers.datasets import (
    NUMBER,
    NUMBERS,
    VECTORS,
    and_experimental,
    batches,
    elements,
    expect_each,
    expect_numbers,
    numbers,
    of_a_number,
    read,
    slices,
    spec,
)
from opdoc.cases.kit import Builder, Graph, case


@case({"BatchDataset": [], "BatchDatasetV2": [False], "ParallelBatchDataset": [2, False]})
def last_batch_is_short(g: Builder, rest: list[Any]) -> None:
    expect_each(g, g.op(numbers(g, 5), 2, *rest, **VECTORS), [[0, 1], [2, 3], [4]])


@case({"BatchDatasetV2": [], "ParallelBatchDataset": [2]})
def drops_the_remainder(g: Builder, calls: list[int]) -> None:
    expect_each(g, g.op(numbers(g, 5), 2, *calls, True, parallel_copy=True, **VECTORS), [[0, 1], [2, 3]])


def _uneven(g: Builder) -> Any:
    """The elements [0, 1] and [2]."""
    return batches(g, numbers(g, 3), 2)


@case("BatchDatasetV2", refused="Cannot batch tensors with different shapes")
def elements_of_different_shapes(g: Builder) -> None:
    matrices = spec("int64", shape=[None, None])
    g.fetch(read(g, g.op(_uneven(g), 2, False, **matrices), 1, matrices))


@case({"PaddedBatchDataset": [], "PaddedBatchDatasetV2": [False]})
def pads_to_a_width(g: Builder, drop_remainder: list[bool]) -> None:
    padded = g.op(_uneven(g), 2, [[3]], [g.constant(9, "int64")], *drop_remainder, output_shapes=[[None, 3]])
    expect_each(g, padded, [[[0, 1, 9], [2, 9, 9]]], spec("int64", shape=[None, 3]))


@case(*and_experimental("DenseToSparseBatchDataset"))
def rows_of_different_lengths(g: Builder) -> None:
    sparse = spec("variant", shape=None)
    [[packed]], has_more = read(g, g.op(_uneven(g), 2, [4], **sparse), 1, sparse)
    g.expect(has_more, False)
    g.expect(g.DeserializeSparse(packed, dtype="int64"), [[[0, 0], [0, 1], [1, 0]], [0, 1, 2], [2, 4]])


@case(*and_experimental("UnbatchDataset"))
def rows_into_numbers(g: Builder) -> None:
    rows = g.sample(2, 3, dtype="int64")
    expect_numbers(g, g.op(slices(g, rows), **NUMBERS), rows.ravel())


@case(*and_experimental("RebatchDataset"))
def split_between_two_replicas(g: Builder) -> None:
    expect_each(g, g.op(batches(g, numbers(g, 6), 4), 2, **VECTORS), [[0, 1], [2, 3], [4], [5]])


@case("RebatchDatasetV2")
def sizes_in_rotation(g: Builder) -> None:
    expect_each(g, g.op(batches(g, numbers(g, 8), 2), [3, 1], False, **VECTORS), [[0, 1, 2], [3], [4, 5, 6], [7]])


@case("ComputeBatchSize")
def of_a_batched_dataset(g: Builder) -> None:
    g.expect(g.op(g.BatchDatasetV2(numbers(g, 8), 4, False, **VECTORS)), 4)


@case(*and_experimental("SlidingWindowDataset"))
def shifted_and_strided(g: Builder) -> None:
    windows = g.op(numbers(g, 9), 2, 3, 2, **spec("int64", shape=[2]))
    g.expect(elements(g, windows, shape=[2]), [np.add.outer([0, 3, 6], [0, 2])])


@case("SlidingWindowDataset")
def keeps_the_remainder(g: Builder) -> None:
    expect_each(g, g.op(numbers(g, 4), 3, 2, 1, drop_remainder=False, **VECTORS), [[0, 1, 2], [2, 3]])


def _as_one_batch(f: Graph, window: Any) -> Any:
    return batches(f, window, 100)


@case("WindowDataset")
def overlapping_windows(g: Builder) -> None:
    windows = g.op(numbers(g, 5), 3, 2, 1, False, **spec("variant"))
    joined = g.FlatMapDataset(windows, [], f=g.function("as_one_batch", _as_one_batch, window="variant"), **VECTORS)
    expect_each(g, joined, [[0, 1, 2], [2, 3, 4], [4]])


@case(*and_experimental("GroupByWindowDataset"))
def pairs_of_the_same_parity(g: Builder) -> None:
    grouped = g.op(
        numbers(g, 6),
        [],
        [],
        [],
        key_func=of_a_number(g, "parity", lambda f, x: f.FloorMod(x, 2)),
        reduce_func=g.function("as_one_batch", lambda f, _, w: _as_one_batch(f, w), key=NUMBER, window="variant"),
        window_size_func=of_a_number(g, "two", lambda f, _: f.constant(2, "int64")),
        **VECTORS,
    )
    expect_each(g, grouped, [[0, 2], [1, 3], [4], [5]])
