"""Counts, sets and edit distances of rows of features, on generated inputs."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from opdoc.cases.kit import Array, Dims, Indices, OneOf, Partial, Size, Tensor, spec
from opdoc.cases.references.ragged import ROW_LENGTHS, Rows, left_aligned, places, rows_of, splits_of
from opdoc.cases.references.sparse import sparse
from opdoc.cases.sparse._features import SET_OPERATIONS, combined_sets, totals
from opdoc.cases.sparse._shared import present, values_at, where
from opdoc.model import DType

# Ids in rows, in each form that an op may ask for.
IDS = ROW_LENGTHS | {
    "values": Indices("total", limit=7),
    "weights": OneOf(Tensor("total"), Tensor("0")),
    "at": lambda lengths: places(lengths),
    "splits": lambda lengths: splits_of(lengths),
    "indices": lambda at: at,
    "dense_shape": lambda lengths: np.array([len(lengths), lengths.max(initial=1)]),
}
NEGATIVE_IDS = {"values": lambda total: np.full(total, -1)}


def _bincount(at: Array, values: Array, size: int, weights: Array, binary_output: bool, n: int) -> Array:
    counts = totals(at[:, 0], values, weights[:0] if binary_output else weights, (n, size))
    return np.sign(counts) if binary_output else counts


spec(
    "RaggedBincount",
    "SparseBincount",
    domain=IDS | {"size": OneOf(5, 9, 1, 0), "values": OneOf(Indices("total", 7), Indices("total", 7, low=-2))},
    reference=_bincount,
    accuracy="terms",
    invalid=[{"size": -1}, {"weights": lambda total: Tensor([total + 1])}],
)


def _count(at: Array, values: Array, weights: Array, n: int, binary_output: bool, **bounds: Any) -> Any:
    ids, most = values.ravel(), bounds["maxlength"]
    shape = n, most if most >= 0 else max(ids.max(initial=0) + 1, bounds["minlength"])
    is_seen = totals(at[:, 0], ids, ids[:0], shape) > 0
    return sparse(is_seen * 1 if binary_output else totals(at[:, 0], ids, weights.ravel(), shape), is_seen)


COUNTED = IDS | {"n": Size(1, 700), "minlength": OneOf(-1, 9, 2), "maxlength": OneOf(-1, 4, 12)}
COUNTING: dict[str, Any] = {"reference": _count, "sweep": ["output_type"], "accuracy": "terms"}
spec("RaggedCountSparseOutput", "SparseCountSparseOutput", domain=COUNTED, invalid=[NEGATIVE_IDS], **COUNTING)
spec(
    "DenseCountSparseOutput",
    domain=COUNTED
    | {
        "lengths": lambda n, k: np.full(n, k),
        "values": Indices("n k", limit=7),
        "weights": OneOf(Tensor("n k"), Tensor("0")),
    },
    invalid=[{"values": lambda n, k: np.full((n, k), -1)}],
    **COUNTING,
)

# Two sparse tensors that differ in their last axis.
GROUPS = {"groups": Dims(1, 3, Size(1, 19), usual_rank=1), "j": Size(high=19), "k": Size(high=19)}


def _members(shape: Any, dtype: DType) -> Tensor:
    return Tensor(shape, among=["ash", "elm", "oak", "", "Yew"] if dtype is DType.string else range(5))


FIRST = GROUPS | {
    "marks": present("groups j"),
    0: lambda marks: where(marks),
    1: lambda marks, dtype: _members(values_at(where(marks)).shape, dtype),
    2: lambda marks: np.array(marks.shape),
}
DENSE_FIRST = GROUPS | {0: lambda dtype: _members("groups j", dtype)}


def _second(position: int) -> dict[str | int, Any]:
    return {
        "other_marks": present("groups k"),
        position: lambda other_marks: where(other_marks),
        position + 1: lambda other_marks, dtype: _members(values_at(where(other_marks)).shape, dtype),
        position + 2: lambda other_marks: np.array(other_marks.shape),
    }


def _dense_rows(dense: Array) -> Rows:
    rows: Rows = dense.reshape(math.prod(dense.shape[:-1]), dense.shape[-1]).tolist()
    return rows


def _sparse_rows(values: Array, marks: Array) -> Rows:
    return rows_of(values, splits_of((marks == 0).sum(axis=-1).ravel()))


def _sets(first: Rows, second: Rows, groups: tuple[int, ...], operation: str, dtype: DType) -> tuple[Array, ...]:
    indices, values, shape = left_aligned(combined_sets(first, second, operation), dtype)
    unravelled = np.column_stack([*np.unravel_index(indices[:, 0], groups), indices[:, 1]])
    return unravelled, values, np.array([*groups, shape[1]])


OPERATION = {"set_operation": OneOf(*SET_OPERATIONS)}
spec(
    "DenseToDenseSetOperation",
    domain=DENSE_FIRST | OPERATION | {"set2": lambda dtype: _members("groups k", dtype)},
    reference=lambda set1, set2, groups, set_operation, dtype: _sets(
        _dense_rows(set1), _dense_rows(set2), groups, set_operation, dtype
    ),
    accuracy="exact",
    invalid=[{"set_operation": "xor"}, {"set2": Tensor("2 groups k")}],
)
spec(
    "DenseToSparseSetOperation",
    domain=DENSE_FIRST | OPERATION | _second(1),
    reference=lambda set1, set2_values, other_marks, groups, set_operation, dtype: _sets(
        _dense_rows(set1), _sparse_rows(set2_values, other_marks), groups, set_operation, dtype
    ),
    accuracy="exact",
    invalid=[{1: lambda other_marks: where(other_marks)[::-1]}],
)
spec(
    "SparseToSparseSetOperation",
    domain=FIRST | OPERATION | _second(3),
    reference=lambda set1_values, marks, set2_values, other_marks, groups, set_operation, dtype: _sets(
        _sparse_rows(set1_values, marks), _sparse_rows(set2_values, other_marks), groups, set_operation, dtype
    ),
    accuracy="exact",
    invalid=[{0: lambda marks: where(marks)[::-1]}],
)
spec(
    "SetSize",
    domain=FIRST,
    reference=lambda set_values, marks: np.reshape(
        [len(set(row)) for row in _sparse_rows(set_values, marks)], marks.shape[:-1]
    ),
    accuracy="exact",
    invalid=[{0: lambda marks: where(marks) + marks.shape}],
)


def _levenshtein(first: Sequence[Any], second: Sequence[Any]) -> int:
    costs = list(range(len(second) + 1))
    for row, one in enumerate(first, 1):
        above, costs = costs, [row]
        for column, other in enumerate(second):
            costs.append(min(costs[-1] + 1, above[column + 1] + 1, above[column] + (one != other)))
    return costs[-1]


def _edit_distance(
    hypothesis_values: Array, marks: Array, truth_values: Array, other_marks: Array, **attrs: Any
) -> Any:
    guesses, truths = _sparse_rows(hypothesis_values, marks), _sparse_rows(truth_values, other_marks)
    distances = np.reshape(list(map(_levenshtein, guesses, truths)), marks.shape[:-1])
    lengths = (other_marks == 0).sum(axis=-1)
    return Partial(distances / lengths, (distances == 0) & (lengths == 0)) if attrs["normalize"] else distances


spec(
    {"EditDistance": _edit_distance},
    domain=FIRST | _second(3) | {"groups": Dims(1, 2, Size(1, 9), usual_rank=1)},
    dtypes=["string", "int32", "int64", "uint8", "int16"],
)
