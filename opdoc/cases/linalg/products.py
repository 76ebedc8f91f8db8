"""Products of matrices and vectors."""

import numpy as np

from opdoc.cases.kit import Builder, case, wide


@case("MatMul", dtype="float32")
def two_matrices(g: Builder) -> None:
    a, b = g.sample(2, 3), g.sample(3, 2)
    g.expect(g.MatMul(a, b), wide(a) @ wide(b))


@case("MatMul", "SparseMatMul")
def both_transposed(g: Builder) -> None:
    a, b = g.sample(3, 2), g.sample(4, 3)
    g.expect(g.op(a, b, transpose_a=True, transpose_b=True), wide(a).T @ wide(b).T)


@case("MatMul", refused="Dimensions must be equal|Matrix size-incompatible")
def inner_sizes_differ(g: Builder) -> None:
    g.fetch(g.MatMul(g.sample(2, 3), g.sample(2, 3)))


@case("MatMul", refused="must be rank 2|ndims must be|not a matrix")
def vector_is_no_matrix(g: Builder) -> None:
    g.fetch(g.MatMul(g.sample(2, 3), g.sample(3)))


@case("SparseMatMul", dtype="float32", sweep="Ta")
def mostly_zeros(g: Builder) -> None:
    a, b = g.array([[0, 2, 0], [0, 0, -1.5]]), g.sample(3, 2, dtype="float32")
    g.expect(g.SparseMatMul(a, b, a_is_sparse=True), wide(a) @ wide(b))


@case("BatchMatMul", dtype="float32")
def two_pairs(g: Builder) -> None:
    x, y = g.sample(2, 2, 3), g.sample(2, 3, 1)
    g.expect(g.BatchMatMul(x, y), wide(x) @ wide(y))


@case("BatchMatMulV2", dtype="float32")
def batch_is_broadcast(g: Builder) -> None:
    x, y = g.sample(2, 2, 3), g.sample(3, 1)
    g.expect(g.BatchMatMulV2(x, y), wide(x) @ wide(y))


@case("BatchMatMul", "BatchMatMulV2")
def adjoints_conjugate(g: Builder) -> None:
    x, y = g.sample(1, 3, 2, dtype="complex64"), g.sample(1, 1, 3, dtype="complex64")
    g.expect(g.op(x, y, adj_x=True, adj_y=True), (wide(y) @ wide(x)).conj().swapaxes(1, 2))


@case("BatchMatMulV3", dtype="float32", sweep="Ta")
def second_is_adjoint(g: Builder) -> None:
    x, y = g.sample(2, 2, 3), g.sample(1, 3)
    g.expect(g.BatchMatMulV3(x, y, Tout="int32" if x.itemsize == 1 else g.type, adj_y=True), wide(x) @ wide(y).conj().T)


@case("BatchMatMulV3")
def int8_summed_in_int32(g: Builder) -> None:
    x, y = g.array([[100, -120]], "int8"), g.array([[90], [-50]], "int8")
    g.expect(g.BatchMatMulV3(x, y, Tout="int32"), [[15000]])


@case("Einsum", dtype="float32")
def product_transposed(g: Builder) -> None:
    if g.dtype.kind in "bO":
        g.skip("the dtype has no such arithmetic")
    a, b = g.sample(2, 3), g.sample(3, 2)
    g.expect(g.Einsum([a, b], equation="ij,jk->ki"), (wide(a) @ wide(b)).T)


@case("Einsum")
def trace_of_each_matrix(g: Builder) -> None:
    x = g.sample(2, 2, 2)
    g.expect(g.Einsum([x], equation="...ii->..."), np.trace(wide(x), axis1=1, axis2=2))


@case("Cross", dtype="float32")
def of_two_vectors(g: Builder) -> None:
    a, b = g.sample(3), g.sample(3)
    g.expect(g.Cross(a, b), np.cross(wide(a), wide(b)))
