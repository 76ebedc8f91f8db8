"""Slicing, gathering, scattering and searching."""

from collections.abc import Callable

import numpy as np

from opdoc.cases.kit import Array, Builder, case, wide
from opdoc.cases.references.scattering import scattered
from opdoc.cases.references.zeros import zeros


@case("Slice", dtype="float32")
def size_minus_one_takes_the_rest(g: Builder) -> None:
    x = g.sample(3, 3)
    g.expect(g.Slice(x, [1, 0], [-1, 2]), x[1:, :2])


@case("Slice", refused="Expected size|out of bounds|out of range")
def past_the_end(g: Builder) -> None:
    g.fetch(g.Slice(g.sample(3), [2], [2]))


# x[1:3, 3:0:-2], and x[None, ..., 1] and x[:2, 1:] by way of masks.
_STRIDES = {"begin": [1, 3], "end": [3, 0], "strides": [1, -2]}
_NEW_AXIS_AND_COLUMN = {"begin": [0, 0, 1], "end": [0, 0, 2], "strides": [1, 1, 1]} | {
    "new_axis_mask": 0b001,
    "ellipsis_mask": 0b010,
    "shrink_axis_mask": 0b100,
}
_OPEN_ENDS = {"begin": [1, 1], "end": [2, 2], "strides": [1, 1], "begin_mask": 0b01, "end_mask": 0b10}


@case("StridedSlice", dtype="float32")
def every_other_column_backwards(g: Builder) -> None:
    x = g.sample(3, 4)
    g.expect(g.StridedSlice(x, **_STRIDES), x[1:3, 3:0:-2])


@case("StridedSlice")
def new_axis_ellipsis_and_index(g: Builder) -> None:
    x = g.sample(2, 2, 3)
    g.expect(g.StridedSlice(x, **_NEW_AXIS_AND_COLUMN), x[None, ..., 1])


@case("StridedSlice")
def open_ends(g: Builder) -> None:
    x = g.sample(3, 3)
    g.expect(g.StridedSlice(x, **_OPEN_ENDS), x[:2, 1:])


@case("StridedSliceGrad", dtype="float32")
def zero_outside_the_slice(g: Builder) -> None:
    dy = g.sample(2, 2)
    expected = zeros(g, 3, 4)
    expected[1:3, 3:0:-2] = dy
    g.expect(g.StridedSliceGrad([3, 4], dy=dy, **_STRIDES), expected)


@case("TensorStridedSliceUpdate", dtype="float32")
def replaces_a_corner(g: Builder) -> None:
    x, value = g.sample(3, 3), g.sample(2, 2)
    expected = x.copy()
    expected[:2, 1:] = value
    g.expect(g.op(x, value=value, **_OPEN_ENDS), expected)


@case("Gather", dtype="float32", sweep="Tparams")
def rows_with_a_repeat(g: Builder) -> None:
    params, indices = g.sample(3, 2), g.array([2, 0, 2], "int32")
    g.expect(g.Gather(params, indices), params[indices])


@case("GatherV2", dtype="float32", sweep="Tparams")
def columns(g: Builder) -> None:
    params, indices = g.sample(2, 3), g.array([2, 0], "int32")
    g.expect(g.GatherV2(params, indices, 1), params[:, indices])


@case("GatherV2")
def own_indices_for_each_row(g: Builder) -> None:
    params, indices = g.sample(2, 3), g.array([[2, 0], [1, 1]], "int64")
    g.expect(g.GatherV2(params, indices, 1, batch_dims=1), np.take_along_axis(params, indices, 1))


@case("GatherV2", refused=r"is not in \[0, 3\)")
def negative_index(g: Builder) -> None:
    g.fetch(g.GatherV2(g.sample(3), g.array([-1], "int32"), 0))


@case("GatherNd", dtype="float32", sweep="Tparams")
def elements_by_row_and_column(g: Builder) -> None:
    params, indices = g.sample(2, 3), g.array([[1, 2], [0, 1]], "int32")
    g.expect(g.GatherNd(params, indices), params[tuple(indices.T)])


@case("GatherNd")
def bad_index_ignored(g: Builder) -> None:
    params = g.sample(3, low=1)
    g.expect(g.GatherNd(params, g.array([[1], [7]], "int32"), bad_indices_policy="IGNORE"), [params[1], 0])


@case("ScatterNd", dtype="float32")
def repeats_are_summed(g: Builder) -> None:
    indices, updates = g.array([[3], [1], [3]], "int32"), g.sample(3)
    g.expect(g.ScatterNd(indices, updates, [5]), scattered(np.add, zeros(g, 5), tuple(indices.T), updates))


