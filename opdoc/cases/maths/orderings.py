"""The largest elements of each row, for cases and specs."""

import numpy as np

from opdoc.cases.kit import Array, wide


def largest(x: Array, k: int) -> tuple[Array, Array]:
    """Their values and positions. Among ties, the earlier comes first."""
    from_the_end = np.argsort(wide(x)[..., ::-1], kind="stable")[..., ::-1]
    order = x.shape[-1] - 1 - from_the_end[..., :k]
    return np.take_along_axis(x, order, -1), order
