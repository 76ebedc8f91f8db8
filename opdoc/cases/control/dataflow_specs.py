"""Switches, frames and assertions, on generated inputs."""

from typing import Any

import numpy as np

from opdoc.cases.helpers.variables import operand_for, ref
from opdoc.cases.kit import Array, Builder, OneOf, Refused, Tensor, spec

_COPIED: dict[str, Any] = {"accuracy": "copied", "signed_zeros": "reference", "needs": "graph"}
_TRUTH = OneOf(np.array(True), np.array(False))


def _in_kind(g: Builder, name: str, *arguments: Any, **attrs: Any) -> Any:
    """Calls the form of an op that takes refs if the op under test does."""
    return g.call("Ref" * g.op_name.startswith("Ref") + name, *arguments, **attrs)


def _switch_and_merge(g: Builder, value: Array, truth: Array) -> Any:
    return _in_kind(g, "Merge", _in_kind(g, "Switch", operand_for(g, value), truth))


def _through_a_frame(g: Builder, value: Array) -> Any:
    inside = _in_kind(g, "Enter", operand_for(g, value), frame_name="loop")
    return _in_kind(g, "Exit", g.op(inside) if g.op_name.endswith("NextIteration") else inside)


spec(
    *("Switch", "Merge", "RefSwitch", "RefMerge"),
    domain={"value": Tensor(), "truth": _TRUTH},
    build=_switch_and_merge,
    reference=lambda value, truth: (value, int(truth)),
    **_COPIED,
)
spec(
    *("Enter", "Exit", "NextIteration", "RefEnter", "RefExit", "RefNextIteration"),
    domain={"value": Tensor()},
    build=_through_a_frame,
    reference=lambda value: value,
    is_round_trip=True,
    **_COPIED,
)
spec({"RefIdentity": lambda x: x}, domain={"input": Tensor()}, **_COPIED)
spec({"LoopCond": lambda x: x}, domain={"input": _TRUTH}, **_COPIED)
spec(
    {"RefSelect": lambda chosen, values: values[chosen]},
    domain={"values": [Tensor()] * 3, "chosen": OneOf(1, 0, 2)},
    build=lambda g, chosen, values: g.op(g.array(chosen, "int32"), [ref(g, value) for value in values]),
    invalid=[{"chosen": 3}, {"chosen": -1}],
    **_COPIED,
)


def _if_it_holds(value: Array, truth: Array) -> Array:
    if not truth:
        raise Refused
    return value


spec(
    {"Assert": _if_it_holds},
    domain={"value": Tensor(), "truth": _TRUTH, "summarize": OneOf(3, 0, -1)},
    build=lambda g, value, truth, summarize: g.Identity(value, after=[g.op(truth, [value], summarize=summarize)]),
    is_round_trip=True,
    accuracy="copied",
)
