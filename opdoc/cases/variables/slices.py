"""Reading and updating parts of a variable."""

from typing import Any

import numpy as np

from opdoc.cases.helpers.variables import read, variable_for
from opdoc.cases.kit import Array, Builder, case, wide
from opdoc.cases.references.scattering import scattered

COMBINERS = {"Add": np.add, "Sub": np.subtract, "Max": np.maximum, "Min": np.minimum, "Update": None}
ROW_COMBINERS = COMBINERS | {"Mul": np.multiply, "Div": np.divide}


def check_scatter(g: Builder, combine: np.ufunc | None, indices: Array, places: Any, updates: Array) -> None:
    """`places` is `indices` as NumPy takes them. With no `combine`, updates replace what was there."""
    old = g.sample(3, 2)
    if combine and old.dtype.kind in "Ob":
        g.skip("there is no arithmetic on this dtype")
    if combine is np.divide:
        old, updates = g.array(4 * wide(old)), g.array([[2, 4], [1, 2]])  # Exact for integers too.
    start = wide(old).astype(float) if combine is np.divide and not g.type.is_complex else old
    expected = scattered(combine, start, places, updates)
    variable = variable_for(g, old)
    g.op(variable, indices, updates)
    g.expect(read(g, variable), expected)


def check_rows(g: Builder, combine: np.ufunc | None, rows: list[int]) -> None:
    check_scatter(g, combine, g.array(rows, "int32"), rows, g.sample(len(rows), 2))


@case({f"ResourceScatter{name}": how for name, how in ROW_COMBINERS.items()}, dtype="float32", sweep="dtype")
def two_rows_of_a_resource(g: Builder, combine: np.ufunc | None) -> None:
    check_rows(g, combine, [2, 0])


@case({f"Scatter{name}": how for name, how in ROW_COMBINERS.items()}, dtype="float32")
def two_rows_of_a_ref(g: Builder, combine: np.ufunc | None) -> None:
    check_rows(g, combine, [2, 0])


@case({"ResourceScatterAdd": np.add, "ResourceScatterMul": np.multiply, "ScatterSub": np.subtract})
def repeated_rows_all_count(g: Builder, combine: np.ufunc) -> None:
    check_rows(g, combine, [1, 0, 1])


@case({"ResourceScatterUpdate": None, "ScatterAdd": np.add})
def one_scalar_for_all(g: Builder, combine: np.ufunc | None) -> None:
    check_scatter(g, combine, g.array([2, 0], "int64"), [2, 0], g.array(7.5))


@case({f"{kind}ScatterNd{name}": how for kind in ("", "Resource") for name, how in COMBINERS.items()}, dtype="float32")
def three_elements(g: Builder, combine: np.ufunc | None) -> None:
    indices = g.array([[2, 0], [0, 1], [1, 1]], "int32")
    check_scatter(g, combine, indices, tuple(indices.T), g.sample(3))


@case("ResourceScatterNdUpdate", "ScatterNdUpdate")
def bad_index_ignored(g: Builder) -> None:
    variable = variable_for(g, g.array([1, 2, 3]))
    g.op(variable, g.array([[5], [1]], "int32"), g.array([8, 9]), bad_indices_policy="IGNORE")
    g.expect(read(g, variable), [1, 9, 3])


@case("ResourceScatterUpdate", "ScatterUpdate", refused=r"is not in \[0, 3\)", not_on={"xla": "XLA drops the update"})
def row_out_of_range(g: Builder) -> None:
    g.op(variable_for(g, g.sample(3)), g.array([3], "int32"), g.sample(1))


@case("ResourceGather", dtype="float32", sweep="dtype")
def rows_in_any_order(g: Builder) -> None:
    table, rows = g.sample(3, 2), g.array([2, 0, 2], "int32")
    g.expect(g.op(g.variable(table), rows, dtype=g.type), table[rows])


@case("ResourceGather")
def within_each_row(g: Builder) -> None:
    table, columns = g.sample(2, 3), g.array([[2, 0], [1, 2]], "int32")
    g.expect(g.op(g.variable(table), columns, dtype=g.type, batch_dims=1), np.take_along_axis(table, columns, 1))


@case("ResourceGather", refused=r"is not in \[0, 3\)", not_on={"xla": "XLA clamps the index"})
def negative_index(g: Builder) -> None:
    g.fetch(g.op(g.variable(g.sample(3)), g.array([-1], "int32"), dtype=g.type))


@case("ResourceGatherNd", dtype="float32", sweep="dtype")
def two_elements(g: Builder) -> None:
    table, indices = g.sample(3, 2), g.array([[2, 0], [0, 1]], "int32")
    g.expect(g.op(g.variable(table), indices, dtype=g.type), table[tuple(indices.T)])


def check_slice(g: Builder, place: Any, *bounds: list[int], **masks: int) -> None:
    old = g.sample(2, 3)
    expected, value = old.copy(), g.sample(*old[place].shape)
    expected[place] = value
    variable = variable_for(g, old)
    g.op(variable, *bounds, value, **masks)
    g.expect(read(g, variable), expected)


@case("ResourceStridedSliceAssign", "StridedSliceAssign", dtype="float32")
def last_two_columns(g: Builder) -> None:
    check_slice(g, np.s_[0:2, 1:3], [0, 1], [2, 3], [1, 1])


@case("ResourceStridedSliceAssign", "StridedSliceAssign")
def every_other_column(g: Builder) -> None:
    check_slice(g, np.s_[0:2, 0:3:2], [0, 0], [2, 3], [1, 2])


@case("ResourceStridedSliceAssign", "StridedSliceAssign")
def one_row_backwards(g: Builder) -> None:
    check_slice(g, np.s_[1, ::-1], [1, 0], [2, 0], [1, -1], begin_mask=2, end_mask=2, shrink_axis_mask=1)
