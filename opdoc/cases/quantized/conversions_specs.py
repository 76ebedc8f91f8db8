"""Converting between floats and quantized tensors that carry their range, on generated inputs."""

from typing import Any

import numpy as np

from opdoc.cases.kit import Accuracy, Array, Dims, OneOf, Partial, Size, Tensor, array, spec
from opdoc.cases.quantized._shared import (
    IMAGES,
    ROUNDINGS,
    along,
    any_axis,
    codes,
    ends_of,
    for_each_slice,
    is_close_call,
)
from opdoc.cases.references.quantization import decode
from opdoc.model import DType

RANGED = {
    "axis": lambda dims, mode: -1 if mode == "MIN_FIRST" else any_axis(dims),
    "range": OneOf((-1.0, 6.0), (-4.0, 3.96875), (0.0, 7.96875), (-6.0, 1.0), (2.0, 5.0), (0.0, 0.001)),
    "min_range": lambda range, dims, axis: for_each_slice(range[0], dims, axis),
    "max_range": lambda range, dims, axis: for_each_slice(range[1], dims, axis),
}


def _scaled_step(low: Array, high: Array, least: int, most: int) -> Array:
    return np.asarray(np.maximum(high / most, low / least if least else 0))


def _quantize(input: Array, min_range: Array, max_range: Array, T: DType, mode: str, axis: int, **attrs: Any) -> Any:
    # The range is first widened to take in zero, and to be no narrower than asked.
    least_width = np.maximum(1, np.maximum(abs(min_range), abs(max_range))) * attrs["ensure_minimum_range"]
    low = np.minimum(min_range, 0)
    high = np.maximum(max_range, low + least_width)
    (least, most), rounded = ends_of(T), ROUNDINGS[attrs["round_mode"]]
    if mode == "SCALED":
        least += attrs["narrow_range"]
        step = _scaled_step(low, high, least, most)
        low, high = least * step, most * step
    else:
        step = (high - low) / (most - least)
    step, start = along(step, axis, input.ndim), along(low, axis, input.ndim)
    steps = (input - start) / step + least if mode == "MIN_COMBINED" else input / step
    offset = least - rounded(start / step) if mode == "MIN_FIRST" else 0
    is_doubtful = is_close_call(steps, step, most - least) | (mode == "MIN_FIRST" and is_close_call(start / step, step))
    exact = np.nan_to_num(rounded(steps) + offset).clip(least, most)
    return Partial(exact, np.isnan(input), is_doubtful & (T is not DType.qint32)), low, high


QUANTIZED = RANGED | {
    "input": OneOf(Tensor(low=-8, high=8), Tensor(low=-8, high=8, step=2**-6)),
    "round_mode": lambda mode: OneOf("HALF_AWAY_FROM_ZERO", *["HALF_TO_EVEN"] * (mode == "SCALED")),
    "ensure_minimum_range": OneOf(0.01, 0.0, 2.0),
}
spec(
    {"QuantizeV2": _quantize},
    domain=QUANTIZED,
    dtypes=["quint8", "qint8", "quint16", "qint16"],
    invalid=[{"range": (6.0, -1.0)}, {"round_mode": "HALF_TO_EVEN"}],
)
# float32 tells 32-bit codes apart only to within some hundreds.
spec({"QuantizeV2": _quantize}, name="wide", domain=QUANTIZED, dtypes=["qint32"], accuracy=Accuracy(steps=2048))


def _dequantize(input: Array, min_range: Array, max_range: Array, T: DType, mode: str, **attrs: Any) -> Array:
    low, high = (along(end, attrs["axis"], input.ndim) for end in (min_range, max_range))
    least, most = ends_of(T)
    if mode == "SCALED":
        return np.asarray(input * _scaled_step(low, high, least and least + attrs["narrow_range"], most))
    return decode(array(input, T), low, high)


def _width(min_range: Array, max_range: Array, input: Array, axis: int) -> Array:
    return along(max_range - min_range, axis, input.ndim)


