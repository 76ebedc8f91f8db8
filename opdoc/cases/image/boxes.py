"""Suppressing and drawing bounding boxes."""

from typing import Any

import numpy as np

from opdoc.cases.image._overlaps import overlaps_of, suppress
from opdoc.cases.kit import Builder, case, wide

# The first two overlap by 3/5 of their union, and the others stand apart.
BOXES = [[0, 0, 1, 1], [0, 0.25, 1, 1.25], [0, 2, 1, 3], [2, 0, 3, 1]]
SCORES = [0.75, 0.875, 0.25, 0.5]


def survivors(threshold: float, least_score: float = 0, scores: Any = SCORES) -> list[int]:
    return list(suppress(overlaps_of(BOXES), scores, threshold, least_score)[0])


@case("NonMaxSuppression", "NonMaxSuppressionV2", dtype="float32")
def drops_the_overlapped_box(g: Builder) -> None:
    g.expect(g.op(g.array(BOXES), g.array(SCORES), 4, iou_threshold=0.5), survivors(0.5))


@case("NonMaxSuppression")
def best_two_with_more_overlap_allowed(g: Builder) -> None:
    g.expect(g.op(g.array(BOXES), g.array(SCORES), 2, iou_threshold=0.75), survivors(0.75)[:2])


@case("NonMaxSuppressionV3", dtype="float32")
def drops_overlapped_and_weak_boxes(g: Builder) -> None:
    g.expect(g.op(g.array(BOXES), g.array(SCORES), 4, g.array(0.5), g.array(0.375)), survivors(0.5, 0.375))


@case("NonMaxSuppressionV3", refused="must be rank 2")
def a_batch_of_images(g: Builder) -> None:
    g.fetch(g.op(g.array([BOXES]), g.array([SCORES]), 4, 0.5, 0))


@case("NonMaxSuppressionV4", dtype="float32", varies="device")
def padded_to_a_fixed_size(g: Builder) -> None:
    kept = survivors(0.5, 0.375)
    found = g.op(g.array(BOXES), g.array(SCORES), 3, g.array(0.5), g.array(0.375), pad_to_max_output_size=True)
    g.expect(found.valid_outputs, len(kept))
    g.check("the survivors come first", lambda x: len(x) == 3 and list(x[: len(kept)]) == kept, found.selected_indices)


@case("NonMaxSuppressionV5", dtype="float32")
def soft_suppression_lowers_the_score(g: Builder) -> None:
    sigma, scores = 0.25, np.array(SCORES)
    scores[0] *= np.exp(-(overlaps_of(BOXES)[0, 1] ** 2) / (2 * sigma))
    order = np.argsort(-scores)
    g.expect(g.op(g.array(BOXES), g.array(SCORES), 4, 1, 0, sigma), [order, scores[order], 4])


@case("NonMaxSuppressionWithOverlaps")
def from_a_matrix_of_overlaps(g: Builder) -> None:
    g.expect(g.op(g.array(overlaps_of(BOXES)), g.array(SCORES), 4, 0.5, 0.375), survivors(0.5, 0.375))


def check_two_classes(g: Builder, **attrs: bool) -> None:
    scores = np.array([SCORES, [0.625, 0.125, 0.9375, 0.0625]])
    kept = [(scores[kind, box], box, kind) for kind in range(2) for box in survivors(0.5, 0.375, scores[kind])]
    best_scores, boxes, classes = zip(*sorted(kept, reverse=True)[:3], strict=True)
    corners = np.array(BOXES)[list(boxes)]
    found = g.op(g.array(BOXES).reshape(1, 4, 1, 4), g.array([scores.T]), 2, 3, 0.5, 0.375, **attrs)
    g.expect(found, [[corners.clip(0, 1) if attrs.get("clip_boxes", True) else corners], [best_scores], [classes], [3]])


@case("CombinedNonMaxSuppression")
def best_three_of_two_classes(g: Builder) -> None:
    check_two_classes(g, clip_boxes=False)


@case("CombinedNonMaxSuppression")
def clipped_to_the_image(g: Builder) -> None:
    check_two_classes(g)


@case({"DrawBoundingBoxes": None, "DrawBoundingBoxesV2": 0.5}, dtype="float32")
def outlines_one_box(g: Builder, grey: float | None) -> None:
    """With no colours given, the first is yellow, whose red channel is 1."""
    images, colours = g.array(np.zeros((1, 3, 5, 1))), [] if grey is None else [g.array([[grey] * 4], "float32")]
    expected = wide(images)
    expected[0, :, 1:4] = grey or 1
    expected[0, 1, 2] = 0
    g.expect(g.op(images, g.array([[[0, 0.25, 1, 0.75]]], "float32"), *colours), expected)


@case("GenerateBoundingBoxProposals", not_run="no kernel on this device")
def from_three_anchors(g: Builder) -> None:
    shapes = {"scores": [1, 4, 4, 3], "bbox_deltas": [1, 4, 4, 12], "image_info": [1, 5], "anchors": [4, 4, 12]}
    g.op(*(g.placeholder("float32", shape, name) for name, shape in shapes.items()), 0.7, 20, 1, post_nms_topn=10)
