"""Treating ref variables and resource variables alike, for ops that come in both forms."""

from typing import Any

from opdoc.cases.kit import Array, Builder
from opdoc.model import DType


def ref(g: Builder, value: Array) -> Any:
    return g.Assign(g.VariableV2(shape=value.shape, dtype=value.dtype), value)


def variable_for(g: Builder, value: Array) -> Any:
    """A variable that holds `value`, of the kind that the op under test takes."""
    return ref(g, value) if g.ops[g.op_name].inputs[0].is_ref else g.variable(value)


def operand_for(g: Builder, value: Array) -> Any:
    """`value`, in a variable if the op under test is the form of another that takes refs."""
    return ref(g, value) if g.op_name.startswith("Ref") else value


def read(g: Builder, variable: Any) -> Any:
    if variable.dtype is DType.resource:
        return g.ReadVariableOp(variable, dtype=g.type)
    return g.Identity(variable)
