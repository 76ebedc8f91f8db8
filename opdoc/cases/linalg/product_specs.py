"""Products of matrices and vectors, on generated inputs."""

import re
from typing import Any

import numpy as np

from opdoc.cases.generated.values import limits
from opdoc.cases.kit import Accuracy, Array, OneOf, Size, Tensor, spec
from opdoc.cases.linalg._matrices import adjoint_of
from opdoc.model import DType


def _product(a: Array, b: Array, transpose_a: bool, transpose_b: bool) -> Any:
    return (a.T if transpose_a else a) @ (b.T if transpose_b else b)


MATRICES = {
    "a": lambda transpose_a: Tensor("k m" if transpose_a else "m k"),
    "b": lambda transpose_b: Tensor("n k" if transpose_b else "k n"),
}
spec("MatMul", domain=MATRICES, reference=_product, accuracy="terms")
spec("SparseMatMul", domain=MATRICES, reference=_product, accuracy="terms", sweep=["Ta", "Tb"])


def _batches(batch: str) -> dict[str, Any]:
    return {
        "x": lambda adj_x: Tensor(f"{batch} k m" if adj_x else f"{batch} m k"),
        "y": lambda adj_y: Tensor(f"{batch} n k" if adj_y else f"{batch} k n"),
    }


def _batched_product(x: Array, y: Array, adj_x: bool, adj_y: bool) -> Any:
    return (adjoint_of(x) if adj_x else x) @ (adjoint_of(y) if adj_y else y)


def _is_byte(dtype: DType) -> bool:
    return bool(limits(dtype).bits == 8)


spec("BatchMatMul", domain=_batches("batch"), reference=_batched_product, accuracy="terms")
spec("BatchMatMulV2", domain=_batches("~batch"), reference=_batched_product, accuracy="terms")
spec(
    "BatchMatMulV3",
    domain={
        **_batches("~batch"),
        "Tb": lambda dtype: OneOf("int8", "uint8") if _is_byte(dtype) else dtype,
        "Tout": lambda dtype: "int32" if _is_byte(dtype) else dtype,
    },
    reference=_batched_product,
    accuracy="terms",
)

EQUATIONS = (
    "ij,jk->ki",
    "ij,kj->ik",
    "...ij,...jk->...ik",
    "aij,ajk->aik",
    "i...j,j...->...i",
    "ij,ij->",
    "ij,k->i",
    "ij,jj->ji",
    ",i->i",
    "ijk->ki",
    "...ii->...",
    "iji->ij",
)


def _operands(equation: str) -> list[Tensor]:
    operands = equation.partition("->")[0].split(",")
    return [Tensor(" ".join(re.findall(r"\w|\.{3}", each)).replace("...", "~batch")) for each in operands]


spec(
    "Einsum",
    domain={"equation": OneOf(*EQUATIONS), "inputs": _operands},
    reference=lambda inputs, equation: np.einsum(equation, *inputs),
    accuracy="terms",
    dtypes=lambda dtype: dtype.is_floating or dtype.is_complex or dtype.is_integer,
)


def _cross_terms(a: Array, b: Array) -> tuple[Array, Array]:
    return np.roll(a, -1, -1) * np.roll(b, 1, -1), np.roll(a, 1, -1) * np.roll(b, -1, -1)


spec(
    "Cross",
    domain={"a": Tensor("batch 3"), "b": Tensor("batch 3")},
    reference=lambda a, b: np.subtract(*_cross_terms(a, b)),
    accuracy=Accuracy(lambda a, b: np.add(*_cross_terms(abs(a), abs(b)))),
)


def _tridiagonal_product(superdiag: Array, maindiag: Array, subdiag: Array, rhs: Array) -> Array:
    above, on, below = (each.swapaxes(-1, -2) for each in (superdiag, maindiag, subdiag))
    product: Array = on * rhs
    product[..., :-1, :] += above[..., :-1, :] * rhs[..., 1:, :]
    product[..., 1:, :] += below[..., 1:, :] * rhs[..., :-1, :]
    return product


spec(
    "TridiagonalMatMul",
    domain={"m": Size(high=131), **dict.fromkeys(range(3), Tensor("batch 1 m")), "rhs": Tensor("batch m n")},
    reference=_tridiagonal_product,
    accuracy="terms",
)
