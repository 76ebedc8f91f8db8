"""oneDNN's fused quantized convolutions and products, on generated inputs."""

from typing import Any

from opdoc.cases.kit import Array, Builder, OneOf, Size, Tensor, spec
from opdoc.cases.quantized._fused import CONVOLUTIONS, DEPTHWISE_CONVOLUTIONS, PRODUCTS, call_fused, fused
from opdoc.cases.quantized._shared import IMAGES, STRIDES
from opdoc.cases.references.windows import convolve, convolve_depthwise


def _operands(x: str, weights: str, bias: str) -> dict[str, Any]:
    """Without VNNI instructions oneDNN adds pairs of products in 16 bits, which these are too small to overflow."""
    return {
        "x": Tensor(x, dtype="quint8", high=12),
        "weights": Tensor(weights, dtype="qint8", low=-5, high=5, special="none"),
        "addend": Tensor(bias, dtype="float32", step=0.25, special="none"),
    }


def _call_convolution(g: Builder, x: Array, weights: Array, addend: Array, window: dict[str, Any]) -> Any:
    return call_fused(g, x, weights, addend, **window)


def _convolution(x: Array, weights: Array, addend: Array, window: dict[str, Any], op: str) -> Any:
    return fused(op, (convolve_depthwise if "Depthwise" in op else convolve)(x, weights, **window), addend)


WINDOWS = IMAGES | {
    "h": Size(5, 23),
    "w": Size(5, 23),
    "f": Size(1, 19),
    "taps": OneOf((2, 3), (1, 1), (3, 3)),
    "strides": STRIDES,
    "dilations": OneOf([1, 1, 1, 1], [1, 2, 2, 1]),
    "window": lambda strides, padding, dilations: {"strides": strides, "padding": padding, "dilations": dilations},
}
SLIDING: dict[str, Any] = {
    "build": _call_convolution,
    "reference": _convolution,
    "needs": "graph",
    "dtypes": ["quint8"],
}
spec(*CONVOLUTIONS, domain=WINDOWS | _operands("b h w c", "taps c f", "f"), **SLIDING)
spec(*DEPTHWISE_CONVOLUTIONS, domain=WINDOWS | _operands("b h w c", "taps c 1", "c"), **SLIDING)


def _call_product(g: Builder, x: Array, weights: Array, addend: Array, transpose_b: bool) -> Any:
    attrs = PRODUCTS[g.op_name] | {"input_quant_mode": "SCALED", "transpose_b": transpose_b}
    return call_fused(g, x, weights.T if transpose_b else weights, addend, **attrs)


spec(
    *PRODUCTS,
    domain={name: Size(1, 131) for name in "mkn"} | _operands("m k", "k n", "n"),
    build=_call_product,
    reference=lambda x, weights, addend, op: fused(op, x @ weights, addend),
    dtypes=["quint8"],
)
