"""Accumulators, which collect the gradients of several workers."""

from typing import Any

from opdoc.cases.kit import Builder, case, wide

KINDS = ("", "Resource")


def in_both_kinds(*names: str) -> dict[str, str]:
    return {kind + name: kind for kind in KINDS for name in names}


def accumulator(g: Builder, kind: str, **attrs: Any) -> Any:
    return g.call(f"{kind}ConditionalAccumulator", dtype=g.type, shape=[2], shared_name="gradients", **attrs)


def check_reduction(g: Builder, kind: str, divisor: int, **attrs: Any) -> None:
    handle, gradients = accumulator(g, kind, **attrs), [g.sample(2), g.sample(2)]
    for gradient in gradients:
        g.call(f"{kind}AccumulatorApplyGradient", handle, 0, gradient)
    g.expect(g.call(f"{kind}AccumulatorTakeGradient", handle, 2, dtype=g.type), wide(gradients).sum(axis=0) / divisor)


@case(
    in_both_kinds("ConditionalAccumulator", "AccumulatorApplyGradient", "AccumulatorTakeGradient"),
    dtype="float32",
    sweep="dtype",
)
def mean_of_two_gradients(g: Builder, kind: str) -> None:
    check_reduction(g, kind, divisor=2)


@case(in_both_kinds("ConditionalAccumulator"))
def sum_of_two_gradients(g: Builder, kind: str) -> None:
    check_reduction(g, kind, divisor=1, reduction_type="SUM")


@case(in_both_kinds("AccumulatorNumAccumulated", "AccumulatorSetGlobalStep"))
def stale_gradients_are_dropped(g: Builder, kind: str) -> None:
    handle, gradient = accumulator(g, kind), g.sample(2)
    g.call(f"{kind}AccumulatorSetGlobalStep", handle, 5)
    for step in (4, 5, 6):
        g.call(f"{kind}AccumulatorApplyGradient", handle, step, gradient)
    g.expect(g.call(f"{kind}AccumulatorNumAccumulated", handle), 2)


@case(
    "SparseConditionalAccumulator",
    "SparseAccumulatorApplyGradient",
    "SparseAccumulatorTakeGradient",
    dtype="float32",
    sweep="dtype",
)
def each_row_has_its_own_mean(g: Builder) -> None:
    handle = g.SparseConditionalAccumulator(dtype=g.type, shape=[4, 2])
    first, second = g.sample(2, 2), g.sample(1, 2)
    g.SparseAccumulatorApplyGradient(handle, 0, [0, 3], first, [4, 2], has_known_shape=True)
    g.SparseAccumulatorApplyGradient(handle, 0, [3], second, [4, 2], has_known_shape=True)
    means = [wide(first[0]), (wide(first[1]) + wide(second[0])) / 2]
    g.expect(g.SparseAccumulatorTakeGradient(handle, 2, dtype=g.type), [[0, 3], means, [4, 2]])
