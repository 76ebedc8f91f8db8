"""Accumulators of gradients, on generated inputs."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from opdoc.cases.kit import Accuracy, Array, Builder, Dims, Indices, OneOf, Size, Tensor, spec

_FLOATS = ["float16", "float32", "float64"]
_SHARED = {"dims": Dims(max_rank=4, size=Size(high=5003)), "count": OneOf(2, 1, 5), "reduction": OneOf("MEAN", "SUM")}
_NEVER_STALE = 2**40


def _accumulate(g: Builder, gradients: Sequence[Array], reduction: str) -> Any:
    kind = "Resource" * g.op_name.startswith("Resource")
    handle = g.call(
        f"{kind}ConditionalAccumulator",
        dtype=g.type,
        shape=gradients[0].shape,
        reduction_type=reduction,
        shared_name="gradients",
    )
    for gradient in gradients:
        g.call(f"{kind}AccumulatorApplyGradient", handle, _NEVER_STALE, gradient)
    return g.call(f"{kind}AccumulatorTakeGradient", handle, len(gradients), dtype=g.type)


spec(
    *(
        kind + name
        for kind in ("", "Resource")
        for name in ("ConditionalAccumulator", "AccumulatorApplyGradient", "AccumulatorTakeGradient")
    ),
    domain=_SHARED | {"gradients": lambda count: [Tensor()] * count},
    build=_accumulate,
    reference=lambda gradients, reduction: sum(gradients) / (len(gradients) if reduction == "MEAN" else 1),
    accuracy=Accuracy(lambda gradients: sum(map(abs, gradients))),
    dtypes=_FLOATS,
)


def _accumulate_rows(g: Builder, n: int, rows: Sequence[Array], gradients: Sequence[Array], reduction: str) -> Any:
    shape = [n, *gradients[0].shape[1:]]
    handle = g.SparseConditionalAccumulator(dtype=g.type, shape=shape, reduction_type=reduction)
    for own, gradient in zip(rows, gradients, strict=True):
        g.SparseAccumulatorApplyGradient(handle, _NEVER_STALE, own, gradient, shape, has_known_shape=True)
    return g.SparseAccumulatorTakeGradient(handle, len(gradients), dtype=g.type)


def _by_row(n: int, rows: Sequence[Array], gradients: Sequence[Array], reduction: str) -> tuple[Array, ...]:
    found, inverse, counts = np.unique(np.concatenate(rows), return_inverse=True, return_counts=True)
    sums = np.zeros((len(found), *gradients[0].shape[1:]))
    np.add.at(sums, inverse, np.concatenate(gradients))
    return found, (sums.T / counts).T if reduction == "MEAN" else sums, np.array([n, *sums.shape[1:]])


spec(
    *("SparseConditionalAccumulator", "SparseAccumulatorApplyGradient", "SparseAccumulatorTakeGradient"),
    domain=_SHARED
    | {
        "dims": Dims(max_rank=3, size=Size(high=5003), usual_rank=1),
        "k": Size(high=5003),
        "n": lambda k: k + k // 2 + 1,
        "rows": lambda count: [Indices("k", limit="n", unique=True, ordered=True)] * count,
        "gradients": lambda count: [Tensor("k dims")] * count,
    },
    build=_accumulate_rows,
    reference=_by_row,
    accuracy=Accuracy(lambda n, rows, gradients: _by_row(n, rows, list(map(abs, gradients)), "SUM")),
    dtypes=_FLOATS,
)
