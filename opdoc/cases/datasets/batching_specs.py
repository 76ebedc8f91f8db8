"""Datasets that group elements into batches and windows, or take them apart."""

import itertools
from typing import Any

import numpy as np

from opdoc.cases.datasets.reading import LENGTH, everything, holding, in_batches
from opdoc.cases.helpers.datasets import NUMBERS, VECTORS, batches, numbers, of_a_number, slices
from opdoc.cases.helpers.datasets import spec as structure
from opdoc.cases.kit import Array, Builder, OneOf, Size, Tensor, spec

_BATCHES = {"n": LENGTH, "batch_size": OneOf(2, 1, 3, 64), "drop_remainder": OneOf(False, True)}
_ROWS = {"k": Size(high=37), "kind": OneOf("float32", "string", "int8", "float16")}


def _batched(g: Builder, rows: Array, kind: str, batch_size: int, drop_remainder: bool, attrs: Any) -> list[Any]:
    calls = [2] if g.op_name.startswith("Parallel") else []
    matrices = structure(kind, shape=[None, rows.shape[1]])
    return everything(g, g.op(slices(g, rows), batch_size, *calls, drop_remainder, **attrs, **matrices), kind, 2)


spec(
    "BatchDatasetV2",
    "ParallelBatchDataset",
    domain={**_BATCHES, **_ROWS, "rows": lambda kind: Tensor("n k", dtype=kind)},
    build=_batched,
    reference=lambda rows, kind, batch_size, drop_remainder: holding(
        in_batches(rows, batch_size, drop_remainder), kind, 2
    ),
    accuracy="copied",
)


def _padded(g: Builder, n: int, batch_size: int, drop_remainder: bool, width: int, attrs: Any) -> list[Any]:
    count_up = of_a_number(g, "count_up", lambda f, x: f.Range(0, f.FloorMod(x, 4), 1))
    uneven = g.MapDataset(numbers(g, n), [], f=count_up, preserve_cardinality=True, **VECTORS)
    nine = g.constant(9, "int64")
    return everything(g, g.op(uneven, batch_size, [[width]], [nine], drop_remainder, [[None, None]], **attrs), rank=2)


def _padded_reference(n: int, batch_size: int, drop_remainder: bool, width: int) -> tuple[Array, bool]:
    def padded(lengths: Array) -> Array:
        places = np.arange(lengths.max() if width == -1 else width)
        return np.where(places < lengths[:, None], places, 9)

    return holding(list(map(padded, in_batches(np.arange(n) % 4, batch_size, drop_remainder))), rank=2)


spec(
    "PaddedBatchDatasetV2",
    domain={**_BATCHES, "width": OneOf(-1, 3, 5)},
    build=_padded,
    reference=_padded_reference,
    accuracy="copied",
)

spec(
    "UnbatchDataset",
    domain={"n": LENGTH, **_ROWS, "rows": lambda kind: Tensor("n k", dtype=kind), "k": Size(high=19)},
    build=lambda g, rows, kind: everything(g, g.op(slices(g, rows), **structure(kind)), kind),
    reference=lambda rows, kind: holding(rows.ravel(), kind),
    accuracy="copied",
)


def _rebatched(n: int, batch_sizes: list[int], drop_remainder: bool) -> tuple[Array, bool]:
    found, start = [], 0
    for size in itertools.cycle(batch_sizes):
        if start >= n or (drop_remainder and start + size > n):
            break
        found.append(np.arange(start, min(start + size, n)))
        start += size
    return holding(found, rank=1)


spec(
    "RebatchDatasetV2",
    domain={**_BATCHES, "batch_sizes": OneOf([3], [1], [3, 1], [2, 5, 1], [100])},
    build=lambda g, n, batch_size, batch_sizes, drop_remainder: everything(
        g, g.op(batches(g, numbers(g, n), batch_size), batch_sizes, drop_remainder, **VECTORS), rank=1
    ),
    reference=_rebatched,
    accuracy="copied",
)

spec(
    "MapAndBatchDataset",
    domain={**_BATCHES, "calls": OneOf(1, 5, -1)},
    build=lambda g, n, batch_size, calls, drop_remainder, attrs: everything(
        g,
        g.op(
            *(numbers(g, n), [], batch_size, calls, drop_remainder),
            f=of_a_number(g, "squared", lambda f, x: f.Square(x)),
            **attrs,
            **VECTORS,
        ),
        rank=1,
    ),
    reference=lambda n, batch_size, drop_remainder: holding(
        in_batches(np.arange(n) ** 2, batch_size, drop_remainder), rank=1
    ),
    accuracy="copied",
)


def _windowed(g: Builder, n: int, length: int, shift: int, stride: int, drop_remainder: bool) -> list[Any]:
    if g.op_name == "SlidingWindowDataset":
        windows = g.op(numbers(g, n), length, shift, stride, drop_remainder=drop_remainder, **VECTORS)
    else:
        datasets = g.op(numbers(g, n), length, shift, stride, drop_remainder, **structure("variant"))
        # A map that keeps the cardinality, so that the windows' own is what is checked.
        whole = g.function("whole", lambda f, w: f.DatasetToSingleElement(batches(f, w, 9), **VECTORS), w="variant")
        windows = g.MapDataset(datasets, [], f=whole, preserve_cardinality=True, **VECTORS)
    return everything(g, windows, rank=1)


def _windows(n: int, length: int, shift: int, stride: int, drop_remainder: bool) -> tuple[Array, bool]:
    windows = (np.arange(start, n, stride)[:length] for start in range(0, n, shift))
    return holding([window for window in windows if len(window) == length or not drop_remainder], rank=1)


spec(
    "WindowDataset",
    "SlidingWindowDataset",
    domain={
        "n": OneOf(11, Size(high=67)),
        "length": OneOf(3, 1, 2, 8),
        "shift": OneOf(2, 1, 5),
        "stride": OneOf(1, 2, 3),
        "drop_remainder": OneOf(False, True),
    },
    build=_windowed,
    reference=_windows,
    accuracy="copied",
)

spec(
    "GetElementAtIndex",
    domain={"n": Size(low=1, high=601), "size": OneOf(2, 1, 3), "index": lambda n, size: OneOf(0, (n - 1) // size)},
    build=lambda g, n, size, index: g.op(
        batches(g, g.SkipDataset(numbers(g, n + 2), 2, **NUMBERS), size), index, **VECTORS
    ),
    reference=lambda n, size, index: in_batches(np.arange(n) + 2, size)[index],
    accuracy="copied",
)