@case("ScatterNd")
def bad_row_ignored(g: Builder) -> None:
    updates = g.sample(2, 2)
    result = g.ScatterNd(g.array([[1], [5]], "int32"), updates, [2, 2], bad_indices_policy="IGNORE")
    g.expect(result, [[0, 0], updates[0]])


@case(
    {
        "ScatterNdNonAliasingAdd": np.add,
        "TensorScatterAdd": np.add,
        "TensorScatterMax": np.maximum,
        "TensorScatterMin": np.minimum,
        "TensorScatterSub": np.subtract,
    },
    dtype="float32",
)
def rows_with_one_hit_twice(g: Builder, combine: np.ufunc) -> None:
    if g.dtype == object or (g.dtype == bool and combine is np.subtract):
        g.skip("the dtype has no such arithmetic")
    tensor, indices, updates = g.sample(3, 2), g.array([[2], [0], [2]], "int32"), g.sample(3, 2)
    g.expect(g.op(tensor, indices, updates), scattered(combine, tensor, tuple(indices.T), updates))


@case("TensorScatterUpdate", dtype="float32")
def two_elements(g: Builder) -> None:
    tensor, indices, updates = g.sample(2, 3), g.array([[1, 2], [0, 1]], "int32"), g.sample(2)
    expected = tensor.copy()
    expected[tuple(indices.T)] = updates
    g.expect(g.op(tensor, indices, updates), expected)


@case("TensorScatterUpdate", refused="does not index into")
def index_out_of_range(g: Builder) -> None:
    g.fetch(g.op(g.sample(3), g.array([[3]], "int32"), g.sample(1)))


# They write to their input, so it is a copy: a fed tensor may share its memory with the caller.
@case({"InplaceAdd": np.add, "InplaceSub": np.subtract, "InplaceUpdate": lambda _, new: new}, dtype="float32")
def rows_of_a_copy(g: Builder, combine: Callable[[Array, Array], Array]) -> None:
    if g.dtype.kind in "bO" and g.op_name != "InplaceUpdate":
        g.skip("the dtype has no such arithmetic")
    x, rows, v = g.sample(3, 2), [2, 0], g.sample(2, 2)
    expected = wide(x).copy()
    expected[rows] = combine(expected[rows], wide(v))
    g.expect(g.op(g.DeepCopy(x), rows, v), expected)


@case("DynamicPartition", dtype="float32")
def into_two(g: Builder) -> None:
    data, partitions = g.sample(5), g.array([1, 0, 0, 1, 1], "int32")
    g.expect(g.op(data, partitions, num_partitions=2), [data[partitions == 0], data[partitions == 1]])


@case("DynamicStitch", "ParallelDynamicStitch", dtype="float32")
def interleaves_two_lists(g: Builder) -> None:
    merged, indices = g.sample(5), [[3, 0], [1, 4, 2]]
    g.expect(g.op(indices, [merged[part] for part in indices]), merged)


@case("Where", dtype="bool")
def coordinates_of_what_is_set(g: Builder) -> None:
    x = g.array([[0, 1, 0], [1, 0, 1]])
    g.expect(g.Where(x), [[0, 1], [1, 0], [1, 2]])


def _with_repeats(g: Builder, *shape: int) -> tuple[Array, Array, list[int]]:
    """Distinct items, a sequence of them with repeats, and the position of each."""
    distinct = g.sample(2 if g.dtype == bool else 3, *shape)
    if shape and g.dtype == bool:
        distinct = np.eye(2, dtype=bool)
    positions = [0, 1, 0, len(distinct) - 1, 1, 0]
    return distinct, distinct[positions], positions


@case("Unique", "UniqueWithCounts", dtype="int32")
def in_order_of_appearance(g: Builder) -> None:
    distinct, x, positions = _with_repeats(g)
    outputs = g.op(x)
    g.expect(outputs, (distinct, positions, np.bincount(positions))[: len(outputs)])


@case("UniqueV2", "UniqueWithCountsV2", dtype="int32")
def distinct_rows(g: Builder) -> None:
    distinct, x, positions = _with_repeats(g, 2)
    outputs = g.op(x, [0], out_idx="int64")
    g.expect(outputs, (distinct, positions, np.bincount(positions))[: len(outputs)])


@case("ListDiff", dtype="int32")
def in_x_but_not_in_y(g: Builder) -> None:
    x = g.sample(2 if g.dtype == bool else 4)
    kept = list(range(0, len(x), 2))
    g.expect(g.ListDiff(g.constant(x), g.constant(x[1::2])), (x[kept], kept))
