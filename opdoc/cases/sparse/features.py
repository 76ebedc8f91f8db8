"""Counts, sets, crosses and edit distances of rows of features."""

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np

from opdoc.cases.kit import Array, Builder, array, case, wide
from opdoc.cases.references import hashes
from opdoc.cases.references.ragged import Rows, left_aligned
from opdoc.cases.references.sparse import Sparse, sparse
from opdoc.cases.sparse._features import bucket, combined_sets, crosses, totals

_IDS: Rows = [[1, 3, 1], [2, 0]]
_SPLITS = array([0, 3, 5], "int64")


def _counts(weights: Array, size: int = 4) -> Array:
    """The total weight of each id in each row of _IDS."""
    ids = left_aligned(_IDS, "int64")
    return totals(ids.indices[:, 0], ids.values, wide(weights), (2, size))


def _id_inputs(g: Builder) -> tuple[Array, ...]:
    ids = left_aligned(_IDS, "int32")
    return (_SPLITS, ids.values) if g.op_name.startswith("Ragged") else ids


@case("RaggedBincount", "SparseBincount", dtype="float32")
def weighted_in_each_row(g: Builder) -> None:
    weights = g.sample(5)
    g.expect(g.op(*_id_inputs(g), 4, weights), _counts(weights))


@case("RaggedBincount", "SparseBincount")
def presence_only(g: Builder) -> None:
    g.expect(g.op(*_id_inputs(g), 4, g.array([]), binary_output=True), np.sign(_counts(np.ones(5))))


@case("RaggedCountSparseOutput", "SparseCountSparseOutput", dtype="float32", sweep="output_type")
def with_a_least_length(g: Builder) -> None:
    weights = g.sample(5, low=1)
    g.expect(g.op(*_id_inputs(g), weights, binary_output=False, minlength=6), sparse(_counts(weights, 6)))


@case("DenseCountSparseOutput", dtype="int64", sweep="output_type")
def large_values_are_dropped(g: Builder) -> None:
    values = g.array([[1, 7, 1], [2, 0, 2]], "int32")
    g.expect(g.op(values, g.array([]), binary_output=False, maxlength=3), sparse(np.array([[0, 2, 0], [1, 0, 2]])))


def _members(g: Builder, rows: Rows) -> Rows:
    return [[str(item) for item in row] for row in rows] if g.dtype == object else rows


@case("SetSize", dtype="int32")
def repeats_count_once(g: Builder) -> None:
    g.expect(g.SetSize(*left_aligned(_members(g, [[4, 2, 4, 7], [5]]), g.type)), [3, 1])


@case(
    {
        "DenseToDenseSetOperation": "intersection",
        "DenseToSparseSetOperation": "a-b",
        "SparseToSparseSetOperation": "union",
    },
    dtype="int32",
)
def row_by_row(g: Builder, operation: str) -> None:
    first, second = _members(g, [[3, 1, 2], [4, 4, 5]]), _members(g, [[2, 3], [5, 6]])
    forms = g.op_name.removesuffix("SetOperation").split("To")
    inputs = [
        [g.array(rows)] if form == "Dense" else left_aligned(rows, g.type)
        for form, rows in zip(forms, (first, second), strict=True)
    ]
    expected = combined_sets(first, second, operation)
    g.expect(g.op(*inputs[0], *inputs[1], set_operation=operation), left_aligned(expected, g.type))


def _edit_distances(g: Builder, **attrs: bool) -> Any:
    def spelled(*words: str) -> Sparse:
        return left_aligned([list(word if g.dtype == object else word.encode()) for word in words], g.type)

    return g.EditDistance(*spelled("cart", "ash"), *spelled("cat", "bush"), **attrs)


@case("EditDistance", dtype="string")
def as_a_share_of_the_truth(g: Builder) -> None:
    if g.dtype == bool:
        g.skip("two values cannot spell the words")
    g.expect(_edit_distances(g), [1 / 3, 2 / 4])


@case("EditDistance")
def as_a_count(g: Builder) -> None:
    g.expect(_edit_distances(g, normalize=False), [1, 2])


_TREES: Rows = [[b"pine", b"birch"], [b"maple"]]
_COLOURS: Rows = [[b"white"], [b"green"]]


def _crosses(combine: Callable[[tuple[bytes, ...]], Any]) -> Rows:
    return crosses([_TREES, _COLOURS], combine)


def _cross(g: Builder, *arguments: Any, **attrs: Any) -> Any:
    """Crosses _TREES, as a sparse tensor, with _COLOURS, as a dense one."""
    return g.op(*([part] for part in left_aligned(_TREES, "string")), [array(_COLOURS, "string")], *arguments, **attrs)


def _bucket_after_key(features: tuple[bytes, ...]) -> int:
    return bucket([7, *map(hashes.fingerprint, features)], 1000)


@case("SparseCross")
def as_strings(g: Builder) -> None:
    outputs = _cross(g, hashed_output=False, num_buckets=0, hash_key=0, out_type="string", internal_type="string")
    g.expect(outputs, left_aligned(_crosses(b"_X_".join), "string"))


@case("SparseCross")
def as_buckets(g: Builder) -> None:
    outputs = _cross(g, hashed_output=True, num_buckets=1000, hash_key=7, out_type="int64", internal_type="int64")
    g.expect(outputs, left_aligned(_crosses(_bucket_after_key), "int64"))


@case("SparseCrossV2")
def with_a_separator(g: Builder) -> None:
    g.expect(_cross(g, sep="/"), left_aligned(_crosses(b"/".join), "string"))


@case("SparseCrossHashed")
def with_a_salted_hash(g: Builder) -> None:
    salt = (12, 34)
    buckets = _crosses(lambda pair: bucket((hashes.siphash(salt, feature) for feature in pair), 1000))
    g.expect(_cross(g, num_buckets=1000, strong_hash=True, salt=list(salt)), left_aligned(buckets, "int64"))


def _ragged_cross(
    g: Builder, combine: Callable[[tuple[bytes, ...]], Any], split_type: Any = "int64", **attrs: Any
) -> None:
    trees, splits = left_aligned(_TREES, "string").values, array([0, 2, 3], "int64")
    dense = array(_COLOURS, "string")
    outputs = g.op([trees], [splits], [], [], [], [dense], input_order="RD", out_row_splits_type=split_type, **attrs)
    g.expect(outputs, (list(itertools.chain(*_crosses(combine))), splits))


@case("RaggedCross", dtype="int64", sweep="out_row_splits_type")
def ragged_with_dense(g: Builder) -> None:
    _ragged_cross(g, b"_X_".join, g.type, hashed_output=False, num_buckets=0, hash_key=0, out_values_type="string")


@case("RaggedCross")
def hashed(g: Builder) -> None:
    _ragged_cross(g, _bucket_after_key, hashed_output=True, num_buckets=1000, hash_key=7, out_values_type="int64")
