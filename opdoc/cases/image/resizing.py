"""Resizing and its gradients."""

from collections.abc import Callable
from typing import Any

from opdoc.cases.image._resampling import area, bicubic, bilinear, filtered, nearest, resample
from opdoc.cases.kit import Array, Builder, case
from opdoc.cases.references.derivatives import backprop

Weights = Callable[..., Array]  # From the old size, the new size and the op's attrs.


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


SCALE, TRANSLATION = [1.5, 0.5], [0.25, -0.125]


def scale_and_translate(images: Array, **attrs: Any) -> Array:
    """To 3 rows and 2 columns."""
    axes = zip(images.shape[1:3], (3, 2), SCALE, TRANSLATION, strict=True)
    return resample(images, *(filtered(*axis, **attrs) for axis in axes))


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
