"""XLA's padding, and its ops that slide a window, on generated inputs."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from opdoc.cases.helpers.messages import serialized
from opdoc.cases.kit import Accuracy, Array, Builder, Dims, OneOf, Size, Tensor, require, spec
from opdoc.cases.xla.computations import NUMBERS, addition, on_scalars

Margins = Sequence[Sequence[int]]


def _spread_size(size: int, dilation: int) -> int:
    return max((size - 1) * dilation + 1, 0)


def _padded(x: Array, filler: Any, margins: Margins, dilations: Sequence[int]) -> Array:
    """Along the last axes. A negative margin crops."""
    for axis, ((before, after), dilation) in enumerate(zip(margins, dilations, strict=True), x.ndim - len(margins)):
        rows = np.moveaxis(x, axis, 0)
        places = before + dilation * np.arange(len(rows))
        padded = np.full((before + _spread_size(len(rows), dilation) + after, *rows.shape[1:]), filler, x.dtype)
        is_kept = (places >= 0) & (places < len(padded))
        padded[places[is_kept]] = rows[is_kept]
        x = np.moveaxis(padded, 0, axis)
    return x


def _windows(x: Array, sizes: Sequence[int], strides: Sequence[int], dilations: Sequence[int]) -> Array:
    """Along the last axes: first the positions of the windows, and then those within one."""
    spans = list(map(_spread_size, sizes, dilations))
    views = np.lib.stride_tricks.sliding_window_view(x, spans, tuple(range(-len(sizes), 0)))
    steps: Any = (..., *(slice(None, None, step) for step in (*strides, *dilations)))
    return np.asarray(views[steps])


def _each(*options: Any) -> Any:
    return lambda space: [OneOf(*options)] * len(space)


def _margins(space: Sequence[int]) -> list[OneOf]:
    return [OneOf([1, 2], [0, 0], [2, 0], *[[-1, 2], [1, -1]] * (size > 0)) for size in space]


spec(
    {"XlaPad": lambda x, padding_value, margins, spread: _padded(x, padding_value, margins, spread)},
    domain={
        "space": Dims(min_rank=1, max_rank=4),
        "input": Tensor("space"),
        "padding_value": Tensor(""),
        "margins": _margins,
        "spread": _each(2, 1, 3),
        "padding_low": lambda margins: [before for before, _ in margins],
        "padding_high": lambda margins: [after for _, after in margins],
        "padding_interior": lambda spread: [dilation - 1 for dilation in spread],
    },
    accuracy="copied",
    signed_zeros="reference",
    needs="xla",
)


def _fitting(
    space: Sequence[int], margins: Margins, spread: Sequence[int], window: Sequence[int], dilations: Sequence[int]
) -> Margins:
    for size, margin, own, width, dilation in zip(space, margins, spread, window, dilations, strict=True):
        require(_spread_size(size, own) + sum(margin) >= _spread_size(width, dilation))
    return margins


_SLIDING = {
    "space": Dims(min_rank=1, max_rank=3, size=Size(1, 131)),
    "window": _each(2, 1, 3),
    "window_strides": _each(1, 2, 3),
    "spread": _each(1, 2),
    "dilations": _each(1, 2),
    "margins": _margins,
    "padding": _fitting,
}


def _convolved(
    lhs: Array,
    rhs: Array,
    window_strides: Sequence[int],
    padding: Margins,
    spread: Sequence[int],
    dilations: Sequence[int],
    groups: tuple[int, int],
) -> Array:
    windows = _windows(_padded(lhs, 0, padding, spread), rhs.shape[2:], window_strides, dilations)
    inputs = np.split(windows, max(groups), axis=1 if groups[0] > 1 else 0)
    within = range(-len(spread), 0)
    parts = [
        np.tensordot(part, kernels, ([1, *within], [1, *within]))
        for part, kernels in zip(inputs, np.split(rhs, max(groups)), strict=True)
    ]
    return np.moveaxis(np.concatenate(parts, -1), -1, 1)


def _channels_first(space: Sequence[int]) -> bytes:
    fields: dict[str, Any] = {
        f"{part}_spatial_dimensions": range(2, 2 + len(space)) for part in ("input", "kernel", "output")
    }
    ones = dict.fromkeys((f"{part}_feature_dimension" for part in ("input", "kernel_input", "output")), 1)
    return serialized("xla.ConvolutionDimensionNumbers", **fields, **ones)


_CONVOLUTION = _SLIDING | {
    **dict.fromkeys("nco", Size(1, 19)),
    "lhs": lambda n, c, space, groups: Tensor((n * groups[1], c * groups[0], *space)),
    # Whether an infinite weight times the padding is NaN is left open.
    "rhs": lambda o, c, window, groups: Tensor((o * max(groups), c, *window), special="finite"),
    "lhs_dilation": lambda spread: spread,
    "rhs_dilation": lambda dilations: dilations,
    "feature_group_count": lambda groups: groups[0],
    "batch_group_count": lambda groups: groups[1],
    "dimension_numbers": _channels_first,
    "precision_config": "",
}
_CONVOLVES: dict[str, Any] = {
    "accuracy": "terms",
    "needs": "xla",
    "dtypes": ("float32", "float64", "float16", "bfloat16", "int32"),  # A complex convolution crashes, as a case shows.
}
spec({"XlaConv": _convolved}, domain=_CONVOLUTION | {"groups": OneOf((1, 1), (2, 1))}, **_CONVOLVES)
spec(
    {"XlaConvV2": _convolved},
    domain=_CONVOLUTION
    | {"groups": OneOf((1, 1), (2, 1), (1, 2))}
    | dict.fromkeys(("RhsT", "preferred_element_type"), lambda LhsT: LhsT),
    **_CONVOLVES,
)


def _window_sums(
    x: Array,
    window: Sequence[int],
    window_strides: Sequence[int],
    padding: Margins,
    spread: Sequence[int],
    dilations: Sequence[int],
) -> Any:
    return _windows(_padded(x, 0, padding, spread), window, window_strides, dilations).sum(tuple(range(-x.ndim, 0)))


spec(
    {"XlaReduceWindow": _window_sums},
    domain=_SLIDING | {"input": Tensor("space")},
    build=lambda g, input, window, window_strides, padding, spread, dilations: g.op(
        input, g.array(0), window, window_strides, spread, dilations, padding, addition(g)
    ),
    accuracy="terms",
    needs="xla",
    dtypes=NUMBERS,
)


def _sent_to_maxima(operand: Array, source: Array, window: Sequence[int], window_strides: Sequence[int]) -> Array:
    values, places = (
        _windows(each, window, window_strides, [1] * len(window)).reshape(source.size, -1)
        for each in (operand, np.arange(operand.size).reshape(operand.shape))
    )
    firsts = places[np.arange(source.size), values.argmax(1)]
    return np.bincount(firsts, source.ravel(), operand.size).reshape(operand.shape)


def _select_and_scatter(g: Builder, operand: Array, source: Array, window: Any, window_strides: Any) -> Any:
    select = on_scalars(g, "GreaterEqual", "keeps_first")
    return g.op(operand, window, window_strides, [[0, 0]] * len(window), source, g.array(0), select, addition(g))


spec(
    {"XlaSelectAndScatter": _sent_to_maxima},
    domain={
        "space": Dims(min_rank=1, max_rank=3, size=Size(3, 131)),
        "window": _each(2, 1, 3),
        "window_strides": _each(1, 2, 3),
        "operand": Tensor("space", special="finite"),  # The selector must order every pair.
        "source": lambda space, window, window_strides: Tensor(
            (np.subtract(space, window) // window_strides + 1).tolist()
        ),
    },
    build=_select_and_scatter,
    accuracy=Accuracy(
        lambda operand, source, window, window_strides: _sent_to_maxima(operand, abs(source), window, window_strides)
    ),
    needs="xla",
    dtypes=("float32", "float64", "bfloat16"),
)
