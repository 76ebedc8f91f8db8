"""Arithmetic, comparisons and logic on pairs of elements."""

import numpy as np

from opdoc.cases.kit import Builder, case, wide
from opdoc.cases.maths import formulas
from opdoc.cases.maths.formulas import Binary


@case(
    {
        "Add": np.add,
        "AddV2": np.add,
        "Maximum": np.maximum,
        "Minimum": np.minimum,
        "Mul": np.multiply,
        "SquaredDifference": formulas.squared_difference,
        "Sub": np.subtract,
    },
    dtype="float32",
)
def row_is_broadcast(g: Builder, reference: Binary) -> None:
    x, y = g.sample(2, 3), g.sample(3)
    g.expect(g.op(x, y), reference(wide(x), wide(y)))


@case("AddV2", "Mul", refused="Dimensions must be equal|Incompatible shapes")
def shapes_that_do_not_broadcast(g: Builder) -> None:
    g.fetch(g.op(g.sample(2, 3), g.sample(2)))


@case(
    {
        "Div": formulas.quotient,
        "FloorDiv": np.floor_divide,
        "FloorMod": np.mod,
        "Mod": np.fmod,
        "RealDiv": formulas.quotient,
        "TruncateDiv": formulas.truncated_quotient,
        "TruncateMod": np.fmod,
    },
    dtype="float32",
)
def with_each_pair_of_signs(g: Builder, reference: Binary) -> None:
    x, y = np.array([7, -7, 8, -9]), np.array([2, 2, -3, -4])
    x, y = (g.array(np.abs(side) if g.dtype.kind == "u" else side) for side in (x, y))
    if g.type.is_complex and g.op_name == "FloorDiv":
        g.skip("complex numbers have no floor")
    g.expect(g.op(x, y), reference(wide(x), wide(y)))


@case("Div", "FloorMod", refused="Integer division by zero")
def integer_by_zero(g: Builder) -> None:
    g.fetch(g.op(g.array([6, 1], "int32"), g.array([3, 0], "int32")))


@case(formulas.UNLESS_Y_IS_ZERO, dtype="float32")
def zero_where_y_is_zero(g: Builder, reference: Binary) -> None:
    x, y = g.array([3, -1.5, np.inf, 0]), g.array([2, 4, 0, 0])
    g.expect(g.op(x, y), np.where(y == 0, 0, reference(wide(x), wide(y))))


@case(formulas.UNLESS_X_IS_ZERO, dtype="float32")
def zero_where_x_is_zero(g: Builder, reference: Binary) -> None:
    x, y = g.array([3, -1.5, 0, 0]), g.array([2, 0.5, 0, -1])
    g.expect(g.op(x, y), np.where(x == 0, 0, reference(wide(x), wide(y))))


@case("Pow", dtype="float32")
def each_base_to_its_exponent(g: Builder) -> None:
    x, y = g.sample(4, low=1, high=4), g.sample(4, low=0, high=3)
    g.expect(g.Pow(x, y), wide(x) ** wide(y))


@case("Pow", refused="negative integer powers")
def integer_to_a_negative_power(g: Builder) -> None:
    g.fetch(g.Pow(g.array([2], "int32"), g.array([-1], "int32")))


@case("Atan2", dtype="float32")
def in_each_quadrant(g: Builder) -> None:
    y, x = g.array([1, 2, -0.5, -3]), g.array([2, -1, -1.5, 1])
    g.expect(g.Atan2(y, x), np.arctan2(wide(y), wide(x)))


@case("NextAfter", dtype="float32")
def one_step_up_and_down(g: Builder) -> None:
    x1, x2 = g.array([1, 1, -2.5]), g.array([2, 0, -2.5])
    # Not `expect`, whose tolerance is wider than the step.
    g.check("each is exactly NumPy's nextafter", lambda output: output == np.nextafter(x1, x2), g.NextAfter(x1, x2))


@case("AddN", dtype="float32")
def three_vectors(g: Builder) -> None:
    inputs = [g.sample(3) for _ in range(3)]
    g.expect(g.AddN(inputs), sum(map(wide, inputs)))


@case("AddN", refused="must be equal|same size and shape")
def does_not_broadcast(g: Builder) -> None:
    g.fetch(g.AddN([g.sample(2, 3), g.sample(1, 3)]))


# It has no kernel: a graph pass rewrites it into updates of a temporary variable.
@case("AccumulateNV2", dtype="float32", needs="graph")
def rewritten_by_the_session(g: Builder) -> None:
    inputs = [g.sample(3) for _ in range(3)]
    g.expect(g.AccumulateNV2(inputs, shape=[3]), sum(map(wide, inputs)))


@case(formulas.COMPARISONS | formulas.EQUALITIES, dtype="float32")
def below_at_and_above(g: Builder, reference: Binary) -> None:
    x = g.sample(3)
    x = x[np.argsort(wide(x))]
    y = x[1:2]
    g.expect(g.op(x, y), reference(wide(x), wide(y)))


@case({"Equal": False, "NotEqual": True})
def incompatible_shapes_allowed(g: Builder, expected: bool) -> None:
    g.expect(g.op(g.sample(2), g.sample(3), incompatible_shape_error=False), expected)


@case("ApproximateEqual", dtype="float32")
def within_a_tolerance(g: Builder) -> None:
    x, y = g.array([1, 3, 9]), g.array([1, 2, 5])
    g.expect(g.ApproximateEqual(x, y, tolerance=2), [True, True, False])


@case(formulas.LOGIC)
def truth_table(g: Builder, reference: Binary) -> None:
    x, y = np.array([False, False, True, True]), np.array([False, True, False, True])
    g.expect(g.op(x, y), reference(x, y))


@case(formulas.BITWISE, dtype="int32")
def bit_by_bit(g: Builder, reference: Binary) -> None:
    x, y = g.array([0b1100, 5, -1]), g.array([0b1010, 3, 14])
    g.expect(g.op(x, y), reference(x, y))


@case(formulas.SHIFTS, dtype="int32")
def by_a_few_bits(g: Builder, reference: Binary) -> None:
    x, y = g.array([5, 12, -20]), g.array([0, 3, 2])
    g.expect(g.op(x, y), reference(x, y))


@case("Select", dtype="float32")
def condition_picks_rows(g: Builder) -> None:
    condition, t, e = np.array([True, False]), g.sample(2, 2), g.sample(2, 2)
    g.expect(g.Select(condition, t, e), [t[0], e[1]])


@case("SelectV2", dtype="float32")
def condition_is_broadcast(g: Builder) -> None:
    condition, t, e = np.array([True, False]), g.sample(2, 2), g.sample(2, 1)
    g.expect(g.SelectV2(condition, t, e), np.where(condition, t, e))
