"""Quantized tensors described by a scale and a zero point, on generated inputs."""

from typing import Any

import numpy as np

from opdoc.cases.kit import Array, Dims, OneOf, Partial, Size, Tensor, require, spec
from opdoc.cases.quantized._shared import (
    ROUNDINGS,
    along,
    any_axis,
    codes,
    dimension_numbers,
    ends_of,
    for_each_slice,
    is_close_call,
    is_tie,
)
from opdoc.cases.references.windows import convolve
from opdoc.model import DType

# `slices` is the axis along which encodings may vary, or -1, and `count` is its length.
ELEMENTWISE = {
    "dims": Dims(max_rank=5, size=Size(high=131)),
    "slices": any_axis,
    "count": lambda dims, slices: dims[slices] if slices >= 0 else 0,
}


def _encoding(prefix: str, scales: list[float], zero_points: list[int], ends: Any, axis: Any = -1) -> dict[str, Any]:
    """Entries for one tensor. With an `axis`, it varies as `slices` says. XLA needs the inputs to be constants."""

    def spread(values: list[Any], vary: Any) -> OneOf:
        def option(value: Any) -> Any:
            return lambda slices, count: vary(value, count).tolist() if slices >= 0 else value

        return OneOf(*(values if axis == -1 else map(option, values)))

    return {
        f"{prefix}scales": spread(scales, lambda scale, count: for_each_slice(scale, (count,), 0)),
        f"{prefix}zero_points": spread(zero_points, lambda zero, count: zero + np.arange(count) % 3),
        f"{prefix}quantization_axis": axis,
        f"{prefix}quantization_min_val": ends[0],
        f"{prefix}quantization_max_val": ends[1],
    }


def _per_slice(name: str, prefix: str, rank: int, given: dict[str, Any]) -> Array:
    return along(given[prefix + name], given[f"{prefix}quantization_axis"], rank)


def _decoded(tensor: Array, prefix: str, given: dict[str, Any]) -> Array:
    scales, zeros = (_per_slice(name, prefix, tensor.ndim, given) for name in ("scales", "zero_points"))
    return np.asarray((tensor - zeros) * scales)


def _encoded(real: Array, prefix: str, given: dict[str, Any]) -> Partial:
    """Only UniformQuantize says which way a tie goes."""
    scales, zeros = (_per_slice(name, prefix, real.ndim, given) for name in ("scales", "zero_points"))
    steps = real / scales
    unbounded = np.nan_to_num(ROUNDINGS["HALF_UP"](steps)) + zeros
    least, most = given[f"{prefix}quantization_min_val"], given[f"{prefix}quantization_max_val"]
    is_doubtful = is_close_call(steps, scales) & (abs(steps) < 2 * (most - least))
    return Partial(unbounded.clip(least, most), np.isnan(real) | (is_tie(steps) & bool(prefix)), is_doubtful)


def _same_axis(slices: int) -> int:
    return slices


BYTES, WORDS = ends_of(DType.qint8), ends_of(DType.qint32)
OF_INPUT = lambda Tin: ends_of(Tin)[0], lambda Tin: ends_of(Tin)[1]
OF_OUTPUT = lambda Tout: OneOf(ends_of(Tout)[0], ends_of(Tout)[0] + 1), lambda Tout: ends_of(Tout)[1]

