"""Factorizations, on generated inputs. The factors are not unique, so what is checked is that residuals vanish."""

from collections.abc import Callable
from typing import Any

import numpy as np

from opdoc.cases.generated.values import is_inexact, limits
from opdoc.cases.kit import Accuracy, Array, Dims, OneOf, Size, Tensor, spec
from opdoc.cases.linalg._conditioning import divided, hermitian, is_finite, largest, or_identity, shuffled
from opdoc.cases.linalg._matrices import adjoint_of
from opdoc.model import DType

# From the matrices, divided by their largest elements, the outputs, a function that divides alike, and the attrs.
Residuals = Callable[[Array, list[Array], Callable[[Array], Array], dict[str, Any]], list[Array]]


def _departure(columns: Array, count: int) -> Array:
    """From being `count` orthonormal columns."""
    return np.asarray(adjoint_of(columns) @ columns - np.eye(columns.shape[-1]) + (columns.shape[-1] != count))


def _qr(a: Array, outputs: list[Array], scaled: Callable[[Array], Array], attrs: dict[str, Any]) -> list[Array]:
    q, r = outputs
    count = a.shape[-2] if attrs.get("full_matrices") else min(a.shape[-2:])
    return [q @ scaled(r) - a, _departure(q, count), 1.0 * (np.tril(r, -1) != 0)]


def _lu(a: Array, outputs: list[Array], scaled: Callable[[Array], Array], attrs: dict[str, Any]) -> list[Array]:
    lu, order = outputs
    lower, upper = np.tril(lu, -1) + np.eye(a.shape[-1]), scaled(np.triu(lu))
    product = lower @ upper - np.take_along_axis(a, order[..., None], axis=-2)
    return [divided(product, largest(upper)), 1.0 * (np.sort(order) != np.arange(a.shape[-1]))[..., None]]


def _svd(a: Array, outputs: list[Array], scaled: Callable[[Array], Array], attrs: dict[str, Any]) -> list[Array]:
    (s, u, v), count = outputs, min(a.shape[-2:])
    values = scaled(s[..., None, :])
    residuals = [values - np.linalg.svd(a, compute_uv=False)[..., None, :]]
    if not attrs.get("compute_uv", True):
        return residuals
    counts = a.shape[-2:] if attrs.get("full_matrices") or "max_iter" in attrs else (count, count)
    return [*residuals, u[..., :count] * values @ adjoint_of(v[..., :count]) - a, *map(_departure, (u, v), counts)]


def _eigh(a: Array, outputs: list[Array], scaled: Callable[[Array], Array], attrs: dict[str, Any]) -> list[Array]:
    values, vectors = scaled(outputs[0][..., None, :]), outputs[1]
    whole = hermitian(a if attrs.get("lower", True) else adjoint_of(a))
    residuals = [values - np.linalg.eigvalsh(whole)[..., None, :]]
    if not attrs.get("compute_v", True):
        return residuals
    return [*residuals, whole @ vectors - vectors * values, _departure(vectors, a.shape[-1])]


def _eig(a: Array, outputs: list[Array], scaled: Callable[[Array], Array], attrs: dict[str, Any]) -> list[Array]:
    """Eigenvalues may be ill conditioned, but the sums of their powers are not."""
    values, vectors = scaled(outputs[0][..., None, :]), outputs[1]
    traces = (np.trace(each, axis1=-2, axis2=-1)[..., None, None] for each in (a, a @ a))
    residuals = [
        ((values**power).sum(axis=-1, keepdims=True) - trace) / max(a.shape[-1], 1) ** (power - 1)
        for power, trace in enumerate(traces, 1)
    ]
    if not attrs.get("compute_v", True):
        return residuals
    return [*residuals, a @ vectors - vectors * values, np.linalg.norm(vectors, axis=-2, keepdims=True) - 1]


def _worst_of(residuals: Residuals) -> Callable[..., Any]:
    def observe(outputs: list[Array], attrs: dict[str, Any], dtype: DType, matrices: Array) -> tuple[Array, Array]:
        size, info = largest(matrices), limits(dtype)
        found = residuals(divided(or_identity(matrices), size), outputs, lambda x: divided(x, size), attrs)
        worst = np.max([abs(each).max(axis=(-2, -1), keepdims=True, initial=0) for each in found], axis=0)
        # The dtype must have room for the factors.
        has_room = (size * max(matrices.shape[-2:]) < info.max) & ((size == 0) | (size > info.tiny / info.eps))
        is_nan_lost = np.isnan(matrices).any() and all(np.isfinite(each).all() for each in outputs)
        return np.where(is_finite(matrices) & has_room, worst, 0.0), np.array(is_nan_lost)

    return observe


def _factorization(
    op: str, residuals: Residuals, claim: str, matrices: Any, most: int, refuses_nan: bool = False, **entries: Any
) -> None:
    is_xla_only = op.startswith("Xla")
    spec(
        op,
        domain={
            "batch": Dims(max_rank=2, size=Size(high=3), usual_rank=1),
            **dict.fromkeys("mn", Size(high=most)),
            0: matrices,
            "matrices": (lambda a: a) if is_xla_only else (lambda input: input),
            **entries,
        },
        observe=_worst_of(residuals),
        reference=lambda matrices: (np.zeros((*matrices.shape[:-2], 1, 1)), False),
        claim=f"{claim}, and a NaN is not lost",
        accuracy=Accuracy(lambda matrices: 1 + max(matrices.shape[-2:]) / 2),
        dtypes=["float32"] if is_xla_only else is_inexact,  # Each of their shapes takes long to compile.
        needs="xla" if is_xla_only else "",
        invalid=[{0: np.full((2, 2), np.nan)}] * refuses_nan,
    )


ANY_SHAPE, SQUARE, FINITE = Tensor("batch m n"), Tensor("batch m m"), Tensor("batch m m", special="finite")
JACOBI: dict[str, Any] = {"max_iter": OneOf(100, 30), "epsilon": lambda dtype: float(limits(dtype).eps)}
SINGULAR = "U·S·V* gives A back, with the singular values in order and orthonormal columns"
EIGEN = "A·V equals V·E, with the eigenvalues in order and orthonormal columns"

_factorization("Qr", _qr, "Q·R gives A back, with Q orthonormal and R triangular", ANY_SHAPE, 37)
_factorization("Svd", _svd, SINGULAR, ANY_SHAPE, 19)
_factorization("XlaSvd", _svd, SINGULAR, ANY_SHAPE, 5, precision_config="", **JACOBI)
_factorization("SelfAdjointEigV2", _eigh, EIGEN, lambda noise: hermitian(noise), 19, noise=SQUARE)
_factorization("XlaSelfAdjointEig", _eigh, EIGEN, FINITE, 5, **JACOBI)
_factorization(
    "Eig",
    _eig,
    "A·V equals V·E, with eigenvectors of length 1",
    FINITE,
    19,
    refuses_nan=True,
    Tout=lambda dtype: "complex64" if limits(dtype).bits == 32 else "complex128",
)
_factorization(
    "Lu",
    _lu,
    "L·U is A with its rows in the order p",
    shuffled,
    37,
    refuses_nan=True,
    noise=FINITE,
)
