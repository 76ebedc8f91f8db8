"""Functions of one number, applied to each element, and their gradients."""

import math

import numpy as np

from opdoc.cases.kit import Builder, case, wide
from opdoc.cases.maths import formulas
from opdoc.cases.maths.formulas import Unary


@case(
    {
        "Abs": np.abs,
        "Asinh": np.arcsinh,
        "Atan": np.arctan,
        "Ceil": np.ceil,
        "Cos": np.cos,
        "Cosh": np.cosh,
        "Erf": np.vectorize(math.erf),
        "Erfc": np.vectorize(math.erfc),
        "Exp": np.exp,
        "Expm1": np.expm1,
        "Floor": np.floor,
        "Neg": np.negative,
        "Sigmoid": formulas.sigmoid,
        "Sin": np.sin,
        "Sinh": np.sinh,
        "Square": np.square,
        "Tan": np.tan,
        "Tanh": np.tanh,
    },
    dtype="float32",
)
def of_either_sign(g: Builder, reference: Unary) -> None:
    # No zeros, so that a complex sample stays off the branch cuts along the axes.
    x = g.array(wide(g.sample(4, low=0.25, high=3)) * [1, -1, -1, 1])
    g.expect(g.op(x), reference(wide(x)))


@case({"Log": np.log, "Log1p": np.log1p, "Sqrt": np.sqrt, "Rsqrt": lambda x: 1 / np.sqrt(x)}, dtype="float32")
def of_positive_numbers(g: Builder, reference: Unary) -> None:
    x = g.sample(4, low=0.25)
    g.expect(g.op(x), reference(wide(x)))


@case({"Acos": np.arccos, "Asin": np.arcsin, "Atanh": np.arctanh}, dtype="float32")
def between_minus_one_and_one(g: Builder, reference: Unary) -> None:
    x = g.sample(4, low=-0.9, high=0.9)
    g.expect(g.op(x), reference(wide(x)))


@case("Acosh", dtype="float32")
def from_one_upwards(g: Builder) -> None:
    x = g.sample(4, low=1)
    g.expect(g.Acosh(x), np.arccosh(wide(x)))


@case("Inv", "Reciprocal", dtype="float32")
def one_over_each(g: Builder) -> None:
    x = g.array([1, -1, 2, -5]) if g.type.is_integer else g.sample(4, low=0.25)
    g.expect(g.op(x), formulas.quotient(np.ones_like(wide(x)), wide(x)))


@case("Rint", "Round", dtype="float32")
def halves_go_to_even(g: Builder) -> None:
    x = g.array([-1.5, -0.75, 0.5, 1.5, 2.5, 2.75])
    g.expect(g.op(x), formulas.rounded_to_even(wide(x)))


@case("Sign", dtype="float32")
def of_each_sign_and_zero(g: Builder) -> None:
    x = g.array([-3, 0, 2, 3 - 4j] if g.type.is_complex else [-3, 0, 2])
    g.expect(g.Sign(x), formulas.sign(wide(x)))


@case(formulas.CLASSIFIERS, dtype="float32")
def of_special_values(g: Builder, reference: Unary) -> None:
    x = g.array([1.5, np.inf, -np.inf, np.nan, 0])
    g.expect(g.op(x), reference(wide(x)))


@case({"Log": [-np.inf, np.nan, np.inf], "Sqrt": [0, np.nan, np.inf], "Rsqrt": [np.inf, np.nan, 0]})
def at_the_edges_of_the_domain(g: Builder, expected: list[float]) -> None:
    g.expect(g.op(g.array([0, -1, np.inf])), expected)


@case(formulas.DERIVATIVES, dtype="float32")
def from_the_forward_result(g: Builder, derivative: Unary) -> None:
    y, dy = g.sample(4, low=0.1, high=0.9), g.sample(4)
    g.expect(g.op(y, dy), wide(dy) * derivative(wide(y)))


@case(formulas.PARTS, dtype="complex64")
def of_complex_numbers(g: Builder, reference: Unary) -> None:
    x = g.sample(3)
    g.expect(g.op(x, Tout=x.real.dtype), reference(wide(x)))


@case("Conj", dtype="complex64")
def negates_the_imaginary_part(g: Builder) -> None:
    x = g.sample(3)
    g.expect(g.Conj(x), np.conj(x))


@case("Complex", dtype="float32")
def from_its_parts(g: Builder) -> None:
    real, imag = g.sample(3), g.sample(3)
    g.expect(g.Complex(real, imag, Tout=np.result_type(real, np.complex64)), real + 1j * imag)


@case("Cast", dtype="int32", sweep="SrcT")
def to_float(g: Builder) -> None:
    x = g.sample(4)
    g.expect(g.Cast(x, DstT="float32"), x if x.dtype == object else wide(x).real.astype(float))


@case("Cast")
def to_integer_drops_the_fraction(g: Builder) -> None:
    g.expect(g.Cast(g.array([1.75, -1.75, 0.5]), DstT="int32"), [1, -1, 0])


@case("Cast")
def truncating_rather_than_rounding(g: Builder) -> None:
    # bfloat16 steps by 2 here. The result is widened again so that it is compared closely.
    narrow = g.Cast(g.array([257.5, -259.5]), DstT="bfloat16", Truncate=True)
    g.expect(g.Cast(narrow, DstT="float32"), [256, -258])


@case("Bucketize", dtype="float32")
def boundaries_belong_to_the_next_bucket(g: Builder) -> None:
    x, boundaries = g.array([-5, 0, 7, 10, 150]), [0, 10, 100]
    g.expect(g.Bucketize(x, boundaries=boundaries), np.digitize(x, boundaries))


@case("Bucketize", refused="sorted")
def unsorted_boundaries(g: Builder) -> None:
    g.fetch(g.Bucketize(g.sample(3), boundaries=[2, 1]))


@case("ClipByValue", dtype="float32")
def between_two_scalars(g: Builder) -> None:
    x = g.array([7, 1, 3, 5, 2])
    g.expect(g.ClipByValue(x, g.array(2), g.array(5)), [5, 2, 3, 5, 2])


@case("Invert", dtype="int32")
def flips_every_bit(g: Builder) -> None:
    x = g.sample(4)
    g.expect(g.Invert(x), ~x)


@case("PopulationCount", dtype="int32")
def counts_set_bits(g: Builder) -> None:
    x = g.array([0, 1, 7, 100, -1])
    g.expect(g.PopulationCount(x), formulas.bits_set(x, g.type.bits))


@case("LogicalNot")
def truth_table(g: Builder) -> None:
    g.expect(g.LogicalNot(np.array([True, False])), [False, True])
