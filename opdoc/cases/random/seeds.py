"""That each of a stateful op's two seeds has a say in what it draws."""

import itertools
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from opdoc.cases.helpers.generations import call
from opdoc.cases.kit import Array, Builder, case

Draw = Callable[..., Any]  # Takes a Builder and the seeds. Its numbers are too many to repeat by chance.


def _candidates(g: Builder, **attrs: Any) -> Any:
    return g.op(g.array([[1]], "int64"), num_true=1, num_sampled=40, unique=False, range_max=5, **attrs)[0]


def _pooled(g: Builder, **seeds: int) -> Any:
    rows = g.Reshape(g.Range(0.0, 100.0, 1.0), [1, 100, 1, 1])
    return g.op(rows, pooling_ratio=[1, 1.5, 1, 1], deterministic=True, **seeds)[0]


def _box(g: Builder, **seeds: int) -> Any:
    share = [0.1] * g.op_name.endswith("V2")
    return g.op([4000, 6000, 3], g.array([[[0, 0, 1, 1]]], "float32"), *share, **seeds).bboxes


def _dequeued(g: Builder, **seeds: int) -> Any:
    queue = g.op(component_types=["int32"], shapes=[[]], **seeds)
    call(g, "QueueEnqueueMany", queue, [g.Range(0, 20, 1)])
    return call(g, "QueueDequeueMany", queue, 20, component_types=["int32"])[0]


_SAMPLERS = ("Uniform", "LogUniform", "LearnedUnigram", "ThreadUnsafeUnigram")
DRAWS: dict[str, Draw] = {
    **{f"{name}CandidateSampler": _candidates for name in _SAMPLERS},
    "FixedUnigramCandidateSampler": partial(_candidates, unigrams=[3, 1, 4, 2, 5]),
    "FractionalAvgPool": _pooled,
    "FractionalMaxPool": _pooled,
    "Multinomial": lambda g, **seeds: g.op(g.array([[1, 1, 1, 1]]), 40, **seeds),
    "ParameterizedTruncatedNormal": lambda g, **seeds: g.op([1, 8], 0.0, 1.0, -2.0, 2.0, **seeds),
    "RandomGamma": lambda g, **seeds: g.op([8], g.array(2), **seeds),
    "RandomPoissonV2": lambda g, **seeds: g.op([40], g.array(20), **seeds),
    "RandomShuffle": lambda g, **seeds: g.op(g.array(range(20)), **seeds),
    "RandomShuffleQueue": _dequeued,
    "RandomShuffleQueueV2": _dequeued,
    "SampleDistortedBoundingBox": _box,
    "SampleDistortedBoundingBoxV2": _box,
}


def _all_differ(*draws: Array) -> bool:
    return not any(itertools.starmap(np.array_equal, itertools.combinations(draws, 2)))


@case(DRAWS, varies="run")
def under_three_pairs_of_seeds(g: Builder, draw: Draw) -> None:
    draws = [draw(g, seed=seed, seed2=seed2) for seed, seed2 in ((3, 7), (4, 7), (3, 8))]
    g.check("either seed changes the draws", _all_differ, *draws)
