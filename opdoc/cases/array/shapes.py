"""Making tensors, passing them on, and reading or changing their shapes."""

from collections.abc import Callable
from typing import Any

import numpy as np

from opdoc.cases.kit import Array, Builder, case
from opdoc.cases.references.zeros import zeros


@case("Const", "HostConst", dtype="float32", sweep="dtype", needs="graph")
def a_matrix(g: Builder) -> None:
    value = g.sample(2, 2)
    g.expect(g.op(value=value, dtype=g.type), value)


@case("Placeholder", not_run="has a value only when it is fed")
def batch_of_any_size(g: Builder) -> None:
    g.Placeholder(dtype="float32", shape=[None, 3])


@case("Placeholder", refused="You must feed a value|Placeholder")
def left_unfed(g: Builder) -> None:
    g.fetch(g.Placeholder(dtype="float32", shape=[2]))


@case("PlaceholderWithDefault", dtype="float32", sweep="dtype")
def gives_its_default(g: Builder) -> None:
    x = g.sample(2, 2)
    g.expect(g.PlaceholderWithDefault(x, shape=[None, 2]), x)


@case("DeepCopy", "GuaranteeConst", "Identity", "PreventGradient", "Snapshot", "StopGradient", dtype="float32")
def value_is_unchanged(g: Builder) -> None:
    x = g.sample(2, 2)
    g.expect(g.op(x), x)


@case("IdentityN")
def of_mixed_dtypes(g: Builder) -> None:
    values = [g.sample(2), g.sample(1, 3, dtype="int64")]
    g.expect(g.IdentityN(values), values)


@case("CheckNumerics", "CheckNumericsV2", dtype="float32")
def finite_values_pass(g: Builder) -> None:
    x = g.sample(3)
    g.expect(g.op(x, message="the loss"), x)


@case("CheckNumerics", "CheckNumericsV2", refused="the loss.*NaN")
def nan_is_reported(g: Builder) -> None:
    g.fetch(g.op(g.array([1, np.nan]), message="the loss"))


@case("EnsureShape", dtype="float32")
def any_number_of_rows(g: Builder) -> None:
    x = g.sample(2, 3)
    g.expect(g.EnsureShape(x, shape=[None, 3]), x)


@case("EnsureShape")
def unknown_rank_is_no_scalar(g: Builder) -> None:
    of_unknown_rank = g.PlaceholderWithDefault(g.array([1, 2], "int32"), shape=None)
    g.expect(g.EnsureShape(of_unknown_rank, shape=None), [1, 2])


@case("EnsureShape")
def unknown_rank_fits_a_known_one(g: Builder) -> None:
    g.expect(g.EnsureShape(g.array([1, 2], "int32"), shape=None), [1, 2])


@case("EnsureShape", refused="must be rank 0|not compatible")
def vector_is_no_scalar(g: Builder) -> None:
    g.fetch(g.EnsureShape(g.array([1, 2], "int32"), shape=[]))


@case("Empty", dtype="float32", sweep="dtype")
def initialized(g: Builder) -> None:
    g.expect(g.Empty([2, 3], dtype=g.type, init=True), zeros(g, 2, 3))


@case("ZerosLike", dtype="float32")
def same_shape_and_dtype(g: Builder) -> None:
    g.expect(g.ZerosLike(g.sample(2, 3)), zeros(g, 2, 3))


@case("OnesLike", dtype="float32")
def ones_of_the_same_shape(g: Builder) -> None:
    g.expect(g.OnesLike(g.sample(2, 3)), np.ones((2, 3)))


@case("Fill", dtype="float32")
def with_one_value(g: Builder) -> None:
    value = g.sample(low=1)
    g.expect(g.Fill([2, 3], value), np.broadcast_to(value, (2, 3)))


