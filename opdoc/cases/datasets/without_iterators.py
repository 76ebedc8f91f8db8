"""Datasets that no iterator can read, as the known faults say. Their kernels' values are checked here instead."""

from typing import Any

from opdoc.cases.datasets.files import snapshot_of
from opdoc.cases.helpers.datasets import NUMBERS, VECTORS, batches, numbers, of_a_number, spec
from opdoc.cases.kit import Builder, case
from opdoc.cases.references.records import tfrecord


def _expect_all(g: Builder, dataset: Any, values: Any, dtype: str = "int64", rank: int = 1) -> None:
    stacked = spec(dtype, shape=[None] * rank)
    g.expect(g.DatasetToSingleElement(g.BatchDatasetV2(dataset, 100, False, **stacked), **stacked), [values])


@case("BatchDataset")
def pairs_without_an_iterator(g: Builder) -> None:
    _expect_all(g, g.op(numbers(g, 6), 2, **VECTORS), [[0, 1], [2, 3], [4, 5]], rank=2)


@case("PaddedBatchDataset")
def padded_without_an_iterator(g: Builder) -> None:
    padded = g.op(batches(g, numbers(g, 3), 2), 2, [[3]], [g.constant(9, "int64")], output_shapes=[[None, 3]])
    _expect_all(g, padded, [[[0, 1, 9], [2, 9, 9]]], rank=3)


@case("ParallelFilterDataset")
def odd_numbers_without_an_iterator(g: Builder) -> None:
    is_odd = of_a_number(g, "is_odd", lambda f, x: f.Equal(f.FloorMod(x, 2), 1))
    _expect_all(g, g.op(numbers(g, 6), [], 2, predicate=is_odd, deterministic="true", **NUMBERS), [1, 3, 5])


@case("FixedLengthRecordDataset")
def records_without_an_iterator(g: Builder) -> None:
    g.WriteFile("words.bin", "<<ashelm>")
    _expect_all(g, g.op("words.bin", 2, 3, 1, 256), ["ash", "elm"], "string")


@case("TFRecordDatasetV2")
def offset_without_an_iterator(g: Builder) -> None:
    g.WriteFile("words.tfrecord", tfrecord(b"ash", b"birch"))
    _expect_all(g, g.op(["words.tfrecord"], "", 256, [len(tfrecord(b"ash"))]), ["birch"], "string")


# Here the path is fed, since constant folding fails on a stateless dataset.
@case("SnapshotDatasetReader")
def shard_without_an_iterator(g: Builder) -> None:
    g.WriteFile("shard/00000000.snapshot", snapshot_of(4, 7, 1))
    _expect_all(g, g.op(g.array("shard", "string"), 1, version=2, **NUMBERS), [7, 1])


@case("SnapshotChunkDataset")
def chunk_without_an_iterator(g: Builder) -> None:
    g.WriteFile("chunk", snapshot_of(4, 7))
    _expect_all(g, g.op(g.array("chunk", "string"), **NUMBERS), [4, 7])
