"""Diagonals and bands of matrices, on generated inputs."""

import math
from typing import Any

import numpy as np

from opdoc.cases.kit import Array, Dims, OneOf, Size, Tensor, spec


def _zero(like: Array) -> Array:
    return np.full((), b"" if like.dtype == object else 0, like.dtype)


def _places(m: int, n: int, offsets: tuple[int, int], align: str = "LEFT_LEFT") -> Array:
    """The flat position in the matrix of each element of the packed diagonals, or -1 for padding."""
    downwards = range(offsets[1], offsets[0] - 1, -1)
    lines = [np.arange(m * n).reshape(m, n).diagonal(offset) for offset in downwards]
    places = np.full((len(lines), max(map(len, lines))), -1)
    for row, line, offset in zip(places, lines, downwards, strict=True):
        start = len(row) - len(line) if align.split("_")[offset < 0] == "RIGHT" else 0
        row[start : start + len(line)] = line
    return places if len(lines) > 1 else places[0]


def _flat(matrices: Array) -> Array:
    return matrices.reshape(*matrices.shape[:-2], math.prod(matrices.shape[-2:]))


def _packed(input: Array, places: Array, padding_value: Any = None) -> Array:
    return np.where(places < 0, _zero(input) if padding_value is None else padding_value, _flat(input)[..., places])


def _with_diagonals(input: Array, diagonal: Array, places: Array) -> Array:
    flat = _flat(input).copy()
    flat[..., places[places >= 0]] = diagonal[..., places >= 0]
    return flat.reshape(input.shape)


def _unpacked(diagonal: Array, places: Array, batch: Any, m: int, n: int, padding_value: Any = None) -> Array:
    filler = _zero(diagonal) if padding_value is None else padding_value
    return _with_diagonals(np.full((*batch, m, n), filler, diagonal.dtype), diagonal, places)


def _offsets(m: int, n: int) -> OneOf:
    least, most = min(1 - m, 0), max(n - 1, 0)
    bands = ((-1, 1), (0, 0), (1, 1), (-2, -2), (1, 2), (-3, -1), (least, most), (most, most))
    return (
        OneOf(*(tuple(min(max(offset, least), most) for offset in band) for band in bands)) if m * n else OneOf((0, 0))
    )


MAIN = {
    **dict.fromkeys("mn", Size(high=131)),
    "offsets": (0, 0),
    "places": _places,
    "input": Tensor("batch m n"),
    "diagonal": lambda batch, places: Tensor([*batch, *places.shape]),
}
BANDS = MAIN | {
    "offsets": _offsets,
    "k": lambda offsets: offsets[0] if offsets[0] == offsets[1] else list(offsets),
    "padding_value": Tensor(""),
}
BEYOND = [{"k": lambda n: [0, n + 1]}, {"k": [1, 0]}]

spec({"MatrixDiagPart": _packed, "MatrixSetDiag": _with_diagonals}, domain=MAIN, accuracy="copied")
spec("MatrixDiag", domain=MAIN | {"n": lambda m: m}, reference=_unpacked, accuracy="copied")
for version in ("V2", "V3"):
    spec(
        {f"MatrixDiagPart{version}": _packed, f"MatrixSetDiag{version}": _with_diagonals},
        domain=BANDS,
        accuracy="copied",
        invalid=BEYOND,
    )


def _size_or_unknown(size: int, offsets: tuple[int, int], places: Array, sign: int) -> OneOf:
    """A size may be left out if it is the least that holds the diagonals."""
    least = places.shape[-1] + max(min(sign * offset for offset in offsets), 0)
    return OneOf(size, -1 if size == least else size)


spec(
    "MatrixDiagV2",
    "MatrixDiagV3",
    domain=BANDS
    | {
        "num_rows": lambda m, offsets, places: _size_or_unknown(m, offsets, places, -1),
        "num_cols": lambda m, n, offsets, places, num_rows: (
            n if num_rows == -1 and m != n else _size_or_unknown(n, offsets, places, 1)
        ),
    },
    reference=_unpacked,
    accuracy="copied",
)

HALF_RANK = {"dims": Dims(1, 3, Size(high=19))}
spec(
    "Diag",
    domain={**HALF_RANK, "diagonal": Tensor(), "room": Tensor("dims dims", special="none")},
    reference=lambda diagonal, room: np.diagflat(diagonal).reshape(room.shape),
    accuracy="copied",
)
spec(
    "DiagPart",
    domain={**HALF_RANK, "input": Tensor("dims dims")},
    reference=lambda input, dims: input.reshape((math.prod(dims),) * 2).diagonal().reshape(dims),
    accuracy="copied",
)


def _banded(input: Array, num_lower: int, num_upper: int) -> Array:
    above = np.arange(input.shape[-1]) - np.arange(input.shape[-2])[:, None]
    is_kept = ((num_lower < 0) | (-above <= num_lower)) & ((num_upper < 0) | (above <= num_upper))
    return np.where(is_kept, input, _zero(input))


spec(
    "MatrixBandPart",
    domain={
        "input": Tensor("batch m n"),
        "num_lower": lambda m: OneOf(min(m, 1), 0, -1, m, -3),
        "num_upper": lambda n: OneOf(0, min(n, 1), -1, n),
    },
    reference=_banded,
    accuracy="copied",
    invalid=[{"num_lower": lambda m: m + 1}],
)
