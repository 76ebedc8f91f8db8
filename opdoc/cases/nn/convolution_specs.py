"""Convolutions, morphological dilation, patch extraction and their gradients, on generated inputs."""

from typing import Any

import numpy as np

from opdoc.cases.generated.values import limits
from opdoc.cases.image._resampling import bilinear, interpolated
from opdoc.cases.kit import Accuracy, Array, Indices, OneOf, Partial, Size, Tensor, array, between, spec, wide
from opdoc.cases.nn._sliding import Sliding, below_all, channels_last, in_format, sliding_domain, winners
from opdoc.cases.references.windows import by_group, convolve
from opdoc.model import DType


def _with_zeros(value: Array, factor: Array) -> Partial:
    """Nothing says whether an infinity or a NaN in `factor` is multiplied by the zeros of padding and strides."""
    return Partial(value, unspecified=not np.isfinite(factor).all())


def _finite(factor: Array) -> Array:
    """So that the devices' other elements are still compared at the scale of their terms."""
    return np.where(np.isfinite(factor), factor, 0)


def _forward(input: Array, filter: Array, sliding: Sliding, groups: int, batch_dims: int = 1) -> Partial:
    batch = input.shape[:batch_dims]
    x = channels_last(input.reshape(np.prod(batch), *input.shape[batch_dims:]), sliding.data_format)
    kernel = _finite(filter).reshape(*sliding.window, x.shape[-1] // groups, -1)
    y = in_format(convolve(x, kernel, **sliding.attrs), sliding.data_format)
    return _with_zeros(y.reshape(*batch, *y.shape[1:]), filter)


def _upstream(out_backprop: Array, sliding: Sliding, groups: int) -> Array:
    return by_group(channels_last(out_backprop, sliding.data_format)[..., None, :], groups)


def _to_input(filter: Array, out_backprop: Array, sliding: Sliding, groups: int, depth: int) -> Partial:
    upstream, taps = _upstream(out_backprop, sliding, groups), sliding.taps.shape
    shares = upstream @ _finite(filter).reshape(-1, groups, upstream.shape[-1]).transpose(1, 2, 0)
    patches = np.moveaxis(shares.reshape(groups, len(out_backprop), *taps, depth), 0, -2)
    return _with_zeros(sliding.spread(patches.reshape(len(out_backprop), *taps, groups * depth)), filter)


def _to_filter(input: Array, out_backprop: Array, sliding: Sliding, groups: int, filter_sizes: list[int]) -> Partial:
    sums = by_group(sliding.patches(input), groups).swapaxes(1, 2) @ _upstream(_finite(out_backprop), sliding, groups)
    return _with_zeros(sums.swapaxes(0, 1).reshape(filter_sizes), out_backprop)


def _layer(rank: Any) -> dict[str, Any]:
    """Each of `groups` turns `depth` channels into `m`."""
    return sliding_domain(rank) | {
        "c": Size(1, 131),
        "m": Size(1, 67),
        "groups": OneOf(1, 2, 1, 3),
        "depth": lambda c: c,
        "filter_sizes": lambda window, depth, groups, m: [*window, depth, groups * m],
        "input_sizes": lambda sliding, n, depth, groups: sliding.input(n, groups * depth).shape,
        "input": lambda sliding, n, depth, groups: sliding.input(n, groups * depth),
        "filter": lambda filter_sizes: Tensor(filter_sizes),
        "out_backprop": lambda sliding, n, groups, m: sliding.output(n, groups * m),
    }


DEPTHWISE = _layer(2) | {
    "c": Size(1, 19),
    "m": Size(1, 5),
    "groups": lambda c: c,
    "depth": 1,
    "filter_sizes": lambda window, c, m: [*window, c, m],
}
for name, backward, layer in (
    ("Conv2D", "Conv2DBackprop{}", _layer(2)),
    ("Conv3D", "Conv3DBackprop{}V2", _layer(3) | {"groups": 1}),
    ("DepthwiseConv2dNative", "DepthwiseConv2dNativeBackprop{}", DEPTHWISE),
):
    to_input, to_filter = backward.format("Input"), backward.format("Filter")
    spec({name: _forward, to_input: _to_input}, domain=layer, accuracy="terms")
    spec({to_filter: _to_filter}, domain=layer, accuracy=Accuracy("terms", factor=4))  # It adds along several axes.

spec(
    "Conv",
    domain=_layer(OneOf(2, 3))
    | {
        "batch_dims": OneOf(1, 2),
        "input": lambda input_sizes, batch_dims: Tensor([2] * (batch_dims - 1) + input_sizes),
    },
    reference=_forward,
    accuracy="terms",
)


def _mirrored(input: Array, paddings: list[list[int]], filter: Array, mode: Any, sliding: Sliding) -> Partial:
    return _with_zeros(convolve(np.pad(input, paddings, mode.lower()), _finite(filter), **sliding.attrs), filter)


def _stretched(input: Array, size: list[int], resize_align_corners: bool) -> Partial:
    down, across = (
        bilinear(old, new, align_corners=resize_align_corners) for old, new in zip(input.shape[1:3], size, strict=True)
    )
    return interpolated(input, down, across)


def _stretched_and_mirrored(
    input: Array, size: list[int], resize_align_corners: bool, paddings: Any, filter: Array, mode: str, sliding: Sliding
) -> Partial:
    y = _mirrored(_stretched(input, size, resize_align_corners).value, paddings, filter, mode, sliding)
    return Partial(y.value, unspecified=y.unspecified or not np.isfinite(input).all())


def _mirror_margins(size: list[int], mode: str) -> OneOf:
    down, across = (min(extent - (mode == "REFLECT"), 3) for extent in size)
    options = (((min(down, 1), 0), (0, min(across, 1))), ((down, down), (across, across)), ((0, 0), (0, 0)))
    return OneOf(*([[0, 0], list(rows), list(columns), [0, 0]] for rows, columns in options))


MIRRORED = _layer(2) | sliding_domain(2, dilates=False)
MIRRORED |= {
    **dict.fromkeys("hwpq", Size(1, 67)),
    **dict.fromkeys("cm", Size(1, 37)),
    "n": OneOf(1, Size(1, 9)),
    "groups": 1,
    "size": lambda sliding: list(sliding.extents),
    "paddings": _mirror_margins,
}
spec("FusedPadConv2D", domain=MIRRORED, reference=_mirrored, accuracy="terms")
spec(
    "FusedResizeAndPadConv2D",
    domain=MIRRORED | {"input": Tensor("n p q c")},
    reference=_stretched_and_mirrored,
    # The places to sample are worked out in float32, and are further off in a larger image.
    accuracy=Accuracy(
        lambda input, filter: abs(input).max(initial=0) * abs(filter).sum(axis=(0, 1, 2)) * (1 + max(input.shape) / 16),
        at_least=1e-6,
    ),
)


def _sums(input: Array, filter: Array, sliding: Sliding, dtype: DType) -> tuple[Array, Array]:
    """Of each tap and its pixel, as the dtype holds them; and the windows in which an integer overflows."""
    patches, is_inside = sliding.patches(input), sliding.taps[..., None] >= 0
    weights = filter.reshape(patches.shape[-2:])
    sums = np.where(is_inside, wide(array(patches + weights, dtype)), below_all(input))
    overflows = dtype.is_integer & is_inside & (abs(patches.astype(float) + weights) >= float(limits(dtype).max))
    return sums, overflows.any(axis=-2, keepdims=True) | ~is_inside.any(axis=-2, keepdims=True)


def _dilated(input: Array, filter: Array, sliding: Sliding, dtype: DType) -> Partial:
    sums, is_moot = _sums(input, filter, sliding, dtype)
    return Partial(sums.max(axis=-2), unspecified=is_moot[..., 0, :])


def _through_dilation(
    input: Array, filter: Array, out_backprop: Array, sliding: Sliding, dtype: DType, op: str
) -> Partial:
    def collected(patches: Array) -> Array:
        return sliding.spread(patches) if op.endswith("Input") else patches.sum(axis=(0, 1, 2)).reshape(filter.shape)

    sums, is_moot = _sums(input, filter, sliding, dtype)
    is_first, is_open = winners(sums)
    moot = collected(np.broadcast_to(is_moot | is_open, sums.shape).astype(int))
    return Partial(collected(np.where(is_first, out_backprop[..., None, :], 0)), unspecified=moot > 0)


DILATION = DEPTHWISE | {"m": 1, "filter": Tensor("window c")}
spec("Dilation2D", domain=DILATION, reference=_dilated, accuracy="exact")
spec(
    "Dilation2DBackpropInput",
    "Dilation2DBackpropFilter",
    domain=DILATION,
    reference=_through_dilation,
    accuracy=Accuracy(
        lambda input, filter, out_backprop, sliding, dtype, op: _through_dilation(
            input, filter, abs(out_backprop), sliding, dtype, op
        ),
        factor=2,
    ),
)


def _patches(x: Array, sliding: Sliding) -> Array:
    patches = sliding.patches(x)
    return patches.reshape(*patches.shape[:-2], patches.shape[-2] * patches.shape[-1])


for name, window in (("ExtractImagePatches", sliding_domain(2)), ("ExtractVolumePatches", sliding_domain(3, False))):
    spec(name, domain={**window, 0: lambda sliding, n, c: sliding.input(n, c)}, reference=_patches, accuracy="exact")


def _permuted(x: Array, src_format: str, dst_format: str) -> Array:
    if len(x) < len(src_format):
        src_format, dst_format = (layout.replace("N", "").replace("C", "") for layout in (src_format, dst_format))
    return x[[src_format.index(letter) for letter in dst_format]]


FORMATS = {
    "src_format": OneOf("NHWC", "NCHW", "WHCN", "NDHWC", "NCDHW"),
    "dst_format": lambda src_format: (
        OneOf("NCHW", "NHWC", "HWNC", "CWNH") if len(src_format) == 4 else OneOf("NCDHW", "NDHWC", "WHDCN")
    ),
}
spec(
    "DataFormatDimMap",
    domain={**FORMATS, "x": lambda src_format: Indices("dims", len(src_format), low=-len(src_format))},
    reference=lambda x, src_format, dst_format: np.array([dst_format.index(letter) for letter in src_format])[x],
    accuracy="exact",
    invalid=[{"src_format": "NHWC", "dst_format": "NHWW"}],
)
spec(
    "DataFormatVecPermute",
    domain={
        **FORMATS,
        "omitted": OneOf(0, 2),
        "rank": between(1, 2),
        "x": lambda src_format, omitted, rank: Tensor([len(src_format) - omitted, 2][:rank]),
    },
    reference=_permuted,
    accuracy="exact",
    invalid=[{"src_format": "NHWC", "dst_format": "NHWW"}, {"x": Tensor("7")}],
)
