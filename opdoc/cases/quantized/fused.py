"""Quantized convolutions and products fused with a bias, a sum, a ReLU and a change of range. oneDNN runs them."""

from typing import Any

import numpy as np

from opdoc.cases.kit import Array, Builder, case, wide
from opdoc.cases.quantized._fused import (
    CONVOLUTIONS,
    DEPTHWISE_CONVOLUTIONS,
    INPUT_RANGE,
    OUTPUT_STEP,
    PRODUCTS,
    SIGNED_RANGE,
    UNSIGNED_RANGE,
    WEIGHT_RANGE,
    call_fused,
    fused,
)
from opdoc.cases.references.windows import convolve, convolve_depthwise

UNIT_STRIDES: dict[str, Any] = {"strides": [1, 1, 1, 1], "padding": "VALID"}
TWO_FILTERS = [[[[3, -2]], [[-1, 1]]], [[[2, -4]], [[1, 2]]]]


def check_fused(g: Builder, x: Array, weights: Array, products: Array, **attrs: Any) -> None:
    bias = g.sample(2, high=2)
    g.expect(call_fused(g, x, weights, bias, **attrs), fused(g.op_name, products, bias))


@case(*CONVOLUTIONS, needs="graph")
def of_two_filters(g: Builder) -> None:
    x, kernel = g.sample(1, 2, 3, 1, dtype="quint8"), g.array(TWO_FILTERS, "qint8")
    check_fused(g, x, kernel, convolve(x, kernel, **UNIT_STRIDES), **UNIT_STRIDES)


@case(*DEPTHWISE_CONVOLUTIONS, needs="graph")
def of_two_channels(g: Builder) -> None:
    x, kernel = g.sample(1, 1, 3, 2, low=3, dtype="quint8"), g.array([[[[3], [-4]], [[2], [1]]]], "qint8")
    check_fused(g, x, kernel, convolve_depthwise(x, kernel, **UNIT_STRIDES), **UNIT_STRIDES)


@case(PRODUCTS)
def of_two_matrices(g: Builder, attrs: dict[str, str]) -> None:
    a, b = g.sample(2, 3, low=3, dtype="quint8"), g.array([[3, -4], [-1, 1], [5, -2]], "qint8")
    check_fused(g, a, b, np.matmul(wide(a), wide(b)), input_quant_mode="SCALED", **attrs)


@case(
    {
        "QuantizedConv2DWithBiasSignedSumAndReluAndRequantize": ("qint8", SIGNED_RANGE),
        "QuantizedConv2DWithBiasSumAndRelu": ("float32", ()),
        "QuantizedConv2DWithBiasSumAndReluAndRequantize": ("quint8", UNSIGNED_RANGE),
    },
    needs="graph",
)
def with_a_residual(g: Builder, residual: tuple[str, tuple[float, ...]]) -> None:
    dtype, ends = residual
    x, kernel = g.sample(1, 2, 3, 1, dtype="quint8"), g.array(TWO_FILTERS, "qint8")
    bias, summand = g.sample(2, high=2), g.sample(1, 1, 2, 2, dtype=dtype)
    addend = bias + wide(summand) * (OUTPUT_STEP if ends else 1)
    found = call_fused(g, x, kernel, bias, summand, *ends, **UNIT_STRIDES)
    g.expect(found, fused(g.op_name, convolve(x, kernel, **UNIT_STRIDES), addend))


@case(*(op for op in (*CONVOLUTIONS, *DEPTHWISE_CONVOLUTIONS) if op.endswith("Requantize")), needs="graph")
def only_the_wider_end_of_a_range_counts(g: Builder) -> None:
    x, kernel, bias = g.sample(1, 2, 3, 1, dtype="quint8"), g.array([[[[3]], [[-1]]]], "qint8"), g.sample(1, high=2)
    codes, _, high = fused(g.op_name, convolve(x, kernel, **UNIT_STRIDES), bias)
    ranges = (*INPUT_RANGE, -1, WEIGHT_RANGE[1], -2, high)
    found = g.op(x, g.constant(kernel), *[bias] * ("Bias" in g.op_name), *ranges, **UNIT_STRIDES)
    g.expect(found, (codes, -2, high))


@case(PRODUCTS)
def only_the_wider_ends_of_its_ranges_count(g: Builder, attrs: dict[str, str]) -> None:
    a, b, bias = g.sample(2, 2, low=3, dtype="quint8"), g.array([[3, -4], [-1, 1]], "qint8"), g.sample(2, high=2)
    expected = fused(g.op_name, np.matmul(wide(a), wide(b)), bias)
    is_rescaled = g.op_name.endswith("Requantize")
    frozen = (-2, UNSIGNED_RANGE[1]) if g.op_name.endswith("quantize") else ()
    ranges = (-30 if "Dequantize" in g.op_name else 0, INPUT_RANGE[1], -1, WEIGHT_RANGE[1], *frozen)
    found = g.op(a, g.constant(b), bias, *ranges, input_quant_mode="SCALED", **attrs)
    g.expect(found if "Dequantize" in g.op_name else found[0], expected if "Dequantize" in g.op_name else expected[0])
    if is_rescaled:
        g.expect(found[1:], frozen)
