"""Linear systems, factorizations and functions of matrices."""

from typing import Any

import numpy as np

from opdoc.cases.kit import Array, Builder, case, close, wide
from opdoc.cases.linalg._matrices import adjoint_of, apply_to_eigenvalues, band, cholesky_gradient, diagonals_of

_JACOBI = {"max_iter": 100, "epsilon": 1e-12}


def _invertible(g: Builder) -> Array:
    """A 3x3 matrix whose large diagonal keeps it well conditioned."""
    return g.array(wide(g.sample(3, 3, high=1.25)) + 5 * np.eye(3))


def _positive_definite(g: Builder) -> Array:
    part = np.tril(wide(g.sample(3, 3, high=1.25)), -1)
    return g.array(part + adjoint_of(part) + np.diag([4, 6, 9]))


def _product(a: Array, b: Array) -> Array:
    """Keeps the dtype, and so the tolerance, of `a`."""
    return (wide(a) @ wide(b)).astype(a.dtype)


def _is_orthonormal(columns: Array) -> bool:
    """The error of each inner product is relative to the columns' length, which is one."""
    products = _product(adjoint_of(columns), columns)
    return close((wide(products) + 1 - np.eye(len(products))).astype(products.dtype), np.ones(products.shape))


@case("MatrixDeterminant", dtype="float32")
def of_one_matrix(g: Builder) -> None:
    a = _invertible(g)
    g.expect(g.MatrixDeterminant(a), np.linalg.det(wide(a)))


@case("LogMatrixDeterminant", dtype="float32")
def of_a_negative_determinant(g: Builder) -> None:
    a = _invertible(g)[[1, 0, 2]]
    g.expect(g.LogMatrixDeterminant(a), np.linalg.slogdet(wide(a)))


@case("MatrixInverse", dtype="float32")
def of_a_square_matrix(g: Builder) -> None:
    a = _invertible(g)
    g.expect(g.MatrixInverse(a), np.linalg.inv(wide(a)))


@case("MatrixInverse")
def of_the_adjoint(g: Builder) -> None:
    a = _invertible(g)
    g.expect(g.MatrixInverse(a, adjoint=True), np.linalg.inv(wide(a).T))


@case("MatrixInverse", refused="not invertible")
def singular_matrix(g: Builder) -> None:
    g.fetch(g.MatrixInverse(g.array([[1, 2], [2, 4]])))


@case("MatrixSolve", dtype="float32")
def three_equations(g: Builder) -> None:
    a, b = _invertible(g), g.sample(3, 1)
    g.expect(g.MatrixSolve(a, b), np.linalg.solve(wide(a), wide(b)))


@case("MatrixSolve")
def with_the_adjoint(g: Builder) -> None:
    a, b = _invertible(g), g.sample(3, 2)
    g.expect(g.MatrixSolve(a, b, adjoint=True), np.linalg.solve(wide(a).T, wide(b)))


@case("MatrixTriangularSolve", dtype="float32")
def upper_part_is_ignored(g: Builder) -> None:
    a, b = _invertible(g), g.sample(3, 1)
    g.expect(g.op(a, b), np.linalg.solve(np.tril(wide(a)), wide(b)))


@case("MatrixTriangularSolve")
def adjoint_of_the_upper_part(g: Builder) -> None:
    a, b = _invertible(g), g.sample(3, 2)
    g.expect(g.op(a, b, lower=False, adjoint=True), np.linalg.solve(np.triu(wide(a)).T, wide(b)))


@case("BandedTriangularSolve", dtype="float32")
def two_lower_bands(g: Builder) -> None:
    a, b = _invertible(g), g.sample(3, 1)
    g.expect(g.op(diagonals_of(a, 0, -1), b), np.linalg.solve(band(wide(a), 1, 0), wide(b)))


@case("BandedTriangularSolve")
def adjoint_of_two_upper_bands(g: Builder) -> None:
    a, b = _invertible(g), g.sample(3, 1)
    g.expect(g.op(diagonals_of(a, 1, 0), b, lower=False, adjoint=True), np.linalg.solve(band(wide(a), 0, 1).T, wide(b)))


