"""Candidate samplers, which choose the negative classes of a sampled softmax."""

from typing import Any

import numpy as np

from opdoc.cases.kit import Array, Builder, case, close
from opdoc.cases.references.distributions import DRAWS, draw, has_chances

Sampler = tuple[Array, dict[str, Any]]  # The weight of each of five classes, and the attrs that give them.

EVEN: Sampler = (np.ones(5), {})
UNIGRAMS = [9, 1, 4, 25, 16]
SAMPLERS: dict[str, Sampler] = {
    "UniformCandidateSampler": EVEN,
    "LogUniformCandidateSampler": (np.diff(np.log(np.arange(1, 7))), {}),
    "FixedUnigramCandidateSampler": (np.sqrt(UNIGRAMS), {"unigrams": UNIGRAMS, "distortion": 0.5}),
}
# These learn from each call, and know nothing at the first.
LEARNERS = dict.fromkeys(["LearnedUnigramCandidateSampler", "ThreadUnsafeUnigramCandidateSampler"], EVEN)


def sample(g: Builder, count: int, unique: bool, **attrs: Any) -> Any:
    classes = g.array([[1], [3]], "int64")
    return draw(g, true_classes=classes, num_true=1, num_sampled=count, unique=unique, **attrs)


@case(SAMPLERS, LEARNERS, varies="run")
def with_replacement(g: Builder, sampler: Sampler) -> None:
    weights, attrs = sampler
    counts = 4 * weights / weights.sum()
    found = sample(g, 4, unique=False, range_max=5, **attrs)
    g.expect(found.true_expected_count, counts[[[1], [3]]])
    g.check("each candidate has its expected count", lambda ids, each: close(each, counts[ids]), found[::2])


@case(SAMPLERS, varies="run")
def many_candidates(g: Builder, sampler: Sampler) -> None:
    weights, attrs = sampler
    found = sample(g, DRAWS, unique=False, range_max=5, **attrs)
    g.check("classes are drawn by their weights", lambda ids: has_chances(ids, weights), found.sampled_candidates)


@case("LogUniformCandidateSampler", "LearnedUnigramCandidateSampler", varies="run")
def without_replacement(g: Builder) -> None:
    found = sample(g, 5, unique=True, range_max=5)
    g.check("each class is drawn once", lambda ids: sorted(ids) == [0, 1, 2, 3, 4], found.sampled_candidates)


@case("UniformCandidateSampler", refused="range is too small")
def more_unique_candidates_than_classes(g: Builder) -> None:
    g.fetch(sample(g, 6, unique=True, range_max=5))


@case("AllCandidateSampler")
def every_class_once(g: Builder) -> None:
    g.expect(sample(g, 4, unique=True), [[0, 1, 2, 3], [[1], [1]], [1, 1, 1, 1]])


@case("ComputeAccidentalHits")
def candidates_that_are_true_classes(g: Builder) -> None:
    found = g.op(g.array([[1, 7], [4, 5]], "int64"), g.array([4, 2, 7], "int64"), num_true=2)
    g.expect(found, [[0, 1], [2, 0], [np.finfo(np.float32).min] * 2])
