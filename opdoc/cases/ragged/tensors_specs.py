"""Ragged tensors, on generated inputs."""

from typing import Any

import numpy as np

from opdoc.cases.generated.values import limits
from opdoc.cases.kit import Array, Builder, Dims, Indices, OneOf, Size, Tensor, require, spec
from opdoc.cases.references.ragged import ROW_LENGTHS, places, splits_of
from opdoc.cases.references.sparse import with_empty_rows_filled
from opdoc.model import DType

# One or two ragged axes, with `count` cells at the bottom.
NESTED = ROW_LENGTHS | {
    "n": Size(high=200),
    "levels": OneOf(lambda lengths: [lengths], lambda lengths: [lengths, Indices("total", limit=4)]),
    "splits": lambda levels: list(map(splits_of, levels)),
    "count": lambda levels: int(levels[-1].sum()),
    "cell": OneOf((), (3,), (2, 1), (0,)),
}
VALUES = Tensor("count cell")
TWO_INPUTS = NESTED | {0: lambda splits: splits, 1: VALUES}
PAST_THE_VALUES = {0: lambda count: [np.array([0, count + 1])]}


def _gather(splits: list[Array], values: Array, indices: Array, /) -> tuple[Array, ...]:
    outer = [np.arange(np.prod(indices.shape[:axis]) + 1) * indices.shape[axis] for axis in range(1, indices.ndim)]
    rows, inner = indices.ravel(), []
    for level in splits:
        lengths = np.diff(level)[rows]
        inner.append(splits_of(lengths))
        owners, columns = places(lengths).T
        rows = level[rows][owners] + columns
    return *outer, *inner[0 if indices.ndim else 1 :], values[rows]


spec(
    {"RaggedGather": _gather},
    domain=TWO_INPUTS
    | {
        "indices": Indices("dims", limit="n"),
        "dims": Dims(1, 3, Size(high=19), usual_rank=1),
        "OUTPUT_RAGGED_RANK": lambda dims, levels: len(dims) + len(levels) - 1,
    },
    accuracy="copied",
    invalid=[{"indices": lambda n: np.array([n])}, {"indices": np.array([-1])}],
)


def _coordinates(levels: list[Array]) -> tuple[Array, list[int]]:
    """Where each cell is, and the smallest shape that holds them all."""
    found = np.arange(len(levels[0]))[:, None]
    for lengths in levels:
        rows, columns = places(lengths).T
        found = np.column_stack([found[rows], columns])
    return found, [len(levels[0]), *(int(lengths.max(initial=0)) for lengths in levels)]


def _to_sparse(levels: list[Array], rt_dense_values: Array) -> tuple[Array, ...]:
    (cells, shape), every = _coordinates(levels), np.argwhere(np.ones(rt_dense_values.shape))
    indices = np.column_stack([cells[every[:, 0]], every[:, 1:]])
    return indices, rt_dense_values.ravel(), np.array([*shape, *rt_dense_values.shape[1:]])


spec({"RaggedTensorToSparse": _to_sparse}, domain=TWO_INPUTS, accuracy="copied", invalid=[PAST_THE_VALUES])


def _to_tensor(levels: list[Array], shape: Any, values: Array, default_value: Array) -> Array:
    cells, natural = _coordinates(levels)
    asked = natural if shape == -1 else shape
    sizes = [own if size < 0 else size for own, size in zip(natural, asked, strict=False)]
    dense = np.broadcast_to(default_value, (*sizes, *values.shape[1:])).copy()
    fits = np.all(cells < sizes, axis=1)
    dense[tuple(cells[fits].T)] = values[fits]
    return dense


def _partitions(levels: list[Array], kind: str) -> list[Array]:
    if kind == "ROW_SPLITS":
        return list(map(splits_of, levels))
    return [np.array(len(levels[0])), *(places(lengths)[:, 0] for lengths in levels)]


spec(
    {"RaggedTensorToTensor": _to_tensor},
    domain=NESTED
    | {
        "shape": OneOf(-1, lambda levels, cell: [OneOf(-1, 2, 7, 0)] * (len(levels) + 1) + list(cell)),
        "values": VALUES,
        "default_value": Tensor("~cell"),
        "kind": OneOf("ROW_SPLITS", "VALUE_ROWIDS"),
        "row_partition_tensors": _partitions,
        "row_partition_types": lambda kind, levels: ["FIRST_DIM_SIZE"] * (kind != "ROW_SPLITS") + [kind] * len(levels),
    },
    accuracy="copied",
)


