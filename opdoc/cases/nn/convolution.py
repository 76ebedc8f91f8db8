"""Convolutions, morphological dilation, patch extraction and their gradients."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from opdoc.cases.kit import Array, Builder, case, wide
from opdoc.cases.references.derivatives import backprop
from opdoc.cases.references.windows import convolve, convolve_depthwise, windows

UNIT_STRIDES: dict[str, Any] = {"strides": [1, 1, 1, 1], "padding": "VALID"}


@dataclass(frozen=True)
class Layer:
    reference: Callable[..., Array]
    input_shape: tuple[int, ...]
    filter_shape: tuple[int, ...]
    attrs: dict[str, Any]

    def sample(self, g: Builder) -> tuple[Array, Array, Array]:
        """An input, a filter and a gradient of the output."""
        x, kernel = g.sample(*self.input_shape, high=3), g.sample(*self.filter_shape, high=2)
        return x, kernel, g.sample(*self.apply(x, kernel).shape, high=2)

    def apply(self, x: Array, kernel: Array) -> Array:
        return self.reference(x, kernel, **self.attrs)


def dilate(x: Array, kernel: Array, rates: list[int], **attrs: Any) -> Array:
    patches = windows(x, (1, *kernel.shape[:2], 1), dilations=rates, fill=-np.inf, **attrs)
    return np.asarray((patches + wide(kernel).reshape(-1, kernel.shape[-1])).max(axis=-2))


PLANE = Layer(convolve, (1, 3, 3, 1), (2, 2, 1, 2), UNIT_STRIDES)
DEPTHWISE = Layer(convolve_depthwise, (1, 2, 3, 2), (2, 2, 2, 1), UNIT_STRIDES)
VOLUME = Layer(convolve, (1, 2, 2, 3, 1), (2, 1, 2, 1, 2), {"strides": [1, 1, 1, 1, 1], "padding": "VALID"})
STRIDED = Layer(convolve, (1, 3, 4, 2), (2, 3, 2, 2), {"strides": [1, 2, 2, 1], "padding": "SAME"})
STRIDED_DEPTHWISE = replace(STRIDED, reference=convolve_depthwise)
STRIDED_VOLUME = replace(VOLUME, attrs={"strides": [1, 1, 1, 2, 1], "padding": "SAME"})


def check_forward(g: Builder, layer: Layer) -> None:
    x, kernel, _ = layer.sample(g)
    g.expect(g.op(x, kernel, **layer.attrs), layer.apply(x, kernel))


def check_backward(g: Builder, layer: Layer) -> None:
    x, kernel, upstream = layer.sample(g)
    if "Input" in g.op_name:
        found = g.op(list(x.shape), kernel, upstream, **layer.attrs)
        g.expect(found, backprop(lambda moved: layer.apply(moved, kernel), x, upstream))
    else:
        found = g.op(x, list(kernel.shape), upstream, **layer.attrs)
        g.expect(found, backprop(lambda moved: layer.apply(x, moved), kernel, upstream))


@case({"Conv": PLANE, "Conv2D": PLANE, "Conv3D": VOLUME, "DepthwiseConv2dNative": DEPTHWISE}, dtype="float32")
def without_padding(g: Builder, layer: Layer) -> None:
    check_forward(g, layer)


@case({"Conv": STRIDED, "Conv2D": STRIDED, "Conv3D": STRIDED_VOLUME, "DepthwiseConv2dNative": STRIDED_DEPTHWISE})
def strided_and_padded(g: Builder, layer: Layer) -> None:
    check_forward(g, layer)


@case("Conv2D")
def dilated_with_explicit_padding(g: Builder) -> None:
    attrs = {"padding": "EXPLICIT", "explicit_paddings": [0, 0, 1, 0, 0, 2, 0, 0], "dilations": [1, 2, 1, 1]}
    check_forward(g, replace(PLANE, attrs=UNIT_STRIDES | attrs))


@case("Conv2D")
def in_two_groups(g: Builder) -> None:
    x, kernel = g.sample(1, 2, 2, 4), g.sample(1, 2, 2, 2)
    groups = [convolve(x[..., 2 * n : 2 * n + 2], kernel[..., n : n + 1], **UNIT_STRIDES) for n in range(2)]
    g.expect(g.op(x, kernel, **UNIT_STRIDES), np.concatenate(groups, axis=-1))


@case("Conv2D", refused="is not a multiple of input depth")
def filter_for_other_channels(g: Builder) -> None:
    g.fetch(g.op(g.sample(1, 2, 2, 3), g.sample(1, 1, 2, 1), **UNIT_STRIDES))


@case("Conv2D", refused="Negative dimension size")
def filter_larger_than_the_image(g: Builder) -> None:
    g.fetch(g.op(g.sample(1, 1, 2, 1), g.sample(3, 1, 1, 1), **UNIT_STRIDES))


@case("Conv2D", refused="stride attribute to contain 4 values")
def only_spatial_strides(g: Builder) -> None:
    g.fetch(g.op(g.sample(1, 2, 2, 1), g.sample(1, 1, 1, 1), strides=[1, 1], padding="VALID"))


def gradient_ops(plane: Layer, volume: Layer, depthwise: Layer) -> dict[str, Layer]:
    patterns = {"Conv2DBackprop{}": plane, "Conv3DBackprop{}V2": volume, "DepthwiseConv2dNativeBackprop{}": depthwise}
    return {pattern.format(side): layer for pattern, layer in patterns.items() for side in ("Input", "Filter")}


@case(gradient_ops(PLANE, VOLUME, DEPTHWISE), dtype="float32")
def of_an_unpadded_convolution(g: Builder, layer: Layer) -> None:
    check_backward(g, layer)


@case(gradient_ops(STRIDED, STRIDED_VOLUME, STRIDED_DEPTHWISE))
def of_a_strided_convolution(g: Builder, layer: Layer) -> None:
    check_backward(g, layer)


@case("Conv2DBackpropFilterV2", "Conv2DBackpropInputV2", not_run="no kernel on this device")
def shapes_taken_from_tensors(g: Builder) -> None:
    g.op(*(g.placeholder(g.type, value.shape) for value in PLANE.sample(g)), **UNIT_STRIDES)


@case("FusedPadConv2D", dtype="float32")
def mirrors_then_convolves(g: Builder) -> None:
    x, kernel, margins = g.sample(1, 2, 3, 1), g.sample(2, 2, 1, 1, high=2), [[0, 0], [1, 0], [0, 1], [0, 0]]
    padded = np.pad(wide(x), margins, "reflect")
    g.expect(g.op(x, margins, kernel, mode="REFLECT", **UNIT_STRIDES), convolve(padded, kernel, **UNIT_STRIDES))


@case("FusedResizeAndPadConv2D", dtype="float32")
def stretches_mirrors_and_convolves(g: Builder) -> None:
    x, kernel, margins = g.sample(1, 2, 2, 1), g.sample(2, 2, 1, 1, high=2), [[0, 0], [1, 0], [0, 1], [0, 0]]
    stretched = np.insert(wide(x), 1, wide(x).mean(axis=2), axis=2)
    found = g.op(x, [2, 3], margins, kernel, mode="SYMMETRIC", resize_align_corners=True, **UNIT_STRIDES)
    g.expect(found, convolve(np.pad(stretched, margins, "symmetric"), kernel, **UNIT_STRIDES))


DILATION = Layer(dilate, (1, 3, 3, 1), (2, 2, 1), UNIT_STRIDES | {"rates": [1, 1, 1, 1]})


def dilation_inputs(g: Builder) -> tuple[Array, Array]:
    """No two sums in a window are equal, so the gradient is defined."""
    return g.array(4 * g.random.permutation(9).reshape(1, 3, 3, 1)), g.array([[[2], [0]], [[3], [1]]])


@case("Dilation2D", dtype="float32")
def largest_sum_in_each_window(g: Builder) -> None:
    x, kernel = dilation_inputs(g)
    g.expect(g.op(x, kernel, **DILATION.attrs), DILATION.apply(x, kernel))


@case("Dilation2D")
def with_holes_in_the_filter(g: Builder) -> None:
    check_forward(g, replace(DILATION, attrs={"strides": [1, 2, 1, 1], "rates": [1, 1, 2, 1], "padding": "SAME"}))


@case("Dilation2DBackpropInput", "Dilation2DBackpropFilter", dtype="float32")
def flows_to_the_largest_sum(g: Builder) -> None:
    (x, kernel), upstream = dilation_inputs(g), g.sample(1, 2, 2, 1)
    to_input = backprop(lambda moved: DILATION.apply(moved, kernel), x, upstream)
    to_filter = backprop(lambda moved: DILATION.apply(x, moved), kernel, upstream)
    g.expect(g.op(x, kernel, upstream, **DILATION.attrs), to_input if "Input" in g.op_name else to_filter)


def patches_of(x: Array, **attrs: Any) -> Array:
    found = windows(x.astype(np.int8) if x.dtype == bool else x, **attrs)
    return found.reshape(*found.shape[:-2], -1)


@case("ExtractImagePatches", dtype="float32")
def two_by_two(g: Builder) -> None:
    x, size = g.sample(1, 2, 3, 1), [1, 2, 2, 1]
    g.expect(g.op(x, ksizes=size, rates=[1, 1, 1, 1], **UNIT_STRIDES), patches_of(x, ksize=size, **UNIT_STRIDES))


@case("ExtractImagePatches")
def spread_out_and_padded(g: Builder) -> None:
    x, size, rates = g.sample(1, 3, 3, 2), [1, 2, 2, 1], [1, 1, 2, 1]
    attrs = {"strides": [1, 2, 1, 1], "padding": "SAME"}
    g.expect(g.op(x, ksizes=size, rates=rates, **attrs), patches_of(x, ksize=size, dilations=rates, **attrs))


@case("ExtractVolumePatches", dtype="float32")
def across_two_planes(g: Builder) -> None:
    x, size = g.sample(1, 2, 2, 3, 1), [1, 2, 1, 2, 1]
    g.expect(g.op(x, ksizes=size, **STRIDED_VOLUME.attrs), patches_of(x, ksize=size, **STRIDED_VOLUME.attrs))


@case("DataFormatDimMap", dtype="int32")
def nhwc_axes_in_nchw(g: Builder) -> None:
    axes = [0, 1, 2, -1]
    g.expect(g.op(g.array(axes)), ["NCHW".index("NHWC"[axis]) for axis in axes])


@case("DataFormatDimMap")
def between_other_formats(g: Builder) -> None:
    found = g.op(g.array([0, 1, 2, 3], "int32"), src_format="NCHW", dst_format="HWNC")
    g.expect(found, ["HWNC".index(letter) for letter in "NCHW"])


@case("DataFormatVecPermute", dtype="int32")
def nhwc_shape_to_nchw(g: Builder) -> None:
    g.expect(g.op(g.array([8, 32, 24, 3])), [8, 3, 32, 24])


@case("DataFormatVecPermute")
def nchw_paddings_to_nhwc(g: Builder) -> None:
    margins = g.sample(4, 2, low=0, dtype="int32")
    g.expect(g.op(margins, src_format="NCHW", dst_format="NHWC"), margins[[0, 2, 3, 1]])
