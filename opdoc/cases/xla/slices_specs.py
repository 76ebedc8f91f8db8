"""XLA's slices, tiles and annotations, on generated inputs."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from opdoc.cases.helpers.messages import serialized
from opdoc.cases.kit import Accuracy, Array, Builder, Dims, Indices, OneOf, Size, Tensor, between, spec
from opdoc.cases.references.scattering import scattered, size_of_terms
from opdoc.cases.references.strided_slices import with_slice_replaced
from opdoc.cases.xla.computations import NUMBERS, addition

_COPIED: dict[str, Any] = {"accuracy": "copied", "signed_zeros": "reference", "needs": "xla"}


def _box(dims: Sequence[int], starts: Array, sizes: Sequence[int]) -> tuple[slice, ...]:
    """A start is clamped so that the box fits."""
    clamped = np.clip(starts, 0, np.subtract(dims, sizes))
    return tuple(map(slice, clamped, clamped + sizes))


_BOXES = {
    0: Tensor(),
    "dims": Dims(min_rank=1, max_rank=5, size=Size(low=1)),
    "sizes": lambda dims: [OneOf((size + 1) // 2, size, 1) for size in dims],
    "corner": lambda dims: [OneOf(1, 0, size, -1, 2**31 - 1) for size in dims],
}
spec(
    {"XlaDynamicSlice": lambda x, start_indices, sizes: x[_box(x.shape, start_indices, sizes)]},
    domain=_BOXES | {"start_indices": lambda corner: np.array(corner), "size_indices": lambda sizes: sizes},
    **_COPIED,
)
spec(
    {
        "XlaDynamicUpdateSlice": lambda x, update, indices: with_slice_replaced(
            x, _box(x.shape, indices, update.shape), update
        )
    },
    domain=_BOXES | {"update": Tensor("sizes"), "indices": lambda corner: np.array(corner)},
    **_COPIED,
)


def _gathered_boxes(operand: Array, start_indices: Array, sizes: Sequence[int]) -> Array:
    clamped = np.clip(start_indices, 0, np.subtract(operand.shape, sizes))
    return np.asarray(np.lib.stride_tricks.sliding_window_view(operand, tuple(sizes))[tuple(clamped.T)])


spec(
    {"XlaGather": _gathered_boxes},
    domain=_BOXES
    | {
        "k": Size(high=19),
        "start_indices": lambda k, dims: Indices((k, len(dims)), low=-1, limit=max(dims) + 1),
        "slice_sizes": lambda sizes: sizes,
        "indices_are_sorted": False,
        "dimension_numbers": lambda dims: serialized(
            "xla.GatherDimensionNumbers",
            offset_dims=range(1, len(dims) + 1),
            start_index_map=range(len(dims)),
            index_vector_dim=1,
        ),
    },
    **_COPIED,
)


def _add_to_rows(g: Builder, operand: Array, rows: Array, updates: Array, is_sorted: bool) -> Any:
    dimensions = serialized(
        "xla.ScatterDimensionNumbers",
        update_window_dims=range(1, operand.ndim),
        inserted_window_dims=[0],
        scatter_dims_to_operand_dims=[0],
        index_vector_dim=1,
    )
    return g.op(operand, rows[:, None], updates, addition(g), dimensions, indices_are_sorted=is_sorted)


spec(
    {"XlaScatter": lambda operand, rows, updates: scattered(np.add, operand, rows, updates)},
    domain={
        "dims": Dims(max_rank=3, usual_rank=1),
        "n": lambda j, k: j + k,
        "operand": Tensor("n dims"),
        "is_sorted": OneOf(False, True),
        "rows": lambda is_sorted: Indices("k", limit="n", ordered=is_sorted),
        "updates": Tensor("k dims"),
    },
    build=_add_to_rows,
    accuracy=Accuracy(lambda operand, rows, updates, dtype: size_of_terms(operand, rows, updates, dtype)),
    needs="xla",
    dtypes=NUMBERS,
)


def _aligned(lhs: Array, rhs: Array, kept: Sequence[int]) -> tuple[Array, ...]:
    rank = max(lhs.ndim, rhs.ndim)
    added = [axis for axis in range(rank) if axis not in kept]
    return tuple(each if each.ndim == rank else np.expand_dims(each, added) for each in (lhs, rhs))


spec(
    {"XlaBroadcastHelper": _aligned},
    domain={
        "dims": Dims(min_rank=2),
        "kept": lambda dims: OneOf([0], [len(dims) - 1], list(range(1, len(dims)))),
        "shapes": lambda dims, kept: OneOf((dims, narrow := [dims[axis] for axis in kept]), (narrow, dims)),
        "lhs": lambda shapes: Tensor(shapes[0]),
        "rhs": lambda shapes: Tensor(shapes[1]),
        "broadcast_dims": lambda kept: kept,
    },
    **_COPIED,
)


def _tile_at(place: Sequence[int], dims: Sequence[int]) -> tuple[slice, ...]:
    return tuple(slice(number * size, (number + 1) * size) for number, size in zip(place, dims, strict=True))


def _split(whole: Array, dims: Sequence[int], counts: Sequence[int], margins: Sequence[int]) -> tuple[Array, ...]:
    padded = np.pad(whole, [(0, margin) for margin in margins])
    return tuple(padded[_tile_at(place, dims)] for place in np.ndindex(*counts))


def _joined(inputs: Sequence[Array], dims: Sequence[int], counts: Sequence[int], whole_shape: Sequence[int]) -> Array:
    padded = np.empty(np.multiply(dims, counts), inputs[0].dtype)
    for place, tile in zip(np.ndindex(*counts), inputs, strict=True):
        padded[_tile_at(place, dims)] = tile
    return padded[tuple(map(slice, whole_shape))]


_TILES = {
    "dims": Dims(min_rank=1, max_rank=3, size=Size(low=1)),  # Of one tile.
    "counts": lambda dims: [OneOf(2, 1, 3), *[OneOf(2, 1)] * (len(dims) - 1)],
    "margins": lambda dims: [OneOf(min(1, size - 1), 0) for size in dims],
    "paddings": lambda margins: margins if any(margins) else [],
    "whole_shape": lambda dims, counts, margins: (np.multiply(dims, counts) - margins).tolist(),
    **dict.fromkeys(("num_splits", "num_concats"), lambda counts: counts),
}
_TILED: dict[str, Any] = _COPIED | {"dtypes": NUMBERS}
spec(
    *("XlaSplitND", "ReadVariableXlaSplitND"),
    domain=_TILES | {0: Tensor("whole_shape"), "N": lambda counts: math.prod(counts)},
    reference=_split,
    **_TILED,
)
spec(
    *("XlaConcatND", "AssignVariableXlaConcatND"),
    domain=_TILES | {"resource": Tensor("whole_shape"), "inputs": lambda counts: [Tensor()] * math.prod(counts)},
    reference=_joined,
    **_TILED,
)

spec(
    {"XlaSetDynamicDimensionSize": lambda x, dim_index, size: np.take(x, np.arange(size), dim_index)},
    domain={
        "input": Tensor(),
        "dims": Dims(min_rank=1),
        "dim_index": lambda dims: between(0, len(dims) - 1),
        "size": lambda dims, dim_index: OneOf(*map(np.array, (dims[dim_index] // 2, dims[dim_index], 0))),
    },
    **_TILED,
)
# With one replica and no partitions, these change nothing.
spec(
    *("XlaSharding", "XlaSpmdFullToShardShape", "XlaSpmdShardToFullShape", "XlaAllReduce"),
    domain={"input": Tensor(), "manual_sharding": "", "full_shape": lambda dims: list(dims), "group_assignment": [[0]]},
    reference=lambda x: x,
    **_TILED,
)
spec(
    {"XlaOptimizationBarrier": lambda input: tuple(input)},
    domain={"input": [Tensor(), Tensor("k", dtype="int64")]},
    **_COPIED,
)
