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


def _call_convolution(
    g: Builder, x: Array, weights: Array, addend: Array, window: dict[str, Any], margins: list[int]
) -> Any:
    return call_fused(g, x, weights, addend, **window, **({"padding_list": margins} if margins else {}))


def _convolution(x: Array, weights: Array, addend: Array, window: dict[str, Any], margins: list[int], op: str) -> Any:
    slide = convolve_depthwise if "Depthwise" in op else convolve
    return fused(op, slide(x, weights, **window, explicit_paddings=margins), addend)


def _margins(op: str, padding: str) -> Any:
    takes_them = padding == "VALID" and not op.endswith(("PerChannel", "DepthwiseConv2D", "DepthwiseConv2DWithBias"))
    return OneOf([], [0, 0, 1, 2, 0, 1, 0, 0]) if takes_them else []


WINDOWS = IMAGES | {
    "h": Size(5, 23),
    "w": Size(5, 23),
    "f": Size(1, 19),
    "taps": OneOf((2, 3), (1, 1), (3, 3)),
    "strides": STRIDES,
    "dilations": OneOf([1, 1, 1, 1], [1, 2, 2, 1]),
    "margins": _margins,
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


def _call_product(g: Builder, x: Array, weights: Array, addend: Array, transpose_a: bool, transpose_b: bool) -> Any:
    attrs = PRODUCTS[g.op_name] | {"input_quant_mode": "SCALED", "transpose_a": transpose_a, "transpose_b": transpose_b}
    return call_fused(g, x.T if transpose_a else x, weights.T if transpose_b else weights, addend, **attrs)


spec(
    *PRODUCTS,
    domain={name: Size(1, 131) for name in "mkn"} | _operands("m k", "k n", "n"),
    build=_call_product,
    reference=lambda x, weights, addend, op: fused(op, x @ weights, addend),
    dtypes=["quint8"],
)
