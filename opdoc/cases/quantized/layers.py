"""Layers and arithmetic on quantized tensors that carry their range."""

from typing import Any

import numpy as np

from opdoc.cases.kit import Builder, case, wide
from opdoc.cases.references.quantization import Ranged, check_decodes_to, ranged
from opdoc.cases.references.windows import average_pool, convolve, max_pool


@case({"QuantizedAdd": np.add, "QuantizedMul": np.multiply})
def a_row_broadcast(g: Builder, combine: np.ufunc) -> None:
    x, y = ranged(g, 2, 3, low=-16, step=0.25), ranged(g, 3, low=-2, step=0.125)
    check_decodes_to(g, g.op(x.codes, y.codes, *x.range, *y.range), combine(x.real, y.real), within=0.04)


@case("QuantizedBiasAdd")
def to_each_row(g: Builder) -> None:
    x, bias = ranged(g, 2, 3, low=-16, step=0.25), ranged(g, 3, low=-2, step=0.125)
    found = g.op(x.codes, bias.codes, *x.range, *bias.range, out_type="qint32")
    check_decodes_to(g, found, x.real + bias.real, within=0.04)


def check_products(g: Builder, outputs: Any, real: Any) -> None:
    """The step of a 32-bit output is the product of the steps of the inputs."""
    step = 0.25 * 0.125
    g.expect(outputs, [real / step, -(2**31) * step, 2**31 * step])


@case("QuantizedMatMul")
def second_transposed(g: Builder) -> None:
    a, b = ranged(g, 2, 3, low=-16, step=0.25), ranged(g, 2, 3, low=-2, step=0.125)
    check_products(g, g.op(a.codes, b.codes, *a.range, *b.range, transpose_b=True), a.real @ b.real.T)


@case("QuantizedConv2D")
def strided_and_padded(g: Builder) -> None:
    x, kernel = ranged(g, 1, 3, 3, 1, low=-16, step=0.25), ranged(g, 2, 2, 1, 2, low=-2, step=0.125)
    attrs = {"strides": [1, 2, 2, 1], "padding": "SAME"}
    check_products(
        g, g.op(x.codes, kernel.codes, *x.range, *kernel.range, **attrs), convolve(x.real, kernel.real, **attrs)
    )


@case({"QuantizedAvgPool": average_pool, "QuantizedMaxPool": max_pool}, dtype="quint8")
def keeps_the_range(g: Builder, pool: Any) -> None:
    codes = g.array(4 * g.random.permutation(8).reshape(1, 2, 4, 1))  # Fours, so that averages are whole.
    attrs = {"ksize": [1, 2, 2, 1], "strides": [1, 2, 2, 1], "padding": "VALID"}
    g.expect(g.op(codes, -1, 6, **attrs), [pool(codes, **attrs), -1, 6])


@case({"QuantizedRelu": np.inf, "QuantizedRelu6": 6})
def clamps_the_codes(g: Builder, ceiling: float) -> None:
    x = Ranged(g.array([0, 10, 30, 200], "quint8"), -4, 59.75)
    g.expect(g.op(x.codes, *x.range), [(x.real.clip(0, ceiling) + 4) * 4, *x.range])


@case("QuantizedReluX", not_run="no kernel on this device")
def with_a_ceiling(g: Builder) -> None:
    g.op(g.placeholder("quint8", [4]), 3, -4, 59.75)


@case("QuantizedReshape", dtype="quint8")
def to_three_rows(g: Builder) -> None:
    codes = g.sample(2, 3)
    g.expect(g.op(codes, [3, 2], -1, 6), [codes.reshape(3, 2), -1, 6])


@case("QuantizedConcat")
def into_the_wider_range(g: Builder) -> None:
    x, y = ranged(g, 1, 2, low=0, step=0.25), ranged(g, 2, 2, low=-8, step=0.5)
    found = g.op(0, [x.codes, y.codes], [x.low, y.low], [x.high, y.high])
    check_decodes_to(g, found, np.concatenate([x.real, y.real]), within=0.26)


@case("QuantizedConcatV2")
def channels_of_equal_range(g: Builder) -> None:
    x, y = (g.sample(1, 1, 2, channels, high=255, dtype="quint8") for channels in (1, 2))
    g.expect(g.op([x, y], 3, [-2, -2], [6, 6]), [np.concatenate([x, y], axis=3), -2, 6])


@case("QuantizedResizeBilinear", dtype="quint8")
def with_corners_aligned(g: Builder) -> None:
    codes = g.array([[[[0], [40]], [[100], [220]]]])
    expected = np.insert(wide(codes), 1, wide(codes).mean(axis=2), axis=2)
    g.expect(g.op(codes, [2, 3], 0, 6, align_corners=True), [expected, 0, 6])


@case("QuantizedInstanceNorm")
def of_each_channel(g: Builder) -> None:
    x = ranged(g, 1, 2, 2, 2, low=-16, step=0.25)
    standard = (x.real - x.real.mean(axis=(1, 2))) / x.real.std(axis=(1, 2))
    check_decodes_to(g, g.op(x.codes, *x.range), standard, within=0.015)


@case("QuantizedBatchNormWithGlobalNormalization")
def scaled_after_normalizing(g: Builder) -> None:
    x = ranged(g, 1, 1, 3, 2, low=-16, step=0.25)
    mean, variance, beta, gamma = statistics = [ranged(g, 2, low=0, step=2**-6) for _ in range(4)]
    arguments = (part for each in (x, *statistics) for part in (each.codes, *each.range))
    found = g.op(*arguments, out_type="qint32", variance_epsilon=1, scale_after_normalization=True)
    check_decodes_to(g, found, (x.real - mean.real) / np.sqrt(variance.real + 1) * gamma.real + beta.real, within=0.25)
