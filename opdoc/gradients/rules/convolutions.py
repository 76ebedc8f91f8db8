"""A convolution is linear in each input, so its three ops are each other's gradients.

The CPU's backward kernels take no groups and no dilations. They get a plain filter with zeros in its gaps instead.
"""

from opdoc.gradients.common import Attrs, is_never_empty, joined, reshaped, shape, where
from opdoc.gradients.declare import rules, shared
from opdoc.gradients.symbols import Setting, Tensor, call, constant, ops, setting


@shared
def _channel_axis(data_format: Setting) -> Setting:
    return setting(1 if data_format.matches("^NC") else -1)


@shared
def _may_have_groups(x: Tensor, filters: Tensor, data_format: Setting) -> Setting:
    channels = x.known_size(_channel_axis(data_format))
    return setting(True) if channels.is_unknown else channels != filters.known_size(-2)


def _groups(x: Tensor, filters: Tensor, data_format: Setting) -> tuple[Tensor, Tensor, Tensor]:
    """How many there are, each input channel's place in its group, and whether it shares one with an output channel."""
    channels, width, outputs = shape(x)[_channel_axis(data_format)], shape(filters)[-2], shape(filters)[-1]
    inputs, count = ops.Range(0, channels, 1), ops.Maximum(channels // ops.Maximum(width, 1), 1)
    of_output = ops.Range(0, outputs, 1) // ops.Maximum(outputs // count, 1)
    return count, inputs % width, ops.Equal(inputs[:, None] // width, of_output)


@shared
def _ungrouped(filters: Tensor, x: Tensor, data_format: Setting) -> Tensor:
    if not _may_have_groups(x, filters, data_format):
        return filters
    _, places, is_joined = _groups(x, filters, data_format)
    return where(is_joined, ops.GatherV2(filters, places, -2))


@shared
def _regrouped(grad: Tensor, filters: Tensor, x: Tensor, data_format: Setting) -> Tensor:
    if not _may_have_groups(x, filters, data_format):
        return grad
    count, _, is_joined = _groups(x, filters, data_format)
    return ops.Sum(ops.Reshape(where(is_joined, grad), joined(shape(filters)[:-2], [count], shape(filters)[-2:])), -3)


@shared
def _is_plain(dilations: Setting) -> Setting:
    return setting(True) if dilations == [1] * 4 else dilations == [1] * 5


@shared
def _rates(dilations: Setting, data_format: Setting) -> Tensor:
    """For each axis of a filter."""
    return joined(constant(dilations)[2:] if data_format.matches("^NC") else constant(dilations)[1:-1], [1, 1])


@shared
def _with_gaps(filters: Tensor, dilations: Setting, data_format: Setting) -> Tensor:
    if _is_plain(dilations):
        return filters
    rates = _rates(dilations, data_format)
    sizes = ops.Maximum((shape(filters) - 1) * rates + 1, 0)
    return ops.StridedSliceGrad(sizes, ops.ZerosLike(sizes), sizes, rates, filters)


@shared
def _without_gaps(grad: Tensor, dilations: Setting, data_format: Setting) -> Tensor:
    if _is_plain(dilations):
        return grad
    return ops.StridedSlice(grad, ops.ZerosLike(shape(grad)), shape(grad), _rates(dilations, data_format))


@shared
def _zero_if_empty(by_filter: Tensor, x: Tensor, dy: Tensor) -> Tensor:
    """The kernels leave their result unwritten then."""
    if is_never_empty(x) and is_never_empty(dy):
        return by_filter
    return where(ops.Minimum(ops.Size(x), ops.Size(dy)) > 0, by_filter)


def _declare(forward: str, by_input: str, by_filter: str, *, has_groups: bool = True) -> None:
    def plain(filters: Tensor, x: Tensor, attrs: Attrs) -> Tensor:
        whole = _ungrouped(filters, x, attrs["data_format"]) if has_groups else filters
        return _with_gaps(whole, attrs["dilations"], attrs["data_format"])

    def run(op: str, attrs: Attrs, *inputs: Tensor) -> Tensor:
        return call(op, *inputs, attrs={name: value for name, value in attrs.items() if name != "dilations"})

    def of_output(x: Tensor, filters: Tensor, dy_like: Tensor, attrs: Attrs) -> Tensor:
        """oneDNN gives an empty result the wrong shape."""
        return reshaped(run(forward, attrs, x, plain(filters, x, attrs)), dy_like)

    def of_input(x_like: Tensor, filters: Tensor, dy: Tensor, attrs: Attrs) -> Tensor:
        return run(by_input, attrs, shape(x_like), plain(filters, x_like, attrs), dy)

    def of_filter(x: Tensor, filters_like: Tensor, dy: Tensor, attrs: Attrs) -> Tensor:
        with_gaps = _zero_if_empty(run(by_filter, attrs, x, shape(plain(filters_like, x, attrs)), dy), x, dy)
        whole = _without_gaps(with_gaps, attrs["dilations"], attrs["data_format"])
        return _regrouped(whole, filters_like, x, attrs["data_format"]) if has_groups else whole

    rules(
        {
            forward: lambda x, filters, attrs, grad: (
                of_input(x, filters, grad, attrs),
                of_filter(x, filters, grad, attrs),
            ),
            by_input: lambda sizes, filters, dy, attrs, grad: (
                None,
                of_filter(grad, filters, dy, attrs),
                of_output(grad, filters, dy, attrs),
            ),
            by_filter: lambda x, sizes, dy, attrs, grad: (
                of_input(x, grad, dy, attrs),
                None,
                of_output(x, grad, dy, attrs),
            ),
        }
    )


_declare("Conv2D", "Conv2DBackpropInput", "Conv2DBackpropFilter")
_declare("Conv3D", "Conv3DBackpropInputV2", "Conv3DBackpropFilterV2")
_DEPTHWISE = "DepthwiseConv2dNative"
_declare(_DEPTHWISE, f"{_DEPTHWISE}BackpropInput", f"{_DEPTHWISE}BackpropFilter", has_groups=False)
