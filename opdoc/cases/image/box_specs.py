"""Suppressing, drawing and sampling bounding boxes, on generated inputs."""

from typing import Any

import numpy as np

from opdoc.cases.image._overlaps import overlaps_of, suppress
from opdoc.cases.kit import Accuracy, Array, OneOf, Partial, Size, Tensor, spec
from opdoc.model import DType


def _corners(shape: str) -> Tensor:
    """In any order. They are on a grid, so that overlaps are exact, and some boxes have no area."""
    return Tensor(shape, -0.25, 1.25, special="none", step=0.25)


def _suppressed(
    boxes: Array,
    scores: Array,
    max_output_size: int,
    op: str,
    iou_threshold: float,
    score_threshold: float = -np.inf,
    soft_nms_sigma: float = 0,
    pad_to_max_output_size: bool = False,
) -> tuple[Any, ...]:
    kept, their_scores = suppress(
        overlaps_of(boxes), scores, iou_threshold, score_threshold, soft_nms_sigma, max_output_size
    )
    length, is_moot = max_output_size if pad_to_max_output_size else len(kept), np.isnan(scores).any()
    indices, padded_scores = (
        Partial(np.pad(each, (0, length - len(kept))), unspecified=np.arange(length) >= len(kept), undefined=is_moot)
        for each in (kept, their_scores)
    )
    count = Partial(len(kept), undefined=is_moot)
    return {"V4": (indices, count), "V5": (indices, padded_scores, count)}.get(op[-2:], (indices,))


SUPPRESSION = {
    "n": Size(high=131),
    "boxes": _corners("n 4"),
    "scores": Tensor("n"),
    "max_output_size": lambda n: OneOf(n, 2, 0, n + 3),
    "iou_threshold": OneOf(0.125, 0.5, 0.0, 1.0),
}
THRESHOLDED = SUPPRESSION | {"score_threshold": OneOf(-np.inf, 0.3125 + 2**-12)}
NO_SHARE = [{"iou_threshold": 1.5}, {"max_output_size": -1}]

spec("NonMaxSuppression", "NonMaxSuppressionV2", domain=SUPPRESSION, reference=_suppressed, invalid=NO_SHARE[:1])
spec("NonMaxSuppressionV3", "NonMaxSuppressionV4", domain=THRESHOLDED, reference=_suppressed, invalid=NO_SHARE)


def _sigmas(dtype: DType) -> Any:
    """In half precision, rounding would decide the order of the lowered scores."""
    return OneOf(0.0, 0.5) if dtype is DType.float32 else 0.0


spec(
    "NonMaxSuppressionV5",
    domain=THRESHOLDED
    | {
        "soft_nms_sigma": _sigmas,
        "scores": lambda soft_nms_sigma: Tensor("n", 0.01, 1, special="none") if soft_nms_sigma else Tensor("n"),
        "iou_threshold": lambda soft_nms_sigma: 1.0 if soft_nms_sigma else SUPPRESSION["iou_threshold"],
    },
    reference=_suppressed,
    accuracy=Accuracy(factor=2),
    invalid=[*NO_SHARE, {"soft_nms_sigma": -1.0}],
)
spec(
    "NonMaxSuppressionWithOverlaps",
    domain=THRESHOLDED | {"overlaps": overlaps_of, "overlap_threshold": OneOf(0.125, 0.5, 0.0)},
    reference=lambda overlaps, scores, max_output_size, overlap_threshold, score_threshold: Partial(
        suppress(overlaps, scores, overlap_threshold, score_threshold, most=max_output_size)[0],
        undefined=np.isnan(scores).any(),
    ),
)


def _combined(
    boxes: Array,
    scores: Array,
    max_output_size_per_class: int,
    max_total_size: int,
    iou_threshold: float,
    score_threshold: float,
    pad_per_class: bool,
    clip_boxes: bool,
) -> tuple[Array, ...]:
    batch, _, classes = scores.shape
    length = min(max_total_size, max_output_size_per_class * classes) if pad_per_class else max_total_size
    rows, counts = np.zeros((batch, length, 6)), np.zeros(batch, int)
    for image in range(batch):
        found = []
        for kind in range(classes):
            own, own_scores = boxes[image, :, kind % boxes.shape[2]], scores[image, :, kind]
            kept, _ = suppress(
                overlaps_of(own), own_scores, iou_threshold, score_threshold, most=max_output_size_per_class
            )
            found += [(own_scores[box], kind, *(own[box].clip(0, 1) if clip_boxes else own[box])) for box in kept]
        counts[image] = min(len(found), length)
        rows[image, : counts[image]] = np.reshape(sorted(found, reverse=True)[:length], (-1, 6))
    return rows[..., 2:], rows[..., 0], rows[..., 1], counts


spec(
    "CombinedNonMaxSuppression",
    domain=THRESHOLDED
    | {
        "b": Size(high=5),
        "n": Size(high=37),
        "c": Size(1, 9),
        "boxes": OneOf(_corners("b n 1 4"), _corners("b n c 4")),
        "scores": Tensor("b n c", special="none", distinct=True),
        "max_output_size_per_class": OneOf(2, 1, 40),
        "max_total_size": OneOf(5, 1, 100),
    },
    reference=_combined,
    accuracy="exact",
    invalid=[NO_SHARE[0], {"max_total_size": 0}],
)


