"""Cases for test_lowered.py."""

import numpy as np

from opdoc.cases.kit import case


@case("Sub", not_on={"cpu": "only the lowered program is to be judged"})
def planted_wrong_reference(g):
    x, y = g.sample(3), g.sample(3, low=5, high=9)
    g.expect(g.op(x, y), y - x)


@case("Sum")
def planted_constant_among_fed_scalars(g):
    x, first, axis, last = g.array([[1, 2], [3, 4]], "int32"), np.int32(10), np.int32(1), np.int32(100)
    g.expect(g.Mul(g.op(g.AddV2(x, first), axis), last), [2300, 2700])


@case("Cumsum", dtype="int32")
def planted_running_total(g):
    g.expect(g.op(g.array([1, 2, 3]), 0), [1, 3, 6])


@case("Where")
def planted_dynamic_shape(g):
    g.expect(g.op(np.array([False, True])), [[1]])


@case("AssignAddVariableOp")
def planted_variable(g):
    variable = g.variable(g.array([1, 2]))
    g.op(variable, g.array([10, 20]))
    g.expect(g.ReadVariableOp(variable, dtype="float32"), [11, 22])


@case("TPUReplicatedInput", needs="tpu")
def planted_inconsistent_replicas(g):
    x = g.op([g.sample(2), g.sample(2)])
    g.TPUReplicateMetadata(num_replicas=4)
    g.fetch(g.TPUReplicatedOutput(g.Neg(x), num_replicas=4))
