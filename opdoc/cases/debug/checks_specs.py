"""Ops that refuse some values, on generated inputs."""

import numpy as np

from opdoc.cases.kit import Array, Refused, Tensor, spec


def _if_finite(tensor: Array) -> Array:
    if not np.isfinite(tensor).all():
        raise Refused
    return tensor


spec(
    "CheckNumerics",
    "CheckNumericsV2",
    domain={"tensor": Tensor(), "message": "x"},
    reference=_if_finite,
    accuracy="exact",
)
