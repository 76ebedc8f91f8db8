"""Creating, assigning, reading and destroying variables."""

from collections.abc import Callable

import numpy as np

from opdoc.cases.helpers.variables import read, variable_for
from opdoc.cases.kit import Array, Builder, case, wide


@case("VarHandleOp", "AssignVariableOp", "ReadVariableOp", dtype="float32", sweep="dtype")
def read_back(g: Builder) -> None:
    value = g.sample(3)
    g.expect(read(g, g.variable(value)), value)


@case("VarHandleOp")
def shared_by_name(g: Builder) -> None:
    value = g.sample(2)
    first, second = (g.op(dtype=g.type, shape=[2], container="model", shared_name="weights") for _ in range(2))
    g.AssignVariableOp(first, value)
    g.expect(read(g, second), value)


@case("AssignVariableOp")
def earlier_reads_are_kept(g: Builder) -> None:
    old, new = g.sample(2), g.sample(2)
    variable = g.variable(old)
    g.expect(read(g, variable), old)
    g.op(variable, new, validate_shape=True)
    g.expect(read(g, variable), new)


@case("ReadVariableOp", refused="(?i)could not find variable|uninitialized|does not exist")
def before_any_assignment(g: Builder) -> None:
    g.fetch(read(g, g.VarHandleOp(dtype=g.type, shape=[], shared_name="unset")))


@case("ReadVariableOp", refused="wrong dtype")
def as_another_dtype(g: Builder) -> None:
    g.fetch(g.op(g.variable(g.sample(2)), dtype="int32"))


def check_update(g: Builder, combine: Callable[[Array, Array], Array]) -> None:
    old, change = g.sample(3), g.sample(3)
    if old.dtype.kind in "Ob":
        g.skip("there is no arithmetic on this dtype")
    variable = variable_for(g, old)
    g.op(variable, change)
    g.expect(read(g, variable), combine(wide(old), wide(change)))


@case({"AssignAddVariableOp": np.add, "AssignSubVariableOp": np.subtract}, dtype="float32", sweep="dtype")
def of_a_resource(g: Builder, combine: Callable[[Array, Array], Array]) -> None:
    check_update(g, combine)


@case({"AssignAdd": np.add, "AssignSub": np.subtract}, dtype="float32")
def of_a_ref(g: Builder, combine: Callable[[Array, Array], Array]) -> None:
    check_update(g, combine)


@case("AssignAddVariableOp", refused="[Ss]hapes")
def does_not_broadcast(g: Builder) -> None:
    g.op(g.variable(g.sample(3)), g.sample(2))


@case("VarIsInitializedOp")
def after_an_assignment(g: Builder) -> None:
    g.expect(g.op(g.variable(g.sample(2))), True)


@case("VarIsInitializedOp")
def of_a_bare_handle(g: Builder) -> None:
    g.expect(g.op(g.VarHandleOp(dtype=g.type, shape=[], shared_name="unset")), False)


@case("VariableShape", dtype="int32", sweep="out_type")
def of_a_matrix(g: Builder) -> None:
    g.expect(g.op(g.variable(g.sample(2, 3, dtype="float32")), out_type=g.type), [2, 3])


@case("DestroyResourceOp")
def leaves_the_variable_uninitialized(g: Builder) -> None:
    variable = g.variable(g.sample(2))
    g.op(variable)
    g.expect(g.VarIsInitializedOp(variable), False)


@case("DestroyResourceOp", refused="does not exist")
def of_a_missing_variable(g: Builder) -> None:
    g.op(g.VarHandleOp(dtype=g.type, shape=[], shared_name="unset"), ignore_lookup_error=False)


@case("DisableCopyOnRead")
def keeps_the_value(g: Builder) -> None:
    value = g.sample(3)
    variable = g.variable(value)
    g.op(variable)
    g.expect(read(g, variable), value)


@case("Variable", "VariableV2", dtype="float32", sweep="dtype")
def holds_what_is_assigned(g: Builder) -> None:
    value = g.sample(3)
    g.expect(g.Assign(g.op(shape=[3], dtype=g.type), value), value)


@case("Assign", dtype="float32")
def initializes_a_variable(g: Builder) -> None:
    value = g.sample(3)
    g.expect(variable_for(g, value), value)


@case("Assign")
def changes_the_shape(g: Builder) -> None:
    value = g.sample(2, 2)
    g.expect(g.op(g.VariableV2(shape=[3], dtype=g.type), value, validate_shape=False), value)


@case("Assign", refused="must be equal")
def value_of_another_shape(g: Builder) -> None:
    g.fetch(g.op(g.VariableV2(shape=[3], dtype=g.type), g.sample(2)))


@case("IsVariableInitialized", dtype="float32", sweep="dtype")
def before_and_after_assignment(g: Builder) -> None:
    variable = g.VariableV2(shape=[2], dtype=g.type)
    g.expect(g.op(variable), False)
    g.expect(g.op(g.Assign(variable, g.sample(2))), True)


def check_temporary(g: Builder) -> None:
    value = g.sample(3)
    scratch = g.Assign(g.TemporaryVariable(shape=[3], dtype=g.type, var_name="scratch"), value)
    g.expect(g.DestroyTemporaryVariable(scratch, var_name="scratch"), value)


@case("TemporaryVariable", dtype="float32", sweep="dtype")
def lives_for_one_run(g: Builder) -> None:
    check_temporary(g)


@case("DestroyTemporaryVariable", dtype="float32")
def returns_the_last_value(g: Builder) -> None:
    check_temporary(g)


def counter(g: Builder, start: int, limit: int) -> Callable[[], object]:
    variable = variable_for(g, g.array(start))
    return lambda: g.op(variable, limit=limit, **({"T": g.type} if g.op_name == "ResourceCountUpTo" else {}))


@case("CountUpTo", "ResourceCountUpTo", dtype="int32")
def returns_the_count_before(g: Builder) -> None:
    count = counter(g, start=3, limit=5)
    g.expect([count(), count()], [3, 4])


@case("CountUpTo", "ResourceCountUpTo", dtype="int32", refused="Reached limit of 5")
def at_the_limit(g: Builder) -> None:
    g.fetch(counter(g, start=5, limit=5)())
