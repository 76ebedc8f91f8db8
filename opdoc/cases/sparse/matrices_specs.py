"""Matrices in compressed sparse row form, on generated inputs. They are made and read by other ops."""

from typing import Any

import numpy as np

from opdoc.cases.kit import Array, Builder, OneOf, Size, Tensor, array, between, spec
from opdoc.cases.references.ragged import splits_of
from opdoc.cases.references.sparse import sparse
from opdoc.cases.sparse._shared import adjoint, present, sparse_product, where
from opdoc.model import DType

SIZES = {name: Size(high=150) for name in "mkn"} | {"stack": OneOf((), (3,), (1,))}
MATRICES = SIZES | {"dense": Tensor("stack m n"), "marks": present("stack m n")}


def _csr(g: Builder, dense: Array, marks: Array) -> Any:
    return g.SparseTensorToCSRSparseMatrix(*sparse(dense, marks == 0))


def _masked(dense: Array, marks: Array) -> Array:
    return np.where(marks == 0, dense, 0)


spec(
    "SparseTensorToCSRSparseMatrix",
    "CSRSparseMatrixToDense",
    domain=MATRICES,
    build=lambda g, dense, marks: g.CSRSparseMatrixToDense(_csr(g, dense, marks), type=g.type),
    reference=_masked,
    accuracy="copied",
)
spec(
    "DenseToCSRSparseMatrix",
    "CSRSparseMatrixToSparseTensor",
    domain=MATRICES,
    build=lambda g, dense, marks: g.CSRSparseMatrixToSparseTensor(
        g.DenseToCSRSparseMatrix(dense, where(marks)), type=g.type
    ),
    reference=lambda dense, marks: sparse(dense, marks == 0),
    accuracy="copied",
)


def _components(dense: Array, marks: Array, index: int) -> tuple[Array, ...]:
    matrix, is_there = (dense[index], marks[index] == 0) if dense.ndim == 3 else (dense, marks == 0)
    return splits_of(is_there.sum(axis=1)), np.nonzero(is_there)[1], matrix[is_there]


spec(
    {"CSRSparseMatrixComponents": _components},
    domain=MATRICES | {"index": lambda stack: between(0, max(stack, default=1) - 1)},
    build=lambda g, dense, marks, index: g.op(_csr(g, dense, marks), index, type=g.type),
    accuracy="copied",
    invalid=[{"index": 3}, {"index": -1}],
)
spec(
    "SparseMatrixNNZ",
    domain=MATRICES | {"dense": Tensor("stack m n", dtype="float32")},
    build=lambda g, dense, marks: g.op(_csr(g, dense, marks)),
    reference=lambda marks: (marks == 0).sum(axis=(-2, -1)),
    accuracy="copied",
)


def _turned(matrices: Array, is_transposed: bool, is_adjoint: bool) -> Array:
    return adjoint(matrices) if is_adjoint else matrices.swapaxes(-1, -2) if is_transposed else matrices


spec(
    "SparseMatrixTranspose",
    domain=MATRICES,
    build=lambda g, dense, marks, conjugate: g.CSRSparseMatrixToDense(
        g.op(_csr(g, dense, marks), type=g.type, conjugate=conjugate), type=g.type
    ),
    reference=lambda dense, marks, conjugate: _turned(_masked(dense, marks), True, conjugate),
    sweep=["type"],
    accuracy="exact",
)

FACTORS = SIZES | {
    "adjoint_a": lambda transpose_a: False if transpose_a else OneOf(False, True),
    "adjoint_b": lambda transpose_b: False if transpose_b else OneOf(False, True),
    "left_dims": lambda stack, m, k, transpose_a, adjoint_a: stack + ((k, m) if transpose_a or adjoint_a else (m, k)),
    "right_dims": lambda stack, k, n, transpose_b, adjoint_b: stack + ((n, k) if transpose_b or adjoint_b else (k, n)),
    "left": Tensor("left_dims"),
    "right": Tensor("right_dims"),
    "marks": present("left_dims"),
}


def _product(left: Array, marks: Array, right: Array, **attrs: Any) -> Array:
    a, is_there = (
        _turned(part, attrs["transpose_a"], attrs["adjoint_a"]) for part in (_masked(left, marks), marks == 0)
    )
    product = sparse_product(a, is_there, _turned(right, attrs["transpose_b"], attrs["adjoint_b"]))
    product = product.conj() if attrs.get("conjugate_output") else product
    return _turned(product, attrs.get("transpose_output", False), False)


spec(
    {"SparseMatrixMatMul": _product},
    # A matrix with no rows kills the process, which is slow to restart, so only one dtype tries that.
    domain=FACTORS | {"m": lambda dtype: Size(int(dtype is not DType.float32), 150)},
    build=lambda g, left, marks, right, attrs: g.op(_csr(g, left, marks), right, **attrs),
    accuracy="terms",
    invalid=[{"transpose_a": True, "adjoint_a": True}, {"right": lambda k: Tensor([k + 1, 2])}],
)
spec(
    "SparseMatrixSparseMatMul",
    domain=FACTORS
    | {
        "left": Tensor("left_dims", special="finite"),
        "right": Tensor("right_dims", special="finite"),
        "right_marks": present("right_dims"),
    },
    build=lambda g, left, marks, right, right_marks, attrs: g.CSRSparseMatrixToDense(
        g.op(_csr(g, left, marks), _csr(g, right, right_marks), **attrs), type=g.type
    ),
    reference=lambda left, marks, right, right_marks, **attrs: _product(
        left, marks, _masked(right, right_marks), **attrs
    ),
    sweep=["type"],
    accuracy="terms",
)


def _positive_definite(dense: Array, marks: Array) -> Array:
    lower = np.tril(_masked(dense, marks), -1)
    outer = lower + adjoint(lower)
    return np.asarray(outer + np.eye(dense.shape[-1]) * (abs(outer).sum(axis=-1, keepdims=True) + 1))


def _of_nonzeros(g: Builder, matrices: Array, dtype: Any) -> Any:
    return _csr(g, array(matrices, dtype), matrices == 0)


def _cholesky(matrices: Array, permutation: Array) -> Array:
    rows = np.take_along_axis(matrices, permutation[..., :, None], axis=-2)
    return np.linalg.cholesky(np.take_along_axis(rows, permutation[..., None, :], axis=-1))


SQUARE = SIZES | {
    "n": Size(1, 67),
    "dense": Tensor("stack n n", step=0.25, special="none"),
    "marks": present("stack n n"),
    "matrices": _positive_definite,
}
spec(
    {"SparseMatrixSparseCholesky": _cholesky},
    domain=SQUARE | {"permutation": lambda stack, n, random: random.random((*stack, n)).argsort()},
    build=lambda g, matrices, permutation: g.CSRSparseMatrixToDense(
        g.op(_of_nonzeros(g, matrices, g.type), permutation, type=g.type), type=g.type
    ),
    sweep=["type"],
    accuracy="largest",
    invalid=[{"matrices": lambda n: np.ones((n, n))}],
)
spec(
    "SparseMatrixOrderingAMD",
    domain=SQUARE | {"dense": Tensor("stack n n", dtype="float32", special="none")},
    build=lambda g, matrices: g.op(_of_nonzeros(g, matrices, "float32")),
    observe=lambda outputs: np.sort(outputs[0]),
    reference=lambda stack, n: np.broadcast_to(np.arange(n), (*stack, n)),
    claim="each order is a permutation",
)
