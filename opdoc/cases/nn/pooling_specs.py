"""Pooling and its gradients, on generated inputs."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from opdoc.cases.generated.values import limits
from opdoc.cases.kit import Accuracy, Array, Builder, OneOf, Partial, Size, Tensor, spec
from opdoc.cases.nn._sliding import WINDOWS, Sliding, below_all, channels_last, in_format, sliding_domain, winners
from opdoc.cases.references.windows import gathered, scattered
from opdoc.model import DType


def _windows(rank: int) -> OneOf:
    def whole(sizes: tuple[int, ...], padding: str) -> tuple[int, ...]:
        return sizes if padding == "VALID" and all(sizes) else (2, 5, 7)[-rank:]

    return OneOf(*(window[-rank:] for window in WINDOWS), whole)


def _pool(rank: int) -> dict[str, Any]:
    return sliding_domain(rank, dilates=False) | {
        "window": _windows(rank),
        # A pool may not be padded by as much as its window.
        "margins": lambda padding, window: (
            OneOf(tuple((taps - 1, 0) for taps in window), tuple((taps // 2, taps - 1) for taps in window))
            if padding == "EXPLICIT"
            else ()
        ),
        **dict.fromkeys(("value", "input", "orig_input"), lambda sliding, n, c: sliding.input(n, c)),
        "orig_input_shape": lambda sliding, n, c: sliding.input(n, c).shape,
        "orig_output": lambda orig_input, sliding: _maxima(orig_input, sliding),
        "grad": lambda sliding, n, c, op: (sliding.input if "GradGrad" in op else sliding.output)(n, c),
    }


def _counts(taps: Array) -> Array:
    """Padding does not count towards an average."""
    return np.asarray(np.sum(taps >= 0, axis=-1, keepdims=True))


def _averages(x: Array, sliding: Sliding) -> Array:
    return in_format(sliding.patches(x).sum(axis=-2) / _counts(sliding.taps), sliding.data_format)


def _shared_out(upstream: Array, taps: Array, extents: Any) -> Array:
    shares = np.repeat((upstream / _counts(taps))[..., None, :], taps.shape[-1], axis=-2)
    return scattered(shares, taps, extents)


def _through_averages(grad: Array, sliding: Sliding) -> Array:
    upstream = channels_last(grad, sliding.data_format)
    return in_format(_shared_out(upstream, sliding.taps, sliding.extents), sliding.data_format)


def _maxima(x: Array, sliding: Sliding) -> Array:
    return in_format(sliding.patches(x, below_all(x)).max(axis=-2), sliding.data_format)


def _to_winners(x: Array, upstream: Array, taps: Array) -> tuple[Array, Array]:
    """The gradient, and where it hangs on a tie or a NaN."""
    is_first, is_open = winners(gathered(x, taps, below_all(x)))
    shares = np.where(is_first, upstream[..., None, :], 0), np.broadcast_to(is_open, is_first.shape).astype(int)
    gradient, open_windows = (scattered(patches, taps, x.shape[1:-1]) for patches in shares)
    return gradient, open_windows > 0


def _through_maxima(orig_input: Array, grad: Array, sliding: Sliding) -> Partial:
    x, upstream = (channels_last(each, sliding.data_format) for each in (orig_input, grad))
    return Partial(*(in_format(each, sliding.data_format) for each in _to_winners(x, upstream, sliding.taps)))


def _at_maxima(orig_input: Array, grad: Array, sliding: Sliding) -> Partial:
    is_first, is_open = winners(sliding.patches(orig_input, below_all(orig_input)))
    picked = np.where(is_first, sliding.patches(grad), 0).sum(axis=-2)
    return Partial(*(in_format(each, sliding.data_format) for each in (picked, is_open[..., 0, :])))


PLANE, VOLUME = _pool(2), _pool(3)
UNPACKED = PLANE | {"data_format": OneOf("NHWC", "NCHW")}
OF_GRADIENTS = Accuracy(lambda orig_input, grad, sliding: _through_maxima(orig_input, abs(grad), sliding))

spec({"AvgPool": _averages, "AvgPoolGrad": _through_averages}, domain=PLANE, accuracy="terms")
spec({"AvgPool3D": _averages, "AvgPool3DGrad": _through_averages}, domain=VOLUME, accuracy="terms")
spec("MaxPool", "MaxPoolV2", domain=UNPACKED, reference=_maxima, accuracy="exact")
spec({"MaxPool3D": _maxima, "MaxPool3DGradGrad": _at_maxima}, domain=VOLUME, accuracy="exact")
spec("MaxPoolGrad", "MaxPoolGradV2", domain=PLANE, reference=_through_maxima, accuracy=OF_GRADIENTS)
spec("MaxPool3DGrad", domain=VOLUME | {"TInput": lambda T: T}, reference=_through_maxima, accuracy=OF_GRADIENTS)
spec("MaxPoolGradGrad", "MaxPoolGradGradV2", domain=PLANE, reference=_at_maxima, accuracy="exact")
spec(
    "MaxPool",
    name="across_channels",
    domain={
        "input": lambda n, h, w, c, taps: Tensor([n, h, w, c * taps]),
        "taps": OneOf(2, 3),
        **dict.fromkeys(("ksize", "strides"), lambda taps: [1, 1, 1, taps]),
        "padding": OneOf("VALID", "SAME"),
        "data_format": "NHWC",
    },
    reference=lambda input, c, taps: input.reshape(*input.shape[:-1], c, taps).max(axis=-1),
    accuracy="exact",
    dtypes=["float32"],
)


def _argmax(input: Array, sliding: Sliding, include_batch_in_index: bool) -> Partial:
    shape = input.shape if include_batch_in_index else input.shape[1:]
    return _at_maxima(input, np.broadcast_to(np.arange(math.prod(shape)).reshape(shape), input.shape), sliding)


def _to_argmax(input: Array, grad: Array, argmax: Array, include_batch_in_index: bool) -> Array:
    starts = np.arange(len(input)) * math.prod(input.shape[1:]) * (not include_batch_in_index)
    sums = np.zeros(input.size, grad.dtype)
    np.add.at(sums, (argmax + starts.reshape(-1, 1, 1, 1)).ravel(), grad.ravel())
    return sums.reshape(input.shape)


spec(
    "MaxPoolWithArgmax",
    domain=PLANE | dict.fromkeys("nhwc", Size(1, 131)),
    reference=lambda input, sliding, include_batch_in_index: (
        _maxima(input, sliding),
        _argmax(input, sliding, include_batch_in_index),
    ),
    accuracy="exact",
)
spec(
    "MaxPoolGradWithArgmax",
    domain=PLANE
    | {
        "input": lambda sliding, n, c: Tensor(sliding.input(n, c).shape, special="none"),
        "argmax": lambda input, sliding, include_batch_in_index: _argmax(input, sliding, include_batch_in_index).value,
    },
    reference=_to_argmax,
    accuracy="terms",
)


def _cells(rows: Any, columns: Any, overlapping: bool) -> Array:
    """The taps of the cells between cuts. With `overlapping`, each includes the next cut."""

    def lines(cuts: Array) -> Array:
        places = cuts[:-1, None] + np.arange(np.diff(cuts).max() + overlapping)
        return np.where(places < np.minimum(cuts[1:, None] + overlapping, cuts[-1]), places, -1)

    down, across = lines(np.asarray(rows))[:, None, :, None], lines(np.asarray(columns))[:, None, :]
    taps = np.where((down < 0) | (across < 0), -1, down * columns[-1] + across)
    return taps.reshape(*taps.shape[:2], -1)


def _are_fair(cuts: Array, extent: int, ratio: float) -> bool:
    count = int(extent / ratio)
    is_even = np.isin(np.diff(cuts) - extent // count, (0, 1)).all()
    return bool(len(cuts) == count + 1 and cuts[0] == 0 and cuts[-1] == extent and is_even)


def _is_average(pooled: Array, value: Array, taps: Array, dtype: DType) -> Any:
    average, size = (gathered(each, taps).sum(axis=-2) / _counts(taps) for each in (1.0 * value, abs(1.0 * value)))
    error = (
        1 + 1e-15 * size if dtype.is_integer else 16 * float(limits(dtype).eps) * size + 16 * float(limits(dtype).tiny)
    )
    may_overflow = np.isfinite(size) & (size * _counts(taps) >= float(limits(dtype).max))
    return (
        (abs(pooled - average) < error)
        | _is_same(pooled, average)
        | may_overflow
        | (np.isinf(size) & np.isfinite(value).all())
    )


def _is_maximum(pooled: Array, value: Array, taps: Array, dtype: DType) -> Any:
    maxima = gathered(value, taps, below_all(value)).max(axis=-2)
    is_flushed = dtype.is_floating and np.maximum(abs(pooled), abs(maxima)) < limits(dtype).tiny
    return _is_same(pooled, maxima) | is_flushed


def _is_same(one: Array, other: Array) -> Any:
    return (one == other) | (np.isnan(one) & np.isnan(other))


def _pools_fair_cells(is_pooled: Callable[..., Any]) -> Callable[..., Any]:
    def observe(outputs: list[Array], value: Array, pooling_ratio: Any, overlapping: bool, dtype: DType) -> Any:
        pooled, rows, columns = outputs
        are_fair = all(map(_are_fair, (rows, columns), value.shape[1:3], pooling_ratio[1:3]))
        return are_fair, not are_fair or is_pooled(pooled, value, _cells(rows, columns, overlapping), dtype)

    return observe


def _without_promises(g: Builder, value: Array, attrs: dict[str, Any]) -> list[Any]:
    """Shape inference is wrong about the cuts, which a written case shows."""
    pooled = g.op(value, **attrs)
    return [pooled.output, *(g.PlaceholderWithDefault(cuts, shape=[None]) for cuts in pooled[1:])]


def _cuts(extent: int, random: np.random.Generator) -> Array:
    return np.unique(np.minimum(np.cumsum([0, *random.integers(1, 4, extent)]), extent))


IMAGES = {"n": Size(1, 9), "h": Size(3, 131), "w": Size(3, 131), "c": Size(1, 67)}  # They refuse empty ones.
for name, is_pooled in (("FractionalAvgPool", _is_average), ("FractionalMaxPool", _is_maximum)):
    spec(
        name,
        domain={
            **IMAGES,
            "value": Tensor("n h w c"),
            "pooling_ratio": OneOf([1, 1.5, 1.25, 1], [1, 1, 2, 1], [1, 2.75, 1.75, 1], [1, 3, 1, 1]),
            "seed": lambda deterministic: OneOf(7, 11) if deterministic else 0,
            "seed2": lambda deterministic: OneOf(0, 3) if deterministic else 0,
        },
        build=_without_promises,
        observe=_pools_fair_cells(is_pooled),
        claim="the cuts are evenly spread, and each output pools the cell between its cuts",
        invalid=[{"pooling_ratio": [1, 0.5, 1, 1]}, {"pooling_ratio": [1, 1000, 1, 1]}],
        varies="run",
    )

CELLS = IMAGES | {
    "row_pooling_sequence": lambda h, random: _cuts(h, random),
    "col_pooling_sequence": lambda w, random: _cuts(w, random),
    "taps": lambda row_pooling_sequence, col_pooling_sequence, overlapping: _cells(
        row_pooling_sequence, col_pooling_sequence, overlapping
    ),
    "out_backprop": lambda n, taps, c: Tensor([n, *taps.shape[:2], c]),
}
spec(
    "FractionalAvgPoolGrad",
    domain=CELLS | {"orig_input_tensor_shape": lambda n, h, w, c: [n, h, w, c]},
    reference=lambda out_backprop, taps, h, w, dtype: Partial(
        gradient := _shared_out(out_backprop, taps, (h, w)),
        undefined=dtype.is_integer & (abs(gradient) >= min(float(limits(dtype).max), 2**50)),
    ),
    accuracy=Accuracy("terms", steps=1),
)
spec(
    "FractionalMaxPoolGrad",
    domain=CELLS
    | {
        "orig_input": Tensor("n h w c"),
        "orig_output": lambda orig_input, taps: gathered(orig_input, taps, below_all(orig_input)).max(axis=-2),
    },
    reference=lambda orig_input, out_backprop, taps: Partial(*_to_winners(orig_input, out_backprop, taps)),
    accuracy=Accuracy(lambda orig_input, out_backprop, taps: _to_winners(orig_input, abs(out_backprop), taps)[0]),
)
