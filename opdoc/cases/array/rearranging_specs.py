"""Joining, splitting, padding and reordering tensors, on generated inputs."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from opdoc.cases.array.copying import affordable, copying_spec, resized
from opdoc.cases.array.mirroring import folded_back, mirrored
from opdoc.cases.kit import Array, Dims, Indices, OneOf, Size, Tensor, axes, axis, require, spec
from opdoc.cases.references.scattering import has_arithmetic
from opdoc.cases.references.strided_slices import with_slice_replaced
from opdoc.cases.references.zeros import zeros_of

_ALONG_AN_AXIS = {"dims": Dims(min_rank=1), "axis": lambda dims: axis(len(dims))}
_BAD_AXES: list[dict[str | int, Any]] = [{"axis": lambda dims: len(dims) + 1}, {"axis": lambda dims: -len(dims) - 2}]
_PARTS = _ALONG_AN_AXIS | {
    "widths": OneOf([Size(), Size()], [Size(), 0, Size()], [1, 2] * 9),
    "parts": lambda dims, axis, widths: [resized(dims, axis, width) for width in widths],
    "concat_dim": lambda axis: axis,
    "split_dim": lambda axis: axis,
}

copying_spec(
    *("Concat", "ConcatV2"),
    domain=_PARTS | {"values": lambda parts: list(map(Tensor, parts))},
    reference=lambda values, axis: np.concatenate(values, axis),
    invalid=[*_BAD_AXES, {"values": [Tensor("2 3"), Tensor("0 4")]}, {"values": [Tensor(""), Tensor("")]}],
)
copying_spec(
    "ConcatOffset",
    domain=_PARTS | {"shape": lambda parts: parts},
    reference=lambda dims, axis, widths: tuple(
        np.array(resized([0] * len(dims), axis, start)) for start in np.cumsum([0, *widths[:-1]])
    ),
    invalid=[*_BAD_AXES, {"shape": [[2, 3], [2, 4]]}],
)
copying_spec(
    {"ParallelConcat": lambda values: np.concatenate(values)},
    domain={
        "dims": Dims(max_rank=6),
        "count": OneOf(2, 1, 5),
        "values": lambda count: [Tensor("1 dims")] * count,
        "shape": lambda count, dims: [count, *dims],
    },
    needs="graph",
)
copying_spec(
    {"Pack": lambda values, axis: np.stack(values, axis)},
    domain={
        "dims": Dims(max_rank=6),
        "values": OneOf([Tensor()] * 2, [Tensor()], [Tensor()] * 5),
        "axis": lambda dims: axis(len(dims) + 1),
    },
    invalid=[*_BAD_AXES, {"values": [Tensor("2 3"), Tensor("3 2")]}],
)
copying_spec(
    {"Unpack": lambda value, num, axis: tuple(np.take(value, [part], axis).squeeze(axis) for part in range(num))},
    domain=_ALONG_AN_AXIS | {"num": OneOf(2, 1, 5), "value": lambda dims, axis, num: Tensor(resized(dims, axis, num))},
    invalid=[{"value": Tensor("3 2")}],
)
copying_spec(
    {"Split": lambda value, num_split, axis: tuple(np.split(value, num_split, axis))},
    domain=_PARTS
    | {
        "num_split": OneOf(2, 1, 3, 8),
        "value": lambda dims, axis, num_split: Tensor(resized(dims, axis, dims[axis] * num_split)),
    },
    invalid=[{"split_dim": lambda dims: len(dims)}, {"split_dim": lambda dims: -len(dims) - 1}],
)
copying_spec(
    {"SplitV": lambda value, widths, axis: tuple(np.split(value, np.cumsum(widths[:-1]), axis))},
    domain=_PARTS
    | {
        "widths": OneOf([Size(), Size()], [Size(), 0, Size()], [Size()], [1, 2] * 9, [100, 100]),
        "num_split": lambda widths: len(widths),
        "Tlen": OneOf("int64", "int32"),
        "size_splits": lambda widths: OneOf(widths, [-1, *widths[1:]], [*widths[:-1], -1]),
        "value": lambda dims, axis, widths: Tensor(resized(dims, axis, sum(widths))),
    },
    invalid=[
        {"size_splits": [-1, -1]},
        {"size_splits": lambda widths: [sum(widths) + 2, -2]},
        {"size_splits": lambda widths: [sum(widths) + 1, -1]},
        {"size_splits": lambda widths: [widths[0], widths[1] - 1]},
    ],
)
spec(
    {"SplitV": lambda value: (value[:1], value[1:])},
    name="int8",  # Sizes in int8 end the process, which is too slow to show for more than one shape.
    domain={"value": np.arange(3), "size_splits": [1, 2], "split_dim": 0, "num_split": 2, "Tlen": "int8"},
    dtypes=["float32"],
    accuracy="copied",
)


def _multiples(dims: Sequence[int], repeats: Sequence[int]) -> Sequence[int]:
    affordable([*dims, *repeats], 400_000)
    return repeats


copying_spec(
    {"Tile": lambda x, multiples: np.tile(x, multiples)},
    domain={"input": Tensor(), "repeats": lambda dims: [OneOf(2, 1, 1, 3, 0)] * len(dims), "multiples": _multiples},
    invalid=[{"multiples": [2, -1]}, {"multiples": [2]}],
)


def _permutations(dims: Sequence[int], random: np.random.Generator) -> OneOf:
    order = np.arange(len(dims))
    orders = (order[::-1], np.roll(order, 1), random.permutation(order), random.permutation(order), order)
    return OneOf(*(each.tolist() for each in orders))


copying_spec(
    {
        "Transpose": lambda x, perm: x.transpose(perm),
        "ConjugateTranspose": lambda x, perm: (np.conj(x) if np.iscomplexobj(x) else x).transpose(perm),
    },
    domain={"x": Tensor(), "perm": _permutations},
    invalid=[{"perm": [0, 2]}, {"perm": [1, 1]}, {"perm": [0]}, {"perm": [0, -3]}],
)
copying_spec(
    {"InvertPermutation": lambda x: np.argsort(x)},
    domain={"x": Indices("n", limit="n", unique=True), "n": Size(high=5003)},
    invalid=[{"x": np.array(x)} for x in ([0, 0, 1], [0, 1, 3], [-1, 0, 1])],
)
copying_spec(
    {"Reverse": lambda tensor, dims: np.flip(tensor, tuple(np.flatnonzero(dims)))},
    domain={"sizes": Dims(), "tensor": Tensor("sizes"), "dims": lambda sizes: [OneOf(True, False)] * len(sizes)},
    invalid=[{"dims": [True]}],
)
copying_spec(
    {"ReverseV2": lambda tensor, axis: np.flip(tensor, axis)},
    # Rows of three channels have a path of their own.
    domain={"tensor": OneOf(Tensor(), Tensor("dims 3")), "axis": lambda dims: axes(len(dims))},
    invalid=[{"axis": [0, 0]}, {"axis": [0, -2]}, {"axis": [2]}],
)


def _reverse_sequence(x: Array, seq_lengths: Array, seq_dim: int, batch_dim: int) -> Array:
    rows = np.moveaxis(x, (batch_dim, seq_dim), (0, 1))
    steps, lengths = np.arange(rows.shape[1]), seq_lengths[:, None]
    sources = np.where(steps < lengths, lengths - 1 - steps, steps)
    return np.moveaxis(rows[np.arange(len(rows))[:, None], sources], (0, 1), (batch_dim, seq_dim))


copying_spec(
    {"ReverseSequence": _reverse_sequence},
    domain={
        "input": Tensor(),
        "dims": Dims(min_rank=2, max_rank=5),
        "batch_dim": lambda dims: OneOf(*range(len(dims))),
        "seq_dim": lambda dims, batch_dim: OneOf(*(other for other in range(len(dims)) if other != batch_dim)),
        "seq_lengths": lambda dims, batch_dim, seq_dim: Indices([dims[batch_dim]], limit=dims[seq_dim] + 1),
    },
    invalid=[
        {"seq_lengths": lambda dims: np.full(dims[0], dims[1] + 1)},
        {"seq_lengths": lambda dims: np.full(dims[0], -1)},
        {"seq_dim": 0},
    ],
)


def _shifts(axis: int | list[int]) -> Any:
    shift = OneOf(1, -1, 0, 7, -1000, 2**31 - 1, -(2**31), 2**40 + 1)
    return [shift] * len(axis) if isinstance(axis, list) else shift


copying_spec(
    {"Roll": lambda x, shift, axis: np.roll(x, shift, axis)},
    domain={
        "input": Tensor(),
        "dims": Dims(min_rank=1),
        "axis": lambda dims: OneOf([axis(len(dims))], axis(len(dims)), [0, -1], [axis(len(dims))] * 3),
        "shift": _shifts,
    },
    invalid=[{"axis": [2]}, {"axis": [-3]}, {"shift": [1, 1]}],
)


def _padded(x: Array, paddings: Array, constant_values: Array | None = None) -> Array:
    filler = zeros_of(x.dtype) if constant_values is None else constant_values
    padded = np.full(x.shape + paddings.sum(1), filler, x.dtype)
    return with_slice_replaced(padded, tuple(map(slice, paddings[:, 0], paddings[:, 0] + x.shape)), x)


def _paddings(dims: Sequence[int], margins: Sequence[Sequence[int]]) -> Array:
    affordable([size + sum(margin) for size, margin in zip(dims, margins, strict=True)], 800_000)
    return np.array(margins, int).reshape(len(dims), 2)


def _mirror_margins(dims: Sequence[int], mode: str) -> list[OneOf]:
    widest = [size - (mode == "REFLECT") for size in dims]
    require(min(widest, default=0) >= 0)
    return [OneOf([min(most, 1), min(most, 2)], [0, 0], [most, 0], [most, most]) for most in widest]


_NEGATIVE_PADDING: dict[str | int, Any] = {"paddings": np.array([[-1, 0], [0, 0]])}
copying_spec(
    *("Pad", "PadV2"),
    domain={
        "input": Tensor(),
        "dims": Dims(max_rank=6),  # The kernel's own limit.
        "margins": lambda dims: [OneOf([1, 2], [0, 0], [0, 0], [0, 1], [3, 0])] * len(dims),
        "paddings": _paddings,
        2: Tensor(""),
    },
    reference=_padded,
    invalid=[_NEGATIVE_PADDING, {"paddings": np.array([[1, 1]])}],
)
_MIRRORED = {"dims": Dims(max_rank=5), "margins": _mirror_margins, "paddings": _paddings}
copying_spec(
    {"MirrorPad": mirrored},
    domain=_MIRRORED | {"input": Tensor()},
    invalid=[_NEGATIVE_PADDING, {"margins": lambda dims: [[size, 0] for size in dims]}],
)
spec(
    {"MirrorPadGrad": folded_back},
    domain=_MIRRORED | {"input": lambda dims, paddings: Tensor(dims + paddings.sum(1))},
    accuracy="terms",
    dtypes=has_arithmetic,
)
