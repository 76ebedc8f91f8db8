"""Resizing and its gradients."""

from collections.abc import Callable
from typing import Any

import numpy as np

from opdoc.cases.image._resampling import linear_weights, nearest_weights, resample, triangle
from opdoc.cases.kit import Array, Builder, case
from opdoc.cases.references.derivatives import backprop

Weights = Callable[..., Array]  # From the old size, the new size and the op's attrs.


def places(old: int, new: int, align_corners: bool = False, half_pixel_centers: bool = False) -> Array:
    """Where each output pixel lies in the input."""
    shift = 0.5 * half_pixel_centers
    return (np.arange(new) + shift) * (old - align_corners) / (new - align_corners) - shift


def bilinear(old: int, new: int, **attrs: bool) -> Array:
    return linear_weights(places(old, new, **attrs).clip(0, old - 1), old)


def nearest(old: int, new: int, **attrs: bool) -> Array:
    """With neither attr set, it rounds down."""
    return nearest_weights(places(old, new, **attrs) if attrs else np.floor(places(old, new)), old)


def cubic(offsets: Array, a: float) -> Array:
    x = abs(offsets)
    return np.asarray(np.select([x <= 1, x < 2], [((a + 2) * x - a - 3) * x**2 + 1, a * (x - 1) * (x - 2) ** 2]))


def normalized(weights: Array) -> Array:
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def bicubic(old: int, new: int, **attrs: bool) -> Array:
    centers = places(old, new, **attrs)[:, None]
    if attrs.get("half_pixel_centers"):
        return normalized(cubic(centers - np.arange(old), -0.5))
    taps = np.arange(-2, old + 2)  # Those beyond the edge repeat it.
    return np.asarray(cubic(centers - taps, -0.75) @ np.eye(old)[taps.clip(0, old - 1)])


def area(old: int, new: int) -> Array:
    covered = (np.linspace(0, old, new + 1)[:, None] - np.arange(old)).clip(0, 1)
    return normalized(np.diff(covered, axis=0))


def check_resize(g: Builder, weights: Weights, old: tuple[int, int], new: tuple[int, int], **attrs: bool) -> None:
    """For the resize op or for its gradient, whichever is under test."""
    images = g.sample(1, *old, 1)

    def resize(x: Array) -> Array:
        return resample(x, weights(old[0], new[0], **attrs), weights(old[1], new[1], **attrs))

    if not g.op_name.endswith("Grad"):
        g.expect(g.op(images, list(new), **attrs), resize(images))
        return
    takes_size = g.op_name == "ResizeNearestNeighborGrad"
    upstream = g.sample(1, *new, 1, dtype=g.type if takes_size else "float32")
    g.expect(g.op(upstream, list(old) if takes_size else images, **attrs), backprop(resize, images, upstream))


METHODS: dict[str, Weights] = {"ResizeBilinear": bilinear, "ResizeNearestNeighbor": nearest, "ResizeBicubic": bicubic}
GRADIENTS = {f"{name}Grad": weights for name, weights in METHODS.items()}


@case(METHODS, GRADIENTS, dtype="float32")
def enlarged(g: Builder, weights: Weights) -> None:
    check_resize(g, weights, (2, 3), (4, 4))


@case(METHODS, GRADIENTS)
def with_corners_aligned(g: Builder, weights: Weights) -> None:
    check_resize(g, weights, (2, 4), (3, 5), align_corners=True)


@case(METHODS, GRADIENTS)
def with_half_pixel_centers(g: Builder, weights: Weights) -> None:
    check_resize(g, weights, (2, 5), (4, 4), half_pixel_centers=True)


@case("ResizeArea", dtype="float32")
def shrunk_by_averaging(g: Builder) -> None:
    check_resize(g, area, (3, 4), (2, 2))


@case("ResizeBilinear", refused="align_corners must be False")
def with_both_alignments(g: Builder) -> None:
    g.fetch(g.op(g.sample(1, 2, 2, 1), [3, 3], align_corners=True, half_pixel_centers=True))


FILTERS: dict[str, Callable[[Array], Array]] = {
    "lanczos3": lambda x: np.sinc(x) * np.sinc(x / 3) * (abs(x) < 3),
    "triangle": triangle,
}
SCALE, TRANSLATION = [1.5, 0.5], [0.25, -0.125]


def scale_and_translate(images: Array, kernel_type: str = "lanczos3", antialias: bool = True) -> Array:
    """To 3 rows and 2 columns."""
    matrices = []
    for old, new, scale, shift in zip(images.shape[1:3], (3, 2), SCALE, TRANSLATION, strict=True):
        offsets = (np.arange(new)[:, None] + 0.5 - shift) / scale - 0.5 - np.arange(old)
        matrices.append(normalized(FILTERS[kernel_type](offsets * (min(scale, 1) if antialias else 1))))
    return resample(images, *matrices)


def check_scaling(g: Builder, **attrs: Any) -> None:
    images = g.sample(1, 2, 4, 1)
    g.expect(g.op(images, [3, 2], SCALE, TRANSLATION, **attrs), scale_and_translate(images, **attrs))


@case("ScaleAndTranslate", dtype="float32")
def with_a_lanczos_filter(g: Builder) -> None:
    check_scaling(g)


@case("ScaleAndTranslate")
def linear_without_antialiasing(g: Builder) -> None:
    check_scaling(g, kernel_type="triangle", antialias=False)


@case("ScaleAndTranslateGrad")
def through_a_lanczos_filter(g: Builder) -> None:
    images, upstream = g.sample(1, 2, 4, 1), g.sample(1, 3, 2, 1)
    g.expect(g.op(upstream, images, SCALE, TRANSLATION), backprop(scale_and_translate, images, upstream))
