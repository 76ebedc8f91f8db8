"""Rearranging, filling and serializing sparse tensors."""

from typing import Any

import numpy as np

from opdoc.cases.kit import Builder, case, wide
from opdoc.cases.references.sparse import patterned, sparse

_PATTERN = [[0, 1, 0], [1, 0, 1]]


@case("SparseToDense", dtype="float32")
def rest_is_the_default(g: Builder) -> None:
    dense, default = patterned(g, _PATTERN), g.sample(low=-2, high=0)
    indices, values, _ = sparse(dense)
    g.expect(g.op(indices, [2, 3], values, default), np.where(_PATTERN, dense, default))


@case("SparseToDense")
def unsorted_without_validation(g: Builder) -> None:
    g.expect(g.op(g.array([3, 1], "int32"), [4], g.array(7), 0, validate_indices=False), [0, 7, 0, 7])


@case("SparseToDense", refused="out of order")
def unsorted_indices(g: Builder) -> None:
    g.fetch(g.SparseToDense(g.array([3, 1], "int32"), [4], g.sample(2), 0))


@case("SparseReorder", dtype="float32")
def into_row_major_order(g: Builder) -> None:
    indices, values, shape = sparse(patterned(g, _PATTERN))
    g.expect(g.op(indices[[2, 0, 1]], values[[2, 0, 1]], shape), (indices, values))


@case("SparseReshape")
def one_size_is_inferred(g: Builder) -> None:
    before, after = sparse(np.array(_PATTERN)), sparse(np.reshape(_PATTERN, (3, 2)))
    g.expect(g.SparseReshape(before.indices, before.shape, [3, -1]), (after.indices, after.shape))


@case("SparseConcat", dtype="float32")
def side_by_side(g: Builder) -> None:
    dense = patterned(g, _PATTERN)
    parts = zip(sparse(dense[:, :2]), sparse(dense[:, 2:]), strict=True)
    g.expect(g.SparseConcat(*parts, concat_dim=1), sparse(dense))


@case("SparseSplit", dtype="float32")
def first_part_takes_the_extra_column(g: Builder) -> None:
    dense = patterned(g, _PATTERN)
    parts = zip(sparse(dense[:, :2]), sparse(dense[:, 2:]), strict=True)
    g.expect(g.SparseSplit(1, *sparse(dense), num_split=2), parts)


@case("SparseSlice", dtype="float32")
def last_two_columns(g: Builder) -> None:
    dense = patterned(g, _PATTERN)
    g.expect(g.SparseSlice(*sparse(dense), [0, 1], [2, 2]), sparse(dense[:, 1:]))


@case("SparseSliceGrad", dtype="float32")
def zero_outside_the_slice(g: Builder) -> None:
    pattern, grad = np.array(_PATTERN), g.sample(2)
    g.expect(g.op(grad, sparse(pattern).indices, [0, 1], sparse(pattern[:, 1:]).indices), [grad[0], 0, grad[1]])


@case("SparseFillEmptyRows", dtype="float32")
def middle_row_gets_the_default(g: Builder) -> None:
    filled = patterned(g, [[0, 1], [1, 0], [1, 1]])
    given = sparse(filled, [[0, 1], [0, 0], [1, 1]])
    g.expect(g.op(*given, filled[1, 0, ...]), (*sparse(filled)[:2], [False, True, False], [0, 2, 3]))


@case("RaggedFillEmptyRowsGrad", "SparseFillEmptyRowsGrad", dtype="float32")
def default_gets_the_filled_rows(g: Builder) -> None:
    if g.dtype.kind in "bO":
        g.skip("a gradient must be a number")
    kept, grad = g.array([0, 2, 3], "int64"), g.sample(5)
    g.expect(g.op(kept, grad), (grad[kept], wide(grad)[[1, 4]].sum()))


def _serialize_and_back(g: Builder, serialize: str, deserialize: str, **attrs: Any) -> None:
    given = sparse(patterned(g, _PATTERN))
    g.expect(g.call(deserialize, g.call(serialize, *given, **attrs), dtype=g.type), given)


@case("SerializeSparse", dtype="float32")
@case("DeserializeSparse", dtype="float32", sweep="dtype")
def whole_tensor_round_trip(g: Builder) -> None:
    _serialize_and_back(g, "SerializeSparse", "DeserializeSparse")


@case("SerializeSparse")
def round_trip_as_variants(g: Builder) -> None:
    _serialize_and_back(g, "SerializeSparse", "DeserializeSparse", out_type="variant")


@case("SerializeManySparse", dtype="float32")
@case("DeserializeManySparse", dtype="float32", sweep="dtype")
def row_by_row_round_trip(g: Builder) -> None:
    _serialize_and_back(g, "SerializeManySparse", "DeserializeManySparse")


@case("AddManySparseToTensorsMap", dtype="float32")
@case("TakeManySparseFromTensorsMap", dtype="float32", sweep="dtype")
def rows_taken_in_reverse(g: Builder) -> None:
    dense = patterned(g, _PATTERN)
    handles = g.AddManySparseToTensorsMap(*sparse(dense), shared_name="rows")
    taken = g.TakeManySparseFromTensorsMap(g.ReverseV2(handles, [0]), dtype=g.type, shared_name="rows")
    g.expect(taken, sparse(dense[::-1]))


@case("AddSparseToTensorsMap", dtype="float32")
def taken_back_as_a_batch_of_one(g: Builder) -> None:
    dense = patterned(g, [1, 0, 1])
    handle = g.AddSparseToTensorsMap(*sparse(dense), shared_name="rows")
    g.expect(g.TakeManySparseFromTensorsMap(g.Pack([handle]), dtype=g.type, shared_name="rows"), sparse(dense[None]))


@case("AddSparseToTensorsMap")
def each_gets_a_handle_of_its_own(g: Builder) -> None:
    rows = [patterned(g, pattern) for pattern in ([1, 0, 1], [0, 1, 0])]
    handles = [g.AddSparseToTensorsMap(*sparse(row), shared_name="rows") for row in rows]
    taken = g.TakeManySparseFromTensorsMap(g.Pack(handles[::-1]), dtype=g.type, shared_name="rows")
    g.expect(taken, sparse(np.stack(rows[::-1])))
