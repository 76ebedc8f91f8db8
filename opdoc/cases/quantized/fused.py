"""Quantized convolutions and products fused with a bias, a sum, a ReLU and a change of range. oneDNN runs them."""

from typing import Any

import numpy as np

from opdoc.cases.kit import Array, Builder, case, wide
from opdoc.cases.quantized._fused import (
    CONVOLUTIONS,
    DEPTHWISE_CONVOLUTIONS,
    OUTPUT_STEP,
    PRODUCTS,
    SIGNED_RANGE,
    UNSIGNED_RANGE,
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