spec(
    "UniformQuantize",
    domain=ELEMENTWISE
    | _encoding("", [0.125, 0.03], [3, 0, 100], OF_OUTPUT, _same_axis)
    | {"input": OneOf(Tensor(low=-20, high=20), Tensor(step=2**-4))},
    reference=lambda input, **given: _encoded(input, "", given),
    sweep=["Tout"],
)
spec(
    "UniformDequantize",
    domain=ELEMENTWISE
    | _encoding("", [0.125, 0.03], [3, 0, 100], OF_INPUT, _same_axis)
    | {"input": lambda Tin: codes("dims", Tin)},
    reference=lambda input, **given: _decoded(input, "", given),
    invalid=[{"scales": 0.0}],
)
spec(
    "UniformRequantize",
    domain=ELEMENTWISE
    | _encoding("input_", [0.25, 0.03], [5, 0], OF_INPUT, _same_axis)
    | _encoding("output_", [0.75, 0.5, 2**-5], [-2, 0], OF_OUTPUT, _same_axis)
    | {"input": Tensor(low=-128, high=127)},
    reference=lambda input, **given: _encoded(_decoded(input, "input_", given), "output_", given),
    sweep=["Tin", "Tout"],
)
# The output's step divides those of the inputs, so it cannot matter whether they are rounded before they are added.
spec(
    "UniformQuantizedAdd",
    domain=ELEMENTWISE
    | _encoding("lhs_", [0.5, 0.75], [2, 0], WORDS, _same_axis)
    | _encoding("rhs_", [0.25, 1.0], [-1, 0], WORDS, _same_axis)
    | _encoding("output_", [0.0625, 0.25], [5, 0], WORDS, _same_axis)
    | {
        "lhs": Tensor(low=-999, high=999),
        "rhs": lambda slices: Tensor("dims" if slices >= 0 else "~dims", low=-999, high=999),
    },
    reference=lambda lhs, rhs, **given: _encoded(
        _decoded(lhs, "lhs_", given) + _decoded(rhs, "rhs_", given), "output_", given
    ),
)
spec(
    "UniformQuantizedClipByValue",
    domain=ELEMENTWISE
    | _encoding("", [0.125], [3], WORDS, _same_axis)
    | {
        "operand": Tensor(),
        "min": lambda slices, count: Tensor([count] * (slices >= 0), high=0, low=-6, special="none"),
        "max": lambda slices, count: Tensor([count] * (slices >= 0), low=1, high=6, special="none"),
    },
    reference=lambda operand, min, max, slices: operand.clip(*(along(end, slices, operand.ndim) for end in (min, max))),
    accuracy="exact",
)


# Weights may have an encoding for each of the `n` output features.
WEIGHTS = {"slices": OneOf(-1, 1), "count": lambda n: n} | _encoding("rhs_", [0.25, 2**-6], [0, -1], BYTES, _same_axis)


def _floats(rest: Array) -> Array:
    """A hybrid op first quantizes each batch. These span 255 steps of a quarter, so that loses nothing."""
    rows = rest.reshape(len(rest), -1).copy()
    require(rows.shape[1] >= 2)
    rows[:, :2] = -16, 47.75
    return rows.reshape(rest.shape)


def _hybrid(shape: str) -> dict[str, Any]:
    return {"rest": Tensor(shape, low=-16, high=47.75, step=0.25, special="none"), "lhs": _floats}


PRODUCT = _encoding("lhs_", [0.5], [2, 0, -128], BYTES) | _encoding("output_", [0.0625, 3.0], [5, 0], WORDS)
DOT = WEIGHTS | {"rhs": codes("k n", DType.qint8), "n": Size(1, 131), "m": Size(low=1)}
spec(
    "UniformQuantizedDot",
    domain=DOT | PRODUCT | {"lhs": codes("m k", DType.qint8)},
    reference=lambda lhs, rhs, **given: _encoded(
        _decoded(lhs, "lhs_", given) @ _decoded(rhs, "rhs_", given), "output_", given
    ),
)
spec(
    "UniformQuantizedDotHybrid",
    domain=DOT | _hybrid("m k"),
    reference=lambda lhs, rhs, **given: lhs @ _decoded(rhs, "rhs_", given),
    accuracy="largest",
)


