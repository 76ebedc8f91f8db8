"""Cases for `opdoc conform --cases`, with values that are hard to write as source."""

import math

import numpy as np

from opdoc.cases.kit import case
from opdoc.model import DType

REALS = [0.1, -0.0, 1e-7, 65504.0, math.inf, -math.inf, math.nan]
TEXTS = [b"", b"\0", b'"\\\n\t{}$', "\u201c\u2028\x85é😀".encode(), b"\xff\0", bytes(range(256)), b"(* x", b"'"]


def unchanged(g, values):
    """Fed, and as a constant: whole, as scalars, and with more dimensions than a literal has."""
    for value in (values, values.reshape(1, -1), values.reshape(-1, 1, 1), values.reshape(1, 1, 1, -1), values[:0]):
        g.expect(g.Identity(value), value)
    for position in range(len(values)):
        scalar = values[position, ...]
        g.expect(g.Identity(g.constant(scalar)), scalar)


@case("Identity")
def edge_floats(g):
    for dtype in ("float16", "bfloat16", "float32", "float64"):
        unchanged(g, g.array(REALS, dtype))
    unchanged(g, g.array([1e-45, 3.4028234663852886e38, 16777216.0], "float32"))
    unchanged(g, g.array([5e-324, 1.7976931348623157e308, 1e22], "float64"))
    for dtype in ("complex64", "complex128"):
        unchanged(g, g.array([complex(0.1, -0.0), complex(math.inf, -2)], dtype))


@case("Identity")
def edge_integers(g):
    for dtype in DType:
        if dtype.is_integer and dtype.value <= DType.uint64.value:
            limits = np.iinfo(dtype.name)
            unchanged(g, g.array([limits.min, 0, limits.max], dtype))
    unchanged(g, g.array([True, False], "bool"))


@case("Identity")
def edge_strings(g):
    unchanged(g, g.array(TEXTS, "string"))


@case("Identity")
def edge_state(g):
    """Control dependencies, nested functions, and a line too long for the page."""
    values = g.array(np.arange(-60, 60).reshape(2, 60), "int32")
    variable = g.variable(values)
    g.AssignAddVariableOp(variable, values)
    inner = g.function("end", lambda f, default: f.Neg(default), default="int32")
    outer = g.function("graph", lambda f, x: f.PartitionedCall([x], Tout=["int32"], f=inner), x="int32")
    (negated,) = g.PartitionedCall([g.ReadVariableOp(variable, dtype="int32")], Tout=["int32"], f=outer)
    g.expect(g.Identity(negated), -2 * values)


@case("Identity", not_run="only the node matters")
def edge_built(g):
    g.Identity(g.placeholder("float32", [None, 2]))


@case("MatMul")
def edge_optional_attr(g):
    a = g.array([[1, 2], [3, 4]], "float32")
    g.expect(g.MatMul(a, a, transpose_a=True), a.T @ a)
