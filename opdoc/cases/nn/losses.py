"""Softmax, losses, top-k accuracy and connectionist temporal classification."""

from typing import Any

import numpy as np

from opdoc.cases.kit import Array, Builder, case, wide
from opdoc.cases.nn._formulas import labellings, softmax
from opdoc.cases.references.derivatives import backprop


@case("Softmax", "LogSoftmax", dtype="float32")
def of_each_row(g: Builder) -> None:
    logits = g.sample(2, 3)
    g.expect(g.op(logits), softmax(logits) if g.op_name == "Softmax" else np.log(softmax(logits)))


@case({"Softmax": [0.5, 0, 0.5], "LogSoftmax": np.array([0, -2000, 0]) - np.log(2)})
def of_huge_logits(g: Builder, expected: Any) -> None:
    g.expect(g.op(g.array([[1000, -1000, 1000]])), [expected])


def cross_entropy(logits: Array, labels: Array) -> list[Array]:
    """The loss of each row, and its gradient."""

    def loss(moved: Array) -> Array:
        return np.asarray(-(wide(labels) * np.log(softmax(moved))).sum(axis=-1))

    return [loss(logits), backprop(loss, logits)]


@case("SoftmaxCrossEntropyWithLogits", dtype="float32")
def against_distributions(g: Builder) -> None:
    logits, labels = g.sample(2, 3), g.array([[0, 0, 1], [0.25, 0.75, 0]])
    g.expect(g.op(logits, labels), cross_entropy(logits, labels))


@case("SparseSoftmaxCrossEntropyWithLogits", dtype="float32")
def against_class_numbers(g: Builder) -> None:
    logits, labels = g.sample(2, 3), g.array([2, 0], "int64")
    g.expect(g.op(logits, labels), cross_entropy(logits, np.eye(3)[labels]))


@case("SparseSoftmaxCrossEntropyWithLogits", refused="outside the valid range", not_on={"xla": "XLA gives NaN instead"})
def label_beyond_the_classes(g: Builder) -> None:
    g.fetch(g.op(g.sample(1, 3), g.array([3], "int64")))


@case("SparseSoftmaxCrossEntropyWithLogits", refused="must be rank 1")
def one_hot_labels(g: Builder) -> None:
    g.fetch(g.op(g.sample(1, 3), g.array([[0, 1, 0]], "int64")))


@case("L2Loss", dtype="float32")
def half_the_sum_of_squares(g: Builder) -> None:
    x = g.sample(2, 3)
    g.expect(g.op(x), (wide(x) ** 2).sum() / 2)


@case("InTopK", "InTopKV2", dtype="int32")
def among_the_best_two(g: Builder) -> None:
    predictions = g.array([[0.1, 0.6, 0.3], [0.5, 0.2, 0.3], [0.7, 0.2, 0.1]], "float32")
    g.expect(g.op(predictions, g.array([2, 1, 0]), k=2), [True, False, True])


def check_ctc_loss(g: Builder, labels: list[int], spelled: tuple[int, ...], **attrs: bool) -> None:
    logits = g.sample(3, 1, 3, high=2)

    def loss(moved: Array) -> Array:
        return np.asarray(-np.log([labellings(moved, attrs.get("ctc_merge_repeated", True))[spelled]]))

    found = g.op(logits, [[0, step] for step in range(len(labels))], labels, [3], **attrs)
    g.expect(found, [loss(logits), backprop(loss, logits)])


@case("CTCLoss", dtype="float32", tolerance=1e-6)  # In float64 too, CTC has only single precision.
def two_labels_in_three_steps(g: Builder) -> None:
    check_ctc_loss(g, [1, 0], (1, 0))


@case("CTCLoss")
def repeats_collapsed_beforehand(g: Builder) -> None:
    check_ctc_loss(g, [1, 1, 0], (1, 0), preprocess_collapse_repeated=True, ctc_merge_repeated=False)


@case("CTCLoss", refused="Not enough time for target transition sequence")
def more_labels_than_steps(g: Builder) -> None:
    g.fetch(g.op(g.sample(1, 1, 3), [[0, 0], [0, 1]], [0, 1], [1]))


@case("CTCLossV2", not_run="no kernel on this device")
def with_the_blank_first(g: Builder) -> None:
    g.op(g.placeholder("float32", [3, 1, 3], "logits"), [[0, 0], [0, 1]], [2, 1], [3])


LOGITS = [[[0, 3, 1]], [[1, 2, 0]], [[0, 1, 4]], [[2, 0, 1]]]  # The best classes are 1, 1, 2, 0.


@case("CTCGreedyDecoder", dtype="float32")
def best_class_at_each_step(g: Builder) -> None:
    g.expect(g.op(g.array(LOGITS), [4]), [[[0, 0], [0, 1], [0, 2]], [1, 1, 0], [1, 3], [[-(3 + 2 + 4 + 2)]]])


@case("CTCGreedyDecoder")
def merged_with_the_blank_first(g: Builder) -> None:
    found = g.op(g.array(LOGITS), [4], merge_repeated=True, blank_index=0)
    g.expect(found[:3], [[[0, 0], [0, 1]], [1, 2], [1, 2]])


@case("CTCBeamSearchDecoder", dtype="float32", tolerance=1e-6)
def two_likeliest_sequences(g: Builder) -> None:
    logits = g.array(LOGITS)
    chances = labellings(logits)
    best = sorted(chances, key=chances.__getitem__, reverse=True)[:2]
    found = g.op(logits, [4], beam_width=32, top_paths=2, merge_repeated=False)
    g.expect(found.decoded_indices, [[[0, step] for step in range(len(labels))] for labels in best])
    g.expect(found.decoded_values, best)
    g.expect(found.decoded_shape, [[1, len(labels)] for labels in best])
    g.expect(found.log_probability, np.log([[chances[labels] for labels in best]]))
