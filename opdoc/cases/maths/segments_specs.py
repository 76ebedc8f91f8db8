"""Reductions over segments of rows, on generated inputs."""

from collections.abc import Callable
from typing import Any

import numpy as np

from opdoc.cases.generated.values import limits
from opdoc.cases.kit import Accuracy, Array, Dims, Indices, OneOf, Partial, Size, Tensor, spec
from opdoc.cases.maths import reducing
from opdoc.cases.maths.segment_maths import DIVISORS, STEPS, back_to_rows, by_segment, of_chosen_rows, sizes
from opdoc.model import DType

Divisor = Callable[[Any], Any]

_ACCURACIES = {"Max": Accuracy("exact"), "Min": Accuracy("exact"), "Prod": reducing.OF_PRODUCTS}
# There are n rows in m segments.
SORTED = {"m": Size(low=1, high=5003), "segment_ids": Indices("n", limit="m", ordered=True)}
UNSORTED = {
    "dims": Dims(max_rank=3, usual_rank=1),
    "m": Size(high=5003),
    "segment_ids": Indices("dims", limit="m", low=-1),
    "num_segments": lambda m: m,
}


def _count(ids: Array) -> int:
    return int(ids.max(initial=-1)) + 1


def _reduced(name: str, data: Array, ids: Array, count: int, if_empty: Any, dtype: DType) -> Partial:
    def reduce(values: Array) -> Array:
        return by_segment(STEPS[name], values, ids, count, if_empty)

    return Partial(reduce(data), undefined=name == "Prod" and reducing.depends_on_order(data, reduce, dtype))


def _up_to_the_last_id(name: str) -> Callable[..., Partial]:
    return lambda data, segment_ids, dtype: _reduced(
        name, data, segment_ids, _count(segment_ids), int(name == "Prod"), dtype
    )


def _with_a_count(name: str) -> Callable[..., Partial]:
    def reference(data: Array, segment_ids: Array, num_segments: int, dtype: DType) -> Partial:
        if_empty = {"Max": limits(dtype).min, "Min": limits(dtype).max, "Prod": 1, "Sum": 0}[name]
        return _reduced(name, data, segment_ids, num_segments, if_empty, dtype)

    return reference


def _data(name: str, shape: str) -> Callable[..., Tensor]:
    return lambda segment_ids, dtype: (
        reducing.factors(shape, segment_ids.size, dtype) if name == "Prod" else Tensor(shape)
    )


for name in STEPS:
    options: dict[str, Any] = {
        "accuracy": _ACCURACIES.get(name, "terms"),
        "dtypes": lambda dtype: not dtype.is_quantized,
    }
    rows = SORTED | {"data": _data(name, "n batch")}
    spec({f"Segment{name}": _up_to_the_last_id(name)}, domain=rows, **options)
    spec({f"Segment{name}V2": _with_a_count(name)}, domain=rows | {"num_segments": lambda m: m}, needs="xla", **options)
    spec(
        {f"UnsortedSegment{name}": _with_a_count(name)},
        domain=UNSORTED | {"data": _data(name, "dims batch")},
        **options,
    )


def _mean(data: Array, segment_ids: Array) -> Array:
    count = _count(segment_ids)
    totals = by_segment(np.add, reducing.summable(data), segment_ids, count)
    return reducing.mean(totals, sizes(segment_ids, count, data.ndim))


spec({"SegmentMean": _mean}, domain=SORTED | {"data": Tensor("n batch")}, accuracy="terms")
spec(
    {"SegmentMean": _mean},
    name="count",  # Once there are more rows than the dtype can count, there are a multiple of that many.
    domain={
        "n": Size(high=5003),
        "data": lambda n: np.ones(n // 256 * 256 or n),
        "segment_ids": lambda data: np.zeros(len(data), int),
        "Tindices": "int32",
    },
    dtypes=["int8"],
)

# The n rows are chosen from k. The kernel adds in groups of eight, with separate code for each remainder.
CHOSEN = SORTED | {"k": Size(low=1), "indices": Indices("n", limit="k")}


def _sparse_specs(name: str, divisor: Divisor) -> None:
    def forwards(data: Array, indices: Array, segment_ids: Array, num_segments: int | None = None) -> Array:
        return of_chosen_rows(divisor, data, indices, segment_ids, num_segments or _count(segment_ids))

    def backwards(grad: Array, indices: Array, segment_ids: Array, k: int) -> Array:
        return back_to_rows(divisor, grad, indices, segment_ids, k)

    def to_chosen_rows(grad: Array, indices: Array, segment_ids: Array, k: int) -> tuple[Array, Array]:
        return backwards(grad, indices, segment_ids, k)[np.unique(indices)], np.unique(indices)

    op, domain = f"SparseSegment{name}", CHOSEN | {"data": Tensor("k batch")}
    spec({op: forwards}, domain=domain, accuracy="terms", invalid=[{"indices": lambda n, k: np.full(n, k)}])
    counts = {"num_segments": lambda m: OneOf(m, m + 2)}
    spec({f"{op}WithNumSegments": forwards}, domain=domain | counts, accuracy="terms")
    gradients = {f"{op}Grad": backwards, f"{op}GradV2": to_chosen_rows}
    spec(gradients, domain=CHOSEN | {"grad": Tensor("m batch"), 3: lambda k: k}, accuracy="terms")


for name, divisor in DIVISORS.items():
    _sparse_specs(name, divisor)
