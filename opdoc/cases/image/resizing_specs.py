"""Resizing and its gradients, on generated inputs. Images of `h` by `w` pixels become `p` by `q`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from opdoc.cases.image._resampling import FILTERS, area, bicubic, bilinear, filtered, interpolated, nearest, places
from opdoc.cases.kit import Accuracy, Array, OneOf, Partial, Size, Tensor, spec
from opdoc.cases.references.windows import scattered

IMAGES = {
    "n": Size(high=5),
    "c": Size(1, 11),
    **dict.fromkeys("hwpq", Size(1, 131)),
    "images": Tensor("n h w c"),
    "original_image": Tensor("n h w c", special="none"),
    "grads": Tensor("n p q c"),
    "size": lambda p, q: [p, q],
}
RESIZES = IMAGES | {
    "half_pixel_centers": lambda align_corners: False if align_corners else OneOf(False, True),
    "c": OneOf(Size(1, 11), 3),  # Three channels have code of their own.
    "alignment": lambda align_corners, op: (
        {"align_corners": align_corners}
        if op == "ResizeArea"
        else lambda half_pixel_centers: {"align_corners": align_corners, "half_pixel_centers": half_pixel_centers}
    ),
}


def _applied(x: Array, down: Array, across: Array, op: str) -> Partial:
    return interpolated(x, down.T, across.T) if op.endswith("Grad") else interpolated(x, down, across)


def _resized(weights: Callable[..., Array]) -> Callable[..., Partial]:
    def reference(x: Array, h: int, w: int, p: int, q: int, alignment: dict[str, bool], op: str) -> Partial:
        return _applied(x, weights(h, p, **alignment), weights(w, q, **alignment), op)

    return reference


def _size_of(x: Array, h: int, w: int, p: int, q: int, op: str) -> Any:
    """An error in a weight is relative to the values nearby, of which a gradient adds up many."""
    terms = max(p / h, 1) * max(q / w, 1) if op.endswith("Grad") else 1
    return terms * abs(1.0 * x).max(axis=(1, 2), keepdims=True, initial=0, where=np.isfinite(x))


# The places to sample are worked out in float32, and are further off in a larger image.
INTERPOLATED = Accuracy(
    lambda x, h, w, p, q, op: _size_of(x, h, w, p, q, op) * (1 + max(h, w, p, q) / 8), at_least=2e-6, steps=1
)
NO_PIXELS = [{"size": [0, 2]}, {"size": [2, -1]}]

spec(
    {"ResizeBilinear": _resized(bilinear), "ResizeArea": _resized(area)},
    domain=RESIZES,
    accuracy=INTERPOLATED,
    invalid=NO_PIXELS,
)
spec("ResizeBilinearGrad", domain=RESIZES, reference=_resized(bilinear), accuracy=INTERPOLATED)
spec(
    "ResizeBicubic",
    "ResizeBicubicGrad",
    domain=RESIZES,
    reference=_resized(bicubic),
    accuracy=Accuracy(_size_of, at_least=2.5e-3),  # Its weights come from a table of 1,024 places.
)


def _neighbours(old: int, new: int, alignment: dict[str, bool]) -> tuple[Array, Array]:
    """The pixel that each output copies, and whether rounding the ratio of the sizes could make it another."""
    edges = places(old, new, **alignment) + 0.5 * any(alignment.values())
    ratio = (old - alignment["align_corners"]) / max(new - alignment["align_corners"], 1)
    return nearest(old, new, **alignment).argmax(axis=1), (edges % 1 == 0) & (edges > 0) & (ratio * 1024 % 1 != 0)


def _nearest(images: Array, h: int, w: int, p: int, q: int, alignment: dict[str, bool]) -> Partial:
    (rows, moot_rows), (columns, moot_columns) = _neighbours(h, p, alignment), _neighbours(w, q, alignment)
    return Partial(images[:, rows][:, :, columns], unspecified=(moot_rows[:, None] | moot_columns)[..., None])


def _through_nearest(grads: Array, h: int, w: int, alignment: dict[str, bool]) -> Partial:
    (rows, moot_rows), (columns, moot_columns) = map(_neighbours, (h, w), grads.shape[1:3], [alignment] * 2)
    sums = scattered(grads, rows[:, None] * w + columns, (h, w))
    is_row, is_column = (
        np.isin(np.arange(size), [*moot, *(moot - 1)])
        for size, moot in ((h, rows[moot_rows]), (w, columns[moot_columns]))
    )
    return Partial(sums, unspecified=(is_row[:, None] | is_column)[..., None])


spec("ResizeNearestNeighbor", domain=RESIZES, reference=_nearest, accuracy="exact", invalid=NO_PIXELS)
spec(
    "ResizeNearestNeighborGrad",
    domain=RESIZES | {"size": lambda h, w: [h, w]},
    reference=_through_nearest,
    accuracy="terms",
)


def _scaled(
    x: Array, h: int, w: int, p: int, q: int, scale: Any, translation: Any, kernel_type: str, antialias: bool, op: str
) -> Partial:
    down, across = (
        filtered(*axis, kernel_type, antialias) for axis in zip((h, w), (p, q), scale, translation, strict=True)
    )
    return _applied(x, down, across, op)


spec(
    "ScaleAndTranslate",
    "ScaleAndTranslateGrad",
    domain=IMAGES
    | {
        "scale": OneOf([2, 0.5], [1, 1], [0.25, 4]),
        "translation": OneOf([0.375, -0.125], [0.0625, 0.0625], [-1.3125, 2.1875]),
        "kernel_type": OneOf(*FILTERS),
    },
    reference=_scaled,
    accuracy=Accuracy(lambda x, h, w, p, q, op: 4 * _size_of(x, h, w, p, q, op), at_least=2e-6),
    invalid=[{"scale": [0, 1]}, {"kernel_type": "bell"}],
)
