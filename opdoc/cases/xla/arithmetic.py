"""XLA's own operations on tensors: products, slices, reductions and sorts."""

from typing import Any

import numpy as np

from opdoc.cases.helpers.messages import serialized
from opdoc.cases.kit import Array, Builder, Graph, case, wide
from opdoc.cases.xla.computations import addition, on_scalars
from opdoc.cases.xla.threefry import THREEFRY, threefry

# Dimension numbers, in the text format of their messages in xla_data.proto.
_MATRIX_PRODUCT = "lhs_contracting_dimensions: 1 rhs_contracting_dimensions: 0"
_BATCHED_INNER_PRODUCT = """
    lhs_batch_dimensions: 0 lhs_contracting_dimensions: 1
    rhs_batch_dimensions: 0 rhs_contracting_dimensions: 1
"""
_CHANNELS_FIRST = """
    input_batch_dimension: 0 input_feature_dimension: 1 input_spatial_dimensions: 2
    kernel_output_feature_dimension: 0 kernel_input_feature_dimension: 1 kernel_spatial_dimensions: 2
    output_batch_dimension: 0 output_feature_dimension: 1 output_spatial_dimensions: 2
"""
_GATHER_WHOLE_ROWS = "offset_dims: 1 collapsed_slice_dims: 0 start_index_map: 0 index_vector_dim: 1"
_SCATTER_WHOLE_ROWS = (
    "update_window_dims: 1 inserted_window_dims: 0 scatter_dims_to_operand_dims: 0 index_vector_dim: 1"
)


def _result_type(g: Builder) -> dict[str, Any]:
    return {"preferred_element_type": g.type} if g.op_name.endswith("V2") else {}


@case("XlaDot", dtype="float32")
@case("XlaDotV2", dtype="float32", sweep="LhsT")
def matrix_product(g: Builder) -> None:
    a, b = g.sample(2, 3), g.sample(3, 2)
    dimensions = serialized("xla.DotDimensionNumbers", _MATRIX_PRODUCT)
    g.expect(g.op(a, b, dimensions, precision_config="", **_result_type(g)), wide(a) @ wide(b))


@case("XlaDotV2")
def rows_of_int8_summed_in_int32(g: Builder) -> None:
    a, b = g.sample(2, 3, dtype="int8", high=100), g.sample(2, 3, dtype="int8", high=100)
    dimensions = serialized("xla.DotDimensionNumbers", _BATCHED_INNER_PRODUCT)
    g.expect(g.XlaDotV2(a, b, dimensions, "", "int32"), np.sum(wide(a) * wide(b), axis=1))


@case("XlaEinsum", dtype="float32")
def product_transposed(g: Builder) -> None:
    a, b = g.sample(2, 3), g.sample(3, 2)
    g.expect(g.XlaEinsum(a, b, equation="ij,jk->ki"), (wide(a) @ wide(b)).T)


@case("XlaConv", dtype="float32")
@case("XlaConvV2", dtype="float32", sweep="LhsT")
def padded_with_a_dilated_kernel(g: Builder) -> None:
    # One of these is left in, as a known fault. The rest would each cost a worker's restart to show the same.
    if (g.type.is_complex or g.type.is_quantized) and (g.op_name, g.type.name) != ("XlaConvV2", "complex64"):
        g.skip("complex and quantized convolutions crash the process")
    signal, kernel = g.sample(1, 1, 5), g.sample(1, 1, 2)
    window = {"window_strides": [1], "padding": [[1, 0]], "lhs_dilation": [1], "rhs_dilation": [2]}
    dimensions = serialized("xla.ConvolutionDimensionNumbers", _CHANNELS_FIRST)
    attrs = {"dimension_numbers": dimensions, "precision_config": ""} | _result_type(g)
    padded, (first, second) = np.pad(wide(signal), [(0, 0), (0, 0), (1, 0)]), wide(kernel).ravel()
    output = g.op(signal, kernel, feature_group_count=1, **window, **attrs)
    g.expect(output, first * padded[..., :-2] + second * padded[..., 2:])


@case("XlaBroadcastHelper", dtype="float32")
def vector_becomes_a_column(g: Builder) -> None:
    matrix, vector = g.sample(2, 3), g.sample(2)
    g.expect(g.XlaBroadcastHelper(matrix, vector, [0]), (matrix, vector[:, None]))


@case("XlaDynamicSlice", dtype="float32")
def start_is_clamped_to_fit(g: Builder) -> None:
    x = g.sample(3, 3)
    g.expect(g.XlaDynamicSlice(x, g.array([2, 1], "int32"), [2, 1]), x[1:, 1:2])


@case("XlaDynamicUpdateSlice", dtype="float32")
def replaces_part_of_a_row(g: Builder) -> None:
    x, update = g.sample(2, 3), g.sample(1, 2)
    expected = x.copy()
    expected[1:, :2] = update
    g.expect(g.op(x, update, g.array([1, 0], "int32")), expected)


