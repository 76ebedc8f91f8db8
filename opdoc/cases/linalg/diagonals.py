"""Diagonals and bands of matrices."""

from typing import Any

import numpy as np

from opdoc.cases.kit import Array, Builder, case
from opdoc.cases.references.zeros import zeros

# The diagonals k = 1, 0 and -1 of a 3x3 matrix, one a row, as flat positions in it. -1 is padding.
_BAND = [-1, 1]
_PACKED = {
    "LEFT_LEFT": np.array([[1, 5, -1], [0, 4, 8], [3, 7, -1]]),
    "RIGHT_LEFT": np.array([[-1, 1, 5], [0, 4, 8], [3, 7, -1]]),
    "LEFT_RIGHT": np.array([[1, 5, -1], [0, 4, 8], [-1, 3, 7]]),
}


def _with_band(matrix: Array, diagonals: Array, align: str) -> Array:
    result, positions = matrix.copy(), _PACKED[align]
    result.flat[positions[positions >= 0]] = diagonals[positions >= 0]
    return result


@case("Diag", "MatrixDiag", dtype="float32")
def from_a_vector(g: Builder) -> None:
    x = g.sample(3)
    g.expect(g.op(x), np.where(np.eye(3, dtype=bool), x, zeros(g)))


@case("DiagPart", dtype="float32")
def of_a_square_matrix(g: Builder) -> None:
    x = g.sample(3, 3)
    g.expect(g.DiagPart(x), x.diagonal())


@case("MatrixDiagPart", dtype="float32")
def of_each_matrix(g: Builder) -> None:
    x = g.sample(2, 2, 3)
    g.expect(g.MatrixDiagPart(x), x.diagonal(axis1=1, axis2=2))


@case("MatrixSetDiag", dtype="float32")
def of_a_wide_matrix(g: Builder) -> None:
    x, diagonal = g.sample(2, 3), g.sample(2)
    g.expect(g.MatrixSetDiag(x, diagonal), np.where(np.eye(2, 3, dtype=bool), diagonal[:, None], x))


def _build_band(g: Builder, layout: str, **attrs: str) -> None:
    diagonals, filler = g.sample(3, 3), g.sample()
    expected = _with_band(np.full((3, 3), filler), diagonals, layout)
    g.expect(g.op(diagonals, _BAND, 3, 3, filler, **attrs), expected)


def _read_band(g: Builder, layout: str, **attrs: str) -> None:
    x, filler = g.sample(3, 3), g.sample()
    g.expect(g.op(x, _BAND, filler, **attrs), np.append(x, filler)[_PACKED[layout]])


def _set_band(g: Builder, layout: str, **attrs: str) -> None:
    x, diagonals = g.sample(3, 3), g.sample(3, 3)
    g.expect(g.op(x, diagonals, _BAND, **attrs), _with_band(x, diagonals, layout))


_VERSION_2 = {"MatrixDiagV2": _build_band, "MatrixDiagPartV2": _read_band, "MatrixSetDiagV2": _set_band}
_VERSION_3 = {"MatrixDiagV3": _build_band, "MatrixDiagPartV3": _read_band, "MatrixSetDiagV3": _set_band}


@case(_VERSION_2 | _VERSION_3, dtype="float32")
def three_diagonals(g: Builder, write: Any) -> None:
    write(g, "LEFT_LEFT" if g.op_name in _VERSION_2 else "RIGHT_LEFT")


@case(_VERSION_3)
def aligned_the_other_way(g: Builder, write: Any) -> None:
    write(g, "LEFT_RIGHT", align="LEFT_RIGHT")


@case("MatrixBandPart", dtype="float32")
def one_below_and_all_above(g: Builder) -> None:
    x = g.sample(4, 3)
    g.expect(g.MatrixBandPart(x, 1, -1), np.where(np.tri(4, 3, -2, dtype=bool), zeros(g), x))
