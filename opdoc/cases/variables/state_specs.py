"""Creating, assigning and reading variables, on generated inputs."""

from typing import Any

import numpy as np

from opdoc.cases.generated.values import limits
from opdoc.cases.helpers.variables import read, variable_for
from opdoc.cases.kit import Array, Builder, OneOf, Refused, Tensor, spec
from opdoc.cases.references.scattering import has_arithmetic
from opdoc.cases.variables.slices_specs import COPIED

_OF_ANOTHER_SHAPE: list[dict[str | int, Any]] = [{1: Tensor("")}, {1: Tensor("1 dims")}, {1: Tensor("2 dims")}]

spec(
    {"AssignAdd": np.add, "AssignAddVariableOp": np.add, "AssignSub": np.subtract, "AssignSubVariableOp": np.subtract},
    domain={0: Tensor(), 1: Tensor()},
    elementwise=True,
    dtypes=has_arithmetic,
    signed_zeros="reference",
    invalid=_OF_ANOTHER_SHAPE,
)


def _assigned(old: Array, value: Array, validate_shape: bool) -> Array:
    if validate_shape and old.shape != value.shape:
        raise Refused
    return value


def _assign(g: Builder, ref: Array, value: Array, validate_shape: bool, use_locking: bool) -> Any:
    """Only the op's own output is known to have the new shape."""
    return g.op(variable_for(g, ref), value, validate_shape=validate_shape, use_locking=use_locking)


def _assign_to_any_shape(g: Builder, resource: Array, value: Array, validate_shape: bool) -> Any:
    variable = g.VarHandleOp(dtype=g.type, shape=None, shared_name="variable")
    g.op(variable, resource)
    g.op(variable, value, validate_shape=validate_shape)
    return read(g, variable)


_REPLACED = {0: Tensor(), "value": OneOf(Tensor(), Tensor("2 dims"))}
spec({"Assign": _assigned}, domain=_REPLACED, build=_assign, **COPIED)
spec({"AssignVariableOp": _assigned}, domain=_REPLACED, build=_assign_to_any_shape, **COPIED)
spec({"ReadVariableOp": lambda resource: resource}, domain={"resource": Tensor()}, is_round_trip=True, **COPIED)
spec(
    {"VariableShape": lambda x: np.array(x.shape, int)},
    domain={"input": Tensor(dtype="float32", special="none")},
    **COPIED,
)
spec(
    "IsVariableInitialized", "VarIsInitializedOp", domain={0: Tensor(special="none")}, reference=lambda: True, **COPIED
)


def _count(start: Array, limit: int) -> Array:
    if start >= limit:
        raise Refused
    return start


spec(
    *("CountUpTo", "ResourceCountUpTo"),
    domain={0: Tensor("", edges=[9]), "limit": lambda dtype: OneOf(10, 0, -10, limits(dtype).max)},
    reference=_count,
    accuracy="exact",
    invalid=[{0: Tensor("2")}],
)


def _through_a_ref(g: Builder, value: Array) -> Any:
    return g.Assign(g.op(shape=value.shape, dtype=g.type), value)


def _through_a_handle(g: Builder, value: Array) -> Any:
    return read(g, g.variable(value))


def _through_a_temporary(g: Builder, value: Array) -> Any:
    scratch = g.Assign(g.TemporaryVariable(shape=value.shape, dtype=g.type, var_name="scratch"), value)
    return g.DestroyTemporaryVariable(scratch, var_name="scratch")


def _without_copying(g: Builder, value: Array) -> Any:
    variable = g.variable(value)
    g.op(variable)
    return read(g, variable)


for op, build in {
    "Variable": _through_a_ref,
    "VariableV2": _through_a_ref,
    "VarHandleOp": _through_a_handle,
    "TemporaryVariable": _through_a_temporary,
    "DestroyTemporaryVariable": _through_a_temporary,
    "DisableCopyOnRead": _without_copying,
}.items():
    spec({op: lambda value: value}, domain={"value": Tensor()}, build=build, is_round_trip=True, **COPIED)
