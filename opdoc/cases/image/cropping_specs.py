"""Crops, glimpses and projective transforms, on generated inputs. Images of `h` by `w` pixels become `p` by `q`."""

from typing import Any

import numpy as np

from opdoc.cases.image._resampling import interpolated, linear_weights, nearest_weights, resample
from opdoc.cases.kit import Accuracy, Array, Indices, OneOf, Partial, Size, Tensor, spec
from opdoc.cases.references.derivatives import directional

SIZES = {"n": Size(1, 5), "c": Size(1, 11), **dict.fromkeys("hwpq", Size(1, 67))}


def _places(box: Array, extents: Any, counts: Any) -> list[Array]:
    """Of the rows and of the columns to sample. A single one is in the middle of the box."""
    return [
        (extent - 1)
        * (
            (start * (count - 1) + (end - start) * np.arange(count)) / (count - 1)
            if count > 1
            else np.array([start + end]) / 2
        )
        for start, end, extent, count in zip(box[:2], box[2:], extents, counts, strict=True)
    ]


def _weights(box: Array, extents: Any, counts: Any, method: str = "bilinear") -> list[Array]:
    """A sample outside the image has none."""
    weigh = linear_weights if method == "bilinear" else nearest_weights
    return [
        weigh(places, extent) * ((places.real >= 0) & (places.real <= extent - 1))[:, None]
        for places, extent in zip(_places(box, extents, counts), extents, strict=True)
    ]


def _crops(
    image: Array, boxes: Array, box_ind: Array, crop_size: list[int], method: str, extrapolation_value: float
) -> Partial:
    shape = (len(boxes), *crop_size, image.shape[-1])
    crops, is_moot = np.zeros(shape), np.zeros(shape, bool)
    for number, (box, source) in enumerate(zip(boxes, box_ind, strict=True)):
        down, across = _weights(box, image.shape[1:3], crop_size, method)
        crop, is_inside = interpolated(image[[source]], down, across), np.outer(down.any(axis=1), across.any(axis=1))
        crops[number], is_moot[number] = (
            np.where(is_inside[..., None], crop.value, extrapolation_value),
            crop.unspecified,
        )
    return Partial(crops, unspecified=is_moot)


def _to_image(grads: Array, boxes: Array, box_ind: Array, image_size: list[int], method: str) -> Partial:
    sums, is_moot = np.zeros(image_size), np.zeros(image_size, bool)
    for upstream, box, source in zip(grads, boxes, box_ind, strict=True):
        down, across = _weights(box, image_size[1:3], grads.shape[1:3], method)
        share = interpolated(upstream[None], down.T, across.T)
        sums[[source]] += share.value
        is_moot[[source]] |= share.unspecified
    return Partial(sums, unspecified=is_moot)


def _to_boxes(grads: Array, image: Array, boxes: Array, box_ind: Array) -> Array:
    def of_one(upstream: Array, box: Array, source: int) -> list[Any]:
        def crop(moved: Array) -> Array:
            return resample(image[[source]], *_weights(moved, image.shape[1:3], grads.shape[1:3]))

        return [np.sum(directional(crop, box, edge) * upstream) for edge in np.eye(4)]

    return np.reshape(list(map(of_one, grads, boxes, box_ind)), boxes.shape)


def _boxes(low: float, high: float) -> Any:
    """Some are upside down."""
    return lambda k, random: random.uniform(low, high, (k, 4))


def _largest(x: Array) -> Any:
    return abs(1.0 * x).max(initial=0, where=np.isfinite(x))


CROPS = SIZES | {
    "k": Size(high=9),
    "boxes": OneOf(_boxes(0, 1), _boxes(-0.5, 1.5)),
    "box_ind": Indices("k", "n"),
    "grads": Tensor("k p q c"),
}
NO_SUCH_IMAGE = {"box_ind": lambda k, n: np.full(k, n)}
spec(
    "CropAndResize",
    domain=CROPS
    | {
        "image": Tensor("n h w c"),
        "boxes": lambda method: OneOf(
            _boxes(0, 1), _boxes(-0.5, 1.5), *[lambda k: np.tile([0.0, 0, 1, 1], (k, 1))] * (method == "bilinear")
        ),
        "crop_size": lambda p, q: [p, q],
        "extrapolation_value": OneOf(0.0, -2.5),
    },
    reference=_crops,
    accuracy=Accuracy(lambda image, h, w: _largest(image) * (1 + max(h, w) / 4)),
    invalid=[NO_SUCH_IMAGE, {"boxes": lambda k: np.full((k, 4), np.nan)}, {"crop_size": [0, 1]}],
)
spec(
    "CropAndResizeGradImage",
    domain=CROPS | {"image_size": lambda n, h, w, c: [n, h, w, c]},
    reference=_to_image,
    accuracy=Accuracy(
        lambda grads, boxes, box_ind, image_size, method, h, w: (
            _to_image(abs(grads), boxes, box_ind, image_size, method).value + _largest(grads) * max(h, w) / 8
        ),
        at_least=4e-6,
    ),
    invalid=[NO_SUCH_IMAGE],
)
spec(
    "CropAndResizeGradBoxes",
    domain=CROPS | {"grads": Tensor("k p q c", special="none"), "image": Tensor("n h w c", -9, 9, special="in range")},
    reference=_to_boxes,
    accuracy=Accuracy(lambda grads, image, h, w: _largest(image) * max(h, w) * abs(grads).sum(axis=(1, 2, 3))[:, None]),
    invalid=[NO_SUCH_IMAGE],
)


