"""Ops that watch or summarise tensors, on generated inputs."""

from typing import Any

import numpy as np

from opdoc.cases.kit import Accuracy, Array, OneOf, Partial, Tensor, spec
from opdoc.model import DType

WATCHED = {"input": Tensor(), "tensor_name": OneOf("x:0", "scope/y:1"), "device_name": OneOf("", "/device:CPU:0")}
# With no debugger to send to, a gated op is documented to give an empty tensor.
UNGATED = WATCHED | {"gated_grpc": False}


def _passes_through(*ops: str, **domain: Any) -> None:
    spec(*ops, domain={"input": Tensor()} | domain, reference=lambda input: input, accuracy="copied")


_passes_through("Copy", "CopyHost", tensor_name=OneOf("", "x:0"))
_passes_through("DebugGradientIdentity", "DebugGradientRefIdentity")
_passes_through("DebugIdentity", **UNGATED)
_passes_through("DebugIdentityV3", **UNGATED, io_of_node=OneOf("", "y"), io_index=OneOf(-1, 0))
_passes_through("DebugIdentityV2", op_name=OneOf("", "x"), output_slot=OneOf(-1, 0), tensor_debug_mode=OneOf(-1, 2))
_passes_through("Print", data=[Tensor("2")], message=OneOf("", "x is "), first_n=OneOf(0, 1), summarize=OneOf(3, 1))

spec("DebugNanCount", domain=UNGATED, reference=lambda input: np.isnan(input).sum().reshape(1), accuracy="exact")


def _counts(x: Array, low: float = -np.inf, high: float = np.inf) -> dict[str, int]:
    between = (x > low) & (x < high)
    kinds = {"nan": np.isnan(x), "-inf": x <= low, "inf": x >= high}
    kinds |= {"negative": between & (x < 0), "zero": between & (x == 0), "positive": between & (x > 0)}
    return {kind: int(np.sum(is_of_kind)) for kind, is_of_kind in kinds.items()}


def _summary(input: Array, lower_bound: float, upper_bound: float, dtype: DType) -> Partial:
    x = input.astype(float)
    counts, finite = _counts(x, lower_bound, upper_bound), x[np.isfinite(x)]
    ranked = [counts[kind] for kind in ("nan", "-inf", "negative", "zero", "positive", "inf")]
    moments = [finite.mean(), finite.var()] if finite.size else [np.nan, np.nan]
    ends = [finite.min(initial=np.inf), finite.max(initial=-np.inf)]
    summary = np.array([1, x.size, *ranked, *ends, *moments, dtype.value, x.ndim, *x.shape])
    # The order of adding decides whether the moments of the largest numbers overflow.
    return Partial(summary, undefined=np.isin(np.arange(summary.size), [10, 11]) & np.isinf(np.sum(finite**2)))


def _size_of_terms(input: Array) -> Array:
    x = input.astype(float)
    largest = np.max(abs(x), where=np.isfinite(x), initial=0)
    return np.asarray(np.array([*[0] * 10, largest, largest**2, *[0] * (2 + x.ndim)]) * max(1, np.sqrt(x.size) / 8))


spec(
    "DebugNumericSummary",
    domain=UNGATED | {"lower_bound": OneOf(-np.inf, -2.0), "upper_bound": OneOf(np.inf, 3.0)},
    reference=_summary,
    accuracy=Accuracy(_size_of_terms),
)


def _summary_by_mode(input: Array, tensor_debug_mode: int, tensor_id: int, dtype: DType) -> Array:
    x = input.astype(float)
    counts = _counts(x)
    unhealthy = [counts["-inf"], counts["inf"], counts["nan"]]
    signs = [counts["negative"], counts["zero"], counts["positive"]]
    by_mode = {
        2: [tensor_id, any(unhealthy)],
        3: [tensor_id, x.size, *unhealthy],
        4: [tensor_id, -1, dtype.value, x.ndim, x.size, *unhealthy, *signs],
        5: [tensor_id, dtype.value, x.ndim, x.size, *(*x.shape[-6:], *[0] * 6)[:6]],
        8: [value if count else 0 for value, count in zip((-np.inf, np.inf, np.nan), unhealthy, strict=True)],
    }
    return np.array(by_mode[tensor_debug_mode], float)


spec(
    "DebugNumericSummaryV2",
    domain={"input": Tensor(), "tensor_debug_mode": OneOf(4, 2, 3, 5, 8), "tensor_id": OneOf(-1, 9)},
    reference=_summary_by_mode,
    accuracy="exact",
    invalid=[{"tensor_debug_mode": 99}],
)
