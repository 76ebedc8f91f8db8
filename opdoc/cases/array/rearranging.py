"""Joining, splitting, padding and reordering tensors."""

from typing import Any

import numpy as np

from opdoc.cases.array.blocks import space_to_batch, space_to_depth
from opdoc.cases.array.mirroring import folded_back
from opdoc.cases.kit import Array, Builder, case, wide
from opdoc.cases.references.zeros import zeros


@case("ConcatV2")
def two_vectors(g: Builder) -> None:
    g.expect(g.ConcatV2([g.array([1, 2], "int32"), g.array([3], "int32")], axis=0), [1, 2, 3])


@case("Concat", "ConcatV2", dtype="float32")
def side_by_side(g: Builder) -> None:
    values = [g.sample(2, 2), g.sample(2, 1)]
    joined = g.Concat(1, values) if g.op_name == "Concat" else g.ConcatV2(values, -1)
    g.expect(joined, np.concatenate(values, axis=1))


@case("ConcatV2", refused="must be equal|Dimensions of inputs should match")
def other_sizes_differ(g: Builder) -> None:
    g.fetch(g.ConcatV2([g.sample(2, 2), g.sample(1, 3)], 0))


@case("ConcatOffset", dtype="int32", sweep="shape_type")
def where_each_part_starts(g: Builder) -> None:
    shapes = [g.constant([2, width], g.type) for width in (3, 1, 4)]
    g.expect(g.ConcatOffset(1, shapes), [[0, 0], [0, 3], [0, 4]])


# Its kernel only fails: a graph pass replaces the node.
@case("ParallelConcat", dtype="float32", needs="graph")
def rows_into_a_matrix(g: Builder) -> None:
    rows = [g.sample(1, 3), g.sample(1, 3)]
    g.expect(g.ParallelConcat(rows, shape=[2, 3]), np.concatenate(rows))


@case("Pack", dtype="float32")
def vectors_as_columns(g: Builder) -> None:
    values = [g.sample(3), g.sample(3)]
    g.expect(g.Pack(values, axis=1), np.stack(values, axis=1))


@case("Unpack", dtype="float32")
def into_columns(g: Builder) -> None:
    x = g.sample(3, 2)
    g.expect(g.Unpack(x, num=2, axis=1), x.T)


@case("Split")
def in_half(g: Builder) -> None:
    g.expect(g.Split(0, g.array([1, 2, 3, 4], "int32"), num_split=2), [[1, 2], [3, 4]])


@case("Split", dtype="float32")
def along_the_second_axis(g: Builder) -> None:
    x = g.sample(2, 3)
    g.expect(g.Split(1, x, num_split=3), np.split(x, 3, axis=1))


@case("Split", refused="evenly divi")
def uneven_parts(g: Builder) -> None:
    g.fetch(g.Split(0, g.sample(5), num_split=2))


@case("SplitV", dtype="float32")
def last_size_is_inferred(g: Builder) -> None:
    x = g.sample(2, 4)
    g.expect(g.SplitV(x, [1, -1], 1, num_split=2), np.split(x, [1], axis=1))


@case("Tile", dtype="float32")
def twice_down_and_thrice_across(g: Builder) -> None:
    x = g.sample(1, 2)
    g.expect(g.Tile(x, [2, 3]), np.tile(x, (2, 3)))


@case("Transpose", dtype="float32")
def last_axis_first(g: Builder) -> None:
    x = g.sample(2, 2, 3)
    g.expect(g.Transpose(x, [2, 0, 1]), x.transpose(2, 0, 1))


@case("Transpose", refused="missing from|duplicated|not a permutation")
def repeated_axis(g: Builder) -> None:
    g.fetch(g.Transpose(g.sample(2, 3), [0, 0]))


@case("ConjugateTranspose", dtype="complex64")
def adjoint_of_a_matrix(g: Builder) -> None:
    x = g.sample(2, 3)
    g.expect(g.ConjugateTranspose(x, [1, 0]), x.conj().T if g.type.is_complex else x.T)


@case("InvertPermutation", dtype="int32")
def of_four_positions(g: Builder) -> None:
    x = g.array([2, 0, 3, 1])
    g.expect(g.InvertPermutation(x), np.argsort(x))


@case({"Reverse": [False, True], "ReverseV2": [1]}, dtype="float32")
def each_row(g: Builder, axes: list[Any]) -> None:
    x = g.sample(2, 3)
    g.expect(g.op(x, axes), x[:, ::-1])


