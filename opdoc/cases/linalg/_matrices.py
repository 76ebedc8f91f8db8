"""Parts and functions of matrices, in batches."""

from collections.abc import Callable
from typing import Any

import numpy as np

from opdoc.cases.kit import Array


def adjoint_of(matrices: Array) -> Array:
    return matrices.conj().swapaxes(-1, -2)


def band(matrices: Array, below: int, above: int) -> Array:
    return np.triu(np.tril(matrices, above), -below)


def diagonals_of(matrices: Array, *offsets: int) -> Array:
    """One diagonal a row, each element in the column of its row of the matrix."""
    rows = np.arange(matrices.shape[-1])
    columns = rows + np.array(offsets)[:, None]
    return np.where((columns >= 0) & (columns < len(rows)), matrices[..., rows, columns % max(len(rows), 1)], 0)


def from_diagonals(diagonals: Array, *offsets: int) -> Array:
    rows, columns = np.indices((diagonals.shape[-1],) * 2)
    matrices = np.zeros((*diagonals.shape[:-2], *rows.shape), diagonals.dtype)
    for number, offset in enumerate(offsets):
        matrices = np.where(columns - rows == offset, diagonals[..., number, :, None], matrices)
    return matrices


def apply_to_eigenvalues(function: Callable[[Array], Any], matrices: Array) -> Any:
    values, vectors = np.linalg.eig(matrices.astype(complex))
    result = vectors * function(values)[..., None, :] @ np.linalg.inv(vectors)
    return result if matrices.dtype.kind == "c" else result.real


def cholesky_gradient(factor: Array, grad: Array) -> Array:
    inverse, product = np.linalg.inv(np.tril(factor)), adjoint_of(np.tril(factor)) @ np.tril(grad)
    one_sided = adjoint_of(inverse) @ (np.tril(product) - band(product, 0, 0) / 2) @ inverse
    return np.asarray((one_sided + adjoint_of(one_sided)) / 2)