def _outlined(images: Array, boxes: Array, colors: Any = None) -> Partial:
    """The first version's colours are not documented, so only the pixels that it leaves alone are."""
    drawn, is_drawn = images.copy(), np.zeros(images.shape, bool)
    y, x = np.ogrid[: images.shape[1], : images.shape[2]]
    for image, number in np.ndindex(boxes.shape[:2]):
        top, left, bottom, right = np.trunc(boxes[image, number] * np.tile(np.array(images.shape[1:3]) - 1, 2))
        is_within = (top <= y) & (y <= bottom) & (left <= x) & (x <= right)
        is_edge = is_within & ((y == top) | (y == bottom) | (x == left) | (x == right))
        is_drawn[image, is_edge] = True
        if colors is not None:
            drawn[image, is_edge] = colors[number % len(colors), : images.shape[3]]
    return Partial(drawn, unspecified=is_drawn & (colors is None))


def _upright(n: int, k: int, low: float, high: float, random: np.random.Generator) -> Array:
    """Each is at least a quarter as high and as wide as the image."""
    starts = random.integers(int(16 * low), int(16 * high) - 7, (n, k, 2))
    return np.concatenate([starts, starts + random.integers(4, 9, (n, k, 2))], axis=-1) / 16


spec(
    "DrawBoundingBoxes",
    "DrawBoundingBoxesV2",
    domain={
        "n": Size(high=9),
        "k": Size(high=19),
        **dict.fromkeys("hw", Size(low=1)),
        "m": Size(1, 5),
        "channels": OneOf(3, 1, 4),
        "images": Tensor("n h w channels"),
        "boxes": OneOf(
            lambda n, k, random: _upright(n, k, 0, 1, random), lambda n, k, random: _upright(n, k, -0.5, 1.5, random)
        ),
        2: Tensor("m 4", 0, 1, special="none"),
    },
    reference=_outlined,
    accuracy="exact",
    invalid=[{"channels": 2}],
)


def _is_fitting_crop(
    outputs: list[Array],
    image_size: list[int],
    bounding_boxes: Array,
    min_object_covered: float,
    aspect_ratio_range: list[float],
    area_range: list[float],
    max_attempts: int,
) -> tuple[Any, ...]:
    """Each bound is allowed a pixel for rounding. When no attempt fits, the whole image is given."""
    extents, begin, (height, width) = np.array(image_size[:2]), outputs[0][:2], outputs[1][:2]
    crop = np.concatenate([begin, begin + outputs[1][:2]])
    objects = np.trunc((bounding_boxes.reshape(-1, 4) if bounding_boxes.size else [[0, 0, 1, 1]]) * np.tile(extents, 2))
    shared = (np.minimum(objects[:, 2:], crop[2:]) - np.maximum(objects[:, :2], crop[:2])).clip(0).prod(axis=1)
    fits = (
        (width + 1) / height >= aspect_ratio_range[0]
        and (width - 1) / height <= aspect_ratio_range[1]
        and area_range[0] - 1e-6 <= height * width / extents.prod() <= area_range[1] + 1e-6
        and (shared / (objects[:, 2:] - objects[:, :2]).prod(axis=1) >= min_object_covered - 1e-6).any()
    )
    gave_up = (outputs[1][:2] == extents).all() and (max_attempts == 1 or min_object_covered > 0.5)
    is_inside = (crop >= 0).all() and (crop[2:] <= extents).all()
    return is_inside, np.allclose(outputs[2][0, 0], crop / np.tile(extents, 2)), fits or gave_up


DISTORTION = {
    "k": Size(high=5),
    "image_size": OneOf([40, 60, 3], [127, 90, 1], [32, 32, 4]),
    "bounding_boxes": lambda k, random: _upright(1, k, 0, 1, random),
    "use_image_if_no_bounding_boxes": lambda k: OneOf(False, True) if k else True,
    "min_object_covered": OneOf(0.1, 0.0, 0.75),
    "aspect_ratio_range": OneOf([0.75, 1.33], [1.5, 2.0]),
    "area_range": OneOf([0.05, 1.0], [0.125, 0.25]),
    "max_attempts": OneOf(1000, 1),
}
for names, seeding in (
    (("SampleDistortedBoundingBox", "SampleDistortedBoundingBoxV2"), {"seed": OneOf(7, 11), "seed2": OneOf(0, 3)}),
    (("StatelessSampleDistortedBoundingBox",), {"seed": OneOf([7, 0], [11, 3])}),
):
    spec(
        *names,
        domain=DISTORTION | seeding,
        observe=_is_fitting_crop,
        claim="the crop is inside the image, is the box, and has the shape, area and coverage asked for",
        invalid=[{"k": 0, "use_image_if_no_bounding_boxes": False}, {"area_range": [0.5, 1.5]}],
        varies="run",
    )
