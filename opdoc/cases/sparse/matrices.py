"""Matrices in compressed sparse row form, which travel as variants."""

from typing import Any

import numpy as np

from opdoc.cases.kit import Array, Builder, case, wide
from opdoc.cases.references.sparse import patterned, sparse

_PATTERN = [[0, 1, 0], [1, 0, 1]]
# An arrow: factoring it fills it in, unless its first row and column go last.
_ARROW = [[9, 1, 2, -1], [1, 4, 0, 0], [2, 0, 5, 0], [-1, 0, 0, 3]]


def _csr(g: Builder, dense: Array) -> Any:
    return g.SparseTensorToCSRSparseMatrix(*sparse(dense))


def _expect_dense(g: Builder, matrix: Any, expected: Any) -> None:
    g.expect(g.CSRSparseMatrixToDense(matrix, type=g.type), expected)


@case("SparseTensorToCSRSparseMatrix", dtype="float32")
@case("CSRSparseMatrixToDense", dtype="float32", sweep="type")
def coordinates_to_dense(g: Builder) -> None:
    dense = patterned(g, _PATTERN)
    _expect_dense(g, _csr(g, dense), dense)


@case("DenseToCSRSparseMatrix", dtype="float32")
@case("CSRSparseMatrixToSparseTensor", dtype="float32", sweep="type")
def dense_to_coordinates(g: Builder) -> None:
    dense = g.sample(2, 3)
    chosen = sparse(dense, _PATTERN)
    g.expect(g.CSRSparseMatrixToSparseTensor(g.DenseToCSRSparseMatrix(dense, chosen.indices), type=g.type), chosen)


@case("CSRSparseMatrixComponents", dtype="float32", sweep="type")
def row_pointers_columns_and_values(g: Builder) -> None:
    dense = patterned(g, _PATTERN)
    g.expect(g.op(_csr(g, dense), 0, type=g.type), ([0, 1, 3], [1, 0, 2], sparse(dense).values))


@case("SparseMatrixNNZ")
def of_each_matrix_in_a_batch(g: Builder) -> None:
    g.expect(g.SparseMatrixNNZ(_csr(g, patterned(g, [[[1, 0], [1, 1]], [[0, 1], [0, 0]]]))), [3, 1])


@case("SparseMatrixTranspose", dtype="complex64", sweep="type")
def conjugated(g: Builder) -> None:
    dense = patterned(g, _PATTERN)
    _expect_dense(g, g.op(_csr(g, dense), type=g.type, conjugate=True), wide(dense).conj().T)


@case("SparseMatrixMatMul", dtype="float32")
def times_a_dense_matrix(g: Builder) -> None:
    a, b = patterned(g, _PATTERN), g.sample(3, 2)
    g.expect(g.SparseMatrixMatMul(_csr(g, a), b), wide(a) @ wide(b))


@case("SparseMatrixMatMul")
def everything_transposed(g: Builder) -> None:
    a, b = patterned(g, _PATTERN), g.sample(1, 2)
    g.expect(g.op(_csr(g, a), b, transpose_a=True, transpose_b=True, transpose_output=True), wide(b) @ wide(a))


@case("SparseMatrixSparseMatMul", dtype="float32", sweep="type")
def second_is_transposed(g: Builder) -> None:
    a, b = patterned(g, _PATTERN), patterned(g, [[1, 1, 0], [0, 0, 1]])
    _expect_dense(g, g.op(_csr(g, a), _csr(g, b), type=g.type, transpose_b=True), wide(a) @ wide(b).T)


@case("SparseMatrixOrderingAMD")
def avoids_filling_in(g: Builder) -> None:
    order = g.op(_csr(g, g.array(_ARROW)))
    g.check("it is a permutation", lambda order: sorted(order) == [0, 1, 2, 3], order)
    g.check("the Cholesky factor in that order has no new values", lambda p: np.count_nonzero(_factor(p)) == 7, order)


def _factor(order: Any) -> Array:
    return np.linalg.cholesky(np.array(_ARROW)[np.ix_(order, order)])


@case("SparseMatrixSparseCholesky", dtype="float32", sweep="type")
def in_a_given_order(g: Builder) -> None:
    order = [1, 2, 3, 0]
    _expect_dense(g, g.op(_csr(g, g.array(_ARROW)), order, type=g.type), _factor(order))


@case(
    {
        "SparseMatrixAdd": lambda g, matrix: g.op(matrix(), matrix(), alpha=2.0, beta=-0.5),
        "SparseMatrixMul": lambda g, matrix: g.op(matrix(), 3.0),
        "SparseMatrixSoftmax": lambda g, matrix: g.op(matrix(), type="float32"),
        "SparseMatrixSoftmaxGrad": lambda g, matrix: g.op(matrix(), matrix(), type="float32"),
        "SparseMatrixZeros": lambda g, _: g.op([2, 3], type="float32"),
    },
    not_run="no kernel on this device",
)
def of_float_matrices(g: Builder, call: Any) -> None:
    call(g, lambda: _csr(g, patterned(g, _PATTERN)))
