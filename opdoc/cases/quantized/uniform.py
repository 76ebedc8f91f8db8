"""Quantized tensors described by a scale and a zero point."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from opdoc.cases.kit import Array, Builder, case, wide
from opdoc.cases.quantized._shared import dimension_numbers
from opdoc.cases.references.windows import convolve


@dataclass(frozen=True)
class Encoding:
    dtype: Any
    scale: Any  # With the zero point, a list if there is one for each column.
    zero_point: Any

    def limits(self, g: Builder) -> tuple[int, int]:
        limits = np.iinfo(g.array(0, self.dtype).dtype)
        return limits.min, limits.max

    def arguments(self, g: Builder, prefix: str = "") -> dict[str, Any]:
        low, high = self.limits(g)
        given = {"scales": self.scale, "zero_points": self.zero_point, "quantization_min_val": low}
        given |= {"quantization_max_val": high} | ({"quantization_axis": 1} if np.ndim(self.scale) else {})
        return {prefix + name: value for name, value in given.items()}

    def decode(self, codes: Array) -> Array:
        return np.asarray((wide(codes) - self.zero_point) * self.scale)

    def encode(self, g: Builder, real: Array) -> Array:
        return np.asarray((np.round(real / self.scale) + self.zero_point).clip(*self.limits(g)))


LEFT, RIGHT, PRODUCT = Encoding("qint8", 0.5, 2), Encoding("qint8", 0.25, -1), Encoding("qint32", 0.0625, 5)
COLUMNS = Encoding("qint8", [0.5, 0.125], [2, -3])


def check_quantize(g: Builder, encoding: Encoding) -> None:
    x = g.array([[-1.1, 0.3], [2.6, 40]], "float32")
    g.expect(g.op(x, Tout=encoding.dtype, **encoding.arguments(g)), encoding.encode(g, wide(x)))


def check_dequantize(g: Builder, encoding: Encoding) -> None:
    codes = g.sample(2, 2, dtype=encoding.dtype)
    g.expect(g.op(codes, Tout="float32", **encoding.arguments(g)), encoding.decode(codes))


@case("UniformQuantize", dtype="qint8", sweep="Tout")
def rounds_and_saturates(g: Builder) -> None:
    check_quantize(g, Encoding(g.type, 0.125, 3))


@case("UniformDequantize", dtype="qint8", sweep="Tin")
def shifts_and_scales(g: Builder) -> None:
    check_dequantize(g, Encoding(g.type, 0.125, 3))


@case({"UniformQuantize": check_quantize, "UniformDequantize": check_dequantize})
def a_scale_for_each_column(g: Builder, check: Any) -> None:
    check(g, COLUMNS)


@case("UniformRequantize", dtype="qint32", sweep="Tin")
def to_a_coarser_scale(g: Builder) -> None:
    before, after, codes = Encoding(g.type, 0.25, 5), Encoding("qint8", 0.75, -2), g.sample(2, 2, high=99)
    found = g.op(codes, Tout=after.dtype, **before.arguments(g, "input_"), **after.arguments(g, "output_"))
    g.expect(found, after.encode(g, before.decode(codes)))


def binary(g: Builder, lhs: Array, rhs: Array, left: Encoding, right: Encoding, **attrs: Any) -> Any:
    encodings = left.arguments(g, "lhs_") | right.arguments(g, "rhs_") | PRODUCT.arguments(g, "output_")
    return g.op(lhs, rhs, **encodings, **attrs)


@case("UniformQuantizedAdd")
def a_row_broadcast(g: Builder) -> None:
    left, right = Encoding("qint32", 0.5, 2), Encoding("qint32", 0.25, -1)
    x, y = g.sample(2, 3, dtype="qint32"), g.sample(3, dtype="qint32")
    g.expect(binary(g, x, y, left, right), PRODUCT.encode(g, left.decode(x) + right.decode(y)))


@case("UniformQuantizedClipByValue")
def between_two_codes(g: Builder) -> None:
    codes = g.array([-9, -1, 3, 8], "qint32")
    g.expect(g.op(codes, g.array(-2, "qint32"), g.array(5, "qint32"), **PRODUCT.arguments(g)), wide(codes).clip(-2, 5))


@case("UniformQuantizedDot")
def of_two_matrices(g: Builder) -> None:
    a, b = g.sample(2, 3, dtype="qint8"), g.sample(3, 2, dtype="qint8")
    g.expect(binary(g, a, b, LEFT, RIGHT, Tout="qint32"), PRODUCT.encode(g, LEFT.decode(a) @ RIGHT.decode(b)))


def whole_range(g: Builder) -> Array:
    """A hybrid op first quantizes its floats. These span 255 steps of a quarter, so that loses nothing."""
    return g.array([[-16, 47.75, 1.25], [2.5, -16, 47.75]])


@case("UniformQuantizedDotHybrid")
def floats_times_codes(g: Builder) -> None:
    a, b = whole_range(g), g.sample(3, 2, dtype="qint8")
    g.expect(g.op(a, b, Tout="float32", **COLUMNS.arguments(g, "rhs_")), a @ COLUMNS.decode(b))


def convolve_channels_first(x: Array, kernel: Array) -> Array:
    """The default layout: [batch, channel, width] and [output channel, input channel, width]."""
    return convolve(x.swapaxes(1, 2), kernel.T, strides=[1, 1, 1], padding="VALID").swapaxes(1, 2)


@case("UniformQuantizedConvolution")
def along_one_axis(g: Builder) -> None:
    x, kernel = g.sample(1, 2, 3, dtype="qint8"), g.sample(2, 2, 2, dtype="qint8")
    expected = PRODUCT.encode(g, convolve_channels_first(LEFT.decode(x), RIGHT.decode(kernel)))
    # XLA does not supply these defaults.
    layout = {
        "window_strides": [1],
        "lhs_dilation": [1],
        "rhs_dilation": [1],
        "dimension_numbers": dimension_numbers(3),
    }
    g.expect(binary(g, x, kernel, LEFT, RIGHT, Tout="qint32", padding="VALID", **layout), expected)


@case("UniformQuantizedConvolutionHybrid")
def floats_by_a_quantized_filter(g: Builder) -> None:
    x, kernel = whole_range(g)[None], g.sample(2, 2, 2, dtype="qint8")
    found = g.op(x, kernel, Tout="float32", padding="VALID", **RIGHT.arguments(g, "rhs_"))
    g.expect(found, convolve_channels_first(x, RIGHT.decode(kernel)))
