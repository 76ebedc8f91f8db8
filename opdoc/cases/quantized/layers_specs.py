"""Layers and arithmetic on quantized tensors that carry their range, on generated inputs."""

from collections.abc import Callable
from typing import Any

import numpy as np

from opdoc.cases.kit import Accuracy, Array, Dims, OneOf, Size, array, spec
from opdoc.cases.quantized._shared import IMAGES, STRIDES, codes
from opdoc.cases.references.quantization import decode
from opdoc.cases.references.windows import average_pool, convolve, max_pool
from opdoc.model import DType

# Each has 255 steps, and zero is on one of them.
RANGES = OneOf((-16.0, 47.75), (0.0, 31.875), (-2.0, 29.875), (-255 / 64, 0.0))
FIRST = {"low": lambda range: np.array(range[0]), "high": lambda range: np.array(range[1])}
SECOND = {"low": lambda other_range: np.array(other_range[0]), "high": lambda other_range: np.array(other_range[1])}


def _bytes(shape: str) -> Any:
    return codes(shape, DType.quint8)


def _one(shape: str, position: int = 1) -> dict[str | int, Any]:
    return {0: _bytes(shape), "range": RANGES, position: FIRST["low"], position + 1: FIRST["high"]}


def _two(first: Any, second: Any) -> dict[str | int, Any]:
    return _one("", 2) | {0: first, 1: second, "other_range": RANGES, 4: SECOND["low"], 5: SECOND["high"]}


def _real(tensor: Array, ends: Any, dtype: str = "quint8") -> Array:
    return decode(array(tensor, dtype), *ends)


def _step(ends: Any) -> float:
    return float(ends[1] - ends[0]) / 255


def _is_near(outputs: list[Array], real: Array, within: float, dtype: str = "qint32") -> Any:
    return outputs[0].shape == real.shape and abs(_real(outputs[0], outputs[1:], dtype) - real) <= within


def _combined(combine: np.ufunc) -> Callable[..., Any]:
    def observe(x: Array, y: Array, /, outputs: list[Array], range: Any, other_range: Any) -> Any:
        real = combine(_real(x, range), _real(y, other_range))
        return _is_near(outputs, real, min(_step(range), _step(other_range)) + float(outputs[2]) * 2**-23)

    return observe


BYTES: dict[str, Any] = {"dtypes": ["quint8"]}
DECODES: dict[str, Any] = {"claim": "in the range given with it, the output stands for the real result", **BYTES}
BROADCAST = _two(_bytes("~dims"), _bytes("~dims")) | {"dims": Dims(max_rank=5), "T2": "quint8"}
spec("QuantizedAdd", domain=BROADCAST, observe=_combined(np.add), **DECODES)
spec("QuantizedMul", domain=BROADCAST, observe=_combined(np.multiply), **DECODES)
spec(
    "QuantizedBiasAdd",
    domain=_two(_bytes("dims n"), _bytes("n")) | {"dims": Dims(1, 4), "n": Size(low=1), "T2": "quint8"},
    observe=_combined(np.add),
    **DECODES,
)


def _products(real: Array, range: Any, other_range: Any) -> tuple[Any, ...]:
    step = _step(range) * _step(other_range)
    return np.round(real / step), -(2**31) * step, 2**31 * step


def _matmul(a: Array, b: Array, range: Any, other_range: Any, transpose_a: bool, transpose_b: bool) -> Any:
    left, right = _real(a, range), _real(b, other_range)
    return _products((left.T if transpose_a else left) @ (right.T if transpose_b else right), range, other_range)


spec(
    {"QuantizedMatMul": _matmul},
    domain=_two(
        lambda transpose_a: _bytes("k m" if transpose_a else "m k"),
        lambda transpose_b: _bytes("n k" if transpose_b else "k n"),
    )
    | {"T2": "quint8", "Tactivation": "quint8"},
    **BYTES,
)
spec(
    "QuantizedConv2D",
    domain=_two(_bytes("b h w c"), _bytes("taps c f"))
    | IMAGES
    | {"taps": OneOf((2, 3), (1, 1), (3, 3)), "f": Size(1, 37), "strides": STRIDES, "Tfilter": "quint8"},
    reference=lambda input, filter, range, other_range, strides, padding: _products(
        convolve(_real(input, range), _real(filter, other_range), strides=strides, padding=padding), range, other_range
    ),
    **BYTES,
)


def _pooled(pool: Callable[..., Array]) -> Callable[..., Any]:
    return lambda input, range, ksize, strides, padding: (
        np.floor(pool(input, ksize=ksize, strides=strides, padding=padding)),
        *range,
    )


POOLED = _one("b h w c") | IMAGES | {"ksize": OneOf([1, 2, 2, 1], [1, 3, 1, 1], [1, 3, 3, 1]), "strides": STRIDES}
spec({"QuantizedMaxPool": _pooled(max_pool)}, domain=POOLED, **BYTES)
spec({"QuantizedAvgPool": _pooled(average_pool)}, domain=POOLED, accuracy=Accuracy(steps=1), **BYTES)


