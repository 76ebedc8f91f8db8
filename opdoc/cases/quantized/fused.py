"""Quantized convolutions and products fused with a bias, a sum, a ReLU and a change of range. oneDNN runs them.

Their ranges are symmetric: a code stands for itself times a step.
"""

from typing import Any

import numpy as np

from opdoc.cases.kit import Array, Builder, case, wide
from opdoc.cases.references.windows import convolve, convolve_depthwise

INPUT_STEP, WEIGHT_STEP, OUTPUT_STEP = 0.5, 0.25, 0.125
INPUT_RANGE, WEIGHT_RANGE = (0, 255 * INPUT_STEP), (-127 * WEIGHT_STEP, 127 * WEIGHT_STEP)
UNIT_STRIDES: dict[str, Any] = {"strides": [1, 1, 1, 1], "padding": "VALID"}


def check_fused(g: Builder, x: Array, weights: Array, products: Array, **attrs: Any) -> None:
    """The name of the op under test says what follows the products."""
    name, real = g.op_name, products * INPUT_STEP * WEIGHT_STEP
    biases = [g.sample(2, high=2)] if "Bias" in name else []
    real = real + sum(biases)
    is_signed = name.endswith("AndRequantize") and "Relu" not in name and "MatMul" not in name
    frozen = [-127 * OUTPUT_STEP, 127 * OUTPUT_STEP] if is_signed else [0, 255 * OUTPUT_STEP]
    rest = frozen if name.endswith("quantize") else []
    real = real.clip(0) if "Relu" in name else real
    # The convolutions refuse a filter that is not a constant of a graph.
    found = g.op(x, g.constant(weights), *biases, *INPUT_RANGE, *WEIGHT_RANGE, *rest, **attrs)
    if name.endswith("Dequantize"):
        g.expect(found, real)
    elif name.endswith("Requantize"):
        g.expect(found, [(real / OUTPUT_STEP).clip(-127 if is_signed else 0, 255), *frozen])
    else:
        step = INPUT_STEP * WEIGHT_STEP
        g.expect(found, [real / step, -(2**31) * step, 2**31 * step])


@case(
    "QuantizedConv2DAndRelu",
    "QuantizedConv2DAndReluAndRequantize",
    "QuantizedConv2DAndRequantize",
    "QuantizedConv2DPerChannel",
    "QuantizedConv2DWithBias",
    "QuantizedConv2DWithBiasAndRelu",
    "QuantizedConv2DWithBiasAndReluAndRequantize",
    "QuantizedConv2DWithBiasAndRequantize",
    needs="graph",
)
def of_two_filters(g: Builder) -> None:
    x, kernel = g.sample(1, 2, 3, 1, dtype="quint8"), g.array([[[[3, -2]], [[-1, 1]]], [[[2, -4]], [[1, 2]]]], "qint8")
    check_fused(g, x, kernel, convolve(x, kernel, **UNIT_STRIDES), **UNIT_STRIDES)


@case(
    "QuantizedDepthwiseConv2D",
    "QuantizedDepthwiseConv2DWithBias",
    "QuantizedDepthwiseConv2DWithBiasAndRelu",
    "QuantizedDepthwiseConv2DWithBiasAndReluAndRequantize",
    needs="graph",
)
def of_two_channels(g: Builder) -> None:
    x, kernel = g.sample(1, 1, 3, 2, low=3, dtype="quint8"), g.array([[[[3], [-4]], [[2], [1]]]], "qint8")
    check_fused(g, x, kernel, convolve_depthwise(x, kernel, **UNIT_STRIDES), **UNIT_STRIDES)


@case(
    {
        "QuantizedMatMulWithBias": {},
        "QuantizedMatMulWithBiasAndDequantize": {"Toutput": "float32"},
        "QuantizedMatMulWithBiasAndRelu": {},
        "QuantizedMatMulWithBiasAndReluAndRequantize": {},
        "QuantizedMatMulWithBiasAndRequantize": {},
    }
)
def of_two_matrices(g: Builder, attrs: dict[str, str]) -> None:
    a, b = g.sample(2, 3, low=3, dtype="quint8"), g.array([[3, -4], [-1, 1], [5, -2]], "qint8")
    check_fused(g, a, b, np.matmul(wide(a), wide(b)), input_quant_mode="SCALED", **attrs)


@case(
    {
        "QuantizedConv2DWithBiasSignedSumAndReluAndRequantize": "qint8",
        "QuantizedConv2DWithBiasSumAndRelu": "float32",
        "QuantizedConv2DWithBiasSumAndReluAndRequantize": "quint8",
    },
    not_run="its only kernel, oneDNN's, crashes TensorFlow 2.22",
)
def with_a_residual(g: Builder, dtype: str) -> None:
    x, kernel = g.placeholder("quint8", [1, 2, 3, 1]), g.constant(g.sample(2, 2, 1, 2, dtype="qint8"))
    summand = g.placeholder(dtype, [1, 1, 2, 2], "summand")
    rest = [summand] if dtype == "float32" else [*INPUT_RANGE, summand, *WEIGHT_RANGE]
    g.op(x, kernel, g.sample(2), *INPUT_RANGE, *WEIGHT_RANGE, *rest, **UNIT_STRIDES)