@case("OneHot", dtype="float32")
def negative_index_is_all_off(g: Builder) -> None:
    indices, pair = g.array([2, 0, -1], "int32"), g.sample(2)
    on, off = pair[0, ...], pair[1, ...]
    g.expect(g.OneHot(indices, 3, on, off), np.where(indices[:, None] == np.arange(3), on, off))


@case("OneHot")
def classes_down_the_columns(g: Builder) -> None:
    g.expect(g.OneHot(g.array([2, 0], "int64"), 3, 1.0, 0.0, axis=0), [[0, 1], [0, 0], [1, 0]])


@case({"Rank": np.ndim, "Shape": np.shape, "Size": np.size}, dtype="float32")
def of_a_matrix(g: Builder, reference: Callable[[Array], Any]) -> None:
    x = g.sample(2, 3)
    g.expect(g.op(x), reference(x))


@case({"Shape": [3, 0], "Size": 0})
def of_an_empty_tensor_as_int64(g: Builder, expected: Any) -> None:
    g.expect(g.op(g.array(np.zeros((3, 0))), out_type="int64"), expected)


@case("ShapeN", dtype="float32")
def of_two_tensors(g: Builder) -> None:
    g.expect(g.ShapeN([g.sample(2, 3), g.sample(4)]), [[2, 3], [4]])


@case("Reshape", dtype="float32")
def one_size_is_inferred(g: Builder) -> None:
    x = g.sample(2, 3)
    g.expect(g.Reshape(x, [3, -1]), x.reshape(3, 2))


@case("Reshape", refused="Cannot reshape")
def to_another_size(g: Builder) -> None:
    g.fetch(g.Reshape(g.sample(2, 3), [4]))


@case("ExpandDims", dtype="float32")
def in_the_middle(g: Builder) -> None:
    x = g.sample(2, 3)
    g.expect(g.ExpandDims(x, 1), x[:, None])


@case("Squeeze", dtype="float32")
def every_axis_of_size_one(g: Builder) -> None:
    x = g.sample(1, 3, 1)
    g.expect(g.Squeeze(x), x.ravel())


@case("Squeeze")
def only_the_last_axis(g: Builder) -> None:
    x = g.sample(1, 3, 1)
    g.expect(g.Squeeze(x, squeeze_dims=[-1]), x[..., 0])


@case("Squeeze", refused="Can not squeeze")
def axis_of_another_size(g: Builder) -> None:
    g.fetch(g.Squeeze(g.sample(1, 3), squeeze_dims=[1]))


@case("BroadcastTo", dtype="float32")
def column_to_matrix(g: Builder) -> None:
    x = g.sample(2, 1)
    g.expect(g.BroadcastTo(x, [2, 3]), np.broadcast_to(x, (2, 3)))


@case("BroadcastArgs", dtype="int32")
def shape_of_the_result(g: Builder) -> None:
    g.expect(g.BroadcastArgs(g.array([2, 1, 3]), g.array([4, 1])), np.broadcast_shapes((2, 1, 3), (4, 1)))


@case("BroadcastGradientArgs", dtype="int32")
def axes_to_sum_over(g: Builder) -> None:
    g.expect(g.op(g.constant([2, 1, 3], g.type), g.constant([4, 1], g.type)), ([1], [0, 2]))


@case("Bitcast", dtype="float32")
def to_bytes(g: Builder) -> None:
    x = g.sample(2)
    octets = x.view(np.uint8)
    g.expect(g.Bitcast(x, type="uint8"), octets if x.itemsize == 1 else octets.reshape(2, -1))


@case("Bitcast")
def float_as_integer(g: Builder) -> None:
    g.expect(g.Bitcast(g.array([1, -2]), type="uint32"), [0x3F800000, 0xC0000000])


@case("UnravelIndex", dtype="int32", sweep="Tidx")
def flat_to_row_and_column(g: Builder) -> None:
    indices = g.array([2, 5, 7])
    g.expect(g.UnravelIndex(indices, g.constant([3, 4], g.type)), np.unravel_index(indices, (3, 4)))
