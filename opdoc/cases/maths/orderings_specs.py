"""Ops that select or search by order, on generated inputs."""

from collections.abc import Callable
from typing import Literal

import numpy as np

from opdoc.cases.generated.values import limits
from opdoc.cases.kit import Array, Dims, OneOf, Partial, Size, Tensor, between, require, spec
from opdoc.cases.maths.orderings import largest
from opdoc.model import DType


def _has_nan(rows: Array) -> Array:
    return np.asarray(np.isnan(rows).any(-1, keepdims=True))


def _top(input: Array, k: int) -> tuple[Partial, ...]:
    return tuple(Partial(part, unspecified=_has_nan(input)) for part in largest(input, k))


def _how_many(n: int, index_type: DType) -> OneOf:
    require(n <= limits(index_type).max)
    return OneOf(*dict.fromkeys(min(k, n) for k in (2, 0, 1, n // 2, max(n - 1, 0), n)))


def _in_order_of_position(values: Array, positions: Array) -> tuple[Array, Array]:
    order = np.argsort(positions)
    return np.take_along_axis(values, order, -1), np.take_along_axis(positions, order, -1)


TOP = {"input": Tensor("batch n"), "k": _how_many}
spec("TopKV2", domain=TOP | {"sorted": True}, reference=_top, accuracy="exact")
spec(
    "TopKV2",
    name="unsorted",
    domain=TOP | {"sorted": False, "input": Tensor("batch n", special="finite")},
    reference=lambda input, k: _in_order_of_position(*largest(input, k)),
    observe=lambda outputs: _in_order_of_position(*outputs),
    claim="the largest elements are given, in any order",
    dtypes=["float32"],
    accuracy="exact",
)


def _best(values: Array, k: int, reduction_dimension: int, is_max_k: bool) -> Array:
    rows = np.sort(np.moveaxis(values, reduction_dimension, -1))
    return (rows[..., ::-1] if is_max_k else rows)[..., :k]


def _approximate_top(
    input: Array, k: int, reduction_dimension: int, is_max_k: bool, recall_target: float
) -> tuple[Partial, Partial]:
    # A long row may be searched in part, if some of the best may be missed.
    may_miss = recall_target < 1 and input.shape[reduction_dimension] > 128
    has_nan = _has_nan(np.moveaxis(input, reduction_dimension, -1))
    best = Partial(_best(input, k, reduction_dimension, is_max_k), has_nan, undefined=may_miss)
    return best, best


def _values_and_those_pointed_at(
    outputs: list[Array], input: Array, k: int, reduction_dimension: int, is_max_k: bool, aggregate_to_topk: bool
) -> tuple[Array, ...]:
    found = outputs[0], np.take_along_axis(input, outputs[1], reduction_dimension)
    if aggregate_to_topk:
        return tuple(np.moveaxis(values, reduction_dimension, -1) for values in found)
    return tuple(_best(values, k, reduction_dimension, is_max_k) for values in found)


spec(
    "ApproxTopK",
    domain={
        "input": Tensor(),
        "dims": Dims(min_rank=1, max_rank=4, size=Size(low=1)),
        "reduction_dimension": lambda dims: OneOf(-1, *range(len(dims))),
        "k": lambda dims, reduction_dimension: between(1, min(dims[reduction_dimension], 40)),
        "recall_target": OneOf(1.0, 0.95, 0.5),
        "reduction_input_size_override": OneOf(-1, lambda dims: 2 * max(dims)),
    },
    reference=_approximate_top,
    observe=_values_and_those_pointed_at,
    claim="the values are the best ones, and the indices point at them",
    accuracy="exact",
)


def _nth(input: Array, n: int, reverse: bool) -> Partial:
    return Partial(np.sort(input)[..., -1 - n if reverse else n], unspecified=np.isnan(input).any(-1))


spec(
    "NthElement",
    domain={"input": Tensor("batch m"), "m": Size(low=1), "n": lambda m: between(0, m - 1)},
    reference=_nth,
    accuracy="exact",
    invalid=[{"n": lambda m: m}, {"n": -1}],
)


def _places(side: Literal["left", "right"]) -> Callable[..., Partial]:
    def reference(sorted_inputs: Array, values: Array) -> Partial:
        rows = [np.searchsorted(row, wanted, side) for row, wanted in zip(sorted_inputs, values, strict=True)]
        # A row with a NaN in it is not in order.
        return Partial(np.reshape(rows, values.shape), unspecified=_has_nan(sorted_inputs))

    return reference


spec(
    {"LowerBound": _places("left"), "UpperBound": _places("right")},
    domain={
        "m": Size(high=131),
        "unsorted": Tensor("m n", step=0.5),
        "sorted_inputs": lambda unsorted: np.sort(unsorted),
        "values": Tensor("m k", step=0.5),
    },
    dtypes=lambda dtype: dtype.is_floating or dtype.is_integer,
    accuracy="exact",
)