@case("XlaPad", dtype="float32")
def before_between_and_after(g: Builder) -> None:
    x, filler = g.sample(3), g.sample()
    expected = np.full(8, filler)
    expected[1:6:2] = x
    g.expect(g.XlaPad(x, filler, [1], [2], [1]), expected)


@case("XlaGather", dtype="float32")
def whole_rows(g: Builder) -> None:
    x, rows = g.sample(3, 2), g.array([[2], [0]], "int32")
    dimensions = serialized("xla.GatherDimensionNumbers", _GATHER_WHOLE_ROWS)
    g.expect(g.XlaGather(x, rows, [1, 2], dimensions, indices_are_sorted=False), x[[2, 0]])


@case("XlaScatter", dtype="float32")
def adds_to_rows(g: Builder) -> None:
    x, rows, updates = g.sample(3, 2), g.array([[2], [0]], "int32"), g.sample(2, 2)
    expected = wide(x).copy()
    expected[[2, 0]] += wide(updates)
    dimensions = serialized("xla.ScatterDimensionNumbers", _SCATTER_WHOLE_ROWS)
    g.expect(g.XlaScatter(x, rows, updates, addition(g), dimensions, indices_are_sorted=False), expected)


@case("XlaReduce", dtype="float32")
def sum_of_each_row(g: Builder) -> None:
    x = g.array([[True, False], [False, False]]) if g.dtype == bool else g.sample(2, 3)
    g.expect(g.XlaReduce(x, g.array(0), [1], addition(g)), np.add.reduce(wide(x), axis=1, dtype=wide(x).dtype))


@case("XlaVariadicReduce", "XlaVariadicReduceV2", dtype="float32")
def sum_and_product_at_once(g: Builder) -> None:
    def step(f: Graph, total: Any, product: Any, x: Any, y: Any) -> list[Any]:
        return [f.AddV2(total, x), f.Mul(product, y)]

    x, y = g.sample(2, 3), g.sample(2, 3, high=4)
    reducer = g.function("step", step, **dict.fromkeys(("total", "product", "x", "y"), (g.type, [])))
    g.expect(g.op([x, y], [g.array(0), g.array(1)], [1], reducer), [wide(x).sum(1), wide(y).prod(1)])


@case("XlaReduceWindow", dtype="float32")
def sums_of_strided_windows(g: Builder) -> None:
    x = g.sample(5)
    padded = np.pad(wide(x), (0, 1))
    g.expect(g.op(x, g.array(0), [2], [2], [1], [1], [[0, 1]], addition(g)), padded[::2] + padded[1::2])


@case("XlaSelectAndScatter", dtype="float32")
def gradient_of_max_pooling(g: Builder) -> None:
    x, source = g.array([1, 5, 2, 0, 3]), g.sample(3)
    select = on_scalars(g, "GreaterEqual", "keeps_first")
    first, second, third = wide(source)
    g.expect(g.op(x, [3], [1], [[0, 0]], source, g.array(0), select, addition(g)), [0, first + second, 0, 0, third])


def _order(keys: Array) -> Array:
    return np.argsort(wide(keys), axis=-1, kind="stable")


@case("XlaSort", dtype="float32")
def each_row_ascending(g: Builder) -> None:
    x = g.sample(2, 4)
    g.expect(g.XlaSort(x), np.take_along_axis(x, _order(x), -1))


@case("XlaKeyValueSort", dtype="float32", sweep="K")
def values_follow_their_keys(g: Builder) -> None:
    keys, values = g.sample(4), g.sample(4, dtype="int32")
    g.expect(g.XlaKeyValueSort(keys, values), (keys[_order(keys)], values[_order(keys)]))


@case("XlaVariadicSort")
def descending_and_stable(g: Builder) -> None:
    keys, values = g.array([1, 3, 1, 2]), g.sample(4, dtype="int32")
    key, value = ("float32", ()), ("int32", ())
    comes_first = g.function("comes_first", lambda f, a, b, *_: f.Greater(a, b), a=key, b=key, c=value, d=value)
    g.expect(g.op([keys, values], 0, comes_first, is_stable=True), [keys[_order(-keys)], values[_order(-keys)]])


@case("XlaReducePrecision", dtype="float32")
def to_two_mantissa_bits(g: Builder) -> None:
    x = g.array([1.125, 1.375, -6.75, 40])
    # Ties go to the even neighbour, and three exponent bits overflow at 16.
    g.expect(g.op(x, exponent_bits=3, mantissa_bits=2), [1, 1.5, -7, np.inf])


@case("XlaRngBitGenerator")
def threefry_counts_upwards(g: Builder) -> None:
    key, counter = 7, 40
    state, bits = g.op(THREEFRY, g.array([key, counter], "uint64"), [3], dtype="uint64")
    g.expect((state, bits), ([key, counter + 3], threefry(key, counter, 3)))


@case("XlaBroadcastHelper", needs="xla")
def vector_on_the_left(g: Builder) -> None:
    vector, matrix = g.sample(3), g.sample(2, 3)
    g.expect(g.XlaBroadcastHelper(vector, matrix, [1]), (vector[None], matrix))
