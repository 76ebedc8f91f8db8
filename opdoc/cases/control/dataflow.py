"""Control flow made of edges: switches, frames, control dependencies and assertions."""

import numpy as np

from opdoc.cases.helpers.variables import operand_for, ref
from opdoc.cases.kit import Builder, case


@case("Switch", "RefSwitch", dtype="float32", needs="graph")
def true_forwards_to_the_second_output(g: Builder) -> None:
    x = g.sample(3)
    g.expect(g.op(operand_for(g, x), np.array(True)).output_true, x)


@case("Switch", needs="graph")
def false_forwards_to_the_first_output(g: Builder) -> None:
    x = g.sample(3)
    g.expect(g.Switch(x, np.array(False)).output_false, x)


@case({"Merge": "Switch", "RefMerge": "RefSwitch"}, dtype="float32", needs="graph")
def takes_the_live_input(g: Builder, switch: str) -> None:
    x = g.sample(3)
    g.expect(g.op(g.call(switch, operand_for(g, x), np.array(True))), [x, 1])


@case({"Enter": "", "Exit": "", "RefEnter": "Ref", "RefExit": "Ref"}, dtype="float32", needs="graph")
def into_a_frame_and_out(g: Builder, prefix: str) -> None:
    x = g.sample(3)
    g.expect(g.call(f"{prefix}Exit", g.call(f"{prefix}Enter", operand_for(g, x), frame_name="loop")), x)


@case({"NextIteration": "", "RefNextIteration": "Ref"}, dtype="float32", needs="graph")
def carries_a_value_forward(g: Builder, prefix: str) -> None:
    x = g.sample(3)
    g.expect(g.call(f"{prefix}Exit", g.op(g.call(f"{prefix}Enter", operand_for(g, x), frame_name="loop"))), x)


@case("LoopCond", needs="graph")
def forwards_the_condition(g: Builder) -> None:
    g.expect(g.LoopCond(np.array(True)), True)


@case("RefIdentity", dtype="float32")
def is_the_same_variable(g: Builder) -> None:
    new = g.sample(3)
    variable = ref(g, g.sample(3))
    g.Assign(g.RefIdentity(variable), new)
    g.expect(g.Identity(variable), new)


@case("RefSelect", dtype="float32")
def second_of_two_variables(g: Builder) -> None:
    a, b = g.sample(3), g.sample(3)
    g.expect(g.RefSelect(g.array(1, "int32"), [ref(g, a), ref(g, b)]), b)


@case("NoOp", "SyncDevice")
def as_a_control_dependency(g: Builder) -> None:
    g.fetch(g.Identity(g.sample(2), after=[g.op()]))


@case("ControlTrigger", needs="graph")
def fires_as_a_control_dependency(g: Builder) -> None:
    g.fetch(g.Identity(g.sample(2), after=[g.op()]))


@case("Assert")
def true_condition_lets_the_graph_go_on(g: Builder) -> None:
    x = g.sample(3)
    g.fetch(g.Identity(x, after=[g.Assert(np.array(True), [x])]))


@case("Assert", refused=r"assertion failed: \[too big\] \[1 2\.\.\.\]")
def false_condition_reports_the_data(g: Builder) -> None:
    g.Assert(np.array(False), ["too big", g.array([1, 2, 3], "int32")], summarize=2)


@case("Abort", not_run="would end the process")
def with_a_message(g: Builder) -> None:
    g.Abort(error_msg="cannot go on")


@case("MutexV2", "MutexLock", "ConsumeMutexLock", needs="graph")
def guards_an_update(g: Builder) -> None:
    counter = g.variable(g.array(1, "int32"))
    lock = g.MutexLock(g.MutexV2(shared_name="mutex"))
    g.AssignAddVariableOp(counter, 2)
    g.ConsumeMutexLock(lock)
    g.fetch(g.ReadVariableOp(counter, dtype="int32"))


@case("GetSessionHandle", needs="graph", varies="run")
def names_a_stored_tensor(g: Builder) -> None:
    handle = g.Identity(g.GetSessionHandle(g.sample(2)))
    g.check("the handle ends with the tensor's device", lambda text: text.item().endswith(b"/device:CPU:0"), handle)


@case("GetSessionHandleV2", needs="graph")
def stores_a_tensor(g: Builder) -> None:
    g.GetSessionHandleV2(g.sample(2))


@case("GetSessionTensor", "DeleteSessionTensor", not_run="needs a handle from an earlier run of the session")
def by_its_handle(g: Builder) -> None:
    attrs = {"dtype": "float32"} if g.op_name == "GetSessionTensor" else {}
    g.op(g.placeholder("string", [], "handle"), **attrs)


@case("GetSessionTensor", needs="graph", refused="is not in the session store")
def unknown_handle(g: Builder) -> None:
    g.fetch(g.GetSessionTensor(g.array("missing", "string"), dtype="float32"))
