"""Ragged tensors: flat values, and the splits at which each row starts."""

import numpy as np

from opdoc.cases.kit import Builder, array, case

# Three rows, of lengths 3, 0 and 1.
_SPLITS = array([0, 3, 3, 4], "int64")


@case("RaggedRange", dtype="int32")
def one_range_a_row(g: Builder) -> None:
    outputs = g.RaggedRange(g.array([2, 5, 9]), g.array([5, 5, 4]), g.array([1, 1, -3]))
    g.expect(outputs, ([0, 3, 3, 5], [2, 3, 4, 9, 6]))


@case("RaggedGather", dtype="float32", sweep="Tvalues")
def rows_in_another_order(g: Builder) -> None:
    values = g.sample(4)
    outputs = g.RaggedGather([_SPLITS], values, g.array([2, 0, 1], "int32"), OUTPUT_RAGGED_RANK=1)
    g.expect(outputs, ([[0, 1, 4, 4]], values[[3, 0, 1, 2]]))


@case("RaggedFillEmptyRows", dtype="float32")
def middle_row_gets_the_default(g: Builder) -> None:
    filled = g.sample(4)
    outputs = g.op(g.array([0, 0, 2], "int64"), filled[[0, 1, 3]], 3, filled[2, ...])
    g.expect(outputs, ([0, 0, 1, 2], filled, [False, True, False], [0, 1, 3]))


@case("RaggedTensorToSparse", dtype="float32")
def rows_are_left_aligned(g: Builder) -> None:
    values = g.sample(4)
    g.expect(g.RaggedTensorToSparse([_SPLITS], values), ([[0, 0], [0, 1], [0, 2], [2, 0]], values, [3, 3]))


@case("RaggedTensorToSparse", refused="Final value of ragged splits")
def splits_end_before_the_values(g: Builder) -> None:
    g.fetch(g.RaggedTensorToSparse([_SPLITS], g.sample(5)))


@case("RaggedTensorToTensor", dtype="float32")
def padded_to_the_longest_row(g: Builder) -> None:
    values, default = g.sample(4, low=1), g.sample(low=-2, high=0)
    dense = g.op([-1, -1], values, default, [_SPLITS], row_partition_types=["ROW_SPLITS"])
    g.expect(dense, np.append(values, default)[[[0, 1, 2], [4, 4, 4], [3, 4, 4]]])


@case("RaggedTensorToTensor")
def cut_short_from_row_ids(g: Builder) -> None:
    values, partitions = g.sample(4), [g.array(2, "int64"), g.array([0, 0, 0, 1], "int64")]
    dense = g.op([2, 2], values, 0, partitions, row_partition_types=["FIRST_DIM_SIZE", "VALUE_ROWIDS"])
    g.expect(dense, [values[:2], [values[3], 0]])


@case("RaggedTensorFromVariant", "RaggedTensorToVariant", dtype="float32", sweep="Tvalues")
def row_by_row_round_trip(g: Builder) -> None:
    values = g.sample(4)
    rows = g.RaggedTensorToVariant([_SPLITS], values, batched_input=True)
    outputs = g.RaggedTensorFromVariant(rows, input_ragged_rank=0, output_ragged_rank=1, Tvalues=g.type)
    g.expect(outputs, ([_SPLITS], values))


@case("RaggedTensorToVariantGradient", dtype="float32", sweep="Tvalues")
def rows_back_to_flat_values(g: Builder) -> None:
    grad = g.sample(4)
    rows = g.RaggedTensorToVariant([_SPLITS], grad, batched_input=True)
    g.expect(g.op(rows, _SPLITS, [4], Tvalues=g.type), grad)
