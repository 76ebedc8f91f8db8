"""Connectionist temporal classification, on generated inputs. Logits are [step, example, class]."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from opdoc.cases.kit import Accuracy, Array, Indices, OneOf, Partial, Refused, Size, Tensor, spec
from opdoc.cases.nn._formulas import labellings, log_softmax

Labels = Sequence[int]


def _collapsed(labels: Labels) -> list[int]:
    return [label for label, _ in itertools.groupby(labels)]


def _sparse(rows: Sequence[Labels]) -> tuple[Array, Array, Array]:
    indices = [(example, step) for example, row in enumerate(rows) for step in range(len(row))]
    values, shape = list(itertools.chain(*rows)), [len(rows), max(map(len, rows), default=0)]
    return np.array(indices, int).reshape(-1, 2), np.array(values, int), np.array(shape)


def _arrivals(logs: Array, states: Array, merges: bool) -> Array:
    """The log of the chance of being at each state at each step, before that step's own class is counted."""
    is_blank = np.arange(len(states)) % 2 == 0
    may_skip = ~is_blank & ((states != np.roll(states, 2)) | (not merges))
    found = [np.where(np.arange(len(states)) < 2, 0, -np.inf)]
    for step in logs[:-1]:
        last = np.concatenate([[-np.inf, -np.inf], found[-1] + step[states]])
        ways = np.where(is_blank | merges, last[2:], -np.inf), last[1:-1], np.where(may_skip, last[:-2], -np.inf)
        found.append(np.logaddexp.reduce(ways))
    return np.array(found)


def _loss_of_one(logits: Array, labels: Labels, merges: bool) -> tuple[float, Array]:
    logs, states = log_softmax(logits), np.full(2 * len(labels) + 1, logits.shape[1] - 1)
    states[1::2] = labels
    through = _arrivals(logs, states, merges) + logs[:, states] + np.flip(_arrivals(logs[::-1], states[::-1], merges))
    total = np.logaddexp.reduce(through[0])
    return -total, np.exp(logs) - np.exp(through - total) @ np.eye(logits.shape[1])[states]


def _loss(
    inputs: Array,
    rows: Sequence[Labels],
    sequence_length: Array,
    preprocess_collapse_repeated: bool,
    ctc_merge_repeated: bool,
    ignore_longer_outputs_than_inputs: bool,
) -> tuple[Partial, Partial]:
    loss, gradient = np.zeros(len(rows)), np.zeros(inputs.shape)
    for example, (row, steps) in enumerate(zip(rows, sequence_length, strict=True)):
        labels = _collapsed(row) if preprocess_collapse_repeated else row
        if len(labels) <= steps:
            loss[example], gradient[:steps, example] = _loss_of_one(inputs[:steps, example], labels, ctc_merge_repeated)
        elif not ignore_longer_outputs_than_inputs:
            raise Refused
    return Partial(loss, undefined=np.isnan(loss)), Partial(gradient, undefined=~np.isfinite(loss)[:, None])


def _labels(sequence_length: Array, c: int, share: float, random: np.random.Generator) -> list[list[int]]:
    return [random.integers(c - 1, size=max(int(share * steps), 1)).tolist() for steps in sequence_length]


def _size_of_logs(inputs: Array) -> tuple[Array, Array]:
    size = 1 + np.nan_to_num(abs(log_softmax(inputs)), posinf=0).max(axis=2).sum(axis=0)
    return size, size[:, None]


SEQUENCES = {
    "t": Size(1, 67),
    "n": Size(1, 9),
    "c": Size(2, 67),
    "inputs": Tensor("t n c"),
    "sequence_length": lambda t, n: OneOf(np.full(n, t), Indices("n", t + 1, low=1)),
}
TOO_LONG = [{"sequence_length": lambda t, n: np.full(n, t + 1)}]
spec(
    "CTCLoss",
    domain={
        **SEQUENCES,
        "share": OneOf(0.5, 0.75, 0.25, 1.5),
        "rows": _labels,
        "labels_indices": lambda rows: _sparse(rows)[0],
        "labels_values": lambda rows: _sparse(rows)[1],
    },
    reference=_loss,
    accuracy=Accuracy(_size_of_logs),
    invalid=TOO_LONG,
)


def _greedy(inputs: Array, sequence_length: Array, merge_repeated: bool, blank_index: int) -> tuple[Any, ...]:
    if np.isnan(inputs).any():
        return (None,) * 4
    used = [inputs[:steps, example] for example, steps in enumerate(sequence_length)]
    paths = (_collapsed(each.argmax(axis=1)) if merge_repeated else each.argmax(axis=1) for each in used)
    rows = [[label for label in path if label != blank_index % inputs.shape[2]] for path in paths]
    return *_sparse(rows), np.array([[-each.max(axis=1).sum()] for each in used])


spec(
    "CTCGreedyDecoder",
    domain={**SEQUENCES, "blank_index": OneOf(-1, 0, 1, -2)},
    reference=_greedy,
    accuracy=Accuracy(lambda inputs: abs(inputs.max(axis=2)).sum(axis=0)[:, None]),
    invalid=[*TOO_LONG, {"blank_index": lambda c: c}],
)


def _likeliest(inputs: Array, sequence_length: Array, top_paths: int, merge_repeated: bool) -> tuple[Any, ...]:
    chances = [labellings(inputs[:steps, [example]]) for example, steps in enumerate(sequence_length)]
    best = [sorted(each.items(), key=lambda item: -item[1])[:top_paths] for each in chances]
    paths = [
        _sparse([_collapsed(labels) if merge_repeated else labels for labels, _ in rank])
        for rank in zip(*best, strict=True)
    ]
    return *itertools.chain(*zip(*paths, strict=True)), np.log([[chance for _, chance in each] for each in best])


spec(
    "CTCBeamSearchDecoder",
    domain={
        **SEQUENCES,
        # So few sequences that the beam holds them all, and no two that tie.
        "t": Size(1, 4),
        "c": Size(2, 3),
        "inputs": Tensor("t n c", special="none"),
        "beam_width": OneOf(32, 100),
        "top_paths": OneOf(1, 2),
    },
    reference=_likeliest,
    accuracy=Accuracy(lambda t: float(t)),
    invalid=[*TOO_LONG, {"beam_width": 1, "top_paths": 2}],
)
