"""Arithmetic on sparse tensors."""

from collections.abc import Callable
from typing import Any

import numpy as np

from opdoc.cases.kit import Builder, case, wide
from opdoc.cases.references.sparse import patterned, sparse

_A = np.array([[0, 1, 0], [1, 0, 1]])
_B = np.array([[1, 0, 0], [0, 0, 1]])


@case("SparseAdd", dtype="float32")
def patterns_are_merged(g: Builder) -> None:
    a, b = patterned(g, _A), patterned(g, _B)
    g.expect(g.SparseAdd(*sparse(a), *sparse(b), g.constant(0, a.real.dtype)), sparse(wide(a) + wide(b)))


@case("SparseAdd")
def small_sums_are_dropped(g: Builder) -> None:
    a, b = g.array([2, 1, 0]), g.array([-1.75, 3, 0])
    g.expect(g.SparseAdd(*sparse(a), *sparse(b), 0.5), ([[1]], [4], [3]))


@case("SparseAddGrad", dtype="float32")
def shared_out_by_position(g: Builder) -> None:
    grad = patterned(g, _A | _B)
    outputs = g.op(sparse(grad).values, sparse(_A).indices, sparse(_B).indices, sparse(grad).indices)
    g.expect(outputs, (grad[_A == 1], grad[_B == 1]))


@case({"SparseSparseMaximum": np.maximum, "SparseSparseMinimum": np.minimum}, dtype="float32")
def missing_counts_as_zero(g: Builder, reference: np.ufunc) -> None:
    a, b = patterned(g, _A), patterned(g, _B)
    g.expect(g.op(*sparse(a), *sparse(b)), sparse(reference(wide(a), wide(b)), _A | _B)[:2])


@case(
    {"SparseDenseCwiseAdd": np.add, "SparseDenseCwiseDiv": np.divide, "SparseDenseCwiseMul": np.multiply},
    dtype="float32",
)
def only_where_there_are_values(g: Builder, reference: np.ufunc) -> None:
    a, row = patterned(g, _A), g.sample(3, low=1, high=4)
    expected = reference(wide(a), wide(row))[_A == 1]
    g.expect(g.op(*sparse(a), row), np.trunc(expected) if g.type.is_integer else expected)


@case("SparseTensorDenseAdd", dtype="float32")
def gives_a_dense_sum(g: Builder) -> None:
    a, b = patterned(g, _A), g.sample(2, 3)
    g.expect(g.op(*sparse(a), b), wide(a) + wide(b))


@case("SparseTensorDenseMatMul", dtype="float32")
def times_a_dense_matrix(g: Builder) -> None:
    if g.dtype.kind in "bO":
        g.skip("the dtype has no such arithmetic")
    a, b = patterned(g, _A), g.sample(3, 2)
    g.expect(g.op(*sparse(a), b), wide(a) @ wide(b))


@case("SparseTensorDenseMatMul")
def both_adjoint(g: Builder) -> None:
    a, b = patterned(g, _A), g.sample(1, 2)
    g.expect(g.op(*sparse(a), b, adjoint_a=True, adjoint_b=True), wide(a).T @ wide(b).T)


@case({"SparseReduceMax": np.max, "SparseReduceSum": np.sum}, dtype="float32")
def of_each_row(g: Builder, reference: Callable[..., Any]) -> None:
    a = patterned(g, _A)
    g.expect(g.op(*sparse(a), [1]), reference(wide(a), axis=1))


@case("SparseReduceMax")
def missing_is_not_zero(g: Builder) -> None:
    g.expect(g.op(*sparse(g.array([[-3, 0, -2], [0, 0, 0]])), [1], keep_dims=True), [[-2], [0]])


@case({"SparseReduceMaxSparse": np.max, "SparseReduceSumSparse": np.sum}, dtype="float32")
def empty_column_stays_missing(g: Builder, reference: Callable[..., Any]) -> None:
    a = patterned(g, [[1, 0, 1], [0, 0, 1]])
    g.expect(g.op(*sparse(a), [0], keep_dims=True), sparse(reference(wide(a), axis=0, keepdims=True)))


@case("SparseSoftmax", dtype="float32")
def over_the_values_of_each_row(g: Builder) -> None:
    a = patterned(g, _A)
    weights = np.exp(wide(a)) * _A
    g.expect(g.SparseSoftmax(*sparse(a)), (weights / weights.sum(1, keepdims=True))[_A == 1])