@case("TridiagonalMatMul", dtype="float32")
def times_a_matrix(g: Builder) -> None:
    a, b = g.sample(3, 3), g.sample(3, 2)
    g.expect(g.op(*(diagonals_of(a, k) for k in (1, 0, -1)), b), band(wide(a), 1, 1) @ wide(b))


@case("TridiagonalSolve", dtype="float32")
def without_pivoting(g: Builder) -> None:
    a, b = _invertible(g), g.sample(3, 1)
    g.expect(g.op(diagonals_of(a, 1, 0, -1), b, partial_pivoting=False), np.linalg.solve(band(wide(a), 1, 1), wide(b)))


@case("TridiagonalSolve")
def zero_on_the_diagonal(g: Builder) -> None:
    a, b = g.array([[0, 2, 0], [1, 1, 3], [0, -1, 2]]), g.sample(3, 1)
    g.expect(g.op(diagonals_of(a, 1, 0, -1), b), np.linalg.solve(wide(a), wide(b)))


@case("MatrixSolveLs", dtype="float32")
def regularized_fit(g: Builder) -> None:
    a, b = _invertible(g)[:, :2], g.sample(3, 1)
    normal = adjoint_of(wide(a)) @ wide(a) + 0.5 * np.eye(2)
    g.expect(g.MatrixSolveLs(a, b, 0.5), np.linalg.solve(normal, adjoint_of(wide(a)) @ wide(b)))


@case("MatrixSolveLs")
def least_norm_when_rank_is_short(g: Builder) -> None:
    a, b = g.array([[1, 0], [2, 0], [-1, 0]]), g.sample(3, 1)
    g.expect(g.MatrixSolveLs(a, b, 0.0, fast=False), np.linalg.pinv(wide(a)) @ wide(b))


@case("Cholesky", dtype="float32")
def of_a_positive_definite_matrix(g: Builder) -> None:
    a = _positive_definite(g)
    g.expect(g.Cholesky(a), np.linalg.cholesky(wide(a)))


@case("CholeskyGrad", dtype="float32")
def with_respect_to_the_matrix(g: Builder) -> None:
    factor, grad = g.array(np.tril(_invertible(g))), g.array(np.tril(g.sample(3, 3)))
    g.expect(g.CholeskyGrad(factor, grad), cholesky_gradient(wide(factor), wide(grad)))


@case("Lu", dtype="float32")
def with_rows_exchanged(g: Builder) -> None:
    a = _invertible(g)[[1, 2, 0]]
    lu, p = g.Lu(a)
    g.expect(p, [2, 0, 1])
    g.check("L·U is A with its rows in the order p", lambda lu, p: close(_product_of_parts(lu), a[p]), lu, p)


def _product_of_parts(lu: Array) -> Any:
    return (np.tril(lu, -1) + np.eye(len(lu), dtype=lu.dtype)) @ np.triu(lu)


def _factor_qr(g: Builder, columns: int, **attrs: bool) -> None:
    a = g.sample(3, 2)
    q, r = g.Qr(a, **attrs)
    size = abs(a).max()  # A factorization's error is relative to the matrix, not to each element.
    g.check("Q·R gives A back", lambda q, r: close(_product(q, r) / size, a / size), q, r)
    g.check(f"Q has {columns} orthonormal columns", lambda q: q.shape[1] == columns and _is_orthonormal(q), q)
    g.check("R is upper triangular", lambda r: np.tril(r, -1) == 0, r)


@case("Qr", dtype="float32", varies="device")
def of_a_tall_matrix(g: Builder) -> None:
    _factor_qr(g, 2)


@case("Qr", varies="device")
def with_a_square_q(g: Builder) -> None:
    _factor_qr(g, 3, full_matrices=True)


