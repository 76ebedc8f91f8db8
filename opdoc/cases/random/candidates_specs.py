"""Candidate samplers, on generated inputs."""

from collections.abc import Callable
from typing import Any

import numpy as np

from opdoc.cases.kit import Array, Indices, OneOf, Size, between, spec
from opdoc.cases.random._shared import BY_ATTRS, follows_counted, seeded_spec

TRUE_CLASSES = {
    "n": Size(high=300),
    "k": Size(1, 300),
    "num_true": between(1, 3),
    "true_classes": Indices("n num_true", limit="k"),
}
SAMPLED = TRUE_CLASSES | {
    "range_max": lambda k: k,
    "num_sampled": lambda unique, k: OneOf((k + 1) // 2, min(k, 20)) if unique else OneOf(3000, 1),
}
TOO_MANY = {"unique": True, "num_sampled": lambda range_max: range_max + 1}


def _are_candidates(outputs: list[Array], true_classes: Array, **attrs: Any) -> tuple[Any, ...]:
    ids, count = outputs[0], attrs["num_sampled"]
    has_shapes = [each.shape for each in outputs] == [(count,), true_classes.shape, (count,)]
    is_unique = len(set(ids)) == count
    return has_shapes, (ids >= 0) & (ids < attrs["range_max"]), outputs[2] > 0, is_unique or not attrs["unique"]


def _drawn_by(chances_of: Callable[[dict[str, Any]], Array]) -> Callable[..., Any]:
    def observe(outputs: list[Array], true_classes: Array, **attrs: Any) -> tuple[Any, ...]:
        chances = chances_of(attrs)
        ids, truths = outputs[0].clip(0, len(chances) - 1), _are_candidates(outputs, true_classes, **attrs)
        own, counts = chances[np.append(true_classes, ids)], np.append(outputs[1], outputs[2])
        if attrs["unique"]:  # The counts hang on how many tries it took, which is at least one for each candidate.
            return *truths, counts >= (1 - (1 - own) ** len(ids)) * (1 - 1e-4)
        return *truths, np.isclose(counts, len(ids) * own, 1e-5, 0), follows_counted(ids, chances.cumsum().take)

    return observe


def _log_uniform_chances(attrs: dict[str, Any]) -> Array:
    return np.asarray(np.diff(np.log1p(np.arange(attrs["range_max"] + 1))) / np.log1p(attrs["range_max"]))


CLAIM = "classes are drawn by their weights, with the counts to be expected"
for name, chances_of in {
    "UniformCandidateSampler": lambda attrs: np.full(attrs["range_max"], 1 / attrs["range_max"]),
    "LogUniformCandidateSampler": _log_uniform_chances,
}.items():
    seeded_spec(name, domain=SAMPLED, observe=_drawn_by(chances_of), claim=CLAIM, invalid=[TOO_MANY])


def _unigram_chances(attrs: dict[str, Any]) -> Array:
    weights = np.append(np.zeros(attrs["num_reserved_ids"]), np.power(attrs["unigrams"], attrs["distortion"]))
    own = weights[attrs["shard"] :: attrs["num_shards"]]
    return np.asarray(own / own.sum())


seeded_spec(
    "FixedUnigramCandidateSampler",
    domain=SAMPLED
    | {
        "k": Size(3, 300),
        "num_sampled": lambda unique, k: k // 3 if unique else OneOf(3000, 1),
        "distortion": OneOf(1.0, 0.5, 0.0),
        "num_reserved_ids": OneOf(0, 2),
        "num_shards": OneOf(1, 2),
        "shard": lambda num_shards: between(0, num_shards - 1),
        "unigrams": lambda k, num_shards, num_reserved_ids: [
            1.0 + number * 7 % 11 for number in range(k * num_shards - num_reserved_ids)
        ],
    },
    observe=_drawn_by(_unigram_chances),
    claim=CLAIM,
    invalid=[TOO_MANY, {"range_max": lambda k: k + 1}],
)
# Their weights depend on every call that the kernel has seen.
seeded_spec(
    "LearnedUnigramCandidateSampler",
    "ThreadUnsafeUnigramCandidateSampler",
    domain=SAMPLED,
    observe=_are_candidates,
    claim="the candidates are in range, and unique if asked",
    invalid=[TOO_MANY],
)
spec(
    "AllCandidateSampler",
    domain=TRUE_CLASSES | BY_ATTRS | {"num_sampled": lambda k: k},
    reference=lambda true_classes, k: (np.arange(k), np.ones(true_classes.shape), np.ones(k)),
    accuracy="exact",
)


def _hits(true_classes: Array, sampled_candidates: Array) -> tuple[Array, ...]:
    rows, _, ids = np.nonzero(true_classes[..., None] == sampled_candidates)
    return rows, ids, np.full(len(ids), np.finfo(np.float32).min)


spec(
    {"ComputeAccidentalHits": _hits},
    domain=TRUE_CLASSES | {"sampled_candidates": lambda k: Indices([(k + 1) // 2], limit=k, unique=True)},
    accuracy="exact",
)