def _glimpses(
    input: Array, size: list[int], offsets: Array, centered: bool, normalized: bool, noise: str, op: str
) -> Partial:
    """An offset is that of the window's center, but in the second version only if it is centered and normalized."""
    extents, is_first = np.array(input.shape[1:3]), op == "ExtractGlimpse"
    places = offsets * extents if normalized else offsets
    if centered:
        places = (places / 2 if normalized or is_first else places) + extents / 2
    corners = np.trunc(places - np.array(size) / 2 * (is_first or (centered and normalized))).astype(int)
    rows, columns = (corners[:, axis, None] + np.arange(size[axis]) for axis in (0, 1))
    pixels, is_inside = _pixels(input, rows[:, :, None], columns[:, None])
    return Partial(np.where(is_inside, pixels, 0), undefined=~is_inside & (noise != "zero"))


def _pixels(images: Array, rows: Array, columns: Array) -> tuple[Array, Array]:
    """At places given for each image, and which of those are inside it."""
    near_rows, near_columns = rows.clip(0, images.shape[1] - 1), columns.clip(0, images.shape[2] - 1)
    is_inside = (near_rows == rows) & (near_columns == columns)
    return images[np.arange(len(images))[:, None, None], near_rows, near_columns], is_inside[..., None]


spec(
    "ExtractGlimpse",
    "ExtractGlimpseV2",
    domain=SIZES
    | {
        "input": Tensor("n h w c"),
        "size": lambda p, q: [p, q],
        "offsets": lambda n, normalized, random: random.integers(-4, 6, (n, 2)) / (8 if normalized else 2),
        "noise": OneOf("zero", "uniform", "gaussian"),
        "uniform_noise": lambda noise: noise == "uniform",
    },
    reference=_glimpses,
    accuracy="exact",
    varies="run",
)

TRANSFORMS = (
    [0.75, 0.5, -0.28125, -0.5, 1, 0.65625, 0, 0],
    [1, 0, 0, 0, 1, 0, 0, 0],
    [0, 1, -7, -1, 0, 9, 0, 0],
    [2, 0, 0.40625, 0, 1, 0.125, 0.25, 0.125],
)


def _folded(places: Array, extent: int, fill_mode: str) -> Any:
    if fill_mode == "REFLECT":
        return np.minimum(places % (2 * extent), (-1 - places) % (2 * extent))
    return places % extent if fill_mode == "WRAP" else places.clip(0, extent - 1) if fill_mode == "NEAREST" else places


def _projected(
    images: Array, transforms: Array, output_shape: list[int], interpolation: str, fill_mode: str, fill_value: float = 0
) -> Partial:
    matrices, (y, x) = np.insert(transforms, 8, 1, axis=1).reshape(-1, 3, 3), np.indices(output_shape)
    across, down, depth = np.einsum("nij,jyx->inyx", matrices, [x, y, np.ones_like(x)])
    places, extents = np.array([down, across]) / depth, np.reshape(images.shape[1:3], (2, 1, 1, 1))

    def at(rows: Array, columns: Array) -> Array:
        folded = (
            _folded(each.astype(int), extent, fill_mode)
            for each, extent in zip((rows, columns), images.shape[1:3], strict=True)
        )
        pixels, is_inside = _pixels(images, *folded)
        return np.where(is_inside, pixels, np.array(fill_value).astype(images.dtype))

    # Nothing says what lies between the last pixel and the fill, or the first pixel again.
    on_a_seam = (places % extents > extents - 1) & (fill_mode in ("WRAP", "CONSTANT"))
    if interpolation == "NEAREST":
        return Partial(at(*np.round(places)), undefined=(on_a_seam | (places % 1 == 0.5)).any(axis=0)[..., None])
    shares = places % 1
    value = sum(
        at(np.floor(places[0]) + row, np.floor(places[1]) + column)
        * (abs(1 - row - shares[0]) * abs(1 - column - shares[1]))[..., None]
        for row, column in np.ndindex(2, 2)
    )
    is_moot = on_a_seam.any(axis=0)[..., None]
    return Partial(value if images.dtype.kind == "f" else np.round(value), undefined=is_moot | ~np.isfinite(value))


spec(
    "ImageProjectiveTransformV2",
    "ImageProjectiveTransformV3",
    domain=SIZES
    | {
        "images": Tensor("n h w c"),
        "start": OneOf(*range(len(TRANSFORMS))),
        "transforms": lambda n, start: OneOf(
            *(np.take(TRANSFORMS, start + np.arange(count), axis=0, mode="wrap").astype(float) for count in (1, n))
        ),
        "output_shape": lambda p, q: [p, q],
        3: OneOf(7.0, 0.0),
        "interpolation": OneOf("BILINEAR", "NEAREST"),
        "fill_mode": OneOf("CONSTANT", "REFLECT", "WRAP", "NEAREST"),
    },
    reference=_projected,
    accuracy=Accuracy(lambda images, p, q: _largest(images) * (1 + max(p, q) / 8), at_least=2e-6, steps=1),
    invalid=[{"output_shape": [0, 2]}, {"transforms": np.ones((1, 9))}],
)