def _clamped(ceiling: float) -> Callable[..., Any]:
    return lambda features, range: (
        np.round((_real(features, range).clip(0, ceiling) - range[0]) / _step(range)),
        *range,
    )


spec({"QuantizedRelu": _clamped(np.inf), "QuantizedRelu6": _clamped(6)}, domain=_one("dims"), **BYTES)
spec(
    "QuantizedReshape",
    domain=_one("", 2) | {0: lambda T: codes("dims", T), 1: OneOf(lambda dims: list(dims[::-1]), [-1])},
    reference=lambda tensor, shape, range: (tensor.reshape(shape), *range),
    accuracy="copied",
)


def _is_concatenated(outputs: list[Array], values: list[Array], range: Any, other_range: Any, along: int) -> Any:
    real = np.concatenate([_real(values[0], range), _real(values[1], other_range)], along)
    return _is_near(outputs, real, _step(outputs[1:]), "quint8")


CONCATENATED = {
    "dims": Dims(min_rank=1, size=Size(low=1)),
    "values": [_bytes("dims")] * 2,
    "along": lambda dims: OneOf(*range(len(dims))),
    "range": RANGES,
    "other_range": RANGES,
    "input_mins": [FIRST["low"], SECOND["low"]],
    "input_maxes": [FIRST["high"], SECOND["high"]],
}
spec("QuantizedConcat", domain=CONCATENATED | {0: lambda along: along}, observe=_is_concatenated, **DECODES)
spec(
    "QuantizedConcatV2",
    # Its only kernel is oneDNN's, which takes images whose ranges are the same and start at zero.
    domain=CONCATENATED
    | {"dims": Dims(4, 4, Size(low=1)), "axis": lambda along: along, "range": (0.0, 6.0), "other_range": (0.0, 6.0)},
    reference=lambda values, along, range: (np.concatenate(values, along), *range),
    **BYTES,
)


def _resized(images: Array, size: list[int], align_corners: bool, half_pixel_centers: bool, range: Any) -> Any:
    for position, count in enumerate(size, 1):
        old, is_aligned = images.shape[position], align_corners and count > 1
        shift = 0.5 * half_pixel_centers
        places = ((np.arange(count) + shift) * (old - is_aligned) / (count - is_aligned) - shift).clip(0, old - 1)
        weights = np.maximum(1 - abs(places[:, None] - np.arange(old)), 0)
        images = np.moveaxis(np.tensordot(weights, images, (1, position)), 0, position)
    return np.round(images), *range


spec(
    {"QuantizedResizeBilinear": _resized},
    domain=_one("b h w c", 2)
    | IMAGES
    | {
        "size": OneOf([4, 7], [1, 2], lambda h, w: [h, w]),
        "half_pixel_centers": lambda align_corners: False if align_corners else OneOf(False, True),
    },
    accuracy=Accuracy(steps=3),  # It interpolates in fixed point, with seven bits after the point.
    **BYTES,
)


def _is_normalized(outputs: list[Array], x: Array, **attrs: Any) -> tuple[Any, ...]:
    real = _real(x, (attrs["x_min"], attrs["x_max"]))
    spread = np.sqrt(real.var(axis=(1, 2), keepdims=True) + attrs["variance_epsilon"])
    standard = (real - real.mean(axis=(1, 2), keepdims=True)) / spread
    given = attrs["given_y_min"], attrs["given_y_max"]
    low, high = given if attrs["output_range_given"] else (standard.min(), standard.max())
    ends = low, max(high, low + attrs["min_separation"])
    return np.allclose(outputs[1:], ends, 1e-3, 1e-3), _is_near(outputs, standard.clip(*ends), _step(ends), "quint8")


spec(
    "QuantizedInstanceNorm",
    domain=_one("b h w c")
    | IMAGES
    | {
        "given_y_min": OneOf(-2.0, -1.0),
        "given_y_max": OneOf(2.0, 0.5),
        "variance_epsilon": OneOf(1e-5, 30.0),
        "min_separation": OneOf(1e-3, 9.0),
    },
    observe=_is_normalized,
    **DECODES,
)


def _is_batch_normalized(outputs: list[Array], **given: Any) -> Any:
    t, m, v, beta, gamma = (_real(given[name], (given[f"{name}_min"], given[f"{name}_max"])) for name in STATISTICS)
    gain = (gamma if given["scale_after_normalization"] else 1) / np.sqrt(v + given["variance_epsilon"])
    # The kernel holds the gain in steps of 2^-11.
    return _is_near(outputs, (t - m) * gain + beta, 2**-10 * (given["t_max"] + 4))


STATISTICS = {"t": "b h w c", "m": "c", "v": "c", "beta": "c", "gamma": "c"}
spec(
    "QuantizedBatchNormWithGlobalNormalization",
    domain=IMAGES
    | {name: _bytes(shape) for name, shape in STATISTICS.items()}
    | {f"{name}_{end}": np.array(value) for name in STATISTICS for end, value in (("min", 0), ("max", 255 / 64))}
    | {"t_min": np.array(-16), "t_max": np.array(47.75), "variance_epsilon": OneOf(1.0, 0.25)},
    observe=_is_batch_normalized,
    **DECODES,
)
