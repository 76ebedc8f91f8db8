"""The class `invalid`: a sound program with one thing spoiled in the call of the op under test."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from opdoc.cases.kit import Array, array
from opdoc.cases.kit.arrays import to_value
from opdoc.model import Attr, AttrKind, DType, Shape, TensorValue
from opdoc.model.program import Input, Node, Operand, Output, Program

_NEGATIVE, _OUT_OF_RANGE = -7, 1000
_HUGE = {DType.int32: 2**31 - 1, DType.int64: 2**62 + 1}


def corruptions(program: Program, op_name: str) -> Iterator[tuple[str, Program]]:
    """What was spoiled, in words, and the program. Some of these are valid after all, and are then simply run."""
    node = next((node for node in program.nodes if node.op.name == op_name), None)
    if node is None:
        return
    gives_data = bool(node.outputs) and not any(output.dtype.is_handle for output in node.outputs)
    if gives_data:
        program = _up_to(program, node)
    # A count of threads, a size of a buffer or a time to wait may rightly be huge, and then takes for ever.
    may_be_huge = not any(_is_lasting(other) for other in program.nodes)
    emptied = node
    for position, arg in enumerate(node.op.inputs):
        given = node.inputs[position]
        first = next(iter(given), None) if isinstance(given, tuple) else given
        tensor = first.value if isinstance(first, Input) else first
        if isinstance(tensor, TensorValue):
            values = array(tensor.elements, tensor.dtype).reshape(tensor.shape)
            for words, spoiled in _spoiled_tensors(values, tensor.dtype, may_be_huge):
                yield f"{arg.name} {words}", _with_node(program, _with_input(node, position, spoiled))
            if isinstance(first, Input) and values.ndim:
                emptied = _with_input(emptied, position, values[:0])
    if emptied is not node:
        yield "every tensor is empty", _with_node(program, emptied)
    counts_outputs = {name for arg in node.op.outputs for name in arg.attr_names}
    for attr in (*node.op.signature.required, *node.op.signature.optional):
        if attr.kind is AttrKind.INT and attr.name not in counts_outputs and "seed" not in attr.name:
            for words, value in _spoiled_attrs(attr, node.attrs.get(attr.name, attr.default), may_be_huge):
                yield f"{attr.name} {words}", _with_node(program, replace(node, attrs={**node.attrs, attr.name: value}))


def _is_lasting(node: Node) -> bool:
    return "Dataset" in node.op.name or (node.op.is_stateful and "capacity" in node.op.attrs_by_name)


def _spoiled_tensors(values: Array, dtype: DType, may_be_huge: bool) -> Iterator[tuple[str, Array]]:
    if not values.size:
        yield "is not empty", array(np.full([size or 1 for size in values.shape], _one(dtype), object), dtype)
        return
    yield "has an axis more", np.stack([values, values], axis=-1).view(values.dtype)
    yield "is empty", values[..., :0] if values.ndim else values.reshape(1)[:0]
    if values.ndim:
        yield "is a scalar", values.ravel()[:1].reshape(())
        yield "is longer", np.resize(values, (len(values) + 1, *values.shape[1:]))
        yield "has rank 9", values.reshape((1,) * (9 - values.ndim) + values.shape)
    if values.ndim > 1:
        yield "has an axis fewer", values[0]
        yield "is narrower", values[..., :-1]
    if dtype in _HUGE:
        yield "is negative", np.full_like(values, _NEGATIVE)
        yield "is zero", np.zeros_like(values)
        if may_be_huge:
            last = values.copy()
            last.flat[-1] = _OUT_OF_RANGE
            yield "is out of range", last
            yield "is huge", np.full_like(values, _HUGE[dtype])
    elif dtype.is_floating and values.size <= 2:  # More likely a setting than data.
        yield "is negative", np.full_like(values, _NEGATIVE)
        yield "is NaN", np.full_like(values, math.nan)


def _one(dtype: DType) -> object:
    return b"a" if dtype is DType.string else 1


def _spoiled_attrs(attr: Attr, value: Any, may_be_huge: bool) -> Iterator[tuple[str, Any]]:
    numbers = {"is negative": _NEGATIVE, "is zero": 0} | ({"is huge": _HUGE[DType.int32]} if may_be_huge else {})
    if not attr.is_list:
        allowed = {words: number for words, number in numbers.items() if number >= (attr.minimum or -math.inf)}
        yield from ((words, number) for words, number in allowed.items() if number != value)
    elif value:
        yield "is shorter", value[:-1]
        # The ends of a list of four or five are for the batch and the channels, and are checked first.
        inner = range(1, len(value) - 1) if len(value) > 3 else range(len(value))
        for words, number in numbers.items():
            yield words, tuple(number if position in inner else item for position, item in enumerate(value))


def _with_input(node: Node, position: int, values: Array) -> Node:
    given = node.inputs[position]
    old = given[0] if isinstance(given, tuple) else given
    new: Operand = to_value(array(values, old.dtype))
    if isinstance(old, Input):
        assert isinstance(new, TensorValue)
        new = Input(f"bad_{node.op.inputs[position].name.lower()}", old.dtype, Shape(new.shape), new)
    changed = (new, *given[1:]) if isinstance(given, tuple) else new
    return replace(node, inputs=(*node.inputs[:position], changed, *node.inputs[position + 1 :]))


def _with_node(program: Program, changed: Node) -> Program:
    nodes = tuple(changed if node.name == changed.name else node for node in program.nodes)
    fed = {operand.name: operand for node in nodes for operand in node.operands if isinstance(operand, Input)}
    return replace(program, inputs=tuple(fed.values()), nodes=nodes)


def _up_to(program: Program, last: Node) -> Program:
    """Without the nodes that `last` does not need, whose own errors would be taken for its."""
    needed = {last.name}
    for node in reversed(program.nodes):
        if node.name in needed:
            needed |= {*node.after, *(operand.node for operand in node.operands if isinstance(operand, Output))}
    nodes = tuple(node for node in program.nodes if node.name in needed)
    return replace(program, nodes=nodes, outputs=last.outputs, targets=())
