"""Ordinary computations that have a kernel only in the TPU build."""

import numpy as np

from opdoc.cases.helpers.messages import serialized
from opdoc.cases.kit import Builder, case

_ROWS = [[1.5, -2.0, 4.0, 0.25], [3.0, 7.0, -1.0, 5.0]]


@case("KthOrderStatistic", needs="xla")
def second_largest(g: Builder) -> None:
    g.expect(g.op(g.array(_ROWS), k=2), [1.5, 5.0])


@case("TopKUnique", "TopKWithUnique", needs="xla")
def two_largest(g: Builder) -> None:
    g.expect(g.op(g.array(_ROWS), k=2), [[[4.0, 1.5], [7.0, 5.0]], [[2, 0], [1, 3]]])


@case("MakeUnique", needs="xla")
def of_repeated_values(g: Builder) -> None:
    x = g.array([[2.0, 2.0, -1.5, 2.0]])
    nudged = g.op(x)
    g.expect(nudged, x)
    g.check("no two elements of a row are equal", lambda row: len(np.unique(row)) == row.size, nudged)


@case("MergeDedupData", "SplitDedupData", needs="xla")
def there_and_back(g: Builder) -> None:
    # A run of two integers, then one of three floats.
    mask = "dtype: DT_INT32 tensor_shape { dim { size: 2 } dim { size: 2 } } int_val: [0, 2, 1, 3]"
    attrs = {"tuple_mask": serialized("tensorflow.TensorProto", mask)}
    integers, floats = g.array([7, 9], "int32"), g.sample(3)
    merged = g.MergeDedupData(integers, floats, **attrs)
    g.expect(g.SplitDedupData(merged, integer_type="int32", float_type="float32", **attrs), [integers, floats])
