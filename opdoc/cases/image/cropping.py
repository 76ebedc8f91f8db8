"""Crops, glimpses and projective transforms."""

from typing import Any

import numpy as np

from opdoc.cases.image._resampling import linear_weights, nearest_weights, resample
from opdoc.cases.kit import Array, Builder, case, close, wide
from opdoc.cases.references.derivatives import backprop
from opdoc.cases.references.distributions import draw

BOX = [[0.125, 0.25, 0.75, 0.875]]  # No sample falls on a pixel, where the gradient would have a kink.


def crop(images: Array, boxes: Any, weights: Any = linear_weights) -> Array:
    """Two rows and two columns from the first box, which are at its edges."""
    (height, width), box = images.shape[1:3], wide(boxes)[0]
    return resample(images, weights(box[0::2] * (height - 1), height), weights(box[1::2] * (width - 1), width))


@case("CropAndResize", dtype="float32")
def one_box(g: Builder) -> None:
    images = g.sample(1, 3, 4, 1)
    g.expect(g.op(images, g.array(BOX, "float32"), [0], [2, 2]), crop(images, BOX))


@case("CropAndResize")
def nearest_and_partly_outside(g: Builder) -> None:
    images, boxes = g.sample(2, 3, 4, 1), g.array([[0.375, 0.25, 1.5, 0.875]])
    expected = crop(images[1:], boxes, nearest_weights)
    expected[:, 1] = 9
    g.expect(g.op(images, boxes, [1], [2, 2], method="nearest", extrapolation_value=9), expected)


@case("CropAndResize", refused="box_index has values outside")
def box_of_a_missing_image(g: Builder) -> None:
    g.fetch(g.op(g.sample(1, 2, 2, 1), BOX, [1], [2, 2]))


@case("CropAndResizeGradImage", dtype="float32")
def spread_over_the_pixels(g: Builder) -> None:
    upstream, shape = g.sample(1, 2, 2, 1, dtype="float32"), [1, 3, 4, 1]
    g.expect(g.op(upstream, BOX, [0], shape, T=g.type), backprop(lambda x: crop(x, BOX), np.zeros(shape), upstream))


@case("CropAndResizeGradBoxes", dtype="float32")
def of_the_four_edges(g: Builder) -> None:
    images, boxes, upstream = g.sample(1, 3, 4, 1), g.array(BOX, "float32"), g.sample(1, 2, 2, 1, dtype="float32")
    g.expect(g.op(upstream, images, boxes, [0]), backprop(lambda moved: crop(images, moved), boxes, upstream))


@case("ExtractGlimpse", "ExtractGlimpseV2")
def from_the_middle(g: Builder) -> None:
    images = g.sample(1, 3, 4, 1)
    g.expect(g.op(images, [1, 2], g.array([[0, 0]])), images[:, 1:2, 1:3])


@case({"ExtractGlimpse": np.s_[:, 1:3, 2:4], "ExtractGlimpseV2": np.s_[:, 2:4, 3:5]})
def at_an_offset_in_pixels(g: Builder, window: Any) -> None:
    """The offset is that of the center in the first version, and of the corner in the second."""
    images = g.sample(1, 3, 4, 1)
    found = g.op(images, [2, 2], g.array([[2, 3]]), centered=False, normalized=False, uniform_noise=False, noise="zero")
    g.expect(found, np.pad(images, [(0, 0), (0, 1), (0, 1), (0, 0)])[window])


def transform(g: Builder, images: Array, matrix: list[float], fill: float, **attrs: str) -> Any:
    fill_value = [fill] if g.op_name.endswith("V3") else []
    return g.op(images, g.array([matrix], "float32"), list(images.shape[1:3]), *fill_value, **attrs)


@case({"ImageProjectiveTransformV2": 0, "ImageProjectiveTransformV3": 7}, dtype="float32", sweep="dtype")
def transposed_and_shifted(g: Builder, fill: int) -> None:
    images = g.sample(1, 3, 3, 1)
    expected = np.full(images.shape, fill, float)
    expected[:, :2] = wide(images).swapaxes(1, 2)[:, 1:]
    g.expect(transform(g, images, [0, 1, 1, 1, 0, 0, 0, 0], fill, interpolation="NEAREST"), expected)


@case("ImageProjectiveTransformV2", "ImageProjectiveTransformV3")
def in_perspective_with_edges_repeated(g: Builder) -> None:
    images, (y, x) = g.sample(1, 2, 3, 1), np.indices((2, 3)).reshape(2, -1)
    depth = 0.25 * x + 1
    down, across = linear_weights(y / depth, 2), linear_weights(np.minimum((2 * x + 0.5) / depth, 2), 3)
    found = transform(g, images, [2, 0, 0.5, 0, 1, 0, 0.25, 0], 0, interpolation="BILINEAR", fill_mode="NEAREST")
    g.expect(found, (down @ images[0, :, :, 0] * across).sum(axis=1).reshape(images.shape))


@case(
    "SampleDistortedBoundingBox", "SampleDistortedBoundingBoxV2", "StatelessSampleDistortedBoundingBox", dtype="int32"
)
def covers_most_of_the_object(g: Builder) -> None:
    size, box = np.array([40, 60]), np.array([0.25, 0.5, 0.75, 0.75])
    found = draw(
        g,
        image_size=g.array([*size, 3]),
        bounding_boxes=g.array([[box]], "float32"),
        min_object_covered=0.75,
        area_range=[0.25, 0.5],
    )

    def corners(begin: Array, extent: Array) -> Array:
        return np.concatenate([begin[:2] / size, (begin[:2] + extent[:2]) / size])

    def share_covered(found_box: Array) -> Any:
        overlap = np.minimum(found_box[2:], box[2:]) - np.maximum(found_box[:2], box[:2])
        return np.prod(overlap.clip(0) / (box[2:] - box[:2]))

    g.check("the box is the slice, in fractions", lambda *both: close(both[2][0, 0], corners(*both[:2])), found)
    g.check(
        "it has a quarter to a half of the area", lambda extent: 0.25 <= np.prod(extent[:2] / size) <= 0.5, found.size
    )
    g.check("it covers three quarters of the object", lambda boxes: share_covered(boxes[0, 0]) > 0.749, found.bboxes)


@case("SampleDistortedBoundingBox", "SampleDistortedBoundingBoxV2", "StatelessSampleDistortedBoundingBox", varies="run")
def gives_the_whole_image_when_its_attempts_run_out(g: Builder) -> None:
    hard = {"min_object_covered": 1.0, "area_range": [0.3, 0.35], "aspect_ratio_range": [0.9, 1.1]}
    box = g.array([[[0.25, 0.25, 0.75, 0.75]]], "float32")
    sizes = [draw(g, image_size=[400, 400, 3], bounding_boxes=box, max_attempts=n, **hard).size for n in (1, 100_000)]
    g.check("only many attempts find a crop", lambda once, often: often[0] < once[0] == 400, *sizes)
