"""What the specs of tensor lists and tensor arrays share."""

from typing import Any

import numpy as np

from opdoc.cases.kit import Array, Dims, OneOf, Size, Tensor

# These ops only move elements, so one dtype of each kind of storage is enough.
MOVES_DATA: dict[str, Any] = {"accuracy": "copied", "dtypes": ("float32", "int64", "string")}

_ELEMENT = Dims(max_rank=4, usual_rank=1)
ROWS = {"n": Size(high=1031), "dims": _ELEMENT, "rows": Tensor("n dims")}
SOME_ROWS = {**ROWS, "n": Size(1, 1031)}
# A tensor, and the lengths of the parts to cut it into.
PARTS = {
    "dims": _ELEMENT,
    "k": Size(high=1031),
    "sizes": lambda k: OneOf([k, k, k], [k], [k, 0, k + 1]),
    "total": lambda sizes: sum(sizes),
    "whole": Tensor("total dims"),
}


def blank(like: Array, count: int) -> Array:
    """Rows that were never set."""
    return np.full((count, *like.shape[1:]), b"" if like.dtype == object else 0, like.dtype)


def scattered(rows: Array, indices: Any, new: Array) -> Array:
    changed = rows.copy()
    changed[indices] = new
    return changed
