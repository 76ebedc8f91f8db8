"""The functions of two scalars that XLA's reductions and scatters take."""

from typing import Any

from opdoc.cases.kit import Builder

# One dtype of each kind that XLA generates other code for.
NUMBERS = ("float32", "float64", "float16", "bfloat16", "complex64", "int8", "int32", "uint64")


def on_scalars(g: Builder, op: str, name: str) -> Any:
    return g.function(name, lambda f, x, y: f.call(op, x, y), x=(g.type, []), y=(g.type, []))


def addition(g: Builder) -> Any:
    return on_scalars(g, "LogicalOr" if g.dtype == bool else "AddV2", "add")
