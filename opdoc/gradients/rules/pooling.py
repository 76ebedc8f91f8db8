"""Pooling, and the grey-scale dilation."""

from collections.abc import Callable, Sequence

from opdoc.gradients.common import Attrs, Pair, collected, fitted, int32, is_never_empty, positions, shape, where
from opdoc.gradients.declare import rule, rules
from opdoc.gradients.symbols import Setting, Tensor, call, constant, ops
from opdoc.model import DType

Gradients = tuple[Tensor | None, ...]


def _even_if_empty(
    kernel: Callable[[Tensor, Tensor], Tensor], pool: Callable[[Tensor], Tensor], x: Tensor, y: Tensor, window: object
) -> Tensor:
    """Some kernels crash on an empty tensor, so one window of zeros stands in for it."""
    if is_never_empty(y):
        return kernel(x, y)
    stand_in = fitted(x, where(ops.Size(y) > 0, shape(x), constant(window)))
    return kernel(stand_in, pool(stand_in))


@rule("MaxPool3D")
def _pool_backward(x: Tensor, op: str, ksize: Setting, attrs: Attrs, result: Tensor, grad: Tensor) -> Tensor:
    def kernel(given: Tensor, pooled: Tensor) -> Tensor:
        forward = [shape(given)] if op.startswith("Avg") else [given, pooled]
        return call(f"{op}Grad", *forward, fitted(grad, shape(pooled)), attrs=attrs)

    if is_never_empty(result):
        return call(f"{op}Grad", *([shape(x)] if op.startswith("Avg") else [x, result]), grad, attrs=attrs)
    return fitted(_even_if_empty(kernel, lambda each: call(op, each, attrs=attrs), x, result, ksize), shape(x))


@rule("AvgPool", "AvgPool3D")
def _average_pool(x: Tensor, op: str, ksize: Setting, attrs: Attrs, result: Tensor, grad: Tensor) -> Tensor:
    """Its kernel takes an empty batch, but needs some channels."""
    channels = x.known_size(1 if attrs["data_format"].matches("^NC") else -1)
    if channels.is_unknown or channels == 0:
        return _pool_backward(x, op, ksize, attrs, result, grad)
    return call(f"{op}Grad", shape(x), grad, attrs=attrs)


@rule("MaxPool3DGrad", "MaxPoolGradV2")
def _max_pool_backward(op: str, inputs: Sequence[Tensor], ksize: object, attrs: Attrs, grad: Tensor) -> Gradients:
    x, y, _, *window = inputs

    def kernel(given: Tensor, pooled: Tensor) -> Tensor:
        return call(op.replace("Grad", "GradGrad"), given, pooled, fitted(grad, shape(given)), *window, attrs=attrs)

    def pool(given: Tensor) -> Tensor:
        return call(op.replace("Grad", ""), given, *window, attrs=attrs)

    return None, None, fitted(_even_if_empty(kernel, pool, x, y, ksize), shape(y))


def _sizes(x: Tensor) -> Tensor:
    return ops.Shape(x, out_type=DType.int64)


rules(
    {
        "AvgPoolGrad AvgPool3DGrad": lambda op, attrs, grad: (None, call(op.removesuffix("Grad"), grad, attrs=attrs)),
        "MaxPoolV2": lambda x, ksize, strides, attrs, result, grad: ops.MaxPoolGradV2(
            x, result, grad, ksize, strides, attrs=attrs
        ),
        "MaxPoolGradGrad MaxPoolGradGradV2 MaxPool3DGradGrad": lambda x, y, op, inputs, attrs, grad: (
            None,
            None,
            call(op.replace("GradGrad", "Grad"), x, y, grad, *inputs[3:], attrs=attrs),
        ),
        "FractionalAvgPool": lambda x, attrs, results, grad: ops.FractionalAvgPoolGrad(
            _sizes(x), grad, *results[1:], attrs=attrs
        ),
        "FractionalMaxPool": lambda x, attrs, results, grad: ops.FractionalMaxPoolGrad(
            x, results[0], grad, *results[1:], attrs=attrs
        ),
    }
)


@rule("MaxPool")
def _max_pool(x: Tensor, ksize: Setting, data_format: Setting, attrs: Attrs, result: Tensor, grad: Tensor) -> Tensor:
    if data_format == "NHWC" and ksize[3] != 1:  # Each window is then a run of neighbours in memory.
        windows = ops.Reshape(x, [ops.Size(result), ksize[3]])
        return collected(ops.Reshape(grad, [-1]), positions(windows)[:, 0] + int32(ops.ArgMax(windows, 1)), x)
    return _pool_backward(x, "MaxPool", ksize, attrs, result, grad)


@rule("MaxPoolGrad")
def _max_pool_grad(x: Tensor, y: Tensor, padding: Setting, attrs: Attrs, grad: Tensor) -> Gradients:
    if padding == "EXPLICIT":  # That kernel has no such padding.
        paddings = ops.Reshape(constant(attrs["explicit_paddings"]), [-1, 2])
        x, grad = ops.PadV2(x, paddings, float("-inf")), ops.Pad(grad, paddings)
        return None, None, ops.MaxPoolGradGrad(x, y, grad, attrs=attrs, padding="VALID")
    return None, None, ops.MaxPoolGradGrad(x, y, grad, attrs=attrs)


@rule("MaxPoolWithArgmax")
def _max_pool_with_argmax(
    x: Tensor, include_batch_in_index: Setting, results: Sequence[Tensor], grad: Tensor
) -> Tensor:
    sources = int32(results[1])
    return collected(grad, sources if include_batch_in_index else sources + positions(x)[:, :1, :1, :1], x)


@rule("Dilation2D")
def _dilation(x: Tensor, filters: Tensor, attrs: Attrs, grad: Tensor) -> Pair:
    return ops.Dilation2DBackpropInput(x, filters, grad, attrs=attrs), ops.Dilation2DBackpropFilter(
        x, filters, grad, attrs=attrs
    )