def _fill_empty_rows(value_rowids: Array, values: Array, nrows: int, default_value: Array) -> tuple[Array, ...]:
    indices, *rest = with_empty_rows_filled(value_rowids[:, None], values, nrows, default_value)
    return indices[:, 0], *rest


spec(
    {"RaggedFillEmptyRows": _fill_empty_rows},
    domain=ROW_LENGTHS
    | {
        "value_rowids": lambda lengths: places(lengths)[:, 0],
        "values": Tensor("total"),
        "nrows": lambda n: n,
        "default_value": Tensor(""),
    },
    accuracy="copied",
    invalid=[{"value_rowids": lambda total, n: np.full(total, n)}],
)


def _there_and_back(g: Builder, splits: list[Array], values: Array, is_batched: bool, split_type: str) -> Any:
    typed = [g.array(level, split_type) for level in splits]
    encoded = g.RaggedTensorToVariant(typed, values, batched_input=is_batched)
    ranks = {"input_ragged_rank": len(splits) - is_batched, "output_ragged_rank": len(splits)}
    return g.RaggedTensorFromVariant(encoded, **ranks, Tvalues=g.type, Tsplits=split_type)


# With no rows, the encoding holds nothing from which to learn the shape of a cell.
ENCODED = NESTED | {"n": Size(1, 200), "values": VALUES, "split_type": OneOf("int64", "int32")}
spec(
    "RaggedTensorToVariant",
    "RaggedTensorFromVariant",
    domain=ENCODED | {"is_batched": OneOf(True, False)},
    build=_there_and_back,
    reference=lambda splits, values: (*splits, values),
    is_round_trip=True,
    sweep=["Tvalues"],
    accuracy="copied",
)


def _gradient(g: Builder, lengths: Array, values: Array, split_type: str) -> Any:
    splits = g.array(splits_of(lengths), split_type)
    rows = g.RaggedTensorToVariant([splits], values, batched_input=True)
    return g.op(rows, splits, list(values.shape), Tvalues=g.type)


spec(
    "RaggedTensorToVariantGradient",
    domain=ENCODED | {"values": Tensor("total cell")},
    build=_gradient,
    reference=lambda values: values,
    is_round_trip=True,
    sweep=["Tvalues"],
    accuracy="copied",
)


def _range(starts: Array, ends: Array, deltas: Array, /) -> tuple[Array, Array]:
    # As Python's own numbers, whose differences cannot overflow.
    first, last, step = (np.atleast_1d(part).astype(object) for part in np.broadcast_arrays(starts, ends, deltas))
    lengths = np.maximum(-((first - last) // step), 0).astype(np.int64)
    rows, columns = places(lengths).T
    return splits_of(lengths), (first[rows] + columns.astype(object) * step[rows]).astype(starts.dtype)


def _ends(starts: Array, deltas: Array, steps: Array, dtype: DType) -> Array:
    """Half a step short of a whole number of steps, so that rounding cannot change a row's length."""
    if dtype.is_floating:
        require(steps.max(initial=0) * limits(dtype).eps < 0.1)
        return np.asarray(starts + (steps - 0.5) * deltas)
    ends = np.asarray(starts.astype(object) + steps.astype(object) * deltas.astype(object) - deltas // 2, object)
    return np.asarray(np.clip(ends, int(limits(dtype).min), int(limits(dtype).max)), np.int64)


def _range_input(dtype: DType, **for_floats: Any) -> OneOf:
    options: dict[str, Any] = {"special": "none", **for_floats} if dtype.is_floating else {"excluding": [0]}
    return OneOf(Tensor("dims", **options), Tensor("", **options))


spec(
    {"RaggedRange": _range},
    domain={
        "dims": Dims(0, 1, Size(high=40), usual_rank=1),
        "starts": lambda dtype: _range_input(dtype, step=0.25, low=-2, high=2),
        "deltas": lambda dtype: _range_input(dtype, among=[1, 0.5, -0.75, 0.3, -1.1]),
        "steps": OneOf(Indices("dims", low=-1, limit=6), Indices("dims", limit=1500)),
        "limits": _ends,
    },
    accuracy="largest",
    invalid=[{"deltas": np.array(0), "limits": np.array(5)}],
)
