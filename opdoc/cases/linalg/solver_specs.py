"""Linear systems and functions of matrices, on generated inputs.

Each matrix is made from `noise`, whose magnitude, infinities and NaNs it keeps, but is well conditioned.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from opdoc.cases.generated.values import limits
from opdoc.cases.kit import Accuracy, Array, Dims, OneOf, Partial, Size, Tensor, spec
from opdoc.cases.linalg._conditioning import hermitian, is_finite, largest, near_identity, or_identity, shuffled
from opdoc.cases.linalg._matrices import (
    adjoint_of,
    apply_to_eigenvalues,
    band,
    cholesky_gradient,
    diagonals_of,
    from_diagonals,
)
from opdoc.model import DType


def _triangle(matrices: Array, lower: bool) -> Array:
    return np.tril(matrices) if lower else np.triu(matrices)


def _triangular(noise: Array, dtype: DType, lower: bool = True) -> Array:
    """The half that must not be read holds noise."""
    is_read = _triangle(np.ones(noise.shape, bool), lower)
    return np.where(is_read, near_identity(_triangle(noise, lower), dtype), noise)


def _of_finite(function: Callable[[Array], Any], matrices: Array) -> Partial:
    """What an infinity or a NaN gives depends on the algorithm."""
    return Partial(function(or_identity(matrices)), unspecified=~is_finite(matrices))


def _of_both(function: Callable[[Array, Array], Any], matrices: Array, rhs: Array, dtype: DType) -> Partial:
    """The right-hand side must leave the dtype some room for the steps on the way."""
    size, info = largest(rhs), limits(dtype)
    part = _of_finite(lambda finite: function(finite, np.where(is_finite(rhs), rhs, 0)), matrices)
    lacks_room = (size > info.max / 64) | ((size > 0) & (size < info.tiny / info.eps))
    return Partial(part.value, unspecified=part.unspecified | ~is_finite(rhs), undefined=lacks_room)


def _solve(matrix: Array, rhs: Array, dtype: DType, adjoint: bool = False) -> Partial:
    return _of_both(np.linalg.solve, adjoint_of(matrix) if adjoint else matrix, rhs, dtype)


SQUARE = {
    "batch": Dims(max_rank=2, size=Size(high=5), usual_rank=1),
    "m": Size(high=37),
    "noise": Tensor("batch m m"),
}
SYSTEM = SQUARE | {"k": Size(high=37), "rhs": Tensor("batch m k")}
BROADCAST = SYSTEM | {"noise": Tensor("~batch m m"), "rhs": Tensor("~batch m k")}
SOLVED = Accuracy("largest", factor=4)


def _zeros(batch: tuple[int, ...], m: int) -> Array:
    return np.zeros((*batch, m, m))


spec(
    "MatrixInverse",
    domain=SQUARE | {"noise": Tensor("batch m m", special="finite"), "input": shuffled},
    reference=lambda input, adjoint: _of_finite(np.linalg.inv, adjoint_of(input) if adjoint else input),
    accuracy=SOLVED,
)
spec("MatrixSolve", domain=SYSTEM | {0: shuffled}, reference=_solve, accuracy=SOLVED, invalid=[{0: _zeros}])
spec(
    "MatrixTriangularSolve",
    domain=BROADCAST | {"matrix": _triangular},
    reference=lambda matrix, rhs, lower, dtype, adjoint: _solve(_triangle(matrix, lower), rhs, dtype, adjoint),
    accuracy=SOLVED,
)


def _packed_bands(noise: Array, dtype: DType, offsets: tuple[int, ...]) -> Array:
    return diagonals_of(near_identity(band(noise, -offsets[-1], offsets[0]), dtype), *offsets)


def _band_offsets(m: int, lower: bool) -> OneOf:
    return OneOf(*(tuple(range(0, -count, -1) if lower else range(count - 1, -1, -1)) for count in (min(m, 2), 1, m)))


spec(
    "BandedTriangularSolve",
    domain=BROADCAST
    | {
        "batch": Dims(max_rank=2, size=Size(1, 5), usual_rank=1),
        "m": Size(1, 37),
        "k": Size(1, 37),
        "noise": Tensor("~batch m m", special="finite"),
        "offsets": _band_offsets,
        "matrix": _packed_bands,
    },
    reference=lambda matrix, rhs, offsets, dtype, adjoint: _solve(
        from_diagonals(matrix, *offsets), rhs, dtype, adjoint
    ),
    accuracy=SOLVED,
)


def _tridiagonal(noise: Array, dtype: DType, needs_pivoting: bool) -> Array:
    if not needs_pivoting:
        return _packed_bands(noise, dtype, (1, 0, -1))
    pairs = np.arange(noise.shape[-1]) // 2
    exchanged = np.minimum(np.arange(len(pairs)) ^ 1, len(pairs) - 1)
    blocks = np.where(pairs == pairs[:, None], np.triu(noise), 0)
    return diagonals_of(near_identity(blocks, dtype)[..., exchanged, :], 1, 0, -1)


spec(
    "TridiagonalSolve",
    domain=SYSTEM
    | {
        "needs_pivoting": lambda partial_pivoting: OneOf(False, True) if partial_pivoting else False,
        "partial_pivoting": OneOf(False, True),
        "perturb_singular": lambda partial_pivoting: OneOf(False, True) if partial_pivoting else False,
        "diagonals": _tridiagonal,
    },
    reference=lambda diagonals, rhs, dtype: _solve(from_diagonals(diagonals, 1, 0, -1), rhs, dtype),
    accuracy=SOLVED,
)


def _least_squares(matrix: Array, rhs: Array, l2_regularizer: float, fast: bool, dtype: DType) -> Partial:
    def solve(a: Array, b: Array) -> Any:
        u, s, vh = np.linalg.svd(a, full_matrices=False)
        gains = 1 / (s + l2_regularizer * fast / s)  # The slow method ignores the regularizer.
        return adjoint_of(vh) * gains[..., None, :] @ (adjoint_of(u) @ b)

    return _of_both(solve, matrix, rhs, dtype)


spec(
    "MatrixSolveLs",
    domain=SYSTEM
    | {"n": Size(high=37), "noise": Tensor("batch m n"), "matrix": shuffled, "l2_regularizer": OneOf(0.5, 0.0)},
    reference=_least_squares,
    accuracy=SOLVED,
)
spec(
    "Cholesky",
    domain=SQUARE | {"input": lambda noise, dtype: np.tril(near_identity(hermitian(noise), dtype)) + np.triu(noise, 1)},
    reference=lambda input: _of_finite(np.linalg.cholesky, hermitian(input)),
    accuracy=SOLVED,
)
spec(
    "CholeskyGrad",
    domain=SQUARE | {"l": _triangular, "grad": Tensor("batch m m")},
    reference=lambda factor, grad, dtype: _of_both(cholesky_gradient, np.tril(factor), np.tril(grad), dtype),
    accuracy=SOLVED,
)

FUNCTIONS = SQUARE | {"m": Size(high=37), "input": near_identity}
for name, function in (("MatrixSquareRoot", np.sqrt), ("MatrixLogarithm", np.log)):
    spec(
        name,
        domain=FUNCTIONS,
        reference=lambda input, function=function: _of_finite(lambda a: apply_to_eigenvalues(function, a), input),
        accuracy=Accuracy(
            lambda input, op: largest(input) ** 0.5 if op == "MatrixSquareRoot" else 1 + abs(np.log(largest(input))),
            factor=8,
        ),
    )


def _perhaps_singular(noise: Array, dtype: DType, is_singular: bool, random: np.random.Generator) -> Array:
    is_dropped = is_singular & (np.arange(noise.shape[-1]) == noise.shape[-1] // 2)
    return np.where(is_dropped, 0, shuffled(noise, dtype, random))


def _determinant(input: Array, op: str) -> tuple[Partial, ...]:
    sign, logarithm = np.linalg.slogdet(or_identity(input))
    parts = (sign, logarithm) if op.startswith("Log") else (np.linalg.det(or_identity(input)),)
    return tuple(Partial(part, unspecified=~is_finite(input)[..., 0, 0]) for part in parts)


DETERMINANTS = SQUARE | {"is_singular": OneOf(False, True), "input": _perhaps_singular}
spec(
    "MatrixDeterminant",
    domain=DETERMINANTS,
    reference=_determinant,
    # NumPy's own goes by way of the logarithm.
    accuracy=Accuracy(lambda input, op, m: _determinant(input, op)[0].value * (1 + m / 4), at_least=1e-12),
)
spec("LogMatrixDeterminant", domain=DETERMINANTS, reference=_determinant, accuracy=Accuracy(lambda m: 1 + m / 2))
