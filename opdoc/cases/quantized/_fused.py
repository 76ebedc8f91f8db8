"""How oneDNN's fused ops are called, and what they must give. An op's name says what follows its products.

Their ranges are symmetric: a code stands for itself times a step.
"""

from typing import Any

import numpy as np

from opdoc.cases.kit import Array, Builder

INPUT_STEP, WEIGHT_STEP, OUTPUT_STEP = 0.5, 0.25, 0.125
INPUT_RANGE, WEIGHT_RANGE = (0, 255 * INPUT_STEP), (-127 * WEIGHT_STEP, 127 * WEIGHT_STEP)
SIGNED_RANGE, UNSIGNED_RANGE = (-127 * OUTPUT_STEP, 127 * OUTPUT_STEP), (0, 255 * OUTPUT_STEP)

_ENDINGS = ("", "AndRelu", "AndRequantize", "AndReluAndRequantize")
CONVOLUTIONS = [
    "QuantizedConv2DPerChannel",
    *(f"QuantizedConv2D{rest}" for rest in _ENDINGS[1:]),
    *(f"QuantizedConv2DWithBias{rest}" for rest in _ENDINGS),
]
DEPTHWISE_CONVOLUTIONS = [
    f"QuantizedDepthwiseConv2D{rest}" for rest in ("", "WithBias", "WithBiasAndRelu", "WithBiasAndReluAndRequantize")
]
# Each with the attrs that it needs.
PRODUCTS: dict[str, dict[str, Any]] = {f"QuantizedMatMulWithBias{rest}": {} for rest in _ENDINGS}
PRODUCTS["QuantizedMatMulWithBiasAndDequantize"] = {"Toutput": "float32"}


def _frozen_range(op: str) -> tuple[float, float]:
    return UNSIGNED_RANGE if "Relu" in op or "MatMul" in op else SIGNED_RANGE


def call_fused(g: Builder, x: Array, weights: Array, bias: Array, *summand: Any, **attrs: Any) -> Any:
    biases = [bias] if "Bias" in g.op_name else []
    frozen = _frozen_range(g.op_name) if g.op_name.endswith("quantize") else ()
    # The convolutions refuse a filter that is not a constant of a graph.
    return g.op(x, g.constant(weights), *biases, *INPUT_RANGE, *WEIGHT_RANGE, *frozen, *summand, **attrs)


def fused(op: str, products: Array, bias: Array) -> Any:
    step = INPUT_STEP * WEIGHT_STEP
    real = products * step + (bias if "Bias" in op else 0)
    real = real.clip(0) if "Relu" in op else real
    if op.endswith("Dequantize"):
        return real
    if op.endswith("Requantize"):
        low, high = _frozen_range(op)
        return np.round(real / OUTPUT_STEP).clip(-128 if low else 0, 127 if low else 255), low, high
    return real / step, -(2**31) * step, 2**31 * step