def _convolve(lhs: Array, rhs: Array, is_channels_last: bool, given: dict[str, Any]) -> Array:
    x = lhs if is_channels_last else np.moveaxis(lhs, 1, -1)
    kernel = rhs if is_channels_last else np.moveaxis(rhs, (0, 1), (-1, -2))
    gaps = given["lhs_dilation"]
    spread = np.zeros(
        (len(x), *((size - 1) * gap + 1 for size, gap in zip(x.shape[1:], gaps, strict=False)), x.shape[-1])
    )
    spread[(slice(None), *(slice(None, None, gap) for gap in gaps))] = x
    window = {
        "strides": [1, *given["window_strides"], 1],
        "dilations": [1, *given["rhs_dilation"], 1],
        "padding": given["padding"],
        "explicit_paddings": given["explicit_padding"] and [0, 0, *given["explicit_padding"], 0, 0],
    }
    groups = given["feature_group_count"] * given["batch_group_count"]
    parts = np.split(spread, groups, axis=0 if given["batch_group_count"] > 1 else -1)
    results = [convolve(part, own, **window) for part, own in zip(parts, np.split(kernel, groups, -1), strict=True)]
    return np.moveaxis(np.concatenate(results, axis=-1), -1, -1 if is_channels_last else 1)


def _for_each_axis(*options: list[int]) -> Any:
    return lambda rank: OneOf(*(option[: rank - 2] for option in options))


def _laid_out(outer: int, channels: int, space: tuple[int, ...], is_channels_last: bool) -> tuple[int, ...]:
    return (outer, *space, channels) if is_channels_last else (outer, channels, *space)


CONVOLUTION = WEIGHTS | {
    "rank": OneOf(4, 3),
    "is_channels_last": OneOf(False, True),
    "dimension_numbers": lambda rank, is_channels_last: dimension_numbers(rank, is_channels_last),
    "rhs_quantization_axis": lambda slices, rank, is_channels_last: (rank - 1) * is_channels_last if slices > 0 else -1,
    "b": Size(1, 3),
    "c": Size(1, 19),
    "f": Size(1, 19),
    "w": Size(5, 37),
    "feature_group_count": OneOf(1, 2),
    "batch_group_count": lambda feature_group_count: OneOf(1, 2) if feature_group_count == 1 else 1,
    "n": lambda f, feature_group_count, batch_group_count: f * feature_group_count * batch_group_count,
    "taps": _for_each_axis([2, 3], [1, 1], [3, 2]),
    "lhs_dims": lambda b, c, w, rank, feature_group_count, batch_group_count, is_channels_last: _laid_out(
        b * batch_group_count, c * feature_group_count, (w, 6)[: rank - 2], is_channels_last
    ),
    "rhs_dims": lambda n, c, taps, is_channels_last: (*taps, c, n) if is_channels_last else (n, c, *taps),
    "rhs": codes("rhs_dims", DType.qint8),
    "window_strides": _for_each_axis([1, 1], [2, 3]),
    "lhs_dilation": _for_each_axis([1, 1], [2, 1]),
    "rhs_dilation": _for_each_axis([1, 1], [2, 2]),
    "padding": OneOf("VALID", "SAME", "EXPLICIT"),
    "explicit_padding": lambda padding, rank: [1, 2, 0, 1][: 2 * (rank - 2)] if padding == "EXPLICIT" else [],
}
spec(
    "UniformQuantizedConvolution",
    domain=CONVOLUTION | PRODUCT | {"lhs": codes("lhs_dims", DType.qint8)},
    reference=lambda lhs, rhs, is_channels_last, **given: _encoded(
        _convolve(_decoded(lhs, "lhs_", given), _decoded(rhs, "rhs_", given), is_channels_last, given), "output_", given
    ),
)
spec(
    "UniformQuantizedConvolutionHybrid",
    domain=CONVOLUTION | _hybrid("lhs_dims"),
    reference=lambda lhs, rhs, is_channels_last, **given: _convolve(
        lhs, _decoded(rhs, "rhs_", given), is_channels_last, given
    ),
    accuracy="largest",
)
