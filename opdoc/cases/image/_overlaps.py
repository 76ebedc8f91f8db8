"""How far boxes overlap, and which of them non-maximum suppression keeps."""

from typing import Any

import numpy as np

from opdoc.cases.kit import Array, wide


def overlaps_of(boxes: Any) -> Array:
    """Intersection over union, for each pair. A box is any two opposite corners."""
    starts, ends = np.sort(wide(boxes).reshape(-1, 2, 2), axis=1).swapaxes(0, 1)
    shared = (np.minimum(ends, ends[:, None]) - np.maximum(starts, starts[:, None])).clip(0).prod(axis=-1)
    return np.asarray(shared / np.where(shared > 0, shared.diagonal() + shared.diagonal()[:, None] - shared, 1))


def suppress(
    overlaps: Array, scores: Any, threshold: float, least_score: float, sigma: float = 0, most: float = np.inf
) -> tuple[Array, Array]:
    """The boxes kept, best first, and their scores, which with `sigma` fall as far as better boxes overlap them."""
    scores = np.array(scores, float)
    kept: list[int] = []
    is_left = np.ones(len(scores), bool)
    while len(kept) < most and (is_left := is_left & (scores > least_score)).any():
        kept.append(int(np.where(is_left, scores, -np.inf).argmax()))
        is_left[kept[-1]] = False
        is_left &= overlaps[kept[-1]] <= threshold
        if sigma:
            scores[is_left] *= np.exp(-(overlaps[kept[-1], is_left] ** 2) / (2 * sigma))
    return np.array(kept, int), scores[kept]
