"""Simulated quantization and its gradients, on generated inputs."""

from typing import Any

import numpy as np

from opdoc.cases.generated.values import limits
from opdoc.cases.kit import Accuracy, Array, Dims, OneOf, Partial, Tensor, spec
from opdoc.cases.quantized._shared import (
    EPS,
    ROUNDINGS,
    along,
    any_axis,
    for_each_slice,
    grid,
    is_close_call,
    is_tie,
)
from opdoc.model import DType

# Quarters fall on ties, and on the ends of the ranges whose step is a power of two.
DATA = OneOf(Tensor(low=-8, high=8, edges=[-4, 3.96875]), Tensor(low=-8, high=8, step=2**-6))
FAKE = {
    "inputs": DATA,
    "range": OneOf((-2.1, 6.0), (-4.0, 3.96875), (-6.0, 6.0), (0.0, 127.5), (1.0, 5.0), (-5.0, -1.5)),
    "num_bits": OneOf(8, 2, 5, 16),
}
FORMS: dict[str, dict[str, Any]] = {
    "Args": {"min": lambda range: float(np.float32(range[0])), "max": lambda range: range[1]},
    "Vars": {"min": lambda range: np.array(range[0]), "max": lambda range: np.array(range[1])},
    "VarsPerChannel": {
        "dims": Dims(min_rank=1, max_rank=4),
        "min": lambda range, dims: for_each_slice(range[0], dims, len(dims) - 1),
        "max": lambda range, dims: for_each_slice(range[1], dims, len(dims) - 1),
    },
}


def _is_past_a_doubtful_end(inputs: Array, min: Any, start: Array, end: Array, step: Array) -> Array:
    """If zero is half way between two steps, rounding errors can move the range by one."""
    return np.asarray(is_close_call(min / step, step) & ((inputs < start + 1.5 * step) | (inputs > end - 1.5 * step)))


def _fake(inputs: Array, min: Any, max: Any, num_bits: int, narrow_range: bool) -> Partial:
    start, end, step = grid(min, max, num_bits, narrow_range)
    steps = inputs.clip(start, end) / step
    is_open = np.isnan(inputs) | is_tie(steps) | _is_past_a_doubtful_end(inputs, min, start, end, step)
    return Partial(np.round(steps) * step, is_open, is_close_call(steps, step, 2**num_bits))


def _fake_gradient(gradients: Array, inputs: Array, min: Any, max: Any, op: str, **attrs: Any) -> Any:
    start, end, step = grid(min, max, attrs["num_bits"], attrs["narrow_range"])
    is_near = (abs(inputs - start) < 8 * EPS * (end - start)) | (abs(inputs - end) < 8 * EPS * (end - start))
    is_doubtful = is_near & (np.frexp(step)[0] != 0.5) & (inputs != 0)
    is_open = np.isnan(inputs) | ~np.isfinite(gradients) | _is_past_a_doubtful_end(inputs, min, start, end, step)
    passed = Partial(gradients * ((start <= inputs) & (inputs <= end)), is_open, is_doubtful)
    others = tuple(range(inputs.ndim - np.ndim(min)))
    sums = [(gradients * is_beyond).sum(axis=others) for is_beyond in (inputs < start, inputs > end)]
    to_ends = [Partial(total, is_open.any(axis=others), is_doubtful.any(axis=others)) for total in sums]
    return passed if "Args" in op else (passed, *to_ends)


def _size_of_terms(gradients: Array, min: Any) -> tuple[Any, ...]:
    return 0, abs(gradients).sum(axis=tuple(range(gradients.ndim - np.ndim(min))))


BAD_BITS = [{"num_bits": 1}, {"num_bits": 17}]
for form, bounds in FORMS.items():
    invalid = [*BAD_BITS, *([{"range": (2.0, -1.0)}] if form == "Args" else [])]
    by_range = Accuracy(lambda min, max: np.subtract(max, min))
    spec({f"FakeQuantWithMinMax{form}": _fake}, domain=FAKE | bounds, accuracy=by_range, invalid=invalid)
    spec(
        {f"FakeQuantWithMinMax{form}Gradient": _fake_gradient},
        domain=FAKE | bounds | {"gradients": Tensor()},
        accuracy=Accuracy(_size_of_terms),
        invalid=invalid,
    )


def _quantize_and_dequantize(input: Array, input_min: Array, input_max: Array, dtype: DType, **attrs: Any) -> Partial:
    axis, levels = attrs["axis"], 2 ** (attrs["num_bits"] - attrs["signed_input"])
    least, most = (attrs["narrow_range"] - levels) * attrs["signed_input"], levels - 1
    if attrs["range_given"]:
        low, high = along(input_min, axis, input.ndim), along(input_max, axis, input.ndim)
    else:
        others = tuple(position for position in range(input.ndim) if position != axis)
        low, high = (reduce(input, others, keepdims=True, initial=0) for reduce in (np.min, np.max))
    step = np.maximum(np.maximum(high, 0) / most, np.minimum(low, 0) / least if least else 0)
    steps = np.where(step > 0, np.clip(input / step, least, most), 0)
    rounded = ROUNDINGS[attrs.get("round_mode", "HALF_TO_EVEN")](steps)
    is_open = ~np.isfinite(low + high) | np.isnan(input)
    may_overflow = np.isfinite(step) & (abs(rounded * step) > 0.99 * float(limits(dtype).max))
    return Partial(rounded * step, is_open, may_overflow | is_close_call(steps, step, eps=float(limits(dtype).eps) / 2))


RANGED = {
    "input": DATA,
    "axis": any_axis,
    "range": OneOf((-4.0, 3.96875), (-2.5, 6.0), (-6.0, 1.0), (0.0, 7.5)),
    "input_min": lambda range, dims, axis: for_each_slice(range[0], dims, axis),
    "input_max": lambda range, dims, axis: for_each_slice(range[1], dims, axis),
}
spec(
    "QuantizeAndDequantizeV2",
    "QuantizeAndDequantizeV3",
    "QuantizeAndDequantizeV4",
    domain=RANGED | {"num_bits": OneOf(8, 4, 2, 12)},
    reference=_quantize_and_dequantize,
    invalid=[{"num_bits": 0}, {"range_given": True, "range": (2.0, -1.0)}],
)


def _clipped_gradient(gradients: Array, input: Array, input_min: Array, input_max: Array, axis: int) -> tuple[Any, ...]:
    is_inside = (along(input_min, axis, input.ndim) <= input) & (input <= along(input_max, axis, input.ndim))
    passed = Partial(gradients * is_inside, np.isnan(input) | ~np.isfinite(gradients))
    return passed, np.zeros(input_min.shape), np.zeros(input_max.shape)


spec({"QuantizeAndDequantizeV4Grad": _clipped_gradient}, domain=RANGED | {"gradients": Tensor()}, accuracy="exact")