def _expect_svd(g: Builder, a: Array, s: Any, u: Any, v: Any) -> None:
    g.expect(s, np.linalg.svd(wide(a), compute_uv=False))
    g.check("U·S·V* gives A back", lambda s, u, v: close(_product(u[:, :2] * s, adjoint_of(v)), a), s, u, v)
    g.check("U and V have orthonormal columns", lambda u, v: _is_orthonormal(u) and _is_orthonormal(v), u, v)


@case("Svd", dtype="float32", varies="device")
def thin_factors(g: Builder) -> None:
    a = g.sample(3, 2)
    _expect_svd(g, a, *g.Svd(a))


@case("Svd", varies="device")
def full_factors(g: Builder) -> None:
    a = g.sample(3, 2)
    s, u, v = g.Svd(a, full_matrices=True)
    _expect_svd(g, a, s, u, v)
    g.check("U is square", lambda u: u.shape == (3, 3), u)


@case("XlaSvd", dtype="float32", varies="device")
def by_jacobi_rotations(g: Builder) -> None:
    if not (g.type.is_floating or g.type.is_complex):
        g.skip("the factors are not integers")
    a = g.sample(3, 2)
    _expect_svd(g, a, *g.XlaSvd(a, precision_config="", **_JACOBI))


def _check_eigenvectors(g: Builder, a: Array, e: Any, v: Any) -> None:
    g.check("A·V equals V·E", lambda e, v: close(v * e, wide(a) @ wide(v)), e, v)
    g.check("each eigenvector has length 1", lambda v: close(np.sum(v * v.conj(), axis=0), np.ones(len(a))), v)


@case({"SelfAdjointEigV2": {}}, dtype="float32", varies="device")
@case({"XlaSelfAdjointEig": {"lower": True, **_JACOBI}}, dtype="float32", varies="device")
def of_a_symmetric_matrix(g: Builder, attrs: dict[str, Any]) -> None:
    if not (g.type.is_floating or g.type.is_complex):
        g.skip("eigenvalues are not integers")
    corner = 1j if g.type.is_complex else 1
    a = g.array([[4, 1, corner], [1, 6, 1], [np.conj(corner), 1, 9]])
    e, v = g.op(a, **attrs)
    g.expect(e, np.linalg.eigvalsh(wide(a)))
    _check_eigenvectors(g, a, e, v)


@case("SelfAdjointEigV2", varies="device")
def in_double_precision(g: Builder) -> None:
    a = g.array([[4, 1, -1], [1, 6, 0.5], [-1, 0.5, 9]], "float64")
    _check_eigenvectors(g, a, *g.SelfAdjointEigV2(a))


@case("Eig", dtype="float32")
def of_a_scaled_rotation(g: Builder) -> None:
    a = g.array([[1, -4], [1, 1]])
    e, v = g.Eig(a, Tout=np.result_type(a, np.complex64))
    g.check("the eigenvalues are 1 ± 2i", lambda e: close(e[np.argsort(e.imag)], [1 - 2j, 1 + 2j]), e)
    _check_eigenvectors(g, a, e, v)


@case("MatrixSquareRoot", dtype="float32")
def principal_root(g: Builder) -> None:
    a = _invertible(g)
    g.expect(g.MatrixSquareRoot(a), apply_to_eigenvalues(np.sqrt, wide(a)))


@case("MatrixLogarithm", dtype="complex64")
def principal_logarithm(g: Builder) -> None:
    a = _invertible(g)
    g.expect(g.MatrixLogarithm(a), apply_to_eigenvalues(np.log, wide(a)))


_VALUES_ONLY = {"Svd": {"compute_uv": False}, "SelfAdjointEigV2": {"compute_v": False}}


@case(_VALUES_ONLY, {"Eig": {"compute_v": False, "Tout": "complex64"}}, varies="device")
def gives_no_vectors_unless_asked(g: Builder, attrs: dict[str, object]) -> None:
    vectors = g.op(g.array([[2, 1], [1, 3]]), **attrs)[1]
    g.check("there is no matrix of vectors", lambda rank: rank < 2, g.Rank(vectors))