spec(
    {"Dequantize": _dequantize},
    domain=RANGED
    | {
        "input": lambda T: codes("dims", T),
        "dtype": lambda mode: OneOf("float32", "bfloat16") if mode == "MIN_COMBINED" else "float32",
    },
    sweep=["T"],
    accuracy=Accuracy(_width),
)


def _unpacked(input: Array, min_range: float, max_range: float, transpose_output: bool) -> Array:
    real = decode(input.astype(">u4").view(np.uint8), min_range, max_range)
    return real.T if transpose_output else real


spec(
    {"XlaDequantize": _unpacked},
    domain={
        "input": Tensor("m n", high=2**32 - 1),
        "m": Size(low=1),
        "n": Size(low=1),
        "min_range": OneOf(0.0, -2.0),
        "max_range": OneOf(127.5, 6.0),
        "mode": "MIN_COMBINED",
    },
    needs="xla",
    accuracy=Accuracy(lambda min_range, max_range: max_range - min_range),
)

# Sums of products, in a range that is wider than they need.
ACCUMULATED = {
    "input": Tensor(low=-(2**26), high=2**26),
    "dims": Dims(size=Size(low=1)),
    "reach": OneOf(256.0, 100.0),
    "input_min": lambda reach: np.array(-reach),
    "input_max": lambda reach: np.array(reach),
}
REQUESTED = {
    "requested_output_min": lambda requested: np.array(requested[0]),
    "requested_output_max": lambda requested: np.array(requested[1]),
}


def _real(input: Array, input_max: Array) -> Array:
    return np.asarray(input * input_max / 2**31)


def _occupied(input: Array, input_max: Array) -> tuple[Array, Array]:
    return np.minimum(_real(input, input_max).min(), 0), _real(input, input_max).max()


def _to_bytes(real: Array, out_type: DType, low: Any, high: Any) -> tuple[Array, ...]:
    return np.round((real - low) / (high - low) * 255).clip(0, 255) + ends_of(out_type)[0], low, high


BY_REACH = Accuracy(lambda input_max: input_max, steps=1)
spec({"RequantizationRange": _occupied}, domain=ACCUMULATED, accuracy=BY_REACH)
spec(
    "Requantize",
    domain=ACCUMULATED | REQUESTED | {"requested": OneOf((-2.0, 6.0), (0.0, 1.0), (-300.0, 300.0))},
    reference=lambda input, input_max, requested, out_type: _to_bytes(_real(input, input_max), out_type, *requested),
    accuracy=BY_REACH,
    invalid=[{"requested": (1.0, 2.0)}, {"requested": (-1.0, -2.0)}],
)
spec(
    "QuantizeDownAndShrinkRange",
    domain=ACCUMULATED | {"input": Tensor(low=-(2**26), high=2**26, special="none"), "dims": Dims(1, size=Size(low=9))},
    reference=lambda input, input_max, out_type: _to_bytes(
        _real(input, input_max), out_type, *_occupied(input, input_max)
    ),
    accuracy=BY_REACH,
)

PER_CHANNEL = IMAGES | {
    "input": Tensor("b h w c", low=-(2**26), high=2**26),
    "input_max": Tensor("c", low=16, high=256, special="none"),
    "input_min": lambda input_max: -input_max,
}


def _symmetric_range(input: Array, input_max: Array, clip_value_max: float) -> tuple[Any, Any]:
    most = min(abs(_real(input, input_max)).max(), clip_value_max)
    return -most * (input < 0).any(), most


spec(
    {"RequantizationRangePerChannel": _symmetric_range},
    domain=PER_CHANNEL | {"clip_value_max": OneOf(1000.0, 0.25)},
)


def _requantize_channels(input: Array, input_max: Array, requested: tuple[float, float], out_type: DType) -> Any:
    least, most = ends_of(out_type)
    return np.round(_real(input, input_max) * most / requested[1]).clip(least, most), *requested


spec(
    {"RequantizePerChannel": _requantize_channels},
    domain=PER_CHANNEL
    | REQUESTED
    | {"requested": lambda out_type: OneOf(*((-reach * (out_type is DType.qint8), reach) for reach in (8.0, 1.5)))},
    sweep=["out_type"],
    accuracy=Accuracy(steps=1),
)