@case("ReverseSequence", dtype="float32")
def only_within_each_length(g: Builder) -> None:
    x = g.sample(2, 4)
    g.expect(g.op(x, g.array([3, 2], "int64"), seq_dim=1), [x[0, [2, 1, 0, 3]], x[1, [1, 0, 2, 3]]])


@case("ReverseSequence")
def time_major(g: Builder) -> None:
    x = g.sample(3, 2)
    g.expect(g.op(x, g.array([3, 2], "int32"), seq_dim=0, batch_dim=1), x[[[2, 1], [1, 0], [0, 2]], [0, 1]])


@case("Roll", dtype="float32")
def along_both_axes(g: Builder) -> None:
    x = g.sample(3, 3)
    g.expect(g.Roll(x, [1, -1], [0, 1]), np.roll(x, (1, -1), (0, 1)))


def _framed(x: Array, filler: Any) -> Array:
    """A 2x2 `x` with a row above and two columns to its right."""
    padded = np.full((3, 4), filler, x.dtype)
    padded[1:, :2] = x
    return padded


@case("Pad", dtype="float32")
def with_zeros(g: Builder) -> None:
    x = g.sample(2, 2)
    g.expect(g.Pad(x, [[1, 0], [0, 2]]), _framed(x, zeros(g)))


@case("PadV2", dtype="float32")
def with_a_chosen_value(g: Builder) -> None:
    x, filler = g.sample(2, 2), g.sample(low=1)
    g.expect(g.PadV2(x, [[1, 0], [0, 2]], filler), _framed(x, filler))


@case("MirrorPad", dtype="float32")
def reflect_leaves_out_the_edge(g: Builder) -> None:
    x = g.sample(2, 3)
    g.expect(g.MirrorPad(x, [[1, 0], [0, 2]], mode="REFLECT"), np.pad(x, [[1, 0], [0, 2]], "reflect"))


@case("MirrorPad")
def symmetric_repeats_the_edge(g: Builder) -> None:
    x = g.sample(3)
    g.expect(g.MirrorPad(x, [[2, 1]], mode="SYMMETRIC"), np.pad(x, [2, 1], "symmetric"))


def _fold_padding_back(g: Builder, mode: str) -> None:
    grad = g.sample(6)
    g.expect(g.op(grad, [[2, 1]], mode=mode), folded_back(wide(grad), np.array([[2, 1]]), mode))


@case("MirrorPadGrad", dtype="float32")
def of_reflect(g: Builder) -> None:
    if g.dtype.kind in "bO":
        g.skip("a gradient must be a number")
    _fold_padding_back(g, "REFLECT")


@case("MirrorPadGrad")
def of_symmetric(g: Builder) -> None:
    _fold_padding_back(g, "SYMMETRIC")


@case("SpaceToDepth", "DepthToSpace", dtype="float32")
def blocks_of_two_by_two(g: Builder) -> None:
    space = g.sample(1, 2, 4, 2)
    depth = space_to_depth(space, 2)
    given, expected = (space, depth) if g.op_name == "SpaceToDepth" else (depth, space)
    g.expect(g.op(given, block_size=2), expected)


@case("SpaceToDepth", needs="xla")
def channels_first(g: Builder) -> None:
    x = g.sample(1, 1, 2, 4)
    expected = x.reshape(2, 2, 2).transpose(0, 2, 1).reshape(1, 4, 1, 2)
    g.expect(g.SpaceToDepth(x, block_size=2, data_format="NCHW"), expected)


_BLOCK_SIZE, _BLOCK_SHAPE = {"block_size": 2}, {"block_shape": [2, 2]}


@case({"SpaceToBatch": _BLOCK_SIZE, "SpaceToBatchND": _BLOCK_SHAPE}, dtype="float32")
def padded_on_the_right(g: Builder, block: dict[str, Any]) -> None:
    x, paddings = g.sample(1, 2, 3, 1), [[0, 0], [0, 1]]
    g.expect(g.op(x, paddings=paddings, **block), space_to_batch(x, [2, 2], paddings))


@case({"BatchToSpace": _BLOCK_SIZE, "BatchToSpaceND": _BLOCK_SHAPE}, dtype="float32")
def cropped_on_the_left(g: Builder, block: dict[str, Any]) -> None:
    image = g.sample(1, 2, 4, 1)
    batch = space_to_batch(image, [2, 2], [[0, 0], [0, 0]])
    g.expect(g.op(batch, crops=[[0, 0], [1, 0]], **block), image[:, :, 1:])
